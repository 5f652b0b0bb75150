package regorule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"
)

// Stock Rego does not deny when `input.body.cost > 1000` meets an absent cost, a null or a text. This compiler
// stage makes each an error. By now every operand is a variable, bound by an earlier `variable = ref`. Going
// backwards through a body, the stage notes the variables that an operator demands, and puts a check on the
// expression that binds each, unless a guard such as is_number(x) lies between.

const (
	strictPrefix = "writ_"
	presentCall  = strictPrefix + "present"
)

func isComparison(name string) bool {
	return name == "lt" || name == "lte" || name == "gt" || name == "gte"
}

// DemandsOperands reports whether an absent operand of a builtin is an error, where stock Rego would pass over it.
func DemandsOperands(name string) bool {
	return isComparison(name) || slices.Contains([]string{"neq", "plus", "minus", "mul", "div", "rem"}, name)
}

type stricter struct {
	compiler *ast.Compiler
	// demanded holds, for each rule that is done, the positions of the arguments that it demands.
	demanded map[*ast.Rule][]int
	// looped holds the variables whose items are demanded.
	looped ast.VarSet
	fresh  int
}

func makeStrict(compiler *ast.Compiler) {
	s := &stricter{compiler: compiler, demanded: map[*ast.Rule][]int{}, looped: ast.NewVarSet()}
	for _, module := range compiler.Modules {
		for _, rule := range module.Rules {
			s.rule(rule)
		}
	}
}

func (s *stricter) rule(rule *ast.Rule) []int {
	positions, done := s.demanded[rule]
	if done {
		return positions
	}
	for branch := rule; branch != nil; branch = branch.Else {
		demands := s.body(&branch.Body, branch.Head.Args.Vars())
		for i, arg := range branch.Head.Args {
			if v, ok := arg.Value.(ast.Var); ok && demands.Contains(v) {
				positions = append(positions, i)
			}
		}
	}
	s.demanded[rule] = positions
	return positions
}

var ownVars = ast.VarVisitorParams{SkipClosures: true, SkipRefCallHead: true}

// body rewrites a body in place, and returns the variables that it demands of its surroundings.
func (s *stricter) body(body *ast.Body, outer ast.VarSet) ast.VarSet {
	firstUse := map[ast.Var]int{}
	for i, expr := range slices.Backward(*body) {
		for v := range expr.Vars(ownVars) {
			firstUse[v] = i
		}
	}
	demands := ast.NewVarSet()
	var rewritten []*ast.Expr
	for i, expr := range slices.Backward(*body) {
		bound := outer.Copy()
		bound.Update(ast.ReservedVars)
		for v, first := range firstUse {
			if first < i {
				bound.Add(v)
			}
		}
		rewritten = append(s.expr(expr, bound, demands), rewritten...)
	}
	*body = ast.NewBody(rewritten...)
	return demands
}

// expr updates the demands for what comes before an expression, and returns what stands in its place.
func (s *stricter) expr(expr *ast.Expr, bound, demands ast.VarSet) []*ast.Expr {
	for _, inner := range innerBodies(expr) {
		scope := bound.Copy()
		if every, ok := expr.Terms.(*ast.Every); ok {
			scope.Update(every.KeyValueVars())
		}
		demands.Update(s.body(inner, scope))
	}
	name := expr.Operator().String()
	switch {
	case !expr.Negated && isGuard(expr, bound):
		for v := range expr.Vars(ownVars) {
			delete(demands, v)
		}
	case expr.IsEquality():
		return s.binding(expr, bound, demands)
	case expr.IsCall():
		arity := s.compiler.GetArity(expr.Operator())
		inputs, outputs := expr.Operands()[:arity], expr.Operands()[arity:]
		wanted := len(outputs) == 1 && isDemanded(outputs[0], bound, demands)
		if wanted || DemandsOperands(name) {
			demand(demands, inputs...)
		}
		functions := s.compiler.GetRulesExact(expr.Operator())
		for _, function := range functions {
			for _, position := range s.rule(function) {
				demand(demands, inputs[position])
			}
		}
		if isComparison(name) {
			expr.SetOperator(ast.RefTerm(ast.VarTerm(strictPrefix + name)))
		} else if wanted && len(functions) > 0 {
			return s.requirePresent(expr, arity+1, expr.Location)
		}
	}
	return []*ast.Expr{expr}
}

