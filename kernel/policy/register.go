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
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/shape"
)

// A Register is one register's declaration. Its lists are in the order of its file.
type Register struct {
	Name        string
	Description string
	Pos         Pos
	// Builtin says that std declares it.
	Builtin bool
	Lets    []*Let
	Actions []*Action
	// States starts with facts.NewState.
	States   []string
	Terminal []string
	Indexes  []*Index
	Totals   []*Total
	Rules    []*Rule
	// Fields is the shape of a record's fields.
	Fields *shape.Shape

	source item
	byName map[string]*Action
	// numbered holds std's named expressions and then the register's own.
	numbered []*Let
}

// An Action is one kind of transition.
type Action struct {
	Name        string
	Description string
	Pos         Pos
	// From is nil for any state, and To is empty if the state stays.
	From []string
	To   string
	// Schema is the body's JSON Schema, or nil. Body is its shape, which is never nil.
	Schema any
	Body   *shape.Shape
	// Sets lists the fields of the body that become the record's.
	Sets      []string
	Role, Via string
	// First says that its rules stop at the first that holds or refuses.
	First    bool
	Evidence []*Evidence
	Canon    []*Canon

	source   item
	widens   bool
	compiled func() (*jsonschema.Schema, error)
	plan     func() (*Plan, error)
}

// A Rule is a condition with what happens if it fails. An evidence gate and a total have one without a condition.
type Rule struct {
	ID          string
	Description string
	Pos         Pos
	// On is nil for every action.
	On            []string
	When, Require *Expr
	Deny          string
	Message       *Template
	Effect        facts.Effect
	Waivable      string
	Code, Ref     string

	source item
}

// Evidence is an evidence gate.
type Evidence struct {
	Rule
	Register string
	Actions  []string
	// Count, Key, Match, Exclude, Role and ResetBy are nil, and Within is zero, where the file leaves them out.
	Count, Key, Match, Exclude *Expr
	Role                       *Template
	Within                     time.Duration
	Signed                     bool
	ResetBy                    []string
	WithdrawnBy                string
}

// Canon is a gate on a digest, which must be the ratified one of a name.
type Canon struct {
	Rule
	Name   string
	Digest *Expr
}

// An Index lists records by value.
type Index struct {
	Name   string
	Values *Expr
}

// A Total is a sum. Its Rule's ID is its name, and its On says which entries it sums.
type Total struct {
	Rule
	By, Sum, Max, Min *Expr
	Within            time.Duration
}

// Bounded reports whether the total is also a rule.
func (t *Total) Bounded() bool { return t.Max != nil || t.Min != nil }

// Judges reports whether the rule is on an action.
func (r *Rule) Judges(action string) bool { return r.On == nil || slices.Contains(r.On, action) }

// Action returns an action, or nil.
func (r *Register) Action(name string) *Action { return r.byName[name] }

// ActionNames lists the actions.
func (r *Register) ActionNames() []string {
	names := make([]string, len(r.Actions))
	for i, action := range r.Actions {
		names[i] = action.Name
	}
	return names
}

// Live lists the states that are not terminal.
func (r *Register) Live() []string {
	return slices.DeleteFunc(slices.Clone(r.States), func(state string) bool { return slices.Contains(r.Terminal, state) })
}

// Gates lists the rules of stage 4 that judge an action, in the order in which they run.
func (r *Register) Gates(action *Action) []*Rule {
	var rules []*Rule
	for _, step := range r.steps(action, &std{}) {
		rules = append(rules, step.Rule)
	}
	return rules
}

// Widen makes doubles of what the schemas call numbers: in an action's body or, for "", in a record's fields.
func (r *Register) Widen(action string, object value.Object) value.Object {
	if action == "" {
		wide, _ := r.Fields.Widen(object)
		return wide.(value.Object)
	}
	return r.Action(action).Widen(object)
}

// Widen makes doubles of what the schema calls numbers. An action that no longer exists has none.
func (a *Action) Widen(body value.Object) value.Object {
	if a == nil || !a.widens {
		return body
	}
	wide, _ := a.Body.Widen(body)
	return wide.(value.Object)
}

// Widens reports whether Widen can change anything.
func (r *Register) Widens() bool {
	return slices.ContainsFunc(r.Actions, func(a *Action) bool { return a.widens })
}

func (p *Policy) readRegister(source item) (*Register, error) {
	r := &Register{
		Name: source.get("register").text(), Description: source.get("description").text(), Pos: source.get("register").pos(),
		Builtin: strings.HasPrefix(source.file, stdPack+"/"), Terminal: source.get("terminal").names(),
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
	r.Fields = r.fieldsShape()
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

func readRule(source item, s scope) *Rule {
	return &Rule{
		ID: source.get("id").text(), Description: source.get("description").text(), Pos: source.pos(),
		On: source.get("on").names(), When: source.get("when").expr(s), Require: source.get("require").expr(s),
		Deny: source.get("deny").text(), Message: source.get("message").template(s),
		Effect:   cmp.Or(facts.Effect(source.get("effect").text()), facts.Refuses),
		Waivable: source.get("waivable").text(), Code: source.get("code").text(), Ref: source.get("ref").text(),
		source: source,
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
	faults := []error{err}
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
		a.Canon = append(a.Canon, &Canon{Rule: rule, Name: name, Digest: &Expr{Text: declared.source(), Pos: declared.textPos(), scope: s}})
	}
	return a, errors.Join(faults...)
}

func readTotal(name string, source item, rules scope) (*Total, error) {
	t := &Total{Rule: *readRule(source, rules)}
	over := scope{variables: recordVariables}
	if t.ID = name; t.On != nil {
		over = over.with(VarEntry)
	}
	t.By, t.Sum = source.get("by").expr(over), source.get("sum").expr(over)
	t.Max, t.Min = source.get("max").expr(rules.with(VarBy)), source.get("min").expr(rules.with(VarBy))
	var err error
	if t.Within, err = source.get("within").duration(); t.Sum == nil {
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
