package cel

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/writ-policy/writ/kernel/policy/shape"
	"github.com/writ-policy/writ/kernel/policy/syntax"
)

// This is the one analysis of what an expression reads. A load takes its faults, and lint the reads that may fail.

// Known is a set of paths, such as record.fields.cost, that are sure to be present.
type Known map[string]bool

// And is what is known where both are.
func (k Known) And(other Known) Known {
	if len(other) == 0 {
		return k
	}
	both := maps.Clone(other)
	maps.Copy(both, k)
	return both
}

// Or is what is known where either is.
func (k Known) Or(other Known) Known {
	shared := maps.Clone(k)
	maps.DeleteFunc(shared, func(path string, _ bool) bool { return !other[path] })
	return shared
}

// A Value is what is known of an expression's value before it runs. Of the zero Value nothing is.
type Value struct {
	Shape *shape.Shape
	// Path names it from a variable, with [] for any item. It is empty for a value that was computed.
	Path string
	// IfTrue and IfFalse are what a condition makes sure of. Always and Never say that it is already decided.
	IfTrue, IfFalse Known
	Always, Never   bool
	MayBeNull       bool
	// Nothing says that it is sure to be zero, null or an empty list.
	Nothing bool

	// doubts lists the paths on the way to it that may be absent.
	doubts []string
	// optional says that it was read with .? and may have no value, without an error.
	optional bool
	// probed holds the paths that were read with .? on the way. A test of the value counts as a test for those.
	probed Known
}

// A Context is what holds where a part of an expression runs.
type Context struct {
	Sure Known
	// Quiet says that the part never runs here, or is looked at only for what it makes sure of.
	Quiet bool
}

func (c Context) given(more Known) Context  { return Context{c.Sure.And(more), c.Quiet} }
func (c Context) unless(never bool) Context { return Context{c.Sure, c.Quiet || never} }

// A Scope gives an expression its variables. A load sets only Variable.
type Scope struct {
	Variable func(name string, at Context) (Value, error)
	// Fixed has the texts at some paths, such as input.action. An empty one is not known.
	Fixed map[string]string
	// Unguarded is told of each path that may be absent where it is read, and Whole of each that is taken whole.
	Unguarded, Whole func(path string)
	// Named, if set, is told of each path that is read or asked about.
	Named func(path string)
	// OtherRecords also doubts the fields of the records in `facts`.
	OtherRecords bool
}

// Follow analyses an expression. Its error is the first *Fault.
func (p *Program) Follow(scope Scope, at Context) (Value, error) {
	var fault error
	parsed := p.parsed().NativeRep()
	v := walker{Scope: scope, info: parsed.SourceInfo(), fault: &fault}.walk(parsed.Expr(), at)
	return v, fault
}

type walker struct {
	Scope
	info   *ast.SourceInfo
	locals map[string]Value
	fault  *error
}

func (w walker) report(e ast.Expr, err error) {
	if err != nil && *w.fault == nil {
		*w.fault = &Fault{Line: max(1, w.info.GetStartLocation(e.ID()).Line()), Err: err}
	}
}

func (w walker) with(name ast.Expr, v Value) walker {
	locals := map[string]Value{}
	maps.Copy(locals, w.locals)
	locals[name.AsIdent()] = v
	w.locals = locals
	return w
}

// written undoes a macro's expansion.
func (w walker) written(e ast.Expr) ast.Expr {
	if call, isMacro := w.info.GetMacroCall(e.ID()); isMacro {
		return call
	}
	return e
}

func (w walker) walk(e ast.Expr, at Context) Value {
	if constant, isConstant := constantOf(e); isConstant {
		v := literal(e)
		isNull := constant == types.NullValue
		return Value{Shape: shape.Literal(v), Always: v == true, Never: v == false, MayBeNull: isNull, Nothing: isNull || constant.Equal(types.IntZero) == types.True}
	}
	switch written := w.written(e); written.Kind() {
	case ast.IdentKind:
		if local, bound := w.locals[e.AsIdent()]; bound {
			return local
		}
		v, err := w.Variable(e.AsIdent(), at)
		w.report(e, err)
		return v
	case ast.SelectKind:
		return w.member(e, w.walk(e.AsSelect().Operand(), at), e.AsSelect().FieldName(), at)
	case ast.CallKind:
		return w.call(e, written.AsCall().FunctionName(), syntax.Operands(written), at)
	}
	items := w.walkAll(syntax.Operands(e), at)
	v := w.uses(items, at)
	v.Nothing = e.Kind() == ast.ListKind && len(items) == 0
	if e.Kind() == ast.ListKind && len(items) == 1 {
		v.Shape = shape.ListOf(items[0].Shape)
	}
	return v
}