func innerBodies(expr *ast.Expr) []*ast.Body {
	var bodies []*ast.Body
	ast.NewGenericVisitor(func(node any) bool {
		before := len(bodies)
		switch node := node.(type) {
		case *ast.ArrayComprehension:
			bodies = append(bodies, &node.Body)
		case *ast.SetComprehension:
			bodies = append(bodies, &node.Body)
		case *ast.ObjectComprehension:
			bodies = append(bodies, &node.Body)
		case *ast.Every:
			bodies = append(bodies, &node.Body)
		case *ast.Not:
			bodies = append(bodies, &node.Body)
		case *ast.LogicalAnd:
			bodies = append(bodies, &node.Lhs, &node.Rhs)
		case *ast.LogicalOr:
			bodies = append(bodies, &node.Lhs, &node.Rhs)
		}
		return len(bodies) > before
	}).Walk(expr.Terms)
	if terms, ok := expr.Terms.([]*ast.Term); ok && len(bodies) == 0 {
		for _, term := range terms[1:] {
			bodies = append(bodies, innerBodies(&ast.Expr{Terms: term})...)
		}
	}
	return bodies
}

// isGuard recognises `x`, `is_number(x)` and its kin, and `x == y`: each says that absence is fine.
func isGuard(expr *ast.Expr, bound ast.VarSet) bool {
	if term, ok := expr.Terms.(*ast.Term); ok {
		_, isVar := term.Value.(ast.Var)
		return isVar
	}
	if expr.IsEquality() {
		return !slices.ContainsFunc(expr.Operands(), func(t *ast.Term) bool {
			v, isVar := t.Value.(ast.Var)
			return isVar && !bound.Contains(v) || !isVar && !ast.IsConstant(t.Value)
		})
	}
	return strings.HasPrefix(expr.Operator().String(), "is_") && len(expr.Operands()) == 1
}

// isDemanded reports whether a term binds a demanded variable: by being it, or as a pattern such as `[low, high]`.
func isDemanded(term *ast.Term, bound, demands ast.VarSet) bool {
	switch v := term.Value.(type) {
	case ast.Var:
		return demands.Contains(v) && !bound.Contains(v)
	case *ast.Array:
		return v.Until(func(item *ast.Term) bool { return isDemanded(item, bound, demands) })
	case ast.Object:
		return v.Until(func(_, item *ast.Term) bool { return isDemanded(item, bound, demands) })
	}
	return false
}

func demand(demands ast.VarSet, terms ...*ast.Term) {
	for _, term := range terms {
		visitor := ast.NewVarVisitor().WithParams(ownVars)
		visitor.Walk(term)
		demands.Update(visitor.Vars())
	}
}

