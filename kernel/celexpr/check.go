package celexpr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/shape"
	"github.com/writ-policy/writ/schemas/nearmiss"
)

// A Checker finds, before they run, the faults of expressions over the same variables.
type Checker struct {
	names []string
	env   func() (*cel.Env, error)
}

// NewChecker returns a checker for expressions that may use these names.
func NewChecker(names []string) *Checker {
	return &Checker{names: names, env: sync.OnceValues(func() (*cel.Env, error) {
		base, err := environment()
		if err != nil {
			return nil, err
		}
		options := mixedOverloads()
		for _, name := range names {
			options = append(options, cel.Variable(name, cel.DynType))
		}
		return base.Extend(options...)
	})}
}

// Check type-checks an expression and holds its reads against the variables' shapes. It returns the shape of
// the result, or a *Fault.
func (c *Checker) Check(p *Program, shapeOf func(name string) (*shape.Shape, error)) (*shape.Shape, error) {
	env, err := c.env()
	if err != nil {
		return nil, err
	}
	parsed := p.parsed.NativeRep()
	p.loosened.Do(func() { loosenLiterals(parsed) })
	w := &walker{info: parsed.SourceInfo(), shapeOf: shapeOf}
	result := w.infer(parsed.Expr(), nil)
	if w.fault != nil {
		return nil, w.fault
	}
	checked, issues := env.Check(p.parsed)
	if issues.Err() != nil {
		fault := firstIssue(issues)
		if name, unknown := strings.CutPrefix(fault.Error(), "undeclared reference to '"); unknown {
			name = strings.TrimSuffix(name, "'")
			known := slices.AppendSeq(slices.Clone(c.names), maps.Keys(env.Functions()))
			hint := cmp.Or(nearmiss.Suggest(name, known), " (its names are: "+strings.Join(c.names, ", ")+")")
			fault.Err = fmt.Errorf("%q is not a name or a function that this expression can use%s", name, hint)
		}
		return nil, fault
	}
	if w.checkOptionals(checked.NativeRep()); w.fault != nil {
		return nil, w.fault
	}
	if typ := jsonType(checked.OutputType()); typ != "" && (result == nil || len(result.Types) == 0) {
		return shape.Of(typ), nil
	}
	return result, nil
}

// loosenLiterals makes numbers and null dynamic for the type checker, which would otherwise refuse what runs
// well: `x * 1.2 == 42`, or `open ? 'yes' : null`.
func loosenLiterals(parsed *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(parsed)
	ast.PostOrderVisit(parsed.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.AsLiteral().(type) {
		case types.Int, types.Double, types.Null:
			id++
			e.SetKindCase(factory.NewCall(0, overloads.TypeConvertDyn, factory.NewLiteral(id, e.AsLiteral())))
		}
	}))
}

func jsonType(t *cel.Type) string {
	switch t.Kind() {
	case types.BoolKind:
		return "boolean"
	case types.StringKind:
		return "string"
	case types.IntKind, types.UintKind, types.DoubleKind:
		return "number"
	case types.ListKind:
		return "array"
	case types.MapKind:
		return "object"
	case types.NullTypeKind:
		return "null"
	}
	return ""
}

// A walker follows shapes through an expression.
type walker struct {
	info    *ast.SourceInfo
	shapeOf func(name string) (*shape.Shape, error)
	fault   error
}

type locals map[string]*shape.Shape

func (w *walker) report(e ast.Expr, err error) {
	if err != nil && w.fault == nil {
		w.fault = &Fault{Line: max(1, w.info.GetStartLocation(e.ID()).Line()), Err: err}
	}
}

func (w *walker) member(e ast.Expr, of *shape.Shape, name string) *shape.Shape {
	member, err := of.Member(name)
	w.report(e, err)
	return member
}

func (w *walker) infer(e ast.Expr, scope locals) *shape.Shape {
	switch e.Kind() {
	case ast.IdentKind:
		if local, bound := scope[e.AsIdent()]; bound {
			return local
		}
		s, err := w.shapeOf(e.AsIdent())
		w.report(e, err)
		return s
	case ast.SelectKind:
		holder := w.infer(e.AsSelect().Operand(), scope)
		if member := w.member(e, holder, e.AsSelect().FieldName()); !e.AsSelect().IsTestOnly() {
			return member
		}
		if holder != nil && holder.Sparse {
			w.report(e, errors.New("has(…) is always true of an index or a total; ask with `in`"))
		}
		return shape.Of("boolean")
	case ast.ComprehensionKind:
		return w.inferLoop(e.AsComprehension(), scope)
	}
	operands := Operands(e)
	shapes := make([]*shape.Shape, len(operands))
	for i, operand := range operands {
		shapes[i] = w.infer(operand, scope)
	}
	switch {
	case e.Kind() == ast.CallKind:
		return w.inferCall(e, operands, shapes)
	case e.Kind() == ast.ListKind && len(shapes) == 1:
		return shape.ListOf(shapes[0])
	}
	return nil
}