func (w walker) walkAll(operands []ast.Expr, at Context) []Value {
	values := make([]Value, len(operands))
	for i, operand := range operands {
		values[i] = w.walk(operand, at)
	}
	return values
}

// step is a member of a value, before anything is done with it.
func (w walker) step(e ast.Expr, of Value, name string, at Context) Value {
	member, err := of.Shape.Member(name)
	w.report(e, err)
	v := Value{Shape: member, doubts: of.doubts, optional: of.optional, probed: of.probed}
	if of.Path == "" {
		return v
	}
	v.Path = of.Path + "." + name
	if w.Named != nil && !at.Quiet {
		w.Named(v.Path)
	}
	// Where a schema lists no fields, or not this one, nothing says that the body has it.
	unlisted := of.Path == "input.body" && (of.Shape == nil || of.Shape.Members[name] == nil)
	elsewhere := w.OtherRecords && strings.HasPrefix(of.Path, "facts.") && strings.HasSuffix(of.Path, ".fields")
	if (isFollowed(v.Path) || elsewhere) && (unlisted || member != nil && member.Optional) {
		v.doubts = append(slices.Clone(of.doubts), v.Path)
	}
	return v
}

func (w walker) member(e ast.Expr, of Value, name string, at Context) Value {
	v := w.step(e, of, name, at)
	if v.optional {
		v.probed = v.presence()
		return v
	}
	if path := v.absent(at.Sure); path != "" && w.Unguarded != nil && !at.Quiet {
		w.Unguarded(path)
	}
	v.doubts = nil
	return v
}

func (w walker) has(e ast.Expr, of Value, name string, at Context) Value {
	member := w.step(e, of, name, at)
	return Value{Shape: shape.Of("boolean"), IfTrue: member.presence(), Always: len(member.doubts) > 0 && member.absent(at.Sure) == "" && !of.optional}
}

var errHasSparse = errors.New("has(…) is always true of an index or a total; ask with `in`")

// item is a member or an item that is chosen while the rule runs. Only a list's are followed further.
func (v Value) item() Value {
	item := Value{Shape: v.Shape.Element(), doubts: v.doubts, optional: v.optional, probed: v.probed}
	isRecords := strings.HasPrefix(v.Path, "facts.") && strings.HasSuffix(v.Path, ".records")
	if v.Path != "" && v.Shape != nil && (v.Shape.Item != nil || isRecords) {
		item.Path = v.Path + "[]"
	}
	return item
}

func (v Value) presence() Known {
	sure := Known{}
	for _, path := range v.doubts {
		sure[path] = true
	}
	return sure
}

// absent is the first path on the way to the value that nothing makes sure of, or is empty.
func (v Value) absent(sure Known) string {
	if i := slices.IndexFunc(v.doubts, func(path string) bool { return !sure[path] }); i >= 0 {
		return v.doubts[i]
	}
	return ""
}

func (v Value) negated() Value {
	return Value{Shape: v.Shape, IfTrue: v.IfFalse, IfFalse: v.IfTrue, Always: v.Never, Never: v.Always}
}

// uses is the result of a function, which takes each of its operands whole.
func (w walker) uses(operands []Value, at Context) (v Value) {
	for _, operand := range operands {
		v.probed, v.MayBeNull = v.probed.And(operand.probed), v.MayBeNull || operand.MayBeNull || operand.optional
		if w.Whole != nil && !at.Quiet {
			w.Whole(operand.Path)
		}
	}
	v.IfTrue, v.IfFalse = v.probed, v.probed
	return v
}
