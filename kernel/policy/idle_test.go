package policy_test

import (
	"strings"
	"testing"

	"github.com/writ-policy/writ/kernel/policy"
)

const grants = `register: r
let: {dear: "record.fields.cost > 100", priced: "input.body.?cost.orValue(record.fields.cost)", env: "input.body.?env.orValue('dev')"}
actions:
  request:
    from: [new]
    to: open
    schema: {properties: {cost: {type: integer}, team: {type: string}, env: {enum: [prod, dev]}, urgent: {type: boolean}}}
  approve: {from: [open]}
  note: {from: [open, active], canon: {runbook: "'x'"}}
  grant:
    from: [open]
    to: active
    schema: {properties: {cost: {type: integer}}}
    evidence: [{id: ok, action: approve, GATE}]
totals: {all: {sum: 1}, TOTAL}
indexes: {INDEX}
rules: [RULE]
`

// expectSlip puts one part into grants. A policy that a change starts from must load with any of them.
func expectSlip(t *testing.T, place, part, want string, others policy.Bundle) {
	t.Run(part, func(t *testing.T) {
		files := others.With("r.yaml", strings.NewReplacer(place, part, "GATE", "", "TOTAL", "", "INDEX", "", "RULE", "").Replace(grants))
		expectFault(t, files, want)
		bundle, err := files.WithPacks()
		if err == nil {
			_, err = policy.LoadBase(bundle)
		}
		if err != nil {
			t.Errorf("it does not load as the base of a change: %v", err)
		}
	})
}

func TestAGateMayNotOverlookWhatItsActionSets(t *testing.T) {
	const stale = "input.body.?cost.orValue(record.fields.cost)"
	for gate, want := range map[string]string{
		`when: record.fields.cost > 100`:                             stale,
		`when: "record.fields.?cost.orValue(0) > 100"`:               stale,
		`when: "record.fields['cost'] > 100"`:                        stale,
		`when: has(record.fields.cost)`:                              stale,
		`when: dear`:                                                 stale,
		`when: dear, match: input.body.cost > 0`:                     stale,
		`count: record.fields.cost / 100`:                            stale,
		`role: "{{ dear ? 'cfo' : 'clerk' }}"`:                       stale,
		`exclude: [string(record.fields.cost)]`:                      stale,
		`when: priced > 100`:                                         "",
		`when: dear || input.body.cost > 100`:                        "",
		`when: record.fields.team == 'web'`:                          "",
		`when: size(record.fields) > 1`:                              "",
		`role: "{{ dear ? 'a' : 'b' }}", when: has(input.body.cost)`: "",
	} {
		expectSlip(t, "GATE", gate, want, policy.Bundle{})
	}
}

func TestAPartThatStatesAndActionsSwitchOffFailsTheLoad(t *testing.T) {
	for _, c := range [][3]string{
		{"GATE", `when: record.state == 'active'`, "record.state is open"},
		{"GATE", `when: record.state != 'open' && input.signed`, "record.state is open"},
		{"GATE", `when: input.action == 'approve'`, "the action is grant"},
		{"GATE", `when: record.state == 'open' && input.signed`, ""},
		{"GATE", `when: input.action == 'note' || input.signed`, ""},
		{"GATE", `when: "false"`, ""},
		{"RULE", `{id: x, on: [grant], require: record.state != 'active' || input.signed}`, "never objects"},
		{"RULE", `{id: x, on: [grant, note], when: input.action == 'grant', require: record.state == 'open'}`, "never objects"},
		{"RULE", `{id: x, on: [grant, note], require: record.state != 'active'}`, ""},
		{"RULE", `{id: x, require: "true"}`, ""},
		{"TOTAL", `t: {on: [grant], sum: "record.state == 'open' ? 1 : 0"}`, "record.state is active"},
		{"TOTAL", `t: {on: [grant], sum: "entry.action == 'note' ? 1 : 0"}`, "adds nothing"},
		{"TOTAL", `t: {sum: "record.state == 'new' ? 1 : 0.0"}`, "adds nothing"},
		{"TOTAL", `t: {sum: 1, by: "record.state == 'new' ? record.key : null"}`, "adds nothing"},
		{"TOTAL", `t: {on: [grant], sum: "record.state == 'active' ? 1 : 0"}`, ""},
		{"TOTAL", `t: {on: [note], sum: "record.state == 'open' ? 1 : 0"}`, ""},
		{"INDEX", `i: record.state == 'new'`, "record.state is active or open"},
		{"INDEX", `i: "record.state == 'new' ? [record.key] : []"`, "record.state is active or open"},
		{"INDEX", `i: "record.state != 'new' ? record.key : null"`, ""},
	} {
		expectSlip(t, c[0], c[1], c[2], policy.Bundle{})
	}
}

