// Package shape describes what a rule may read, so that a typo fails the load in CEL and in Rego alike.
package shape

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/schemas/nearmiss"
)

// A Shape says what is known of a value. A nil *Shape is a value of which nothing is known.
type Shape struct {
	// Types lists JSON Schema's names of the types that it may have; empty for any.
	Types []string
	// Enum lists the texts that it may be, and Noun says what they are: "a state of tasks".
	Enum []string
	Noun string

	// Members are an object's known members, and Other is the shape of the rest.
	Members map[string]*Shape
	Other   *Shape
	// Closed says that there are no others, and Noun then says what the members are. If it is also Lenient,
	// only a near miss of a known member is a fault.
	Closed, Lenient bool
	// Key is the shape of an object's keys, and Item that of a list's items.
	Key, Item *Shape

	// Sparse says that it is an index or a total, which answers for any key.
	Sparse bool
	// Ungrouped says that it is a total without `by`.
	Ungrouped bool
	// Compared, if set, says more of a value that has a default, for comparisons alone. What it finds is a Later.
	Compared *Shape
	// double says that some part of a schema calls it a number, even if not all that may apply do.
	double bool
	// Optional says that the object that holds it may lack it.
	Optional bool
	// Read is set once a rule has named it as a member.
	Read bool

	// Texts lists the texts that it is known to be one of. Unlike with Enum, asking for another is no fault.
	Texts []string
	// Fewest is the least length of a list, and Fixed says that it is never longer.
	Fewest int
	Fixed  bool
	// OnlyTrue says that it is never false, and Unset that it is a constant null.
	OnlyTrue, Unset bool
	// mixed says that it is the item of a constant list which holds both numbers and texts.
	mixed bool
	// muddled says that it is one of some constants, of which some are true or false and some the texts yes or no.
	muddled bool
	// WholeConstant says that it is a whole number in the settings or the data, and IsTime that it is a date-time.
	WholeConstant, IsTime bool
	// KeyOf names the register that has a record under this key.
	KeyOf string
	// Cases are narrower shapes of an object, by the text that its member By holds.
	By    string
	Cases func(text string) *Shape
	// anyMember is the shape that all the members of a constant object fit.
	anyMember func() *Shape
}

// Of is a value of one type.
func Of(typ string) *Shape { return &Shape{Types: []string{typ}} }

// OneOf is one of some texts.
func OneOf(noun string, texts []string) *Shape {
	return &Shape{Types: []string{"string"}, Enum: texts, Noun: noun}
}

// Object has exactly these members.
func Object(noun string, members map[string]*Shape) *Shape {
	return &Shape{Types: []string{"object"}, Members: members, Closed: true, Noun: noun}
}

// MapOf is an object with any keys.
func MapOf(member *Shape) *Shape { return &Shape{Types: []string{"object"}, Other: member} }

// ListOf is a list.
func ListOf(item *Shape) *Shape { return &Shape{Types: []string{"array"}, Item: item} }

// May reports whether the value can have this type. A whole number is both an integer and a number.
func (s *Shape) May(typ string) bool {
	return s == nil || len(s.Types) == 0 || slices.Contains(s.Types, typ) ||
		isNumeric(typ) && slices.ContainsFunc(s.Types, isNumeric)
}

// Is reports whether the value is sure to have one of these types.
func (s *Shape) Is(types ...string) bool {
	return s != nil && len(s.Types) > 0 && !slices.ContainsFunc(s.Types, func(typ string) bool { return !(&Shape{Types: types}).May(typ) })
}

// Known lists the texts that the value is sure to be one of, or is nil.
func (s *Shape) Known() []string {
	switch {
	case s == nil:
		return nil
	case s.Texts != nil:
		return s.Texts
	}
	return s.Enum
}

// Has reports whether the value is sure to be an object with this member.
func (s *Shape) Has(name string) bool {
	return s.Is("object") && s.Members[name] != nil && !s.Members[name].Optional
}

// With returns a copy of an object's shape in which one member is replaced.
func (s *Shape) With(name string, member *Shape) *Shape {
	changed := *s
	changed.Members = maps.Clone(s.Members)
	changed.Members[name] = member
	return &changed
}

// As returns a copy that the object which holds it may, or may not, lack.
func (s *Shape) As(optional bool) *Shape {
	var changed Shape
	if s != nil {
		changed = *s
	}
	changed.Optional = optional
	return &changed
}

func isNumeric(typ string) bool { return typ == "number" || typ == "integer" }

// Describe names the types for a message.
func (s *Shape) Describe() string { return strings.Join(s.Types, " or ") }

// Member is the shape of a member, or an error if it cannot exist.
func (s *Shape) Member(name string) (*Shape, error) {
	if s == nil {
		return nil, nil
	}
	if member, known := s.Members[name]; known {
		if member != nil {
			member.Read = true
		}
		return member, nil
	}
	if !s.May("object") {
		return nil, fmt.Errorf("%q is read from a value of type %s, which has no fields", name, s.Describe())
	}
	if s.Ungrouped && name != "" {
		return s.Other, errUngrouped
	}
	if s.Closed {
		known := slices.Sorted(maps.Keys(s.Members))
		if hint := nearmiss.Suggest(name, known); hint != "" || !s.Lenient {
			return nil, Unknown(name, s.Noun, known)
		}
	}
	return s.Other, s.Key.Admits(name)
}