// binding checks `variable = ref`. Where the ref loops, only the part after the loop can be absent.
func (s *stricter) binding(expr *ast.Expr, bound, demands ast.VarSet) []*ast.Expr {
	if v, ok := expr.Operand(0).Value.(ast.Var); ok && s.looped.Contains(v) && isCollection(expr.Operand(1)) {
		demand(demands, expr.Operand(1)) // `some x in [a, b]` would lose b too if a were absent
	}
	target := slices.IndexFunc(expr.Operands(), func(t *ast.Term) bool { return isDemanded(t, bound, demands) })
	if target < 0 || expr.Negated {
		return []*ast.Expr{expr}
	}
	source := expr.Operand(1 - target)
	ref, isRef := source.Value.(ast.Ref)
	loopsUntil := 0
	for i, part := range ref {
		if part.Vars().DiffCount(bound) > 0 {
			loopsUntil = i + 1
		}
	}
	if loopsUntil == 0 {
		demand(demands, source)
	} else {
		demand(s.looped, ref[0])
	}
	if !isRef || loopsUntil == len(ref) || isAlwaysPresent(ref) {
		return []*ast.Expr{expr}
	}
	var loop []*ast.Expr
	if loopsUntil > 0 {
		item := s.freshVar()
		loop = []*ast.Expr{ast.Equality.Expr(item, ast.NewTerm(ref[:loopsUntil])).SetLocation(expr.Location)}
		loop[0].With = expr.With
		expr.Operands()[1-target] = ast.NewTerm(ast.Ref{item}.Concat(ref[loopsUntil:]))
	}
	return append(loop, s.requirePresent(expr, target+1, source.Location)...)
}

func isCollection(term *ast.Term) bool {
	switch term.Value.(type) {
	case *ast.Array, ast.Set, ast.Object:
		return true
	}
	return false
}

func isAlwaysPresent(ref ast.Ref) bool {
	switch ref.String() {
	case "input.register", "input.key", "input.action", "input.actor", "input.at", "input.signed",
		"data.record.key", "data.record.state", "data.record.count":
		return true
	}
	return false
}

func (s *stricter) freshVar() *ast.Term {
	s.fresh++
	return ast.VarTerm("__strict" + strconv.Itoa(s.fresh) + "__")
}

// requirePresent gathers what an expression binds to its term at a position, and fails if that is nothing.
func (s *stricter) requirePresent(expr *ast.Expr, position int, at *ast.Location) []*ast.Expr {
	terms, found, one := expr.Terms.([]*ast.Term), s.freshVar(), s.freshVar()
	target, spelled := terms[position], "a value"
	terms[position] = one
	if at != nil && len(at.Text) > 0 {
		spelled = string(at.Text)
	}
	return []*ast.Expr{
		ast.Equality.Expr(found, ast.ArrayComprehensionTerm(one, ast.NewBody(expr))).SetLocation(expr.Location),
		ast.NewExpr([]*ast.Term{ast.RefTerm(ast.VarTerm(presentCall)), found, ast.StringTerm(spelled), target}).SetLocation(expr.Location),
	}
}

var strictBuiltins = sync.OnceValue(func() map[string]*topdown.Builtin {
	all := map[string]*topdown.Builtin{}
	add := func(name string, f topdown.BuiltinFunc) {
		decl := types.NewFunction(types.Args(types.A, types.A), types.A)
		all[name] = &topdown.Builtin{Decl: &ast.Builtin{Name: name, Decl: decl, CanSkipBctx: true}, Func: f}
	}
	add(presentCall, present)
	for _, comparison := range []*ast.Builtin{ast.LessThan, ast.LessThanEq, ast.GreaterThan, ast.GreaterThanEq} {
		stock := topdown.GetBuiltin(comparison.Name)
		add(strictPrefix+comparison.Name, func(ctx topdown.BuiltinContext, operands []*ast.Term, yield func(*ast.Term) error) error {
			if left, right := ast.ValueName(operands[0].Value), ast.ValueName(operands[1].Value); left != right || left == "null" {
				return fmt.Errorf("%s compares a value of type %s with one of type %s; give it a type in the schema, or guard it first with is_number(…)",
					comparison.Infix, left, right)
			}
			return stock(ctx, operands, yield)
		})
	}
	return all
})

func present(_ topdown.BuiltinContext, operands []*ast.Term, yield func(*ast.Term) error) error {
	found := operands[0].Value.(*ast.Array)
	if found.Len() == 0 {
		return fmt.Errorf("%s is absent; if that is fine, say so with a guard before it, such as is_number(…) or is_string(…)",
			string(operands[1].Value.(ast.String)))
	}
	return yield(found.Elem(0))
}
