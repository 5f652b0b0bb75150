package policy

import (
	"slices"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// A Register is one register's declaration. Its lists are in the order of its file.
type Register struct {
	Name        string
	Description string
	Pos         Pos
	// Builtin says that std declares it.
	Builtin bool
	// Readers lists the roles that may read it through a server. It is nil for anyone.
	Readers []string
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
	// RenamedActions and RenamedStates hold today's names under the earlier ones.
	RenamedActions, RenamedStates map[string]string
	// HasDeadlines says that some action has Due.
	HasDeadlines bool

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
	Canon    []*CanonGate
	// Due is nil unless Writ itself takes the action.
	Due *Due
	// Was lists its earlier names.
	Was []string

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
	// OnBody says that Deny has the body as its input.
	OnBody    bool
	Message   *Template
	Effect    facts.Effect
	Waivable  string
	Code, Ref string
	// Admit lists who may meet or lift it though by default they may not.
	Admit []string

	source item
}

// What a rule or a gate may admit.
const (
	AdmitAuthors = "authors"
	AdmitSender  = "sender"
	// AdmitNamesakes takes ci/test and ci/deploy for two actors.
	AdmitNamesakes = "namesakes"
	// These count evidence on another record, though that has since changed its fields or its state.
	AdmitLaterEdits  = "later_edits"
	AdmitLaterStates = "later_states"
)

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
	// Elsewhere says that the evidence may lie on another record.
	Elsewhere bool
	// OwnFields lists the fields of the gated register that only Actions set.
	OwnFields []string
	// setBefore lists the fields that the gated action sets as its sender likes, and some other action too.
	setBefore []string
}

// ApprovedFields lists the fields that evidence is given for as they stand, though the gated action could change them.
// For a field that its `match` or `key` reads from the body, a gate says by itself what its evidence is for.
func (e *Evidence) ApprovedFields() []string {
	return slices.DeleteFunc(slices.Clone(e.setBefore), func(field string) bool {
		return e.Match.reads(VarInput, "body", field) || e.Key.reads(VarInput, "body", field)
	})
}

// A CanonGate is a gate on a digest, which must be the ratified one of a name.
type CanonGate struct {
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

// IndexNames lists the indexes.
func (r *Register) IndexNames() (names []string) {
	for _, index := range r.Indexes {
		names = append(names, index.Name)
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
