package regorule

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Most rules object to nothing, and most of OPA's time for a small rule goes into finding it and into fetching
// its operands. A probe asks OPA a cheaper question: that none of the rules' bodies holds. The operands that are
// plain paths into the input, the record or the settings are written into that query before it runs. Only a
// probe's yes is used; after anything else, the rule itself is asked.
type probe struct {
	body  ast.Body
	holes []hole
	needs needs
	// credit rises with each yes and falls with each no, so that rules that often fire are not asked twice.
	credit int
}

// A hole is the operands that stand for one path.
type hole struct {
	ref   ast.Ref
	path  []string
	terms []*ast.Term
	// demanded says that its absence may be an error.
	demanded bool
}

const (
	// A rule with more bodies is better served by OPA's index.
	maxProbedBodies = 8
	maxCredit       = 64
	creditLost      = 4
	maxProbes       = 4096
)

var absent = ast.DefaultRootRef.Concat([]*ast.Term{ast.StringTerm(recordName), ast.StringTerm("#absent")})

// Quiet is true only if Eval would give no message and no error. It may be false even then.
func (q *Query) Quiet(f *Frame) bool {
	p := f.probes[q]
	if p == nil {
		if f.probes == nil || len(f.probes) > maxProbes {
			f.probes = map[*Query]*probe{}
		}
		p = &probe{}
		f.probes[q] = p
	}
	if p.credit++; p.credit <= 1 {
		return false
	}
	if p.body == nil {
		p.build(q)
	}
	quiet := false
	if p.fill(f, q.engine) {
		err := q.run(f, p.body, p.needs, func(topdown.QueryResult) error { quiet = true; return nil })
		quiet = quiet && err == nil
	}
	if p.credit = min(p.credit, maxCredit); !quiet {
		p.credit -= creditLost
	}
	return quiet
}

func (p *probe) build(q *Query) {
	var others []*ast.Rule
	for _, ref := range q.refs {
		rules := q.compiler.GetRulesExact(ref)
		if len(rules) > maxProbedBodies || slices.ContainsFunc(rules, func(r *ast.Rule) bool { return r.Head.RuleKind() != ast.MultiValue || !r.Head.Ref().IsGround() }) {
			p.body.Append(ast.Equality.Expr(ast.NewTerm(ref), ast.SetTerm()))
			others = append(others, rules...)
			continue
		}
		for _, rule := range rules {
			p.body.Append(ast.NewExpr(&ast.Not{Body: p.withHoles(rule.Body.Copy()), ExplicitBody: true}))
			for dependency := range q.compiler.Graph.Dependencies(rule) {
				others = append(others, dependency.(*ast.Rule))
			}
		}
	}
	p.needs = needsOf(q.compiler, others, p.body)
}

func (p *probe) withHoles(body ast.Body) (rewritten ast.Body) {
	for i := 0; i < len(body); i++ {
		expr := body[i]
		if i+1 < len(body) && body[i+1].Operator().String() == presentCall {
			// The strict stage made these two of one `variable = ref`.
			inner := expr.Operand(1).Value.(*ast.ArrayComprehension).Body[0]
			if at := slices.IndexFunc(inner.Operands(), isPlainPath); inner.IsEquality() && len(inner.With) == 0 && at >= 0 {
				i++
				expr = ast.Equality.Expr(body[i].Operand(2), p.hole(inner.Operand(at), true))
			}
		} else if term, ok := expr.Terms.(*ast.Term); ok && len(expr.With) == 0 && isPlainPath(term) {
			expr.Terms = p.hole(term, false)
		} else if expr.IsEquality() && len(expr.With) == 0 {
			for at, operand := range expr.Operands() {
				if isPlainPath(operand) {
					expr.Operands()[at] = p.hole(operand, false)
				}
			}
		}
		rewritten.Append(expr)
	}
	return inlined(rewritten)
}

// inlined drops each `variable = hole` whose variable is bound nowhere else and is only ever a builtin's operand.
func inlined(body ast.Body) (rewritten ast.Body) {
	for i, expr := range body {
		if !inline(expr, body[:i], body[i+1:]) {
			rewritten.Append(expr)
		}
	}
	if len(rewritten) == 0 {
		return ast.NewBody(ast.NewExpr(ast.BooleanTerm(true)))
	}
	return rewritten
}

func inline(binding *ast.Expr, before, after ast.Body) bool {
	if !binding.IsEquality() || binding.Negated || binding.Operand(1).Location != demandedMark {
		return false
	}
	variable, isVar := binding.Operand(0).Value.(ast.Var)
	if !isVar || before.Vars(ast.VarVisitorParams{}).Contains(variable) {
		return false
	}
	var uses []**ast.Term
	for _, expr := range after {
		rest := expr.Copy()
		for at, operand := range expr.Operands() {
			if variable.Equal(operand.Value) {
				uses, rest.Operands()[at] = append(uses, &expr.Operands()[at]), ast.NullTerm()
			}
		}
		if rest.Vars(ast.VarVisitorParams{}).Contains(variable) {
			return false
		}
	}
	for _, use := range uses {
		*use = binding.Operand(1)
	}
	return true
}

// demandedMark is the place of the holes that hold a value whenever the probe runs.
var demandedMark = &ast.Location{}

func isPlainPath(term *ast.Term) bool {
	ref, ok := term.Value.(ast.Ref)
	if !ok || len(ref) < 2 || len(ref.StringPrefix()) < len(ref) {
		return false
	}
	return ref.HasPrefix(ast.InputRootRef) || ref.HasPrefix(ast.DefaultRootRef) && isReserved(ref[1]) && ref[1].Value != ast.String(factsName)
}

func (p *probe) hole(operand *ast.Term, demanded bool) *ast.Term {
	ref, term := operand.Value.(ast.Ref), ast.NewTerm(ast.Null{})
	if demanded {
		term.Location = demandedMark
	}
	at := slices.IndexFunc(p.holes, func(h hole) bool { return h.ref.Equal(ref) })
	if at < 0 {
		at, p.holes = len(p.holes), append(p.holes, hole{ref: ref})
		for _, name := range ref[1:] {
			p.holes[at].path = append(p.holes[at].path, string(name.Value.(ast.String)))
		}
	}
	h := &p.holes[at]
	h.terms, h.demanded = append(h.terms, term), h.demanded || demanded
	return term
}

// fill reports whether the probe can run.
func (p *probe) fill(f *Frame, e *Engine) bool {
	f.store.begin(e)
	for i := range p.holes {
		h := &p.holes[i]
		var v ast.Value
		if h.ref[0].Value == ast.InputRootDocument.Value {
			if member := f.member(h.path[0]); member != nil {
				v, _ = member.Value.Find(h.ref[2:])
			}
		} else {
			v = f.store.find(h.path)
		}
		if v == nil && h.demanded {
			return false
		} else if v == nil {
			v = absent
		}
		for _, term := range h.terms {
			term.Value = v
		}
	}
	return f.store.fault == nil
}
