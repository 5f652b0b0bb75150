package regorule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/writ-policy/writ/kernel/shape"
)

// A Scope is the shapes of `input` and of what `data` holds apart from rules.
type Scope struct{ Input, Data *shape.Shape }

// CheckReads holds every rule's reads against its scope. scopeOf gets the positions, in denies, of those that
// lead to the rule: a rule that several registers share may read what any of them has. CompileAll comes first.
func (e *Engine) CheckReads(denies []string, scopeOf func(reachedFrom []int) Scope) error {
	c := &readChecker{
		compiled: e.checkable, names: e.ruleNames(), scopeOf: scopeOf,
		reachedFrom: map[*ast.Rule][]int{}, scopes: map[string]Scope{}, results: map[string]*shape.Shape{},
		given: map[*ast.Rule][]*shape.Shape{},
	}
	for i, deny := range denies {
		ref, _ := parseRef(deny)
		for _, rule := range c.compiler.GetRulesExact(ref) {
			c.reach(rule, i)
		}
	}
	rules := slices.SortedFunc(maps.Keys(c.written), func(a, b *ast.Rule) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), cmp.Compare(a.Location.Row, b.Location.Row))
	})
	for _, rule := range rules {
		c.rule(rule, nil)
	}
	for _, function := range rules {
		if args := c.given[function]; args != nil {
			c.walk(function, args, true)
		}
	}
	return errors.Join(c.faults...)
}

type readChecker struct {
	*compiled
	names       []string
	scopeOf     func([]int) Scope
	reachedFrom map[*ast.Rule][]int
	scopes      map[string]Scope
	results     map[string]*shape.Shape
	// given holds the shapes of each function's arguments over all its calls: it may read what any of them has.
	given  map[*ast.Rule][]*shape.Shape
	faults []error
}

func (c *readChecker) reach(rule *ast.Rule, from int) {
	if slices.Contains(c.reachedFrom[rule], from) {
		return
	}
	c.reachedFrom[rule] = append(c.reachedFrom[rule], from)
	for branch := rule; branch != nil; branch = branch.Else {
		for dependency := range c.compiler.Graph.Dependencies(branch) {
			c.reach(dependency.(*ast.Rule), from)
		}
	}
}

// rule returns the shape of a rule's value for arguments of these shapes. Without any, it also checks the rule.
func (c *readChecker) rule(rule *ast.Rule, args []*shape.Shape) *shape.Shape {
	call := fmt.Sprintf("%p", rule)
	for _, arg := range args {
		call += fmt.Sprintf(" %p", arg)
	}
	if result, done := c.results[call]; done || c.written[rule] == nil {
		return result
	}
	if c.given[rule] == nil {
		c.given[rule] = slices.Clone(args)
	}
	for i, arg := range args {
		if known := c.given[rule][i]; known == nil || arg == nil {
			c.given[rule][i] = cmp.Or(known, arg)
		} else {
			c.given[rule][i] = shape.Union(known, arg)
		}
	}
	c.results[call] = c.walk(rule, args, len(args) == 0)
	return c.results[call]
}

func (c *readChecker) walk(rule *ast.Rule, args []*shape.Shape, reporting bool) *shape.Shape {
	from := fmt.Sprint(c.reachedFrom[rule])
	if _, known := c.scopes[from]; !known {
		c.scopes[from] = c.scopeOf(c.reachedFrom[rule])
	}
	var result *shape.Shape
	for branch := c.written[rule]; branch != nil; branch = branch.Else {
		w := &bodyWalker{readChecker: c, scope: c.scopes[from], vars: map[ast.Var]*shape.Shape{}}
		w.at, w.bound, w.reporting, w.called = branch.Location, branch.Head.Args.Vars(), reporting, len(args) > 0
		for i, arg := range args {
			w.unify(branch.Head.Args[i], arg)
		}
		w.body(branch.Body)
		switch head := branch.Head; {
		case rule.Else != nil || !head.Ref().IsGround():
		case head.RuleKind() == ast.MultiValue:
			result = &shape.Shape{Item: w.term(head.Key)}
		default:
			result = w.term(head.Value)
		}
	}
	return result
}

func (c *readChecker) rules(rules []*ast.Rule, args []*shape.Shape) (result *shape.Shape) {
	for i, rule := range rules {
		if one := c.rule(rule, args); i == 0 {
			result = one
		} else {
			result = shape.Union(result, one)
		}
	}
	return result
}
