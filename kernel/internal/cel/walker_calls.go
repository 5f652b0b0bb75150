package cel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/writ-policy/writ/kernel/internal/zones"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// isFollowed is true of the paths whose absence lint looks for: those of the transition, its record and an entry.
func isFollowed(path string) bool {
	root, _, _ := strings.Cut(path, ".")
	return slices.Contains([]string{"input", "record", "entry", "evidence"}, root)
}

func (w walker) call(e ast.Expr, name string, operands []ast.Expr, at Context) Value {
	_, isMacro := w.info.GetMacroCall(e.ID())
	switch {
	case name == operators.Has:
		field := operands[0].AsSelect()
		holder := w.walk(field.Operand(), at)
		if holder.Shape != nil && holder.Shape.Sparse {
			w.report(e, errHasSparse)
		}
		return w.has(e, holder, field.FieldName(), at)
	case isMacro && name == "bind":
		return w.with(operands[1], w.walk(operands[2], at)).walk(operands[3], at)
	case isMacro && name != "greatest" && name != "least":
		return w.loop(e, name, operands, at)
	case name == operators.LogicalNot:
		return w.condition(operands[0], at).negated()
	case name == operators.LogicalAnd:
		return w.both(operands, at, func(v Value) Value { return v })
	case name == operators.LogicalOr:
		return w.both(operands, at, Value.negated).negated()
	case name == operators.Conditional:
		return w.choice(operands, at)
	}
	return w.function(e, name, operands, w.walkAll(operands, at), at)
}

func (w walker) condition(e ast.Expr, at Context) Value {
	v := w.walk(e, at)
	w.report(e, v.Shape.CheckBoolean())
	v.Shape = shape.Of("boolean")
	return v
}

// both is &&, or || if each side is turned. In CEL a guard on either side covers the other.
func (w walker) both(operands []ast.Expr, at Context, turn func(Value) Value) Value {
	quietly := at.unless(w.Unguarded != nil)
	left, right := turn(w.condition(operands[0], quietly)), turn(w.condition(operands[1], quietly))
	if quietly.Quiet != at.Quiet {
		w.walk(operands[0], at.given(right.IfTrue).unless(right.Never))
		w.walk(operands[1], at.given(left.IfTrue).unless(left.Never))
	}
	v := Value{Shape: left.Shape, IfTrue: left.IfTrue.And(right.IfTrue), IfFalse: left.IfFalse.Or(right.IfFalse)}
	v.Always, v.Never = left.Always && right.Always, left.Never || right.Never
	if left.Always {
		v.IfFalse = right.IfFalse
	} else if right.Always {
		v.IfFalse = left.IfFalse
	}
	return v
}

func (w walker) choice(operands []ast.Expr, at Context) Value {
	test := w.condition(operands[0], at)
	then := w.walk(operands[1], at.given(test.IfTrue).unless(test.Never))
	otherwise := w.walk(operands[2], at.given(test.IfFalse).unless(test.Always))
	switch {
	case test.Always:
		return then
	case test.Never:
		return otherwise
	}
	return Value{Shape: shape.Union(then.Shape, otherwise.Shape), MayBeNull: then.MayBeNull || otherwise.MayBeNull}
}

func (w walker) function(e ast.Expr, name string, operands []ast.Expr, values []Value, at Context) Value {
	switch name {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		of := values[0]
		of.optional = of.optional || name != operators.Index
		if field, isText := literal(operands[1]).(string); isText {
			return w.member(e, of, field, at)
		}
		w.uses(values[1:], at)
		w.report(e, of.Shape.CheckKey(values[1].Shape))
		return of.item()
	case operators.Equals, operators.NotEquals:
		return w.equality(e, name, operands, values, at)
	case operators.In:
		return w.membership(e, operands, values, at)
	}
	v := w.uses(values, at)
	switch name {
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		for i, one := range values {
			if text, isText := literal(operands[1-i]).(string); isText && !one.Shape.May("string") {
				w.report(e, fmt.Errorf("a value of type %s is compared with the text %q; leave out the quotes", one.Shape.Describe(), text))
			}
		}
		w.report(e, shape.CheckOrdered(values[0].Shape, values[1].Shape))
	case operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		if name == operators.Divide && dividesWholeConstant(operands, values) {
			w.report(e, shape.Laterf("two integers divide without a fraction, and a setting such as 20.0 is an integer; write double(…) around it, or int(…) if that is meant"))
		}
		v.Shape = &shape.Shape{Types: []string{"number", "string"}} // times are text in JSON
	case operators.Add:
		v.Shape = &shape.Shape{Types: []string{"number", "string", "array"}}
	case "contains", "intersects", "equivalent":
		if operands[0].AsIdent() == "sets" && len(values) == 3 {
			w.report(e, shape.CheckEqual(values[1].Shape.Element(), values[2].Shape.Element()))
			w.checkItems(operands[1:], values[1:])
		}
	case "value":
		v.Shape = values[0].Shape
		return v
	case "orValue":
		return orValue(v, values[0], values[len(values)-1], literal(operands[len(operands)-1]) == nil)
	}
	if len(operands) == 2 && takesZone(name) {
		if zone, named := literal(operands[1]).(string); named && !isOffset(zone) {
			_, err := zones.Load(zone)
			w.report(e, err)
		}
	}
	for _, one := range values {
		one.Shape.ReadAll()
	}
	return v
}

func dividesWholeConstant(operands []ast.Expr, values []Value) bool {
	isConstant := func(i int) bool { return values[i].Shape != nil && values[i].Shape.WholeConstant }
	isInteger := func(i int) bool {
		spelt, _ := constantOf(operands[i])
		return isConstant(i) || spelt != nil && spelt.Type() == types.IntType
	}
	return (isConstant(0) || isConstant(1)) && isInteger(0) && isInteger(1)
}

