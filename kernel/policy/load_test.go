package policy_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/writ-policy/writ/kernel/policy"
)

const register = `register: tasks
actions:
  create:
    to: open
    schema:
      properties:
        amount: {type: number}
        kind: {enum: [bug, chore]}
        links: {type: array, items: {properties: {id: {type: string}}}}
  comment: {}
  close: {from: [open], to: closed}
indexes: {state: record.state}
totals: {spent: {by: record.key, sum: record.fields.amount}}
rules:
`

func load(files policy.Bundle) error {
	bundle, err := files.WithPacks()
	if err == nil {
		_, err = policy.Load(bundle)
	}
	return err
}

func withRule(rule, rego string) policy.Bundle {
	files := policy.Bundle{"tasks.yaml": register + "  - " + rule, "writ.yaml": "settings: {limit: 5, teams: {web: 1}}", "table.json": `{"rates": {"eur": 1}}`}
	if rego != "" {
		files["p.rego"] = "package p\n\n" + rego
	}
	return files
}

func expectFault(t *testing.T, files policy.Bundle, want ...string) {
	t.Helper()
	err := load(files)
	if want[len(want)-1] == "" {
		if err != nil {
			t.Errorf("it does not load: %v", err)
		}
		return
	}
	for _, part := range want {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestCELIsHeldAgainstWhatExists(t *testing.T) {
	for require, want := range map[string]string{
		`timestamp(input.at).getHours('Local') < 17`:                   `name the zone`,
		`has(facts.tasks.index.state.open)`:                            `always true`,
		`input.body.amuont > 1`:                                        `did you mean "amount"`,
		`has(input.body.amuont)`:                                       `did you mean "amount"`,
		`input.body.?amuont.orValue(0) > 1`:                            `did you mean "amount"`,
		`input.body['colour'] == 1`:                                    `"colour" is not a field that the schema of create lists`,
		`'amuont' in input.body`:                                       `did you mean "amount"`,
		`input.actr == 'ann'`:                                          `did you mean "actor"`,
		`input.actor.name == 'ann'`:                                    `has no fields`,
		`record.fields.owner == 'ann'`:                                 `not a field that an action of tasks sets`,
		`record.stat == 'open'`:                                        `did you mean "state"`,
		`record.state != 'clsoed'`:                                     `did you mean "closed"`,
		`!(record.state in ['open', 'clsoed'])`:                        `did you mean "closed"`,
		`input.action != 'clos'`:                                       `did you mean "close"`,
		`input.body.kind != 'bugs'`:                                    `did you mean "bug"`,
		`input.body.amount != '3'`:                                     `never equals`,
		`record.last.creat.actor == ''`:                                `did you mean "create"`,
		`size(facts.taks.records) > 0`:                                 `did you mean "tasks"`,
		`size(facts.tasks.index.stat['open']) > 0`:                     `did you mean "state"`,
		`size(facts.tasks.index.state['opne']) > 0`:                    `did you mean "open"`,
		`facts.tasks.total.spend[''] > 0`:                              `did you mean "spent"`,
		`facts.tasks.records[input.key].fields.amuont > 0`:             `did you mean "amount"`,
		`facts.tasks.history[input.key].all(e, e.actr != '')`:          `did you mean "actor"`,
		`input.body.links.filter(l, l.id != '').all(l, l.idd != '')`:   `did you mean "id"`,
		`cel.bind(r, facts.tasks.records['a'], r.state == 'clsoed')`:   `did you mean "closed"`,
		`settings.limt > 1`:                                            `did you mean "limit"`,
		`data.rates.eurr > 1`:                                          `did you mean "eur"`,
		`recrod.count > 1`:                                             `did you mean "record"`,
		`observed.latest > 1`:                                          `"observed" is not a name`,
		`input.actor.startswith('a')`:                                  `did you mean "startsWith"`,
		`input.actor`:                                                  `require must be of type boolean`,
		`'yes'`:                                                        `require must be of type boolean`,
		`input.body.amount + 1`:                                        `require must be of type boolean`,
		`1`:                                                            `require must be of type boolean`,
		`input.actor = 'ann'`:                                          `CEL spells it ==`,
		`input.signed and input.key != ''`:                             `CEL spells it &&`,
		`now() > 1`:                                                    `the only clock is timestamp(input.at)`,
		`amount > 1`:                                                   `its names are: input, record`,
		`input.body.amount > '5'`:                                      `leave out the quotes`,
		`input.at > '2027'`:                                            ``,
		`input.actor ==`:                                               `Syntax error`,
		`settings.teams[input.actor] > data.rates.eur`:                 ``,
		`(input.body.amount > 1 ? 'big' : null) != null`:               ``,
		`facts.actors.records[input.actor].fields.attributes.x == 1`:   ``,
		`[1].all(input, input > 0) && input.body.links.all(l, true)`:   ``,
		`record.fields.?kind.orValue('none') == 'none'`:                ``,
		`facts.tasks.records.all(key, r, r.state != 'open' || key>'')`: ``,
	} {
		t.Run(require, func(t *testing.T) {
			expectFault(t, withRule("{id: it, on: [create], require: \""+require+"\"}", ""), "tasks.yaml:15: ", want)
		})
	}
}

func TestSlipsOfFormGetTheirOwnHint(t *testing.T) {
	expectFault(t, withRule("id: it\n\trequire: 'true'", ""), "indent with spaces")
	expectFault(t, withRule("{id: it, require: input.body.?amount.hasValue()}", ""), "tasks.yaml:15: this is not YAML", "holds ? or ,")
	expectFault(t, withRule("{id: it, deny: input.signed}", ""), "goes under `require:`")
}

func TestRegoIsHeldAgainstWhatExists(t *testing.T) {
	for body, want := range map[string]string{
		`input.body.amuont > 1`:                                          `did you mean "amount"`,
		`{ b := input.body; b.amuont > 1 }`:                              `did you mean "amount"`,
		`object.get(input.body, "amuont", 0) > 1`:                        `did you mean "amount"`,
		`{ some l in input.body.links; l.idd }`:                          `did you mean "id"`,
		`{ every l in input.body.links { l.idd } }`:                      `did you mean "id"`,
		`count([1 | some l in input.body.links; l.idd]) > 0`:             `did you mean "id"`,
		`data.facts.taks.records[input.key]`:                             `did you mean "tasks"`,
		`data.fats.tasks`:                                                `did you mean "facts"`,
		`data.settings.limt > 1`:                                         `did you mean "limit"`,
		`data.record.fields.owner`:                                       `not a field that an action of tasks sets`,
		`data.record.state == "clsoed"`:                                  `did you mean "closed"`,
		`data.record.state != "clsoed"`:                                  `did you mean "closed"`,
		`data.record.state in {"open", "clsoed"}`:                        `did you mean "closed"`,
		`not data.p.denny`:                                               `did you mean "data.p.deny"`,
		"task.stat\ntask := data.facts.tasks.records[input.key]":         `did you mean "state"`,
		"shut(data.record)\nshut(r) if r.state == \"clsoed\"":            `did you mean "closed"`,
		`time.clock([time.parse_rfc3339_ns(input.at), "Local"])[0] > 17`: `name the zone`,
		`time.now_ns() > 0`:                                              `input.at is the only clock`,
		`http.send({"method": "get", "url": "x"})`:                       `input.at is the only clock`,
		`rand.intn("a", 2) > 0`:                                          `input.at is the only clock`,
		`{ count([]) == 0 with count as uuid.rfc4122 }`:                  `input.at is the only clock`,
		`writ_present([], "", 1)`:                                        `undefined function`,
		`data.rates.eur > data.settings.teams[input.actor]`:              ``,
		`time.parse_rfc3339_ns(input.at) > data.record.count`:            ``,
		`object.get(data.facts.tasks.records, input.key, {}).count`:      ``,
	} {
		t.Run(body, func(t *testing.T) {
			expectFault(t, withRule("{id: it, on: [create], deny: data.p.deny}", `deny contains "no" if `+body), "p.rego:", want)
		})
	}
	rule := "{id: it, deny: data.p.deny}"
	expectFault(t, withRule(rule, "import data.facts.taks\ndeny contains 1 if taks.records"), "p.rego:4: ", `did you mean "tasks"`)
	expectFault(t, withRule(rule, "denny contains 1"), "tasks.yaml:15: ", `did you mean "data.p.denny"`)
	expectFault(t, withRule(rule, ""), "tasks.yaml:15: ", "is not a Rego rule")
	expectFault(t, withRule(rule, "deny if true"), "tasks.yaml:15: ", "deny needs a set of messages")
	expectFault(t, withRule(rule, "deny contains"), "p.rego:3: ")
}

func TestAnOptionalIsNeverComparedWithAPlainValue(t *testing.T) {
	for require, want := range map[string]string{
		`input.body.?kind != input.actor`:                              `orValue`,
		`facts.tasks.records[?input.key].state != input.key`:           `orValue`,
		`facts.tasks.records[?input.key].state == optional.of('open')`: ``,
		`input.body.?amount != null`:                                   `orValue`,
		`!(input.body.?amount in [1, 2])`:                              `orValue`,
		`!(input.body.?kind in facts.tasks.records)`:                   `orValue`,
		`input.body.?kind != record.fields.?kind`:                      ``,
		`input.body.?kind in [optional.of('bug')]`:                     ``,
		`input.body.?kind.orValue('bug') != input.key`:                 ``,
	} {
		t.Run(require, func(t *testing.T) {
			expectFault(t, withRule(`{id: it, on: [create], require: "`+require+`"}`, ""), "tasks.yaml:15: ", want)
		})
	}
}

func TestARegoFunctionServesAllItsCallers(t *testing.T) {
	const deny = `deny contains "no" if `
	for source, want := range map[string]string{
		deny + "{ blank(input.body.amount); blank(input.key) }\nblank(x) if x == \"\"\nblank(x) if x == 0":                            ``,
		deny + "cost(input.body.kind) > cost(data.record.state)\ncost(\"bug\") := 1\ncost(\"open\") := 2":                             ``,
		deny + "{ done(data.record); done(data.facts.actors.records[input.actor]) }\ndone(r) if r.state in {\"closed\", \"revoked\"}": ``,
		deny + "{ done(data.record); done(data.facts.actors.records[input.actor]) }\ndone(r) if r.state == \"clsoed\"":                `did you mean "closed"`,
		deny + "name(input.key) == 0\nname(x) := x.name if is_object(x)\nname(x) := x if x != 0":                                      ``,
		deny + "cost(input.body.kind) > 1\ncost(\"bugg\") := 1":                                                                       `did you mean "bug"`,
	} {
		t.Run(source, func(t *testing.T) {
			expectFault(t, withRule("{id: it, on: [create], deny: data.p.deny}", source), "p.rego:4: ", want)
		})
	}
}

func TestARegoLookupThatWouldQuietlyMissFailsTheLoad(t *testing.T) {
	const deny, named = `deny contains "no" if `, "\nspent := data.facts.tasks.total.spent"
	for source, want := range map[string]string{
		deny + "spent[input.key] == 0" + named:                                              `full path`,
		deny + "none(data.facts.tasks.total.spent)\nnone(t) if t[input.key] == 0":           `full path`,
		deny + "data.facts.tasks.total.spent[input.signed] == 0":                            `as text`,
		deny + "not data.facts.tasks.index.state.open":                                      `never fails`,
		deny + "data.facts.tasks.total.spent[input.key]":                                    `never fails`,
		deny + "data.facts.tasks.index.state.open[_]":                                       ``,
		deny + "data.facts.tasks.index.state[_]":                                            ``,
		deny + "none(data.facts[input.register])\nnone(r) if r.total.spent[input.key] == 0": `full path`,
		deny + "{ some _, sum in spent; sum > 5 }" + named:                                  ``,
		deny + "object.get(spent, input.key, 0) == 0" + named:                               ``,
		"import data.facts.tasks.total.spent\n" + deny + "spent[input.key] == 0":            ``,
	} {
		t.Run(source, func(t *testing.T) {
			expectFault(t, withRule("{id: it, on: [create], deny: data.p.deny}", source), "p.rego:", want)
		})
	}
}

func TestDeclarationsAreHeldAgainstEachOther(t *testing.T) {
	const head = "register: r\nactions:\n  a: {to: done}\n"
	for rest, want := range map[string]string{
		"termnial: [done]":               `did you mean "terminal"`,
		"terminal: [dnoe]":               `did you mean "done"`,
		"  b: {form: [new]}":             `did you mean "from"`,
		"  b: {from: [dnoe]}":            `did you mean "done"`,
		"  b: {from: []}":                `minimum 1 items`,
		"  b: {from: }":                  `expected array or string`,
		"  a: {}":                        `the key "a" is repeated`,
		"  b: {schema: {requierd: [x]}}": `did you mean "required"`,
		"  b: {schema: {properties: {x: {type: strng}}}}":            `not a JSON Schema`,
		"  b: {schema: {properties: {x: {format: emial}}}}":          `did you mean "email"`,
		"  b: {schema: {$ref: 'file:///etc/schema'}}":                `outside the schema`,
		"  b: {schema: {properties: {cost: {}}}, sets: [cots]}":      `did you mean "cost"`,
		"  b: {evidence: [{id: e, action: c}]}":                      `"c" is not an action of r`,
		"  b: {evidence: [{id: e, action: a, register: nope}]}":      `"nope" is not a register`,
		"  b: {evidence: [{id: e, action: a, within: 3 days}]}":      `not a span of time`,
		"  b: {evidence: [{id: e, action: a, count: 0}]}":            `must be >= 1`,
		"  b: {evidence: [{id: e, action: a, match: evidence.key}]}": `match must be of type boolean`,
		"rules: [{id: x, on: [z], require: true}]":                   `"z" is not an action of r`,
		"rules: [{id: x}]": "either `require` or `deny`",
		"rules: [{id: x, require: true, efect: warn}]":                `did you mean "effect"`,
		"rules: [{id: x, require: true, waivable: ownr}]":             `did you mean "owner"`,
		"rules: [{id: x, require: true, message: '{{ input.kye }}'}]": `did you mean "key"`,
		"rules: [{id: x, require: true, message: '{{ input.key'}]":    `not closed`,
		"rules: [{id: x, require: true}, {id: x, require: true}]":     `already judges a`,
		"rules: [{id: x, require: ! has(input.id)}]":                  `put the expression in quotes`,
		"rules: [{id: x, require: !input.signed }]":                   `put the expression in quotes`,
		"let: {x: y, y: x}":                           `in terms of itself`,
		"indexes: {x: input.actor}":                   `"input" is not a name`,
		"totals: {x: {sum: 1, within: 1h}}":           "`within` needs `on`",
		"totals: {x: {sum: record.key}}":              `sum must be of type number`,
		"totals: {x: {sum: 1, max: settings.budget}}": `"budget" is not a setting`,
		"---\nregister: s":                            `a second YAML document`,
	} {
		t.Run(rest, func(t *testing.T) { expectFault(t, policy.Bundle{"r.yaml": head + rest}, "r.yaml:4: ", want) })
	}
	expectFault(t, policy.Bundle{}, "has no register")
	expectFault(t, policy.Bundle{"r.yaml": head, "s.yaml": head}, "s.yaml:1: the register r is already declared in r.yaml")
	expectFault(t, policy.Bundle{"mine.yaml": "register: actors\nactions: {a: {}}"}, "mine.yaml:1: the register actors is already declared")
	for settings, want := range map[string]string{
		"setings: {}":   `did you mean "settings"`,
		"use: [nopack]": `"nopack" is not a pack`,
		"settings: {canon: {policy: {aprovals: 2}}}": `did you mean "approvals"`,
		"settings: {cannon: {policy: {}}}":           `did you mean "canon"`,
	} {
		expectFault(t, policy.Bundle{"r.yaml": head, "writ.yaml": settings}, "writ.yaml:1: ", want)
	}
}

func TestABundleHasOneDigestHoweverItsFilesWereSaved(t *testing.T) {
	digest := func(files fstest.MapFS) string {
		bundle, err := policy.Gather(files)
		if err != nil {
			t.Fatal(err)
		}
		return bundle.Digest()
	}
	plain := digest(fstest.MapFS{"tasks.yaml": {Data: []byte(register)}})
	saved := digest(fstest.MapFS{
		"tasks.yaml": {Data: []byte("\ufeff" + strings.ReplaceAll(register, "\n", "\r\n"))},
		"README.md":  {}, "tasks_test.rego": {}, ".git/x.yaml": {},
	})
	if plain != saved || plain == digest(fstest.MapFS{"tasks.yaml": {Data: []byte(register + "#")}}) {
		t.Errorf("the digests are %s and %s", plain, saved)
	}
}

func TestAPolicyInForceIsNotCheckedAgain(t *testing.T) {
	bundle, err := withRule("{id: it, require: \"record.state != 'clsoed'\", retired_key: 1}", "").WithPacks()
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Restore(bundle, "")
	if err == nil {
		_, err = p.Plan("tasks", "close")
	}
	if _, loadErr := policy.Load(bundle); err != nil || loadErr == nil {
		t.Errorf("Restore gives %v, and Load %v", err, loadErr)
	}
	bundle["std/stages.yaml"] = strings.Replace(bundle["std/stages.yaml"], "interface: 2", "interface: 3", 1)
	if _, err := policy.Restore(bundle, ""); err == nil || !strings.Contains(err.Error(), `version "3"`) {
		t.Errorf("a newer interface gives %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(register+`  - {id: it, require: "input.body.amount > 1", message: "{{ input.key }}"}`, "package p\ndeny contains 1 if input.body.amount > 1")
	f.Add("register: r\nactions: &a {x: {<<: *a, evidence: [{id: e, action: x, within: 1w2d3h}]}}", "package facts")
	f.Add("register: r\nlet: {a: }\nactions: {x: {schema: {$ref: '#'}, canon: {c: }}}\ntotals: {t: {}}", "")
	f.Fuzz(func(t *testing.T, declared, rego string) {
		if err := load(policy.Bundle{"r.yaml": declared, "p.rego": rego}); err != nil && len(policy.Faults(err)) == 0 {
			t.Errorf("no fault in %v", err)
		}
	})
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"3d", "1w2d3h", "90m", "0d", "-1h", "65535w", "1d-25h", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if span, err := policy.ParseDuration(text); (err == nil) != (span > 0) {
			t.Errorf("%q gives %v, %v", text, span, err)
		}
	})
}
