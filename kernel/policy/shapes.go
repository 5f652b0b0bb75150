package policy

import (
	"strings"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// Shapes describes what a policy's rules can read. Checking the rules marks what they do read.
type Shapes struct {
	Facts, Settings, Data *shape.Shape

	policy  *Policy
	records map[*Register]*shape.Shape
}

func (p *Policy) newShapes(registers []*Register, data value.Object) *Shapes {
	s := &Shapes{
		Settings: shape.FromValue("a setting", p.Settings), Data: shape.FromValue("in the data files", data),
		policy: p, records: map[*Register]*shape.Shape{},
	}
	all := map[string]*shape.Shape{}
	for _, r := range registers {
		s.records[r] = recordShape(r)
		all[r.Name] = shape.Object("a part of a register's facts", map[string]*shape.Shape{
			"records": shape.MapOf(s.records[r]),
			"history": shape.MapOf(shape.ListOf(s.Entry(r, nil))),
			"index":   indexesShape(r),
			"total":   totalsShape(r),
		})
	}
	s.Facts = shape.Object("a register", all)
	s.Facts.Other = &shape.Shape{Members: map[string]*shape.Shape{"index": shape.MapOf(sparse(nil)), "total": shape.MapOf(sparse(nil))}}
	return s
}

func stateShape(r *Register) *shape.Shape { return shape.OneOf("a state of "+r.Name, r.States) }
func actionShape(r *Register) *shape.Shape {
	return shape.OneOf("an action of "+r.Name, r.ActionNames())
}

func recordShape(r *Register) *shape.Shape {
	last := shape.Object("a field of an action's last entry", map[string]*shape.Shape{
		"seq": shape.Of("integer"), "actor": shape.Of("string"), "at": shape.Of("string"),
	})
	lasts := shape.Object("an action of "+r.Name, map[string]*shape.Shape{})
	lasts.Other, lasts.Key, last.Optional = last, actionShape(r), true
	for _, action := range r.Actions {
		lasts.Members[action.Name] = last
	}
	fields := shape.Object(r.Fields.Noun, map[string]*shape.Shape{})
	for name, field := range r.Fields.Members {
		fields.Members[name] = field.As(true) // a record lacks it until an action sets it
	}
	return shape.Object("a field of a record", map[string]*shape.Shape{
		"key": shape.Of("string"), "state": stateShape(r), "count": shape.Of("integer"), "fields": fields, "last": lasts,
	})
}

func sparse(member *shape.Shape) *shape.Shape {
	s := shape.MapOf(member)
	s.Sparse = true
	return s
}

func indexesShape(r *Register) *shape.Shape {
	indexes := map[string]*shape.Shape{}
	for _, index := range r.Indexes {
		indexes[index.Name] = sparse(shape.ListOf(&shape.Shape{Types: []string{"string"}, KeyOf: r.Name}))
		if strings.TrimSpace(index.Values.Text) == "record.state" {
			indexes[index.Name].Key = stateShape(r)
		}
	}
	return shape.Object("an index of "+r.Name, indexes)
}

func totalsShape(r *Register) *shape.Shape {
	totals := map[string]*shape.Shape{}
	for _, total := range r.Totals {
		totals[total.ID] = sparse(shape.Of("number"))
		if total.By == nil {
			totals[total.ID].Ungrouped, totals[total.ID].Key = true, shape.Literal("")
		}
	}
	return shape.Object("a total of "+r.Name, totals)
}

// bodyShape is that of a body of any of some actions, or of all for nil.
func bodyShape(r *Register, actions []string) *shape.Shape {
	if actions == nil {
		actions = r.ActionNames()
	}
	var body *shape.Shape
	for _, name := range actions {
		if action := r.Action(name); action != nil && body == nil {
			body = action.Body
		} else if action != nil {
			body = shape.Union(body, action.Body)
		}
	}
	return body
}

// Record is the shape of a register's records.
func (s *Shapes) Record(r *Register) *shape.Shape { return s.records[r] }

// Entry is the shape of the entries of some actions, or of all for nil.
func (s *Shapes) Entry(r *Register, actions []string) *shape.Shape {
	entry := shape.Object("a field of an entry", map[string]*shape.Shape{
		"seq": shape.Of("integer"), "key": shape.Of("string"), "action": actionShape(r), "actor": shape.Of("string"),
		"at": shape.Of("string"), "signed": shape.Of("boolean"), "body": bodyShape(r, actions),
	})
	entry.By, entry.Cases = "action", func(action string) *shape.Shape { return entry.With("body", bodyShape(r, []string{action})) }
	return entry
}

// Input is the shape of the transitions of some actions, or of all for nil.
func (s *Shapes) Input(r *Register, actions []string) *shape.Shape {
	optional := func(typ string) *shape.Shape { return &shape.Shape{Types: []string{typ}, Optional: true} }
	input := shape.Object("a field of input", map[string]*shape.Shape{
		"register": shape.OneOf("a register", s.policy.RegisterNames()), "key": shape.Of("string"), "actor": shape.Of("string"),
		"action": shape.Of("string"), "body": nil, "id": optional("string"), "after": optional("integer"),
		"at": shape.Of("string"), "signed": shape.Of("boolean"), "via": shape.Of("string"), "digest": shape.Of("string"),
	})
	if r != nil {
		input.Members["action"], input.Members["body"] = actionShape(r), bodyShape(r, actions)
	}
	return input
}

// regoData is the shape of `data` apart from its rules.
func (s *Shapes) regoData(facts, record *shape.Shape) *shape.Shape {
	members := map[string]*shape.Shape{"facts": facts, "record": record, "settings": s.Settings}
	for name, member := range s.Data.Members {
		members[name] = member
	}
	return shape.Object("a Rego package, a data file's key, or one of facts, record and settings", members)
}
