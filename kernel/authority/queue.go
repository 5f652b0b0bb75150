package authority

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// Waiting is a transition that was held, and would be held again if it were sent now.
type Waiting struct {
	// Entry is its latest verdict, which is the one to answer.
	Entry *facts.Entry
	// First is the entry that began its wait, and Since the time of that.
	First int64
	Since time.Time
	// Answerers are the actors who may read it, and whose `pass` the policy would take.
	Answerers []string
}

// A Part is some of the queue. The zero Part is all of it.
type Part struct {
	Register, Key string
	// After leaves out the holds whose First is not later.
	After int64
	// Keeps, if set, chooses by a hold's latest entry.
	Keeps func(facts.Stored) bool
}

// Holds yields what waits for an answer, the oldest first and without answerers. It reads only as far as it is taken.
// The session's Err tells of a failure.
func Holds(s *kernel.Session, part Part) iter.Seq[Waiting] {
	return func(yield func(Waiting) bool) {
		s.Advance(time.Time{})
		var lists []iter.Seq[facts.Held]
		for _, name := range s.Policy().RegisterNames() {
			if part.Register == "" || part.Register == name {
				lists = append(lists, s.Facts().Held(name, part.Key, part.After))
			}
		}
		for batch := range facts.Batches(oldestFirst(lists)) {
			for _, w := range part.read(s, batch) {
				if !stillHeld(s, w.Entry) {
					continue
				}
				if s.Err() != nil || !yield(w) {
					return
				}
			}
		}
	}
}

// read gives the holds of a batch that the part keeps, and readies the session to judge them.
func (part Part) read(s *kernel.Session, batch []facts.Held) (kept []Waiting) {
	set := s.Facts()
	var seqs []int64
	for _, held := range batch {
		seqs = append(seqs, held.First, held.Latest)
	}
	set.ReadEntriesAhead(seqs)
	var transitions []*facts.Transition
	for _, held := range batch {
		if stored, found := set.Stored(held.Latest); !found || part.Keeps != nil && !part.Keeps(stored) {
			continue
		}
		latest := set.Entry(held.Latest)
		first := latest
		if held.First != held.Latest {
			first = set.Entry(held.First)
		}
		if latest != nil && first != nil {
			kept, transitions = append(kept, Waiting{Entry: latest, First: held.First, Since: first.At}), append(transitions, &latest.Transition)
		}
	}
	set.ReadAheadFor(transitions)
	return kept
}

func oldestFirst(lists []iter.Seq[facts.Held]) iter.Seq[facts.Held] {
	type head struct {
		facts.Held
		next func() (facts.Held, bool)
	}
	return func(yield func(facts.Held) bool) {
		var heads []head
		advance := func(next func() (facts.Held, bool)) {
			if held, more := next(); more {
				at, _ := slices.BinarySearchFunc(heads, held.First, func(h head, first int64) int { return cmp.Compare(first, h.First) })
				heads = slices.Insert(heads, at, head{held, next})
			}
		}
		for _, list := range lists {
			next, stop := iter.Pull(list)
			defer stop()
			advance(next)
		}
		for len(heads) > 0 {
			oldest := heads[len(heads)-1]
			heads = heads[:len(heads)-1]
			if !yield(oldest.Held) {
				return
			}
			advance(oldest.next)
		}
	}
}

func stillHeld(s *kernel.Session, e *facts.Entry) bool {
	if r, _ := s.Policy().Register(e.Register); r != nil && r.Builtin {
		return false
	}
	again := e.Transition
	again.At, again.Signature = time.Time{}, ""
	if again.After != nil {
		// Its sender would read the record anew and send it under another id, for which an answer is as good.
		again.After, again.ID = nil, ""
	}
	again.Action = s.Policy().ActionToday(e.Register, e.Action)
	now := s.Judge(again)
	return now.Verdict == facts.Hold && !Outgrown(s, e, &now) || now.Verdict == facts.Error
}

// FindAnswerers completes one of Holds.
func (w *Waiting) FindAnswerers(s *kernel.Session) {
	var asked []string
	for _, rung := range s.Policy().Ladder {
		for _, name := range s.Facts().Keys(kernel.Actors, "role", rung) {
			if slices.Contains(asked, name) {
				continue
			}
			asked = append(asked, name)
			t, err := AnswerTo(s, w.Entry, name, facts.Pass, "")
			if err == nil && probe(s, t).Verdict == facts.Pass && reads(s, name, w.Entry.Register) {
				w.Answerers = append(w.Answerers, name)
			}
		}
	}
}

func reads(s *kernel.Session, name, register string) bool {
	if r, _ := s.Policy().Register(register); r != nil && r.Readers == nil {
		return true
	}
	sight, err := SightOf(s, Token{Name: name})
	return err != nil || sight.Reads(register)
}

// MarshalJSON writes the verdict's object with four more members: first, since, body and answerers.
func (w *Waiting) MarshalJSON() ([]byte, error) {
	d := kernel.DecisionOf(w.Entry)
	answerers := []any{}
	for _, name := range w.Answerers {
		answerers = append(answerers, name)
	}
	more := value.Append(nil, value.Object{"first": w.First, "since": facts.FormatTime(w.Since), "body": w.Entry.Body, "answerers": answerers})
	verdict := d.AppendJSON(nil, "", 0)
	return slices.Concat(verdict[:len(verdict)-1], []byte(","), more[1:]), nil
}
