package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/regorule"
)

// A regoBody follows the reads of one body, in which each operand is by now a variable or a constant. An absent
// value ends a body quietly, so a rule that only computes with one, or words its message with it, fails to deny.
type regoBody struct {
	*situation
	vars map[ast.Var]operand
	sure known
	// named holds the variables that the author assigned, and wording the expressions that only build the message.
	named   ast.VarSet
	wording []*ast.Expr
}

func (s *situation) rego(deny string, sure known) {
	rules := s.Rego().Reached(deny)
	slices.SortFunc(rules, func(a, b *ast.Rule) int { return a.Location.Compare(b.Location) })
	for _, rule := range rules {
		for branch := rule; branch != nil; branch = branch.Else {
			b := &regoBody{situation: s, vars: map[ast.Var]operand{}, sure: sure, named: ast.NewVarSet()}
			for arg := range branch.Head.Args.Vars() {
				b.vars[arg] = operand{}
			}
			b.wording = wordingOf(branch)
			b.follow(branch.Body)
			// A helper whose whole value is one read only passes the absence on.
			for _, term := range []*ast.Term{branch.Head.Key, branch.Head.Value} {
				if term != nil && (!isVar(term) || rule.Ref().String() == deny) {
					b.use(term, branch.Location)
				}
			}
		}
	}
}

// wordingOf follows a rule's message back through assignments and builtins, up to a loop or a function of the policy.
func wordingOf(rule *ast.Rule) (wording []*ast.Expr) {
	wanted := rule.Head.Vars()
	for _, expr := range slices.Backward(rule.Body) {
		operands := expr.Operands()
		if len(operands) == 0 || expr.Negated || expr.Operator().HasPrefix(ast.DefaultRootRef) {
			continue
		}
		output := operands[len(operands)-1]
		if expr.IsEquality() {
			output = operands[0]
		} else if builtin := ast.BuiltinMap[expr.Operator().String()]; builtin == nil || builtin.Decl.Arity() == len(operands) {
			continue
		}
		if v, ok := output.Value.(ast.Var); ok && wanted.Contains(v) {
			wording = append(wording, expr)
			if _, reads := operands[len(operands)-1].Value.(ast.Ref); !reads {
				wanted.Update(expr.Vars(ownVars))
			}
		}
	}
	return wording
}

var ownVars = ast.VarVisitorParams{SkipClosures: true, SkipRefCallHead: true}

// testsNamed is true of a condition on a variable that the author assigned, as in `parent := input.body.parent`,
// which reads as "if there is a parent". Comparisons and arithmetic still fail on an absent one.
func (b *regoBody) testsNamed(expr *ast.Expr, term *ast.Term) bool {
	return expr.IsCall() && len(term.Vars().Intersect(b.named)) > 0 && !slices.Contains(b.wording, expr) &&
		!regorule.DemandsOperands(expr.Operator().String())
}

func isVar(term *ast.Term) bool {
	_, ok := term.Value.(ast.Var)
	return ok
}

func posOf(at *ast.Location) policy.Pos { return policy.Pos{File: at.File, Line: at.Row} }

// follow takes the guards first, since their place in a body does not matter.
func (b *regoBody) follow(body ast.Body) {
	for _, expr := range body {
		if len(expr.With) == 0 && expr.Location != nil {
			b.bind(expr)
		}
	}
	for _, expr := range body {
		if len(expr.With) == 0 && expr.Location != nil {
			b.check(expr)
		}
	}
}

func (b *regoBody) isFree(term *ast.Term) bool {
	v, ok := term.Value.(ast.Var)
	_, bound := b.vars[v]
	return ok && !bound
}

// isGuard is true of a test that an absent value is expected to fail.
func isGuard(expr *ast.Expr) bool {
	if !expr.IsCall() {
		return !expr.IsEvery()
	}
	name := expr.Operator().String()
	return slices.Contains([]string{ast.Equality.Name, ast.Equal.Name, ast.Member.Name}, name) || strings.HasPrefix(name, "is_")
}

