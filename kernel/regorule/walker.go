package regorule

import (
	"cmp"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/shape"
)

// A bodyWalker follows shapes through one body, in which each operand is by now a variable or a constant.
type bodyWalker struct {
	*readChecker
	scope Scope
	vars  map[ast.Var]*shape.Shape
	// bound holds the variables of the expressions so far.
	bound ast.VarSet
	at    *ast.Location
	// lookup is the latest key that was looked up in an index or a total.
	lookup *ast.Term
	// called says that the body is a function's, which may have cases for types that no caller gives it.
	called, reporting bool
}

func (w *bodyWalker) report(err error) {
	if err == nil || !w.reporting {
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
		w.bound.Update(expr.Vars(ownVars))
	}
}

func (w *bodyWalker) expr(expr *ast.Expr) {
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		if w.term(terms); w.lookup != nil && w.lookup == lastOf(terms) {
			w.report(errors.New("this is always true, since an index has an empty list, and a total 0, under an unknown value; compare it, as in count(…) > 0"))
		}
	case []*ast.Term:
		w.call(expr)
	case *ast.Every:
		domain := w.term(terms.Domain)
		w.unify(terms.Value, domain.Element())
		w.bound.Update(terms.KeyValueVars())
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
		w.compare(shapes[0], operands[1])
		w.compare(shapes[1], operands[0])
	case ast.Member.Name:
		if items, ok := operands[1].Value.(interface{ Foreach(func(*ast.Term)) }); ok {
			items.Foreach(func(item *ast.Term) { w.compare(shapes[0], item) })
		}
	case ast.ObjectGet.Name:
		path := ast.Ref{operands[1]}
		if steps, ok := operands[1].Value.(*ast.Array); ok {
			path = nil
			steps.Foreach(func(step *ast.Term) { path = append(path, step) })
		}
		if found := w.follow(shapes[0], path, false); found != nil {
			result = shape.Union(found, &shape.Shape{Item: found.Item, Other: found.Other})
		}
	case ast.Date.Name, ast.Clock.Name, ast.Weekday.Name, ast.Format.Name, ast.AddDate.Name, ast.Diff.Name:
		ast.WalkTerms(expr, func(term *ast.Term) bool { w.report(shape.CheckZone(literal(term))); return false })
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
	w.compare(s, term)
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
		return w.follow(w.scope.Input, ref[1:], false)
	case !ref.HasPrefix(ast.DefaultRootRef):
		return w.follow(w.term(ref[0]), ref[1:], true)
	}
	ground := ref.GroundPrefix()
	for n := 2; n <= len(ground); n++ {
		if rules := w.compiler.GetRulesExact(ref[:n]); len(rules) > 0 {
			return w.follow(w.rules(rules, nil), ref[n:], true)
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
	return w.follow(w.scope.Data, ref[1:], false)
}

// follow goes down a path. copied says that it starts at a variable's or a rule's value, not at the store.
func (w *bodyWalker) follow(s *shape.Shape, path ast.Ref, copied bool) *shape.Shape {
	for _, part := range path {
		if s != nil && s.Sparse {
			w.checkLookup(part, copied)
		}
		name, isText := part.Value.(ast.String)
		if w.called && isText && !s.May("object") {
			return nil
		}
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

// checkLookup finds the lookups in an index or a total that are undefined in Rego, so that a rule would not deny.
func (w *bodyWalker) checkLookup(key *ast.Term, copied bool) {
	_, isBoolean := key.Value.(ast.Boolean)
	if s := w.term(key); isBoolean || s != nil && slices.Equal(s.Types, []string{"boolean"}) {
		w.report(errors.New("a boolean finds nothing in an index or a total here; give it as text, with json.marshal(…)"))
	}
	if key.Vars().DiffCount(w.bound) > 0 { // a loop over the values
		return
	}
	if w.lookup = key; copied {
		w.report(errors.New("in a rule's value or a function's argument, an index or a total has only the values that it lists; " +
			"look this one up by the full path, which `import` can shorten"))
	}
}

func lastOf(term *ast.Term) *ast.Term {
	if ref, ok := term.Value.(ast.Ref); ok {
		return ref[len(ref)-1]
	}
	return nil
}

// compare holds a constant against the shape that it is compared with.
func (w *bodyWalker) compare(s *shape.Shape, term *ast.Term) {
	if _, isText := term.Value.(ast.String); !w.called || isText && s.May("string") {
		w.report(s.Admits(literal(term)))
	}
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
