package regorule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/budget"
)

// A Query asks for the messages of one rule, or whether several have none. It is safe for use by many goroutines.
type Query struct {
	engine   *Engine
	compiler *ast.Compiler
	refs     []ast.Ref
	body     ast.Body
	needs    needs
}

// needs is what it takes to run a body, and the rules that it leads to.
type needs struct {
	// inputs lists the members of `input` that they read; nil for all.
	inputs []*ast.Term
	// unindexed says that they look up facts. To choose among such rules, OPA's index reads every register
	// whole, and then passes over a rule that looks up a value which an index or a total does not list.
	unindexed bool
}

const messagesVar = ast.Var("messages")

// Query compiles what the named rules need.
func (e *Engine) Query(denies ...string) (*Query, error) {
	q := &Query{engine: e}
	for _, deny := range denies {
		ref, err := parseRef(deny)
		if err != nil {
			return nil, err
		}
		q.refs = append(q.refs, ref)
	}
	c, err := e.compile(q.refs, false)
	if err != nil {
		return nil, err
	}
	for i, ref := range q.refs {
		if len(c.compiler.GetRulesExact(ref)) == 0 {
			return nil, fmt.Errorf("%s is not a Rego rule", denies[i])
		}
	}
	q.compiler, q.body = c.compiler, ast.NewBody(ast.Equality.Expr(ast.NewTerm(q.refs[0]), ast.NewTerm(messagesVar)))
	q.needs = needsOf(c.compiler, c.compiler.GetRulesExact(q.refs[0]), nil)
	return q, nil
}

func needsOf(compiler *ast.Compiler, rules []*ast.Rule, body ast.Body) needs {
	names, whole, unindexed := []*ast.Term{}, false, false
	note := func(ref ast.Ref) bool {
		switch {
		case !ref.HasPrefix(ast.InputRootRef):
			unindexed = unindexed || isUnder(ref, factsName) || isUnder(ref, recordName) && !ref.IsGround()
		case len(ref) == 1 || !ref[1].IsGround():
			whole = true
		case !slices.ContainsFunc(names, ref[1].Equal):
			names = append(names, ref[1])
		}
		return false
	}
	ast.WalkRefs(body, note)
	rules = slices.Clone(rules)
	for seen := map[*ast.Rule]bool{}; len(rules) > 0; rules = rules[1:] {
		for rule := rules[0]; rule != nil && !seen[rule]; rule = rule.Else {
			seen[rule] = true
			ast.WalkRefs(rule, note)
			for dependency := range compiler.Graph.Dependencies(rule) {
				rules = append(rules, dependency.(*ast.Rule))
			}
		}
	}
	if whole {
		names = nil
	}
	return needs{names, unindexed}
}

// isUnder reports whether a reference starts with data.NAME.
func isUnder(ref ast.Ref, name string) bool {
	return len(ref) > 1 && ref.HasPrefix(ast.DefaultRootRef) && ast.String(name).Equal(ref[1].Value)
}

// A Frame runs queries for one transition at a time.
type Frame struct {
	store factStore
	input facts.Node
	// members holds the members of the input that have been converted.
	members []member
	probes  map[*Query]*probe
}

type member struct {
	name  string
	value *ast.Term
}

// NewFrame returns a frame whose steps tick the budget.
func NewFrame(b *budget.Budget) *Frame {
	return &Frame{store: factStore{converter: converter{budget: b}}}
}

// Begin turns to another transition.
func (f *Frame) Begin(input, record, all facts.Node) {
	f.input, f.store.record, f.store.facts = input, record, all
	clear(f.members)
	f.members = f.members[:0]
}

var noInput = ast.ObjectTerm()

func (f *Frame) inputOf(names []*ast.Term) *ast.Term {
	if names != nil && len(names) == 0 {
		return noInput
	}
	if names == nil {
		for _, name := range f.input.Names() {
			names = append(names, ast.StringTerm(name))
		}
	}
	items := make([][2]*ast.Term, 0, len(names))
	for _, name := range names {
		text, _ := name.Value.(ast.String)
		if v := f.member(string(text)); v != nil {
			items = append(items, [2]*ast.Term{name, v})
		}
	}
	return ast.ObjectTerm(items...)
}

func (f *Frame) member(name string) *ast.Term {
	for _, m := range f.members {
		if m.name == name {
			return m.value
		}
	}
	var term *ast.Term
	if v, found := f.input.Member(name); found {
		term = ast.NewTerm(f.store.convert(v))
	}
	f.members = append(f.members, member{name, term})
	return term
}

// noClock spares OPA a reading of the clock, which no rule may use.
var noClock = time.Unix(1, 0)

func (q *Query) run(f *Frame, body ast.Body, needs needs, yield func(topdown.QueryResult) error) error {
	err := topdown.NewQuery(body).WithCompiler(q.compiler).WithInput(f.inputOf(needs.inputs)).WithIndexing(!needs.unindexed).
		WithStore(&f.store).WithBaseCache(noCache{}).WithCancel(&f.store).WithBuiltins(strictBuiltins()).
		WithStrictBuiltinErrors(true).WithMetrics(metrics.NoOp()).WithTime(noClock).
		Iter(context.Background(), yield)
	switch {
	case f.store.budget.Spent():
		return budget.ErrSpent
	case f.store.fault != nil:
		return f.store.fault
	case err != nil:
		return explain(err)
	}
	return nil
}

// Eval returns the first rule's messages, sorted.
func (q *Query) Eval(f *Frame) ([]string, error) {
	f.store.begin(q.engine)
	var messages ast.Value
	if err := q.run(f, q.body, q.needs, func(result topdown.QueryResult) error {
		messages = result[messagesVar].Value
		return nil
	}); err != nil {
		return nil, err
	}
	if messages == nil {
		return nil, errors.New("it is undefined where a set of messages is needed")
	}
	set, ok := messages.(ast.Set)
	if !ok {
		return nil, fmt.Errorf("it gave %s where a set of messages is needed", ast.ValueName(messages))
	}
	return textsOf(set), nil
}

func textsOf(set ast.Set) []string {
	if set.Len() == 0 {
		return nil
	}
	var texts []string
	for _, message := range set.Slice() {
		text, ok := message.Value.(ast.String)
		if !ok {
			text = ast.String(message.String())
		}
		texts = append(texts, string(text))
	}
	return texts
}

func explain(err error) error {
	var failure *topdown.Error
	if !errors.As(err, &failure) {
		return err
	}
	message := failure.Message
	if strings.HasPrefix(message, strictPrefix) {
		_, message, _ = strings.Cut(message, ": ")
	} else if failure.Code == topdown.BuiltinErr || failure.Code == topdown.TypeErr {
		message += "; give the value a type or a pattern in the schema, or guard it first, as with is_number(…) or regex.match(…)"
	}
	return faultAt(failure.Location, errors.New(message))
}
