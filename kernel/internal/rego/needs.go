package rego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// needs is what it takes to run a body, and the rules that it leads to.
type needs struct {
	// inputs lists the members of `input` that they read; nil for all.
	inputs []*ast.Term
	// readsFacts rules out OPA's index. To choose among such rules it reads every register whole, and then passes
	// over a rule that looks up a value which an index or a total does not list.
	readsFacts bool
	// indexed says that OPA's index pays, and that no body which it passes over could have ended in an error.
	indexed bool
}

// A rule with more bodies than this is better served by OPA's index than by a probe.
const fewBodies = 8

func (c *compiled) needsOf(rules []*ast.Rule, body ast.Body) needs {
	n, whole := needs{inputs: []*ast.Term{}}, false
	note := func(ref ast.Ref) bool {
		switch {
		case !ref.HasPrefix(ast.InputRootRef):
			n.readsFacts = n.readsFacts || isUnder(ref, factsName) || isUnder(ref, recordName) && !ref.IsGround()
		case len(ref) == 1 || !ref[1].IsGround():
			whole = true
		case !slices.ContainsFunc(n.inputs, ref[1].Equal):
			n.inputs = append(n.inputs, ref[1])
		}
		return false
	}
	ast.WalkRefs(body, note)
	many, safe := false, true
	for _, rule := range c.reached(rules) {
		ast.WalkRefs(rule, note)
		many = many || len(c.compiler.GetRulesExact(rule.Ref().GroundPrefix())) > fewBodies
		safe = safe && asksFirst(rule)
	}
	if whole {
		n.inputs = nil
	}
	n.indexed = many && safe && !n.readsFacts
	return n
}

// asksFirst reports whether, in each branch of a rule, nothing that the index could go by follows what can fail.
func asksFirst(rule *ast.Rule) bool {
	for branch := rule; branch != nil; branch = branch.Else {
		mayHaveFailed := false
		for _, expr := range branch.Body {
			reads, onlyReads := readsOf(expr)
			if mayHaveFailed && (reads || expr.IsEquality() && !expr.Generated) {
				return false
			}
			mayHaveFailed = mayHaveFailed || !onlyReads
		}
	}
	return true
}

// readsOf tells whether an expression itself reads a reference, and whether it can do nothing but read the input.
func readsOf(expr *ast.Expr) (reads, onlyReads bool) {
	terms, _ := termsOf(expr)
	onlyReads = (!expr.IsCall() || expr.IsEquality() || builtinOf(expr) == ast.Member) && len(innerBodies(expr)) == 0
	for _, term := range terms {
		if _, isRef := term.Value.(ast.Ref); isRef {
			reads, onlyReads = true, onlyReads && isPlainPath(term)
		}
	}
	return reads || builtinOf(expr) == ast.Member || builtinOf(expr) == ast.GlobMatch, onlyReads
}

// NamesInput reports whether one of the query's rules reads a member of `input` by its name.
func (q *Query) NamesInput(rule int, member string) bool {
	return slices.ContainsFunc(q.rules[rule].needs.inputs, ast.StringTerm(member).Equal)
}