func TestALookupOrADefaultHidesNoSlip(t *testing.T) {
	for require, want := range map[string]string{
		`facts.r.total.all[input.actor] < 1`:                 "has no `by`",
		`facts.r.total.all['all'] < 1`:                       "has no `by`",
		`facts.r.total.all[''] < 1`:                          "",
		`facts.r.total.all.all(g, facts.r.total.all[g] < 1)`: "",
		`input.body.?env.orValue('dev') != 'prd'`:            `did you mean "prod"`,
		`env != 'prd'`: `did you mean "prod"`,
		`!(record.fields.?env.orValue('') in ['prd'])`:                        `did you mean "prod"`,
		`facts.r.history[input.key].all(e, e.body.?env.orValue('') != 'prd')`: `did you mean "prod"`,
		`input.body.?urgent.orValue(false) != 'true'`:                         "never equals",
		`input.body.?cost.orValue(0) != input.key`:                            "never equals",
		`input.body.?env.orValue('none') != 'none'`:                           "",
		`input.body.?env.orValue(input.key) != 'other'`:                       "",
		`input.body.?cost.orValue('') != ''`:                                  "",
	} {
		expectSlip(t, "RULE", `{id: x, on: [request], require: "`+require+`"}`, want, policy.Bundle{})
	}
	expectSlip(t, "TOTAL", `t: {sum: 1, max: "facts.r.total.all[by]"}`, "", policy.Bundle{})
}

func TestRegoThatWouldJudgeNothingFailsTheLoad(t *testing.T) {
	for rego, want := range map[string]string{
		`package checks; deny contains "x" if data.facts.r.total.all[input.actor] > 0`:                              "has no `by`",
		`package checks; deny contains "x" if data.facts.r.total.all.web > 0`:                                       "has no `by`",
		`package checks; deny contains "x" if data.facts.r.total.all[""] > 0`:                                       "",
		`package checks; deny contains "x" if data.facts.r.total.all[_] > 0`:                                        "",
		`package checks; deny contains g if { some g, _ in data.facts.r.total.all; data.facts.r.total.all[g] > 0 }`: "",
		`package checks; deny contains "x" if object.get(input.body, "env", "dev") == "prd"`:                        `did you mean "prod"`,
		`package checks; deny contains "x" if object.get(input.body, "env", "none") == "none"`:                      "",
		`package checks; dney contains "x" if input.signed`:                                                         `did you mean "data.checks.deny"`,
		`package chekcs; deny contains "x" if input.signed`:                                                         `did you mean "data.checks.deny"`,
		`package other; deny_big contains "x" if input.signed`:                                                      "deny: data.other.deny_big",
		`package checks; names contains "x" if input.signed`:                                                        "",
		`package checks; deny_all := false`:                                                                         "",
	} {
		t.Run(rego, func(t *testing.T) {
			expectSlip(t, "RULE", "{id: x, on: [request], deny: data.checks.deny}", want, policy.Bundle{
				"a.rego": "package checks\ndeny contains \"no\" if input.key == \"k\"", "b.rego": strings.Replace(rego, "; ", "\n", 1),
			})
		})
	}
}

func TestAMisspeltCanonsSettingFailsTheLoad(t *testing.T) {
	for canon, want := range map[string]string{
		"polcy: {approvals: 2}":                             `did you mean "policy"`,
		"runbok: {approvals: 2}":                            `did you mean "runbook"`,
		"runbook: {approvals: 2}, runbook2: {approvals: 2}": "",
		"handbook: {approvals: 2}":                          "",
	} {
		t.Run(canon, func(t *testing.T) {
			expectSlip(t, "RULE", "", want, policy.Bundle{"writ.yaml": "settings: {canon: {" + canon + "}}"})
		})
	}
}
