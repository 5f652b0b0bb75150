package policy

import (
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/internal/rego"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// Known is a set of paths, such as record.fields.cost, that are sure to be present.
type Known = cel.Known

// A Reading is what is known of an expression's value before it runs.
type Reading = cel.Value

// A Situation is one action on a record in one state. It puts the analysis of a load to a narrower question: which
// reads may find nothing here, and which take a whole part of the facts?
type Situation struct {
	Shapes   *Shapes
	Register *Register
	Action   *Action
	State    string
	// Entry is the shape of `entry` or `evidence`.
	Entry *shape.Shape
	// Facts is the shape of `facts` in CEL, or nil to leave its reads alone.
	Facts *shape.Shape
	// Unguarded and Whole may be nil.
	Unguarded, Whole func(at Pos, path string)

	named func(path string)
}

// CEL follows an expression, which may be nil, where some paths are sure.
func (s *Situation) CEL(e *Expr, sure Known) Reading { return s.follow(e, cel.Context{Sure: sure}) }

func (s *Situation) follow(e *Expr, at cel.Context) Reading {
	if e == nil {
		return Reading{}
	}
	fixed := map[string]string{"input.action": s.Action.Name, "entry.action": s.Action.Name, "record.state": s.State}
	scope := cel.Scope{Variable: s.variable, Fixed: fixed, Named: s.named, OtherRecords: s.Facts != nil}
	if s.Unguarded != nil {
		scope.Unguarded, scope.Whole = func(path string) { s.Unguarded(e.Pos, path) }, func(path string) { s.Whole(e.Pos, path) }
	}
	program, _ := e.Program()
	reading, _ := program.Follow(scope, at) // it has loaded
	return reading
}

func (s *Situation) variable(name string, at cel.Context) (Reading, error) {
	if i := slices.IndexFunc(s.Register.Lets, func(let *Let) bool { return let.Name == name }); i >= 0 {
		return s.follow(s.Register.Lets[i].Expr, at), nil
	}
	switch name {
	case "input":
		return Reading{Path: name, Shape: s.input()}, nil
	case "record":
		return Reading{Path: name, Shape: s.Shapes.Record(s.Register)}, nil
	case "facts":
		return Reading{Path: name, Shape: s.Facts}, nil
	case "entry", "evidence":
		return Reading{Path: name, Shape: s.Entry}, nil
	}
	return Reading{Path: name}, nil
}

func (s *Situation) input() *shape.Shape { return s.Shapes.Input(s.Register, []string{s.Action.Name}) }

// Rego follows a deny where some paths are sure. The caller tells the shapes of the facts and of the record, since it
// may know more of them than a load does.
func (s *Situation) Rego(rule *Rule, sure Known, allFacts, record *shape.Shape) {
	scope := rego.Scope{Input: narrowed(s.input(), "action", s.Action.Name), Data: s.Shapes.regoData(allFacts, narrowed(record, "state", s.State))}
	if rule.OnBody {
		scope.Input = s.Action.Body
	}
	own := "data.facts." + s.Register.Name
	unguarded, wholes := s.Shapes.policy.rego.Reads(rule.Deny, scope, func(path string) bool {
		if rule.OnBody && strings.Contains(path, "input") {
			return sure[strings.Replace(path, "input", "input.body", 1)]
		}
		exists := s.State != facts.NewState && (path == own+".records[input.key]" || path == own+".history[input.key]")
		return exists || sure[strings.TrimPrefix(path, "data.")]
	})
	for _, read := range unguarded {
		s.Unguarded(Pos{read.File, read.Line}, read.What)
	}
	for _, read := range wholes {
		s.Whole(Pos{read.File, read.Line}, read.What)
	}
}

// narrowed is an object in which one member is known to be one text.
func narrowed(object *shape.Shape, name, text string) *shape.Shape {
	member := object.Members[name].As(false)
	member.Texts = []string{text}
	return object.With(name, member)
}
