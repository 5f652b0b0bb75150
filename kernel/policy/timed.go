package policy

import (
	"slices"

	"github.com/writ-policy/writ/kernel/internal/cel"
)

// TellsTime reports whether the message of a rule that has run may change as time passes, though the facts stay as they are.
// That of a gate or a total is taken not to, since it also has counts and amounts.
func (p *Plan) TellsTime(step *Step) bool {
	switch {
	case step.Std != nil:
		return false
	case step.Message != nil:
		seen := map[cel.Var]bool{}
		return slices.ContainsFunc(step.Message.Exprs, func(e *Expr) bool { return p.Register.readsClock(e, seen) })
	case step.Query == nil || step.OnBody:
		return false
	}
	query := step.Query.query.Load()
	return query != nil && query.NamesInput(step.Asked, "at")
}

// readsClock reports whether an expression reads input.at, itself or through lets that are not yet seen.
func (r *Register) readsClock(e *Expr, seen map[cel.Var]bool) bool {
	program, err := e.Program()
	return err == nil && !program.ReadsOnly(func(v cel.Var, path []string) bool {
		if v < firstLet || seen[v] {
			return v != VarInput || len(path) == 0 || path[0] != "at"
		}
		seen[v] = true
		return !r.readsClock(r.numbered[v-firstLet].Expr, seen)
	})
}
