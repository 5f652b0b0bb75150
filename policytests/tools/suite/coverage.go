package suite

import (
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

// A Trace is the set of things that happened in a test.
type Trace map[Event]bool

// An Event is one thing that happened to a register.
type Event struct {
	Kind     EventKind
	Register string
	// Name is an action, but for Fired. From is set for Moved.
	Name, From string
}

// An EventKind says what happened.
type EventKind int

// The kinds of event.
const (
	Entered EventKind = iota // a step or a row of history had the action
	Gated                    // a step got past std's stages, to the register's own rules
	Fired                    // the rule at a place fired
	Moved                    // a step passed
)

func (t Trace) watch(s *kernel.Session, step *Step, sent kernel.Transition) func(*kernel.Decision) {
	t[Event{Kind: Entered, Register: sent.Register, Name: sent.Action}] = true
	if step.Expect == nil {
		return nil
	}
	s.OnMove(func(e *facts.Entry) {
		history := s.Facts().Record(e.Register, e.Key).History()
		t[Event{Kind: Entered, Register: e.Register, Name: e.Action}] = true
		t[Event{Moved, e.Register, e.Action, history[len(history)-2].State}] = true
	})
	s.Advance(sent.At)
	from := s.Facts().Record(sent.Register, sent.Key).State
	return func(d *kernel.Decision) {
		gated := true
		for _, f := range slices.Concat(d.Findings, d.Lifted, d.Marks) {
			t[Event{Kind: Fired, Register: sent.Register, Name: f.Policy}] = true
			gated = gated && !slices.ContainsFunc(s.Policy().StageRules(), func(r *policy.Rule) bool { return r.ID == f.Rule && r.Pos.String() == f.Policy })
		}
		if gated {
			t[Event{Kind: Gated, Register: sent.Register, Name: sent.Action}] = true
		}
		if d.Passed() {
			t[Event{Moved, sent.Register, sent.Action, from}] = true
		}
	}
}

// Tests reports whether a file of the case's policy is under test, and not only in use. In a workspace those are
// its own files; in Writ's own folder, those of the pack that the test's folder is named for.
func (c *Case) Tests(file string) bool {
	pack, project := c.Setup.Bundle.PackOf(file), c.Setup.project
	if !project.holdsPacks() {
		return pack == "" && c.Setup.Folder == project.Folder
	}
	for folder := path.Dir(c.Pos.File); path.Dir(folder) != folder; folder = path.Dir(folder) {
		if path.Base(folder) == pack {
			return true
		}
	}
	return false
}

// Coverage lists, of the registers under test, the rules that never fired and the state changes that never passed.
// Run comes first.
func (s *Suite) Coverage() (items []reports.Item, summary string) {
	happened := Trace{}
	for _, c := range s.Cases {
		for event := range c.Trace {
			happened[event] = true
		}
	}
	var all, covered [2]int
	seen := Trace{}
	count := func(part int, event Event, item reports.Item, done bool) {
		if seen[event] {
			return
		}
		seen[event], all[part] = true, all[part]+1
		if done {
			covered[part]++
		} else {
			item.Kind, item.Level, item.Status = "coverage", reports.Notice, "untested"
			items = append(items, item)
		}
	}
	for c, r := range s.registers() {
		file := c.Setup.Path(r.Pos.File)
		for _, a := range r.Actions {
			for _, rule := range r.Gates(a) {
				event := Event{Kind: Fired, Register: r.Name, Name: rule.Pos.String()}
				count(0, event, reports.Item{Name: r.Name + "/" + rule.ID, Rule: rule.ID, File: file, Line: rule.Pos.Line, Message: "it never fired"}, happened[event])
			}
			item := reports.Item{Name: r.Name + "/" + a.Name, File: file, Line: a.Pos.Line, Message: "it never passed"}
			if a.From == nil {
				count(1, Event{Moved, r.Name, a.Name, ""}, item, slices.ContainsFunc(r.States, func(from string) bool { return happened[Event{Moved, r.Name, a.Name, from}] }))
			}
			for _, from := range a.From {
				event := Event{Moved, r.Name, a.Name, from}
				item.Message = "it never passed from " + from
				count(1, event, item, happened[event])
			}
		}
	}
	return items, fmt.Sprintf("%d of %s fired, and %d of %s passed", covered[0], reports.Count(all[0], "rule"), covered[1], reports.Count(all[1], "state change"))
}

// registers yields each register under test once, with a case that tests it.
func (s *Suite) registers() iter.Seq2[*Case, *policy.Register] {
	return func(yield func(*Case, *policy.Register) bool) {
		seen := map[string]bool{}
		for _, c := range s.Cases {
			registers, _ := c.Setup.Registers() // the policy has loaded
			for _, r := range registers {
				if !seen[r.Pos.File] && c.Tests(r.Pos.File) {
					seen[r.Pos.File] = true
					if !yield(c, r) {
						return
					}
				}
			}
		}
	}
}
