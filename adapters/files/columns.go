package files

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/schemas/nearmiss"
)

// A field ties a column to a field of one action's body.
type field struct {
	column int
	name   string
	types  []string
	Detail
	// shared says that several columns give it, each one item.
	shared bool
	// stray says that it is none of the register's fields, where it must be one.
	stray bool
	// meant is the field that it looks like and is not.
	meant string
}

// Detail is what a table needs of a field's schema, beside its types.
type Detail struct {
	// Items are the types of an array's items, and Format is that of a text.
	Items  []string
	Format string
}

// maxLayouts bounds the memory that a file of ever new actions can take.
const maxLayouts = 256

// layout matches the columns that have no meaning with an action's schema.
func (t *table) layout(register, action string) []field {
	fields, known := t.layouts[[2]string{register, action}]
	if known {
		return fields
	}
	var listed []string
	if t.Fields != nil {
		listed = t.Fields(register, action)
	}
	taken := slices.Collect(maps.Values(t.meanings))
	for column, name := range t.names {
		if slices.Contains(taken, column) && t.fields[column] == "" {
			continue
		}
		f := field{column: column, name: cmp.Or(t.fields[column], name)}
		f.name = Among(listed, f.name)
		f.meant = t.meantBy(f.name, register, listed)
		f.stray = f.meant != "" || t.isStray(register, action, f.name)
		if t.Types != nil {
			f.types = t.Types(register, action, f.name)
		}
		if t.Details != nil {
			f.Detail = t.Details(register, action, f.name)
		}
		if f.isList() {
			if twin := slices.IndexFunc(fields, func(other field) bool { return other.name == f.name }); twin >= 0 {
				f.shared, fields[twin].shared = true, true
			}
		}
		fields = append(fields, f)
	}
	if len(t.layouts) >= maxLayouts {
		clear(t.layouts)
	}
	t.layouts[[2]string{register, action}] = fields
	return fields
}

func (t *table) isStray(register, action, name string) bool {
	return t.Unjudged && name != "" && t.Closed != nil && t.Closed(register, action) && matches(slices.Concat(t.fieldsOf(register), t.Extra), name) == nil
}

// meantBy finds the field that a column nearly names, as `Urgnet` and `Cost (EUR)` do, if nothing else gives that field.
func (t *table) meantBy(name, register string, listed []string) string {
	if name == "" || matches(slices.Concat(t.fieldsOf(register), listed, t.Extra), name) != nil {
		return ""
	}
	lacking := slices.DeleteFunc(slices.Clone(listed), func(field string) bool {
		return matches(t.names, field) != nil || t.Map[field] != "" || t.Defaults.Body[field] != nil
	})
	return nearlyNamed(name, lacking)
}

func nearlyNamed(name string, lacking []string) string {
	bare := name
	if at := strings.IndexAny(name, "([?*:"); at > 0 {
		bare = strings.TrimSpace(name[:at])
	}
	if places := matches(lacking, bare); places != nil {
		return lacking[places[0]]
	}
	if len(bare) < 4 { // such as `on` and `ok`, which are alike by chance
		return ""
	}
	return nearmiss.Nearest(bare, lacking)
}

// strayError names all such columns at once, since a tracker's export has many.
func (t *table) strayError(register string, layout []field, first *field) error {
	var names []string
	for _, f := range layout {
		if f.stray && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
	}
	fields := t.fieldsOf(register)
	hint := cmp.Or(nearmiss.Suggest(first.name, slices.Concat(fields, ownColumns)), " (it has: "+cmp.Or(strings.Join(fields, ", "), "none")+").")
	if first.meant != "" {
		hint = fmt.Sprintf("; did you mean %q?", first.meant)
	}
	return fmt.Errorf("the column %.80q is no field of %s%s Rename it, or say what it is with --map NAME=COLUMN; to keep such columns in the body only, add --extra %.2000q",
		first.name, register, hint, strings.Join(names, ","))
}

func (f *field) isList() bool { return slices.Contains(f.types, "array") }

// mayRepeat reports whether a column can be one of several for a list. Where rows name their register, they tell.
func (t *table) mayRepeat(name string) bool {
	if _, named := t.meanings["register"]; named {
		return len(matches(ownColumns, name)) == 0
	}
	return slices.ContainsFunc(t.layout(t.Defaults.Register, t.defaultAction(t.header)), func(f field) bool { return t.names[f.column] == name && f.shared })
}

// put adds one cell to a body.
func (t *table) put(body value.Object, f *field, cell string) error {
	earlier, repeated := body[f.name]
	switch {
	case repeated && !f.shared:
		return fmt.Errorf("two columns give the field %q; rename or remove one", f.name)
	case f.name == "":
		return fmt.Errorf("column %d holds %.80q but has no name in the header; name it or remove it", f.column+1, cell)
	}
	v, err := t.read(f, cell)
	if err != nil {
		return fmt.Errorf("column %.80q: %w", t.names[f.column], err)
	}
	if items, isList := earlier.([]any); isList {
		v = append(items, v.([]any)...)
	}
	body[f.name] = v
	return nil
}

var timeFormats = map[string]string{"date-time": time.RFC3339, "date": time.DateOnly}

func (t *table) read(f *field, cell string) (any, error) {
	// A tracker exports as many columns as its longest list has items, and that may be one.
	lone := len(f.types) == 1 && f.isList() && !strings.ContainsAny(cell, "[{,;|\n")
	if lone || f.shared {
		item, err := t.numbers.cell(cell, f.Items)
		return []any{item}, err
	}
	layout := timeFormats[f.Format]
	if layout == "" || len(f.types) > 1 {
		return t.numbers.cell(cell, f.types)
	}
	if _, err := time.Parse(layout, cell); err == nil {
		return cell, nil
	}
	at, err := ParseTime(cell)
	switch {
	case err != nil:
		return nil, err
	case f.Format == "date-time":
		return facts.FormatTime(at), nil
	case at.Equal(at.Truncate(24 * time.Hour)):
		return at.Format(time.DateOnly), nil
	}
	return nil, fmt.Errorf("%.80q has a time of day, and the schema asks for a date", cell)
}
