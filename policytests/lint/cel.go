package lint

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/kernel/celexpr"
	"github.com/writ-policy/writ/kernel/policy"
)

// A result is what is known of a CEL expression's value in one situation.
type result struct {
	operand
	// ifTrue and ifFalse are what a condition makes sure of. always and never say that the situation decides it.
	ifTrue, ifFalse known
	always, never   bool
	// optional says that it was read with .? and may have no value, without an error.
	optional  bool
	mayBeNull bool
	// probed holds the paths that were read with .? on the way. A test of the value counts as a test for those.
	probed known
}

func (r result) negated() result {
	return result{ifTrue: r.ifFalse, ifFalse: r.ifTrue, always: r.never, never: r.always}
}

// A celWalk follows the reads of one expression.
type celWalk struct {
	*situation
	at     policy.Pos
	locals map[string]result
	// quiet is set while an operand is looked at only for what it makes sure of.
	quiet bool
}

func (s *situation) cel(e *policy.Expr, sure known) result {
	return celWalk{situation: s}.whole(e, sure)
}

func (w celWalk) whole(e *policy.Expr, sure known) result {
	if e == nil {
		return result{}
	}
	w.at, w.locals = e.Pos, nil
	return w.walk(w.syntax(e.Text), sure)
}

func (l *linter) syntax(text string) ast.Expr {
	if l.trees[text] == nil {
		l.trees[text], _ = celexpr.Syntax(text) // it has loaded
	}
	return l.trees[text].Expr()
}

func (w celWalk) with(name ast.Expr, r result) celWalk {
	locals := map[string]result{}
	maps.Copy(locals, w.locals)
	locals[name.AsIdent()] = r
	w.locals = locals
	return w
}

func textOf(e ast.Expr) (string, bool) {
	text, ok := e.AsLiteral().(types.String)
	return string(text), ok
}

func (w celWalk) walk(e ast.Expr, sure known) result {
	switch e.Kind() {
	case ast.LiteralKind:
		return result{always: e.AsLiteral() == types.True, never: e.AsLiteral() == types.False, mayBeNull: e.AsLiteral() == types.NullValue}
	case ast.IdentKind:
		if local, bound := w.locals[e.AsIdent()]; bound {
			return local
		}
		if i := slices.IndexFunc(w.machine.Lets, func(let *policy.Let) bool { return let.Name == e.AsIdent() }); i >= 0 {
			return w.whole(w.machine.Lets[i].Expr, sure)
		}
		return result{operand: w.variable(e.AsIdent())}
	case ast.SelectKind:
		return w.member(w.walk(e.AsSelect().Operand(), sure), e.AsSelect().FieldName(), sure)
	case ast.CallKind:
		return w.call(e.AsCall().FunctionName(), celexpr.Operands(e), sure)
	}
	return w.uses(celexpr.Operands(e), sure)
}

func (w celWalk) member(of result, name string, sure known) result {
	r := result{operand: of.member(name), optional: of.optional, probed: of.probed}
	if r.optional {
		r.probed = r.presence()
		return r
	}
	if path := r.absent(sure); path != "" && !w.quiet {
		w.report(reports.Failure, unguardedRead, w.at, "%s may be absent, which is an error; guard the read with has(…) or .?%s", path, remedy(path))
	}
	r.needs = nil
	return r
}

// uses is the result of a function, which takes each of its operands whole.
func (w celWalk) uses(operands []ast.Expr, sure known) result {
	var r result
	for _, operand := range operands {
		one := w.walk(operand, sure)
		if r.probed, r.mayBeNull = r.probed.and(one.probed), r.mayBeNull || one.mayBeNull || one.optional; !w.quiet {
			w.scan(one.operand, w.at)
		}
	}
	r.ifTrue, r.ifFalse = r.probed, r.probed
	return r
}

