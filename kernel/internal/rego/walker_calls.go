package rego

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/writ-policy/writ/kernel/internal/zones"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

func (w *walker) call(expr *ast.Expr) {
	terms := expr.Operands()
	arity := min(len(terms), w.compiler.GetArity(expr.Operator()))
	args, shapes, paths := make([]operand, arity), make([]*shape.Shape, arity), make([]string, arity)
	for i := range args {
		args[i] = w.term(terms[i])
		shapes[i], paths[i] = args[i].shape, args[i].path
		if ast.IsConstant(terms[i].Value) {
			paths[i] = terms[i].String()
		}
	}
	path := expr.Operator().String() + "(" + strings.Join(paths, ", ") + ")"
	result := operand{path: path, doubts: []string{path}}
	if builtin := builtinOf(expr); builtin != nil {
		result.shape, result.loops = w.builtin(expr, builtin, args), builtin.Relation
		result.call = &builtinCall{builtin, args, terms}
		result = w.narrow(result)
		if len(terms) == arity && arity == 2 {
			w.learn(expr, builtin, args[0], terms[1])
			w.learnKey(expr, builtin, terms[0], args[1])
		}
		if alwaysAnswers(builtin) || (builtin == ast.Max || builtin == ast.Min) && shapes[0] != nil && shapes[0].Fewest > 0 {
			result.doubts = nil
		}
	} else if functions := w.compiler.GetRulesExact(expr.Operator()); len(functions) > 0 {
		result = w.use(w.summaryOfAll(functions, shapes).calledWith(args), path)
	}
	for _, arg := range args {
		result.generic = result.generic || arg.generic
		if builtinOf(expr) != ast.ObjectGet {
			arg.shape.ReadAll()
		}
	}
	if len(terms) > arity {
		w.give(expr, result, nil, terms[arity])
	} else {
		w.alone(expr, result)
	}
}

