package shape

import (
	"fmt"
	"slices"
	"strings"
)

// This file finds the conditions that, by their operands' types, can never hold or never fail.

// A Later is a fault that the first release let through.
type Later struct{ error }

// Laterf returns a Later.
func Laterf(format string, args ...any) error { return Later{fmt.Errorf(format, args...)} }

// CheckEqual returns an error if values of two shapes are never equal.
func CheckEqual(a, b *Shape) error {
	a, b = a.asCompared(), b.asCompared()
	switch {
	case a == nil || b == nil || len(a.Types) == 0 || len(b.Types) == 0:
		return nil
	case !slices.ContainsFunc(a.Types, b.May):
		return Laterf("a value of type %s is compared with one of type %s, which it never equals%s", a.Describe(), b.Describe(), quoteHint(a, b))
	case a.mixed && b.Is("string") || b.mixed && a.Is("string"):
		return Laterf("the list has a number among its texts, which no text equals; put the number in quotes")
	case a.mixed && b.Is("number") || b.mixed && a.Is("number"):
		return Laterf("the list has a text among its numbers, which no number equals; leave out the quotes")
	}
	return nil
}

func quoteHint(a, b *Shape) string {
	if a.saysYesOrNo() || b.saysYesOrNo() {
		return yesOrNoHint
	}
	return ""
}

const yesOrNoHint = "; yes, no, on and off are texts, so write true or false"

var errMuddled = Laterf("some of these values are true or false, and some are texts" + yesOrNoHint)

func (s *Shape) saysYesOrNo() bool {
	return slices.ContainsFunc(s.Known(), func(text string) bool {
		return slices.Contains([]string{"yes", "no", "y", "n", "on", "off", "true", "false"}, strings.ToLower(text))
	})
}

func (s *Shape) saysNo() bool {
	return slices.ContainsFunc(s.Known(), func(text string) bool {
		return slices.Contains([]string{"no", "off", "false"}, strings.ToLower(text))
	})
}

// CheckOrdered returns an error if values of two shapes can never be put in order.
func CheckOrdered(a, b *Shape) error {
	if a != nil && b != nil && (a.IsTime || b.IsTime) && a.Is("string") && b.Is("string") {
		return Laterf("times are ordered as texts here, which goes wrong with an offset; put both through timestamp(…), or in Rego time.parse_rfc3339_ns")
	}
	if a != nil && b != nil && len(a.Types) > 0 && len(b.Types) > 0 && !slices.ContainsFunc(a.Types, b.May) {
		return Laterf("a value of type %s is ordered against one of type %s; if both are meant as numbers, leave out the quotes", a.Describe(), b.Describe())
	}
	return nil
}

// CheckCollection returns an error if a value never holds others.
func (s *Shape) CheckCollection() error {
	if !s.May("array") && !s.May("set") && !s.May("object") {
		return Laterf("a value of type %s holds nothing to look up or to loop over; if one value is meant, compare it with ==", s.Describe())
	}
	return nil
}

var errUngrouped = Laterf("this total has no `by`, so any group but '' is always 0; give it a `by`, or look up the empty text")

// CheckKey returns an error if a key never finds anything in a value.
func (s *Shape) CheckKey(key *Shape) error {
	if s.Is("array") && !key.May("number") {
		return Laterf("a list is looked up by a value of type %s, but only a position finds anything in it; ask with `in`", key.Describe())
	}
	if s != nil && s.Ungrouped && !slices.Contains(key.Known(), "") {
		return errUngrouped
	}
	return s.CheckCollection()
}

// CheckBoolean returns an error if a value is never true or false.
func (s *Shape) CheckBoolean() error {
	if !s.May("boolean") {
		return Laterf("a value of type %s stands where true or false is needed%s", s.Describe(), quoteHint(s, s))
	}
	return nil
}

// CheckTruth is for Rego, where every value but false counts as true. A value that may be absent can be asked about
// alone, unless it is a text that people would read as false.
func (s *Shape) CheckTruth(mayBeAbsent bool) error {
	switch {
	case s == nil:
		return nil
	case s.muddled:
		return errMuddled
	case slices.Contains(s.Types, "null") && slices.Contains(s.Types, "boolean"):
		return Laterf("this may be null, which counts as true; compare it with true")
	case s.saysNo():
		return Laterf("a text counts as true, even one that says no" + yesOrNoHint + ", or compare the text")
	case mayBeAbsent || s.May("boolean") && !s.Unset:
		return nil
	case s.Unset:
		return Laterf("null counts as true, so this never fails; compare it with null")
	case s.Is("set", "array", "object"):
		return Laterf("a value of type %s counts as true even when it is empty, so this never fails; ask count(…) > 0", s.Describe())
	}
	return Laterf("a value of type %s that is always there counts as true, so this never fails; compare it, or leave it out%s", s.Describe(), quoteHint(s, s))
}
