// Package feed picks entries out of a journal, for a report or as they come, and delivers them as webhooks.
package feed

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
)

// Parameters names the parts of a filter, as flags and in a query.
var Parameters = []string{"register", "key", "action", "actor", "verdict", "rule", "since", "until"}

// A Filter selects entries. An empty part matches anything.
type Filter struct {
	facts.Filter
	// Since is the first instant that counts, and Until the first that does not.
	Since, Until time.Time
}

// ParseFilter reads the Parameters. A time may also be a span before now, such as 24h.
func ParseFilter(get func(name string) string) (f Filter, err error) {
	if at := slices.IndexFunc(Parameters, func(name string) bool { return !utf8.ValidString(get(name)) }); at >= 0 {
		return f, fmt.Errorf("%s is not valid UTF-8", Parameters[at])
	}
	f.Filter = facts.Filter{
		Register: get("register"), Key: get("key"), Action: get("action"), Actor: get("actor"), Verdict: facts.Verdict(get("verdict")), Rule: get("rule"),
	}
	if f.Verdict == "imported" {
		return f, errors.New("verdict must be pass, hold or refuse; imported entries count as pass")
	}
	if !slices.Contains([]facts.Verdict{"", facts.Pass, facts.Hold, facts.Refuse}, f.Verdict) {
		return f, errors.New("verdict must be pass, hold or refuse")
	}
	if f.Since, err = parseBound("since", get("since")); err != nil {
		return f, err
	}
	if f.Until, err = parseBound("until", get("until")); err != nil {
		return f, err
	}
	if !f.Until.IsZero() && !f.Until.After(f.Since) {
		return f, errors.New("until must be later than since: it is the first instant that does not count, so for one day give the next")
	}
	return f, nil
}

func parseBound(name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if span, err := policy.ParseDuration(text); err == nil {
		return time.Now().Add(-span), nil
	}
	at, err := files.ParseTime(text)
	if err != nil {
		return at, fmt.Errorf("%s: %w, or as a span before now, such as 24h", name, err)
	}
	return at, nil
}

// Query is the filter as a server takes it.
func (f Filter) Query() url.Values {
	query := url.Values{}
	texts := []string{f.Register, f.Key, f.Action, f.Actor, string(f.Verdict), f.Rule, boundText(f.Since), boundText(f.Until)}
	for i, text := range texts {
		if text != "" {
			query.Set(Parameters[i], text)
		}
	}
	return query
}

func boundText(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return facts.FormatTime(at)
}

// A Selection is a filter in the names of one session's policy. It reads headers as text, as a store does.
type Selection struct {
	session *kernel.Session
	filter  Filter
	sight   *authority.Sight
	// A header must contain all of containing, and for each choice all the texts of one of its ways.
	containing []string
	choices    [][][]string
}

// Select fails with an *UnknownError if the filter names what no policy of the journal ever had, and with a
// *ClosedError if it names what is out of sight. sight may be nil.
func Select(s *kernel.Session, f Filter, sight *authority.Sight) (*Selection, error) {
	selection, plain := &Selection{session: s, filter: f, sight: sight}, f.Filter
	if decree := s.Facts().Record(kernel.Decrees, f.Rule); decree.Count > 0 && (sight == nil || sight.Record(kernel.Decrees, decree)) {
		// A finding is shown under the name of the decree that added it.
		selection.choices = append(selection.choices, [][]string{
			facts.Filter{Rule: f.Rule}.Containing(), facts.Filter{Decree: decree.Key}.Containing(), facts.Filter{LiftedBy: decree.Key}.Containing(),
		})
		f.Rule, plain.Rule = "", ""
	}
	if err := checkNames(s, f.Filter); err != nil {
		return nil, err
	}
	if err := checkOpen(s.Policy(), f.Filter, sight); err != nil {
		return nil, err
	}
	others, err := otherNames(s, f.Filter)
	if err != nil {
		return nil, err
	} else if others != nil {
		selection.choices, plain.Action = append(selection.choices, append(others, facts.Filter{Action: f.Action}.Containing())), ""
	}
	selection.containing = s.Containing(plain)
	return selection, s.Err()
}

// otherNames finds the entries of a filter's action that were written under another of its names. A name that the
// policy in force has forgotten is followed from the last policy that knew it.
func otherNames(s *kernel.Session, f facts.Filter) (ways [][]string, err error) {
	if f.Action == "" {
		return nil, nil
	}
	var since []*kernel.Policy
	var registers []string
	for p, err := range policies(s) {
		if err != nil {
			return nil, err
		}
		since, registers = append(since, p), []string{f.Register}
		if f.Register == "" {
			registers = slices.Clone(p.RegisterNames())
		}
		if registers = slices.DeleteFunc(registers, func(name string) bool { return p.ActionOf(name, f.Action) == nil }); len(registers) > 0 {
			break
		}
	}
	for _, register := range registers {
		latest, names := f.Action, []string{f.Action}
		for _, p := range slices.Backward(since) {
			if a := p.ActionOf(register, latest); a != nil {
				latest, names = a.Name, append(append(names, a.Name), a.Was...)
			}
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if name != f.Action {
				ways = append(ways, facts.Filter{Register: register, Action: name}.Containing())
			}
		}
	}
	return ways, nil
}

// Matches reports whether an entry is selected.
func (s *Selection) Matches(stored facts.Stored) bool {
	return containsAll(stored.Header, s.containing) && s.matchesRest(stored)
}

// matchesRest checks what a store cannot.
func (s *Selection) matchesRest(stored facts.Stored) bool {
	for _, ways := range s.choices {
		if !slices.ContainsFunc(ways, func(texts []string) bool { return containsAll(stored.Header, texts) }) {
			return false
		}
	}
	if s.filter.Since.IsZero() && s.filter.Until.IsZero() {
		return true
	}
	at, readable := stored.At()
	return !readable || !at.Before(s.filter.Since) && (s.filter.Until.IsZero() || at.Before(s.filter.Until)) // decoding it reports the damage
}

func containsAll(header []byte, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !bytes.Contains(header, []byte(text)) })
}
