package policy

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

func (p *Policy) readRegister(source item) (*Register, error) {
	r := &Register{
		Name: source.get("register").text(), Description: source.get("description").text(), Pos: source.get("register").pos(),
		Builtin: strings.HasPrefix(source.file, stdPack+"/"), Terminal: source.get("terminal").names(), Readers: source.get("readers").names(),
		States: []string{facts.NewState}, source: source, byName: map[string]*Action{}, numbered: slices.Clone(p.std.lets),
	}
	rules := scope{variables: ruleVariables, lets: &r.numbered, firstVisible: len(p.std.lets)}
	if r.Builtin {
		rules = scope{variables: stdVariables, lets: &r.numbered}
	}
	for name, let := range source.get("let").members() {
		r.Lets = append(r.Lets, &Let{name, &Expr{Text: let.source(), Pos: let.textPos(), scope: rules}})
	}
	r.numbered = append(r.numbered, r.Lets...)

	var faults []error
	for name, declared := range source.get("actions").members() {
		action, err := r.readAction(name, declared, rules)
		action.plan = sync.OnceValues(func() (*Plan, error) { return p.newPlan(r, action) })
		r.Actions, r.byName[name], faults = append(r.Actions, action), action, append(faults, err)
		r.addStates(action.To)
	}
	r.addStates(source.get("states").names()...)
	r.Fields, r.HasDeadlines = r.fieldsShape(), r.DueActions() != nil
	r.readRenames()
	r.findOwnFields()
	for name, declared := range source.get("indexes").members() {
		r.Indexes = append(r.Indexes, &Index{name, &Expr{Text: declared.source(), Pos: declared.textPos(), scope: scope{variables: recordVariables}}})
	}
	for name, declared := range source.get("totals").members() {
		total, err := readTotal(name, declared, rules)
		r.Totals, faults = append(r.Totals, total), append(faults, err)
	}
	for _, declared := range source.get("rules").items() {
		r.Rules = append(r.Rules, readRule(declared, rules))
	}
	return r, errors.Join(faults...)
}

func (r *Register) addStates(states ...string) {
	for _, state := range states {
		if state != "" && !slices.Contains(r.States, state) {
			r.States = append(r.States, state)
		}
	}
}

func (r *Register) fieldsShape() *shape.Shape {
	members := map[string]*shape.Shape{}
	for _, action := range r.Actions {
		for _, name := range action.Sets {
			field := action.Body.Members[name]
			if other, shared := members[name]; shared {
				field = shape.Union(other, field)
			}
			members[name] = field
		}
	}
	return shape.Object("a field that an action of "+r.Name+" sets", members)
}

func (r *Register) findOwnFields() {
	for _, gated := range r.Actions {
		for _, gate := range gated.Evidence {
			for _, a := range r.Actions {
				if a != gated {
					gate.setBefore = append(gate.setBefore, a.Sets...)
				}
			}
			gate.setBefore = slices.DeleteFunc(gate.setBefore, func(field string) bool {
				isConstant := len(gated.Body.Members[field].Known()) == 1
				return isConstant || !slices.Contains(gated.Sets, field)
			})
			gate.Elsewhere = gate.Register != r.Name || gate.Key != nil
			if gate.Register == r.Name {
				gate.OwnFields = r.SetOnlyBy(gate.Actions)
			}
		}
	}
}

// SetOnlyBy lists the fields that some actions set, and no other does.
func (r *Register) SetOnlyBy(actions []string) []string {
	var own, others []string
	for _, a := range r.Actions {
		if slices.Contains(actions, a.Name) {
			own = append(own, a.Sets...)
		} else {
			others = append(others, a.Sets...)
		}
	}
	return slices.DeleteFunc(own, func(field string) bool { return slices.Contains(others, field) })
}

func readRule(source item, s scope) *Rule {
	return &Rule{
		ID: source.get("id").text(), Description: source.get("description").text(), Pos: source.pos(),
		On: source.get("on").names(), When: source.get("when").expr(s), Require: source.get("require").expr(s),
		Deny: source.get("deny").text(), OnBody: source.get("input").text() == "body", Message: source.get("message").template(s),
		Effect:   cmp.Or(facts.Effect(source.get("effect").text()), facts.Refuses),
		Waivable: source.get("waivable").text(), Code: source.get("code").text(), Ref: source.get("ref").text(),
		Admit: source.get("admit").names(), source: source,
	}
}

func (r *Register) readAction(name string, source item, s scope) (*Action, error) {
	schema, err := source.get("schema").value()
	a := &Action{
		Name: name, Description: source.get("description").text(), Pos: source.pos(),
		From: source.get("from").names(), To: source.get("to").text(), Schema: schema, Sets: source.get("sets").names(),
		Role: source.get("role").text(), Via: source.get("via").text(), First: source.get("order").text() == "first",
		Body: shape.FromSchema("a field that the schema of "+name+" lists", schema), source: source,
	}
	a.Body.Types, a.Body.Closed = []string{"object"}, len(a.Body.Members) > 0
	a.widens = a.Body.Widens()
	a.compiled = sync.OnceValues(func() (*jsonschema.Schema, error) { return compileSchema(source.get("schema"), schema) })
	if a.Sets == nil {
		a.Sets = slices.Collect(maps.Keys(a.Body.Members))
	}
	a.Sets = slices.Compact(slices.Sorted(slices.Values(a.Sets)))
	faults := []error{err, a.readDue()}
	for _, declared := range source.get("evidence").items() {
		within, err := declared.get("within").duration()
		a.Evidence, faults = append(a.Evidence, &Evidence{
			Rule: *readRule(declared, s), Register: cmp.Or(declared.get("register").text(), r.Name), Actions: declared.get("action").names(),
			Count: declared.get("count").expr(s), Key: declared.get("key").expr(s), Exclude: declared.get("exclude").expr(s),
			Match: declared.get("match").expr(s.with(VarEvidence)), Role: declared.get("role").template(s), Within: within,
			Signed: !strings.EqualFold(declared.get("signed").text(), "false"), ResetBy: declared.get("reset_by").names(),
			WithdrawnBy: declared.get("withdrawn_by").text(),
		}), append(faults, err)
	}
	for name, declared := range source.get("canon").members() {
		rule := Rule{ID: "canon", Pos: declared.pos(), Effect: facts.Refuses, source: declared}
		a.Canon = append(a.Canon, &CanonGate{Rule: rule, Name: name, Digest: &Expr{Text: declared.source(), Pos: declared.textPos(), scope: s}})
	}
	return a, errors.Join(faults...)
}

func readTotal(name string, source item, rules scope) (*Total, error) {
	t := &Total{Rule: *readRule(source, rules)}
	over := scope{variables: recordVariables}
	t.ID = name
	if t.On != nil {
		over = over.with(VarEntry)
	}
	t.By, t.Sum = source.get("by").expr(over), source.get("sum").expr(over)
	t.Max, t.Min = source.get("max").expr(rules.with(VarBy)), source.get("min").expr(rules.with(VarBy))
	var err error
	t.Within, err = source.get("within").duration()
	if t.Sum == nil {
		return t, source.fault(errors.New("a total needs `sum`"))
	}
	return t, err
}

func (i item) duration() (time.Duration, error) {
	if !i.given() {
		return 0, nil
	}
	span, err := ParseDuration(i.text())
	if err != nil {
		return 0, i.fault(err)
	}
	return span, nil
}