func (w celWalk) call(name string, operands []ast.Expr, sure known) result {
	switch name {
	case operators.LogicalNot:
		return w.walk(operands[0], sure).negated()
	case operators.LogicalAnd:
		return w.both(operands, sure, func(r result) result { return r })
	case operators.LogicalOr:
		return w.both(operands, sure, result.negated).negated()
	case operators.Conditional:
		return w.choice(operands, sure)
	case operators.Has:
		field := operands[0].AsSelect()
		return w.has(w.walk(field.Operand(), sure), field.FieldName(), sure)
	case operators.Index, operators.OptIndex, operators.OptSelect:
		of := w.walk(operands[0], sure)
		of.optional = of.optional || name != operators.Index
		if field, constant := textOf(operands[1]); constant {
			return w.member(of, field, sure)
		}
		w.uses(operands[1:], sure)
		if of.shape != nil && of.shape.Item == nil {
			of.operand = operand{}
		}
		return result{operand: of.item(), optional: of.optional, probed: of.probed}
	case operators.Equals, operators.NotEquals, operators.In:
		return w.comparison(name, operands, sure)
	case "orValue":
		r := w.uses(operands, sure)
		r.operand, r.mayBeNull = w.quietly(operands[0], sure).operand, w.quietly(operands[len(operands)-1], sure).mayBeNull
		if r.needs = nil; r.shape == nil || r.shape.Item == nil {
			r.operand = operand{} // the default may have other members
		}
		return r
	case "bind":
		return w.with(operands[1], w.walk(operands[2], sure)).walk(operands[3], sure)
	case "all", "exists", "exists_one", "existsOne", "filter", "map", "sortBy", "optMap", "optFlatMap", "transformList", "transformMap", "transformMapEntry":
		return w.loop(name, operands, sure)
	}
	return w.uses(operands, sure)
}

func (w celWalk) quietly(e ast.Expr, sure known) result {
	w.quiet = true
	return w.walk(e, sure)
}

func (w celWalk) has(of result, field string, sure known) result {
	member := of.member(field)
	return result{ifTrue: member.presence(), always: len(member.needs) > 0 && member.absent(sure) == "" && !of.optional}
}

// both is &&, or || if each side is turned. In CEL a guard on either side covers the other.
func (w celWalk) both(operands []ast.Expr, sure known, turn func(result) result) result {
	left, right := turn(w.quietly(operands[0], sure)), turn(w.quietly(operands[1], sure))
	if !w.quiet && !right.never {
		w.walk(operands[0], sure.and(right.ifTrue))
	}
	if !w.quiet && !left.never {
		w.walk(operands[1], sure.and(left.ifTrue))
	}
	r := result{ifTrue: left.ifTrue.and(right.ifTrue), ifFalse: left.ifFalse.or(right.ifFalse), always: left.always && right.always, never: left.never || right.never}
	if left.always {
		r.ifFalse = right.ifFalse
	} else if right.always {
		r.ifFalse = left.ifFalse
	}
	return r
}

func (w celWalk) choice(operands []ast.Expr, sure known) result {
	test := w.walk(operands[0], sure)
	switch {
	case test.always:
		return w.walk(operands[1], sure)
	case test.never:
		return w.walk(operands[2], sure)
	}
	then, otherwise := w.walk(operands[1], sure.and(test.ifTrue)), w.walk(operands[2], sure.and(test.ifFalse))
	return result{mayBeNull: then.mayBeNull || otherwise.mayBeNull}
}

// comparison decides a test of the action or the state against constants, and knows `'field' in object` for a guard.
func (w celWalk) comparison(name string, operands []ast.Expr, sure known) result {
	if field, constant := textOf(operands[0]); name == operators.In && constant {
		return w.has(w.walk(operands[1], sure), field, sure)
	} else if constant {
		operands = []ast.Expr{operands[1], operands[0]}
	}
	candidates, used := operands[1:], operands
	if name == operators.In {
		w.walk(operands[1], sure) // one key of a register is no scan of it
		candidates, used = operands[1].AsList().Elements(), operands[:1]
	}
	r := w.uses(used, sure)
	fixed, isFixed := map[string]string{"input.action": w.action.Name, "record.state": w.state}[w.quietly(operands[0], sure).path]
	for _, candidate := range candidates {
		text, constant := textOf(candidate)
		r.always, isFixed = r.always || text == fixed, isFixed && constant
	}
	isFixed = isFixed && len(candidates) > 0
	if r.always, r.never = isFixed && r.always, isFixed && !r.always; name == operators.NotEquals {
		return r.negated()
	}
	return r
}

// loop follows a macro: its range, one or two variables, and its conditions and values.
func (w celWalk) loop(name string, operands []ast.Expr, sure known) result {
	over, r := w.quietly(operands[0], sure), w.uses(operands[:1], sure)
	item := result{operand: over.item()}
	item.needs = nil
	body, inner := operands[2:], w.with(operands[1], item)
	if len(body) > 1 && name != "map" {
		body, inner = body[1:], w.with(operands[1], result{}).with(body[0], item)
	}
	if over.optional {
		inner, sure = w.with(operands[1], result{}), sure.and(over.probed)
	}
	for _, part := range body {
		sure = sure.and(inner.walk(part, sure).ifTrue)
	}
	return r
}