// orValue keeps what is known of the members or items, unless the default is a scalar. The default may have others.
func orValue(v, optional, otherwise Value, mayHaveParts bool) Value {
	v.MayBeNull = otherwise.MayBeNull
	s := optional.Shape
	if s == nil {
		return v
	}
	v.Shape = &shape.Shape{Compared: shape.OrDefault(s, otherwise.Shape)}
	if !mayHaveParts {
		s.ReadAll()
		return v
	}
	v.Shape.Item, v.Shape.Members, v.Shape.Other, v.Shape.Closed, v.Shape.Lenient, v.Shape.Noun = s.Item, s.Members, s.Other, s.Closed, true, s.Noun
	if s.Item != nil {
		v.Path = optional.Path
	}
	return v
}

func (w walker) equality(e ast.Expr, name string, operands []ast.Expr, values []Value, at Context) Value {
	w.report(e, values[0].Shape.Admits(literal(operands[1])))
	w.report(e, values[1].Shape.Admits(literal(operands[0])))
	w.report(e, shape.CheckEqual(values[0].Shape, values[1].Shape))
	w.checkItems(operands, values)
	v := w.uses(values, at)
	for i, one := range values {
		one.Shape.ReadAll()
		w.decide(&v, one, operands[1-i:2-i])
	}
	if name == operators.NotEquals {
		return v.negated()
	}
	return v
}

// checkItems holds the texts of a list that is spelt out against the items of the list that it is compared with.
func (w walker) checkItems(operands []ast.Expr, values []Value) {
	for i, spelt := range operands {
		if spelt.Kind() == ast.ListKind {
			for _, one := range spelt.AsList().Elements() {
				w.report(one, values[1-i].Shape.AdmitsItem(literal(one)))
			}
		}
	}
}

// membership knows `'field' in object` for a guard. Asking for one key of a register does not take it whole.
func (w walker) membership(e ast.Expr, operands []ast.Expr, values []Value, at Context) Value {
	item, collection := values[0], values[1]
	v := w.uses(values[:1], at)
	name, isText := literal(operands[0]).(string)
	switch {
	case operands[1].Kind() == ast.ListKind:
		for _, one := range operands[1].AsList().Elements() {
			w.report(one, item.Shape.Admits(literal(one)))
		}
		w.decide(&v, item, operands[1].AsList().Elements())
	case isText && collection.Shape != nil && collection.Shape.Item != nil:
		w.report(e, collection.Shape.Item.Admits(name))
	case isText && !collection.Shape.May("array"):
		v = w.has(e, collection, name, at)
	}
	w.report(e, collection.Shape.CheckCollection())
	if collection.Shape.Is("array") {
		w.report(e, shape.CheckEqual(item.Shape, collection.Shape.Item))
	}
	item.Shape.ReadAll()
	collection.Shape.ReadAll()
	return v
}

// decide settles a test of a fixed text against constants.
func (w walker) decide(test *Value, tested Value, candidates []ast.Expr) {
	fixed := w.Fixed[tested.Path]
	if fixed == "" || len(candidates) == 0 || slices.ContainsFunc(candidates, func(e ast.Expr) bool { return literal(e) == nil }) {
		return
	}
	test.Always = slices.ContainsFunc(candidates, func(e ast.Expr) bool { return literal(e) == fixed })
	test.Never = !test.Always
}

// loop follows a macro: its range, one or two variables, and its conditions and values.
func (w walker) loop(e ast.Expr, name string, operands []ast.Expr, at Context) Value {
	over := w.walk(operands[0], at)
	v, item, key := w.uses([]Value{over}, at), over.item(), Value{Shape: over.Shape.Keys()}
	item = Value{Shape: item.Shape, Path: item.Path}
	body, inner := operands[2:], w.with(operands[1], item)
	switch {
	case strings.HasPrefix(name, "opt"):
		inner = w.with(operands[1], Value{Shape: over.Shape})
	case len(body) > 1 && name != operators.Map:
		body, inner = body[1:], w.with(operands[1], key).with(body[0], item)
	case over.Shape.May("object") && (over.Shape == nil || over.Shape.Item == nil):
		item, inner = key, w.with(operands[1], key)
	}
	if !strings.HasPrefix(name, "opt") {
		w.report(e, over.Shape.CheckCollection())
	}
	if over.optional {
		at = at.given(over.probed)
	}
	givesValues := slices.Contains([]string{operators.Map, "sortBy"}, name) || strings.HasPrefix(name, "transform") || strings.HasPrefix(name, "opt")
	var last Value
	for i, part := range body {
		if givesValues && i == len(body)-1 {
			last = inner.walk(part, at)
		} else {
			at = at.given(inner.condition(part, at).IfTrue)
		}
	}
	switch name {
	case operators.Map, "transformList":
		v.Shape = shape.ListOf(last.Shape)
	case operators.Filter, "sortBy":
		v.Shape = shape.ListOf(item.Shape)
	}
	return v
}

// constantOf looks through the dyn(…) that loosenLiterals puts around a constant.
func constantOf(e ast.Expr) (ref.Val, bool) {
	if call := e.AsCall(); call.FunctionName() == overloads.TypeConvertDyn && len(call.Args()) == 1 {
		e = call.Args()[0]
	}
	return e.AsLiteral(), e.Kind() == ast.LiteralKind
}

// literal is the value of a constant, and nil for anything else.
func literal(e ast.Expr) any {
	constant, isConstant := constantOf(e)
	if !isConstant {
		return nil
	}
	v, _ := Plain(constant)
	return v
}
