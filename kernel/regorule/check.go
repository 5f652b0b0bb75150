package regorule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/writ-policy/writ/facts/value"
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
	}
	for i, deny := range denies {
		ref, _ := parseRef(deny)
		for _, rule := range c.compiler.GetRulesExact(ref) {
			c.reach(rule, i)
		}
	}
	for _, rule := range slices.SortedFunc(maps.Keys(c.written), func(a, b *ast.Rule) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), cmp.Compare(a.Location.Row, b.Location.Row))
	}) {
		c.rule(rule, nil)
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
	faults      []error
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

// rule checks a rule with arguments of these shapes, and returns the shape of its value.
func (c *readChecker) rule(rule *ast.Rule, args []*shape.Shape) *shape.Shape {
	call := fmt.Sprintf("%p", rule)
	for _, arg := range args {
		call += fmt.Sprintf(" %p", arg)
	}
	if result, done := c.results[call]; done || c.written[rule] == nil {
		return result
	}
	from := fmt.Sprint(c.reachedFrom[rule])
	if _, known := c.scopes[from]; !known {
		c.scopes[from] = c.scopeOf(c.reachedFrom[rule])
	}
	var result *shape.Shape
	for branch := c.written[rule]; branch != nil; branch = branch.Else {
		w := &bodyWalker{readChecker: c, scope: c.scopes[from], vars: map[ast.Var]*shape.Shape{}}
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
	c.results[call] = result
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

// A bodyWalker follows shapes through one body, in which each operand is by now a variable or a constant.
type bodyWalker struct {
	*readChecker
	scope Scope
	vars  map[ast.Var]*shape.Shape
	at    *ast.Location
}

func (w *bodyWalker) report(err error) {
	if err == nil {
		return
	}
	err = faultAt(w.at, err)
	if !slices.ContainsFunc(w.faults, func(known error) bool { return known.Error() == err.Error() }) {
		w.faults = append(w.faults, err)
	}
}

func (w *bodyWalker) body(body ast.Body) {
	for _, expr := range body {
		w.at = cmp.Or(expr.Location, w.at)
		if len(expr.With) == 0 { // `with` may give input and data any shape
			w.expr(expr)
		}
	}
}

func (w *bodyWalker) expr(expr *ast.Expr) {
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		w.term(terms)
	case []*ast.Term:
		w.call(expr)
	case *ast.Every:
		domain := w.term(terms.Domain)
		w.unify(terms.Value, domain.Element())
		w.body(terms.Body)
	default:
		for _, inner := range innerBodies(expr) {
			w.body(*inner)
		}
	}
}

func (w *bodyWalker) call(expr *ast.Expr) {
	operands := expr.Operands()
	shapes := make([]*shape.Shape, len(operands))
	for i, operand := range operands {
		shapes[i] = w.term(operand)
	}
	var result *shape.Shape
	arity := w.compiler.GetArity(expr.Operator())
	switch expr.Operator().String() {
	case ast.Equality.Name:
		w.unify(operands[0], shapes[1])
		w.unify(operands[1], shapes[0])
		return
	case ast.Equal.Name, ast.NotEqual.Name:
		w.report(shapes[0].Admits(literal(operands[1])))
		w.report(shapes[1].Admits(literal(operands[0])))
	case ast.Member.Name:
		if items, ok := operands[1].Value.(interface{ Foreach(func(*ast.Term)) }); ok {
			items.Foreach(func(item *ast.Term) { w.report(shapes[0].Admits(literal(item))) })
		}
	case ast.ObjectGet.Name:
		path := ast.Ref{operands[1]}
		if steps, ok := operands[1].Value.(*ast.Array); ok {
			path = nil
			steps.Foreach(func(step *ast.Term) { path = append(path, step) })
		}
		if found := w.follow(shapes[0], path); found != nil {
			result = shape.Union(found, &shape.Shape{Item: found.Item, Other: found.Other})
		}
	default:
		if functions := w.compiler.GetRulesExact(expr.Operator()); len(functions) > 0 {
			result = w.rules(functions, shapes[:arity])
		}
		for _, s := range shapes {
			s.ReadAll()
		}
	}
	if len(operands) > arity {
		w.unify(operands[arity], result)
	}
}

// unify gives a variable its shape, or holds a constant against it.
func (w *bodyWalker) unify(term *ast.Term, s *shape.Shape) {
	if v, ok := term.Value.(ast.Var); ok && w.vars[v] == nil {
		w.vars[v] = s
	}
	w.report(s.Admits(literal(term)))
}

func (w *bodyWalker) term(term *ast.Term) *shape.Shape {
	switch v := term.Value.(type) {
	case ast.Var:
		return w.vars[v]
	case ast.Ref:
		return w.ref(v)
	case *ast.ArrayComprehension:
		w.body(v.Body)
		return &shape.Shape{Item: w.term(v.Term)}
	case *ast.SetComprehension:
		w.body(v.Body)
		return &shape.Shape{Item: w.term(v.Term)}
	case *ast.ObjectComprehension:
		w.body(v.Body)
		return &shape.Shape{Other: w.term(v.Value)}
	}
	return nil
}

func (w *bodyWalker) ref(ref ast.Ref) *shape.Shape {
	switch {
	case ref.HasPrefix(ast.InputRootRef):
		return w.follow(w.scope.Input, ref[1:])
	case !ref.HasPrefix(ast.DefaultRootRef):
		return w.follow(w.term(ref[0]), ref[1:])
	}
	ground := ref.GroundPrefix()
	for n := 2; n <= len(ground); n++ {
		if rules := w.compiler.GetRulesExact(ref[:n]); len(rules) > 0 {
			return w.follow(w.rules(rules, nil), ref[n:])
		}
	}
	if len(ground) == 1 || len(w.compiler.GetRulesWithPrefix(ground)) > 0 {
		return nil
	}
	// A package and a data file can share a name.
	inRules, constant := len(w.compiler.GetRulesWithPrefix(ground[:2])) > 0, w.scope.Data
	for _, part := range ground[1:] {
		name, _ := part.Value.(ast.String)
		var err error
		if constant, err = constant.Member(string(name)); err != nil && inRules {
			w.report(shape.Unknown(ground.String(), "a Rego rule", w.names))
			return nil
		}
	}
	return w.follow(w.scope.Data, ref[1:])
}

func (w *bodyWalker) follow(s *shape.Shape, path ast.Ref) *shape.Shape {
	for _, part := range path {
		name, isText := part.Value.(ast.String)
		if !isText {
			s = s.Element()
			continue
		}
		var err error
		s, err = s.Member(string(name))
		w.report(err)
	}
	return s
}

// literal is the value of a constant scalar, and nil for anything else.
func literal(term *ast.Term) any {
	switch v := term.Value.(type) {
	case ast.String:
		return string(v)
	case ast.Boolean:
		return bool(v)
	case ast.Number:
		n, _ := value.ParseNumber(string(v))
		return n
	}
	return nil
}
