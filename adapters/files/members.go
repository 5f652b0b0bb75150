package files

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/schemas/nearmiss"
)

var members = []string{"register", "key", "action", "actor", "id", "at", "after", "body", "signature", "salt", "via", "signed"}

// FromObject reads one transition that is parsed already, by the rules of a row.
func FromObject(obj value.Object, opt Options) (facts.Transition, error) {
	t := opt.blank()
	for _, name := range value.AppendNames(make([]string, 0, len(members)), obj) {
		if err := opt.set(&t, name, obj[name]); err != nil {
			return facts.Transition{}, err
		}
	}
	if err := opt.finish(&t); err != nil {
		return facts.Transition{}, err
	}
	return t, nil
}

// blank is a row before its members are set.
func (opt *Options) blank() facts.Transition {
	t := opt.Defaults
	t.Body = nil
	return t
}

func (opt *Options) finish(t *facts.Transition) error {
	if len(opt.Defaults.Body) > 0 {
		body := maps.Clone(opt.Defaults.Body)
		maps.Copy(body, t.Body)
		t.Body = body
	}
	return t.Normalize()
}

// textMember is the field of a member that any row may give as text, or nil.
func textMember(t *facts.Transition, name string) *string {
	switch name {
	case "register":
		return &t.Register
	case "key":
		return &t.Key
	case "action":
		return &t.Action
	case "actor":
		return &t.Actor
	case "id":
		return &t.ID
	case "signature":
		return &t.Signature
	case "salt":
		return &t.Salt
	}
	return nil
}

// set gives a member its value. Null and empty text leave it out.
func (opt *Options) set(t *facts.Transition, name string, v any) (err error) {
	switch {
	case !slices.Contains(members, name):
		if suggestion := nearmiss.Suggest(name, members); suggestion != "" {
			return fmt.Errorf("a transition has no member %.80q%s", name, suggestion)
		}
		return fmt.Errorf("a transition has no member %.80q; a field of your own belongs in `body`", name)
	case name == "signed" && !opt.Fixture:
		return fmt.Errorf("only tests and --facts files may say %q; a transition counts as signed by its signature (--sign)", name)
	case name == "via" && !opt.Fixture:
		return fmt.Errorf("only tests and --facts files may say %q; the adapter that observes a transition sets it", name)
	case v == nil || v == "":
		return nil
	}
	switch name {
	case "body":
		t.Body, err = as[value.Object](name, v, "an object")
	case "signed":
		t.Signed, err = as[bool](name, v, "true or false")
	case "via":
		t.Via, err = as[string](name, v, "text")
	case "after":
		t.After = new(int64)
		*t.After, err = as[int64](name, v, "the seq of an entry")
	case "at":
		var text string
		if text, err = as[string](name, v, "a time such as 2027-01-02T15:04:05Z"); err == nil {
			t.At, err = ParseTime(text)
		}
	default:
		switch v.(type) {
		case int64, uint64:
			v = value.Text(v)
		}
		*textMember(t, name), err = as[string](name, v, "text in quotes")
	}
	return err
}

func as[T any](name string, v any, want string) (T, error) {
	typed, ok := v.(T)
	if !ok {
		return typed, fmt.Errorf("%s is %s; it must be %s", name, value.Kind(v), want)
	}
	return typed, nil
}

// Marshal writes a normalized transition as one line of JSON, with its line break.
func Marshal(t facts.Transition) []byte {
	line, separator := make([]byte, 0, 256), byte('{')
	add := func(name string, v any, present bool) {
		if present {
			line = append(strconv.AppendQuote(append(line, separator), name), ':')
			line, separator = value.Append(line, v), ','
		}
	}
	add("register", t.Register, true)
	for _, name := range members[1:] {
		if text := textMember(&t, name); text != nil {
			add(name, *text, *text != "")
		}
	}
	add("at", facts.FormatTime(t.At), !t.At.IsZero())
	if t.After != nil {
		add("after", *t.After, true)
	}
	add("via", t.Via, t.Via != "")
	add("signed", true, t.Signed)
	add("body", t.Body, len(t.Body) > 0)
	return append(line, '}', '\n')
}
