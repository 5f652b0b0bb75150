package files

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// CheckFields fails a body's field that was meant for another, where the schema would let that pass unseen.
func (opt *Options) CheckFields(p *kernel.Policy, row *Row) error {
	a := p.ActionOf(row.Register, row.Action)
	if a == nil || row.Entry != nil {
		return nil
	}
	if schema, _ := a.Schema.(value.Object); schema["additionalProperties"] != nil && !opt.Unjudged {
		return nil
	}
	name, advice := misnamed(a.Body, row.Body, "", func(name string) bool {
		return slices.Contains(opt.Extra, name) || slices.Contains(opt.fieldsOf(row.Register), name)
	})
	if name == "" {
		return nil
	}
	return row.Fault(fmt.Errorf("%.80q is no field of %s; %s To keep it in the body only, add --extra %.80[1]q", name, row.Register, advice))
}

// misnamed finds such a field at any depth, and says what to do about it.
func misnamed(s *shape.Shape, v any, path string, isKept func(name string) bool) (name, advice string) {
	if s == nil {
		return "", ""
	}
	items, _ := v.([]any)
	for i := 0; i < len(items) && name == ""; i++ {
		name, advice = misnamed(s.Item, items[i], path, isKept)
	}
	object, _ := v.(value.Object)
	for field, member := range object {
		found, what := path+field, ""
		if listed := s.Members[field]; listed != nil {
			found, what = misnamed(listed, member, path+field+".", isKept)
		} else if path == "" || s.Closed {
			what = adviceOn(field, path, s, object)
		}
		if what != "" && !isKept(found) && (name == "" || found < name) {
			name, advice = found, what
		}
	}
	return name, advice
}

// adviceOn is empty unless a field that the schema does not list looks like a slip.
func adviceOn(field, path string, s *shape.Shape, object value.Object) string {
	outer, inner, isDotted := strings.Cut(field, ".")
	text, _ := object[field].(string)
	_, isObject := object[field].(value.Object)
	switch isBody := path == "" && outer == "body" && s.Members[outer] == nil; {
	case isBody && isDotted:
		return fmt.Sprintf("did you mean %.80q?", inner)
	case isBody && s.Closed && (isObject || strings.HasPrefix(text, `{"`)):
		return "give each of its members as a field of its own."
	case isDotted && s.Members[outer] != nil && s.Members[outer].May("object"):
		return fmt.Sprintf("give %s whole, as JSON.", path+outer)
	}
	lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Members)), func(listed string) bool {
		_, isGiven := object[listed]
		return isGiven
	})
	if meant := nearlyNamed(field, lacking); meant != "" {
		return fmt.Sprintf("did you mean %q?", path+meant)
	}
	return ""
}
