package regorule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/budget"
)

// A Query asks for some sets of messages at once. It is safe for use by many goroutines.
type Query struct {
	engine   *Engine
	compiler *ast.Compiler
	body     ast.Body
	results  []ast.Var
	// inputs lists the members of `input` that any rule reads; nil for all.
	inputs []*ast.Term
}

// Query compiles what the named rules need.
func (e *Engine) Query(denies ...string) (*Query, error) {
	q := &Query{engine: e}
	var refs []ast.Ref
	for i, deny := range denies {
		ref, err := parseRef(deny)
		if err != nil {
			return nil, err
		}
		result := ast.Var("messages" + strconv.Itoa(i))
		q.body.Append(ast.Equality.Expr(ast.NewTerm(ref), ast.NewTerm(result)))
		refs, q.results = append(refs, ref), append(q.results, result)
	}
	c, err := e.compile(refs, false)
	if err != nil {
		return nil, err
	}
	for i, ref := range refs {
		if len(c.compiler.GetRulesExact(ref)) == 0 {
			return nil, fmt.Errorf("%s is not a Rego rule", denies[i])
		}
	}
	q.compiler, q.inputs = c.compiler, inputsRead(c.compiler)
	return q, nil
}

func inputsRead(compiler *ast.Compiler) []*ast.Term {
	names, whole := []*ast.Term{}, false
	for _, module := range compiler.Modules {
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			switch {
			case !ref.HasPrefix(ast.InputRootRef):
			case len(ref) == 1 || !ref[1].IsGround():
				whole = true
			case !slices.ContainsFunc(names, ref[1].Equal):
				names = append(names, ref[1])
			}
			return false
		})
	}
	if whole {
		return nil
	}
	return names
}

// A Frame runs queries for one transition at a time.
type Frame struct {
	store factStore
	input facts.Node
	// members holds the members of the input that have been converted.
	members []member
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

func (f *Frame) inputFor(q *Query) *ast.Term {
	names := q.inputs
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

// Eval returns each rule's messages, sorted.
func (q *Query) Eval(f *Frame) ([][]string, error) {
	f.store.begin(q.engine)
	var messages [][]string
	err := topdown.NewQuery(q.body).WithCompiler(q.compiler).WithInput(f.inputFor(q)).
		WithStore(&f.store).WithBaseCache(noCache{}).WithCancel(&f.store).WithBuiltins(strictBuiltins()).
		WithStrictBuiltinErrors(true).WithMetrics(metrics.NoOp()).WithTime(noClock).
		Iter(context.Background(), func(result topdown.QueryResult) error {
			messages = make([][]string, len(q.results))
			for i, name := range q.results {
				set, ok := result[name].Value.(ast.Set)
				if !ok {
					return fmt.Errorf("it gave %s where a set of messages is needed", ast.ValueName(result[name].Value))
				}
				messages[i] = textsOf(set)
			}
			return nil
		})
	switch {
	case f.store.budget.Spent():
		return nil, budget.ErrSpent
	case f.store.fault != nil:
		return nil, f.store.fault
	case err != nil:
		return nil, explain(err)
	case messages == nil:
		return nil, errors.New("it is undefined where a set of messages is needed")
	}
	return messages, nil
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
