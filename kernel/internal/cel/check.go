package cel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/writ-policy/writ/kernel/policy/shape"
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
	p.loosened.Do(func() { loosenLiterals(p.parsed().NativeRep()) })
	followed, err := p.Follow(Scope{Variable: func(name string, _ Context) (Value, error) {
		s, err := shapeOf(name)
		return Value{Shape: s}, err
	}}, Context{})
	if err != nil {
		return nil, err
	}
	checked, issues := env.Check(p.parsed())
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
	if err := checkOptionals(checked.NativeRep()); err != nil {
		return nil, err
	}
	result := followed.Shape
	if typ := jsonType(checked.OutputType()); typ != "" && (result == nil || len(result.Types) == 0) {
		typed := shape.Of(typ)
		if result != nil {
			typed.Compared = result.Compared
		}
		return typed, nil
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