func termsOf(expr *ast.Expr) []*ast.Term {
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		return []*ast.Term{terms}
	case *ast.Every:
		return []*ast.Term{terms.Domain}
	}
	return expr.Operands()
}

func (b *regoBody) bind(expr *ast.Expr) {
	terms := termsOf(expr)
	free := slices.IndexFunc(terms, b.isFree)
	for i, term := range terms {
		read := b.read(term, expr.Location)
		switch {
		case expr.Negated || i == free:
		case free >= 0 && expr.IsEquality():
			if b.vars[terms[free].Value.(ast.Var)] = read; !expr.Generated {
				b.named.Update(terms[free].Vars())
			}
		case isGuard(expr):
			b.sure = b.sure.and(read.presence())
		case b.testsNamed(expr, term):
			for v := range term.Vars() {
				b.sure = b.sure.and(b.vars[v].presence())
			}
		}
	}
	for v := range expr.Vars(ownVars) {
		if _, bound := b.vars[v]; !bound {
			b.vars[v] = operand{}
		}
	}
}

func (b *regoBody) read(term *ast.Term, at *ast.Location) operand {
	ref, isRef := term.Value.(ast.Ref)
	if v, ok := term.Value.(ast.Var); ok {
		return b.vars[v]
	} else if !isRef {
		return operand{}
	}
	var o operand
	path := ref[1:]
	switch {
	case ref.HasPrefix(ast.InputRootRef):
		o = b.variable("input")
	case !ref.HasPrefix(ast.DefaultRootRef):
		o = b.read(ref[0], at)
	case len(path) > 0:
		if name, _ := path[0].Value.(ast.String); name == "record" || name == "facts" {
			o, path = b.variable(string(name)), path[1:]
		}
	}
	for _, part := range path {
		if name, constant := part.Value.(ast.String); constant {
			o = o.member(string(name))
			continue
		}
		if b.isFree(part) { // a loop, which is a test of its range
			b.scan(o, posOf(at))
			b.sure = b.sure.and(o.presence())
		}
		o = o.item()
	}
	if ref.HasPrefix(ast.DefaultRootRef) {
		b.scan(o, posOf(at))
	}
	return o
}

func (b *regoBody) check(expr *ast.Expr) {
	for _, term := range termsOf(expr) {
		_, direct := term.Value.(ast.Ref)
		switch {
		case b.closure(term):
		case expr.Negated && direct:
		case expr.Negated || !isGuard(expr) || !direct && !isVar(term):
			b.use(term, expr.Location)
		}
	}
	if every, ok := expr.Terms.(*ast.Every); ok {
		inner := b.inner()
		for v := range every.KeyValueVars() {
			inner.vars[v] = operand{}
		}
		if v, ok := every.Value.Value.(ast.Var); ok {
			inner.vars[v] = b.read(every.Domain, expr.Location).item()
		}
		inner.follow(every.Body)
	}
}

func (b *regoBody) inner() *regoBody {
	return &regoBody{b.situation, maps.Clone(b.vars), b.sure, b.named, nil}
}

// closure follows a comprehension, and reports whether the term is one.
func (b *regoBody) closure(term *ast.Term) bool {
	switch v := term.Value.(type) {
	case *ast.ArrayComprehension:
		b.inner().follow(v.Body)
	case *ast.SetComprehension:
		b.inner().follow(v.Body)
	case *ast.ObjectComprehension:
		b.inner().follow(v.Body)
	default:
		return false
	}
	return true
}

func (b *regoBody) use(term *ast.Term, at *ast.Location) {
	ast.WalkTerms(term, func(part *ast.Term) bool {
		_, isRef := part.Value.(ast.Ref)
		if !isRef && !isVar(part) {
			return b.closure(part)
		}
		if path := b.read(part, at).absent(b.sure); path != "" {
			b.report(reports.Failure, unguardedRead, posOf(at),
				"%s may be absent, and then the rule fails or does not deny; test for it first, give it a default with object.get%s", path, remedy(path))
		}
		return true
	})
}