// builtin checks a builtin's operands, and returns the shape of its result.
func (w *walker) builtin(expr *ast.Expr, builtin *ast.Builtin, args []operand) *shape.Shape {
	terms, whole := expr.Operands(), len(expr.Operands()) == len(args)
	switch builtin {
	case ast.Equal, ast.NotEqual:
		w.compare(args[0], args[1], terms[1])
		w.compare(args[1], args[0], terms[0])
		if s := args[0].shape; builtin == ast.NotEqual && literal(terms[1]) == true && s.Is("boolean") && s.OnlyTrue {
			w.report(shape.Laterf("this is true or has no value here, so it never differs from true; ask with `not`, and no guard before it"))
		}
		if whole {
			w.decideEqual(expr, args[0], args[1])
		}
	case ast.LessThan, ast.LessThanEq, ast.GreaterThan, ast.GreaterThanEq:
		if !args[0].generic && !args[1].generic {
			w.report(shape.CheckOrdered(args[0].shape, args[1].shape))
		}
	case ast.Member:
		w.member(args[0], args[1], terms[1])
		if whole {
			w.decide(expr, args[0], args[1].shape.Element().Known(), ast.IsConstant(terms[1].Value))
		}
	case ast.ObjectGet:
		return w.objectGet(args, terms[1])
	case ast.Date, ast.Clock, ast.Weekday, ast.Format, ast.AddDate, ast.Diff:
		if name, err := textAt(terms[0], 1); err == nil {
			_, err = zones.Load(name)
			w.report(err)
		}
		if builtin == ast.Weekday {
			return shape.OneOf("a weekday", strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"))
		}
	case ast.IsObject, ast.IsArray, ast.IsString, ast.IsNumber:
		if typ := strings.TrimPrefix(builtin.Name, "is_"); whole && !expr.Negated && args[0].shape.May(typ) {
			w.narrowed[args[0].path] = args[0].shape.As(false)
			w.narrowed[args[0].path].Types = []string{typ}
		}
	case ast.ObjectUnion:
		return merged(args[0].shape, args[1].shape)
	case ast.Or, ast.ArrayConcat:
		return resultOf(builtin, shape.Union(args[0].shape.Element(), args[1].shape.Element()))
	case ast.And, ast.Sort, ast.ArraySlice, ast.ArrayReverse:
		return resultOf(builtin, args[0].shape.Element())
	}
	return shapeOfType(builtin.Decl.Result())
}

// merged is an object with the members that either of two is sure to have.
func merged(under, over *shape.Shape) *shape.Shape {
	s := objectOf(nil, nil)
	if !under.Is("object") || !over.Is("object") {
		return s
	}
	s.Members = map[string]*shape.Shape{}
	for name, member := range under.Members {
		if !over.Fixed || over.Members[name] != nil {
			member = (*shape.Shape)(nil).As(!under.Has(name)) // the other may replace it
		}
		s.Members[name] = member
	}
	for name, member := range over.Members {
		if over.Has(name) && !member.May("object") {
			s.Members[name] = member
		}
	}
	return s
}

func resultOf(builtin *ast.Builtin, item *shape.Shape) *shape.Shape {
	s := shapeOfType(builtin.Decl.Result())
	s.Item = item
	return s
}

func shapeOfType(typ types.Type) *shape.Shape {
	switch typ := typ.(type) {
	case types.Boolean, types.Number, types.String:
		return shape.Of(typ.String())
	case *types.Set:
		return &shape.Shape{Types: []string{"set"}, Item: shapeOfType(typ.Of())}
	case *types.Object:
		return objectOf(nil, nil)
	case *types.Array:
		s := shape.ListOf(shapeOfType(types.Values(typ)))
		s.Fewest, s.Fixed = typ.Len(), typ.Dynamic() == nil && typ.Len() > 0
		return s
	}
	return nil
}

func (w *walker) member(item, collection operand, spelt *ast.Term) {
	if items, _ := itemsOf(spelt); len(items) > 0 {
		for _, one := range items {
			if ast.IsScalar(one.Value) {
				w.compare(item, w.term(one), one)
			}
		}
	} else if !item.generic && !collection.generic {
		w.report(collection.shape.CheckCollection())
		w.report(shape.CheckEqual(item.shape, collection.shape.Element()))
	}
}

// objectGet gives what a path leads to or, if that may be absent, the default.
func (w *walker) objectGet(args []operand, key *ast.Term) *shape.Shape {
	path := ast.Ref{key}
	if _, isList := key.Value.(*ast.Array); isList {
		path, _ = itemsOf(key)
	} else if args[1].shape.May("array") {
		args[0].shape.ReadAll()
		return nil
	}
	holder := args[0]
	holder.doubts = nil
	found := w.follow(holder, path, false)
	if len(found.doubts) == 0 {
		return found.shape
	}
	either := shape.Union(found.shape, args[2].shape)
	if either != nil && args[2].shape.Is("object") && args[2].shape.Fewest == 0 {
		either.Lenient = found.shape.Lenient
	}
	if either.Is("string") {
		either = either.As(either.Optional)
		either.Compared = shape.OrDefault(found.shape, args[2].shape)
	}
	return either
}

// compare holds a value against the one that it is compared with, which may be a constant.
func (w *walker) compare(o, other operand, spelt *ast.Term) {
	var constant any
	if spelt != nil {
		constant = literal(spelt)
		items, _ := itemsOf(spelt)
		for _, item := range items {
			w.report(o.shape.AdmitsItem(literal(item)))
		}
	}
	_, isText := constant.(string)
	switch err := o.shape.Admits(constant); {
	case (o.generic || other.generic) && (!isText || !o.shape.May("string")):
	case err != nil:
		w.report(err)
	case constant == false && o.shape != nil && o.shape.OnlyTrue:
		w.report(shape.Laterf("this is true or has no value here, so it never equals false; ask with `not` and no guard before it, or give its rule a `default`"))
	case constant == nil && o.path != computed:
		w.report(shape.CheckEqual(o.shape, other.shape))
	}
}