func (w *walker) inferCall(e ast.Expr, operands []ast.Expr, shapes []*shape.Shape) *shape.Shape {
	switch e.AsCall().FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		if name, ok := literal(operands[1]).(string); ok {
			return w.member(e, shapes[0], name)
		}
		return shapes[0].Element()
	case operators.Equals, operators.NotEquals:
		w.report(e, shapes[0].Admits(literal(operands[1])))
		w.report(e, shapes[1].Admits(literal(operands[0])))
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		for i, s := range shapes {
			if text, ok := literal(operands[1-i]).(string); ok && !s.May("string") {
				w.report(e, fmt.Errorf("a value of type %s is compared with the text %q; leave out the quotes", s.Describe(), text))
			}
		}
	case operators.In:
		w.checkIn(e, operands, shapes)
	case operators.Conditional:
		return shape.Union(shapes[1], shapes[2])
	case overloads.TypeConvertDyn:
		if value.Kind(literal(e)) == "a number" {
			return shape.Of("number")
		}
	case operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		return &shape.Shape{Types: []string{"number", "string"}} // times are text in JSON
	case operators.Add:
		// A macro's loop adds a list of one item to its result.
		if operands[0].Kind() == ast.IdentKind && strings.HasPrefix(operands[0].AsIdent(), "@") {
			return shapes[1]
		}
		return &shape.Shape{Types: []string{"number", "string", "array"}}
	case "getFullYear", "getMonth", "getDayOfYear", "getDayOfMonth", "getDate", "getDayOfWeek", "getHours", "getMinutes":
		w.report(e, shape.CheckZone(literal(operands[len(operands)-1])))
	case "value":
		return shapes[0]
	case "orValue":
		if s := shapes[0]; s != nil && literal(operands[len(operands)-1]) == nil {
			return &shape.Shape{Item: s.Item, Members: s.Members, Other: s.Other, Closed: s.Closed, Lenient: true, Noun: s.Noun}
		}
	}
	for _, s := range shapes {
		s.ReadAll()
	}
	return nil
}

func (w *walker) checkIn(e ast.Expr, operands []ast.Expr, shapes []*shape.Shape) {
	if operands[1].Kind() == ast.ListKind {
		for _, item := range operands[1].AsList().Elements() {
			w.report(item, shapes[0].Admits(literal(item)))
		}
	} else if name, ok := literal(operands[0]).(string); ok && shapes[1] != nil {
		if shapes[1].Item != nil {
			w.report(e, shapes[1].Item.Admits(name))
		} else if !shapes[1].May("array") {
			w.member(e, shapes[1], name)
		}
	}
}

func (w *walker) inferLoop(loop ast.ComprehensionExpr, outer locals) *shape.Shape {
	over, scope := w.infer(loop.IterRange(), outer), maps.Clone(outer)
	if scope == nil {
		scope = locals{}
	}
	scope[loop.AccuVar()] = w.infer(loop.AccuInit(), outer)
	if !strings.HasPrefix(loop.AccuVar(), "@") { // cel.bind, which names a value
		return w.infer(loop.Result(), scope)
	}
	switch element := over.Element(); {
	case loop.HasIterVar2():
		scope[loop.IterVar()], scope[loop.IterVar2()] = over.Keys(), element
	case over.May("object") && (over == nil || over.Item == nil):
		scope[loop.IterVar()] = over.Keys()
	default:
		scope[loop.IterVar()] = element
	}
	step := loop.LoopStep()
	if call := step.AsCall(); call.FunctionName() == operators.Conditional { // a filter
		w.infer(call.Args()[0], scope)
		step = call.Args()[1]
	}
	scope[loop.AccuVar()] = w.infer(step, scope)
	return w.infer(loop.Result(), scope)
}

// literal is the value of a constant, and nil for anything else.
func literal(e ast.Expr) any {
	if call := e.AsCall(); call.FunctionName() == overloads.TypeConvertDyn && len(call.Args()) == 1 {
		e = call.Args()[0]
	}
	if e.Kind() != ast.LiteralKind {
		return nil
	}
	v, _ := Plain(e.AsLiteral())
	return v
}