// Unknown is the error for a name that does not exist, with the name that was meant or those that do.
func Unknown(name, noun string, known []string) error {
	hint := nearmiss.Suggest(name, known)
	if hint == "" && len(known) > 0 && len(known) <= 12 {
		hint = " (there are: " + strings.Join(known, ", ") + ")"
	}
	return fmt.Errorf("%q is not %s%s", name, noun, hint)
}

// Element is the shape of a member or an item that is chosen while the rule runs.
func (s *Shape) Element() *Shape {
	if s == nil {
		return nil
	}
	s.ReadAll()
	if s.Item != nil {
		return s.Item
	}
	if s.anyMember != nil {
		return s.anyMember()
	}
	return s.Other
}

// ReadAll marks every member, at any depth, as read.
func (s *Shape) ReadAll() {
	if s == nil {
		return
	}
	for _, member := range s.Members {
		if member != nil && !member.Read {
			member.Read = true
			member.ReadAll()
		}
	}
}

// Keys is the shape of what a loop over the value binds as the key.
func (s *Shape) Keys() *Shape {
	if s == nil {
		return nil
	}
	return s.Key
}

// Admits returns an error if the value can never equal this literal.
func (s *Shape) Admits(literal any) error {
	if s == nil || literal == nil {
		return nil
	}
	if _, isBoolean := literal.(bool); isBoolean && s.muddled {
		return errMuddled
	}
	if !s.May(typeOf(literal)) {
		return fmt.Errorf("a value of type %s is compared with %s, which it never equals", s.Describe(), value.Append(nil, literal))
	}
	if text, ok := literal.(string); ok && s.Enum != nil && !slices.Contains(s.Enum, text) {
		return Unknown(text, s.Noun, s.Enum)
	}
	if err := s.Compared.Admits(literal); err != nil {
		return Later{err}
	}
	return nil
}

// asCompared is the most that is known of a value where it is compared.
func (s *Shape) asCompared() *Shape {
	if s == nil || s.Compared == nil {
		return s
	}
	return s.Compared
}

// OrDefault describes a value that has a default where it is absent. A default's text joins its enum.
func OrDefault(s, otherwise *Shape) *Shape {
	either := Union(s, otherwise.asCompared())
	if either == nil || s.Enum == nil {
		return either
	}
	return &Shape{Types: either.Types, Enum: either.Known(), Noun: s.Noun}
}

// AdmitsItem is Admits for an item of a list that this list is compared with. Its error is a Later.
func (s *Shape) AdmitsItem(literal any) error {
	if _, isText := literal.(string); !isText || s == nil || !s.Item.May("string") {
		return nil
	}
	if err := s.Item.Admits(literal); err != nil {
		return Later{err}
	}
	return nil
}

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case value.Object:
		return "object"
	}
	return "number"
}

// Union describes a value that has one of two shapes.
func Union(a, b *Shape) *Shape {
	if a == nil || b == nil {
		return nil
	}
	if a == b {
		return a
	}
	u := &Shape{Noun: a.Noun, Optional: a.Optional || b.Optional, Key: Union(a.Key, b.Key), Sparse: a.Sparse || b.Sparse, double: a.double || b.double}
	if len(a.Types) > 0 && len(b.Types) > 0 {
		u.Types = join(a.Types, b.Types)
	}
	if a.Known() != nil && b.Known() != nil {
		u.Texts = join(a.Known(), b.Known())
	}
	u.Fewest, u.Fixed, u.OnlyTrue = min(a.Fewest, b.Fewest), a.Fixed && b.Fixed && a.Fewest == b.Fewest, a.OnlyTrue && b.OnlyTrue
	u.IsTime, u.muddled = a.IsTime && b.IsTime, a.muddled || b.muddled
	if a.KeyOf == b.KeyOf {
		u.KeyOf = a.KeyOf
	}
	if a.Enum != nil && b.Enum != nil {
		u.Enum = join(a.Enum, b.Enum)
	}
	u.Item = unionWhere((*Shape).mayHaveItems, a, b, a.Item, b.Item)
	u.Other = unionWhere((*Shape).mayHaveMembers, a, b, a.Other, b.Other)
	if a.Closed || b.Closed {
		open := func(s *Shape) bool { return s.Lenient || !s.Closed && s.May("object") }
		u.Closed, u.Lenient = true, open(a) || open(b)
		if !a.Closed {
			u.Noun = b.Noun
		}
	}
	if a.Members != nil || b.Members != nil {
		u.Members = map[string]*Shape{}
		u.addMembers(a, b)
		u.addMembers(b, a)
	}
	return u
}

func (s *Shape) addMembers(from, other *Shape) {
	for name, member := range from.Members {
		if twin, both := other.Members[name]; both {
			member = Union(member, twin)
		} else if member != nil {
			optional := *member
			optional.Optional, member = true, &optional
		}
		s.Members[name] = member
	}
}

// An empty literal, such as the default of a lookup, says nothing of the items or members that the other has.
func (s *Shape) mayHaveItems() bool   { return (s.May("array") || s.May("set")) && !s.isEmpty() }
func (s *Shape) mayHaveMembers() bool { return s.May("object") && !s.isEmpty() }
func (s *Shape) isEmpty() bool        { return s.Fixed && s.Fewest == 0 }

func unionWhere(mayHave func(*Shape) bool, a, b, ofA, ofB *Shape) *Shape {
	switch {
	case !mayHave(a):
		return ofB
	case !mayHave(b):
		return ofA
	}
	return Union(ofA, ofB)
}

func join(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
