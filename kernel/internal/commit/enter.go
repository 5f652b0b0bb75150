package commit

import (
	"cmp"
	"errors"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/judge"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// enterRuling enters what the judge has ruled, and the uses of decrees that it spends.
func (l *Ledger) enterRuling(r *judge.Ruling) error {
	uses := l.Uses(r.Entry, r.Spends, r.Sequels...)
	if err := l.Enter(r.Entry, r.Change); err != nil {
		return err
	}
	for _, use := range uses {
		l.err = cmp.Or(l.err, l.Fold(use))
	}
	return l.err
}

// Fold enters an entry that is not judged.
func (l *Ledger) Fold(e *facts.Entry) error {
	if e.Verdict != facts.Pass {
		return l.Enter(e, nil)
	}
	l.resetBudget()
	change, err := l.draft(e, setsOf(l.Policy, e))
	if err != nil {
		return err
	}
	return l.Enter(e, change)
}

func (l *Ledger) draft(e *facts.Entry, sets []string) (*facts.Change, error) {
	change, err := l.Facts.Draft(l.Facts.Record(e.Register, e.Key), e, sets)
	if err != nil {
		return nil, err
	}
	return change, change.Index()
}

// Enter makes an entry the journal's next. The change is nil unless it passed.
func (l *Ledger) Enter(e *facts.Entry, change *facts.Change) error {
	if l.keepsTrail {
		l.trail = append(l.trail, footprint{e, change, l.Facts.Earlier(&e.Transition)})
	}
	var prev int64
	if change != nil {
		prev = l.Facts.Apply(change)
	}
	if len(l.Answers) > 0 {
		if r, _ := l.Policy.Register(e.Register); r != nil && r.Builtin {
			clear(l.Answers)
		}
	}
	if claimsID(e) {
		l.Facts.Claim(e)
	}
	if !l.keepsTrail {
		l.Facts.Track(e)
	}
	l.changed, l.Head.Size = true, e.Seq
	l.keep(e, prev, change != nil)
	if change != nil {
		l.err = cmp.Or(l.err, l.enact(e))
	}
	l.err = cmp.Or(l.err, l.Relieve())
	return l.err
}

func (l *Ledger) keep(e *facts.Entry, prev int64, passed bool) {
	if !l.Mode.Writes() {
		l.unstoredAt = e.At
	}
	if l.spill != nil {
		l.spill.add(unwritten{entry: e, prev: prev})
	}
	switch {
	case l.Mode.Writes():
		if !e.Imported && e.At.After(l.Head.At) {
			l.Head.At = e.At
		}
		size, _ := value.Measure(e.Body)
		l.writer.add(e, prev, size)
	case !passed && l.unstored == nil:
		l.unstored = map[int64]*facts.Entry{e.Seq: e}
	case !passed:
		l.unstored[e.Seq] = e
	}
}

// Relieve bounds the memory of a long transaction. It may drop the cache of the facts.
func (l *Ledger) Relieve() (err error) {
	switch {
	case l.spill != nil && l.changed:
		err = l.spillIfFull()
	case l.Facts.Weight() <= l.cacheLimit:
	case l.Mode.Writes():
		err = l.Save()
		l.Facts.Forget()
	default:
		l.DropReads()
	}
	l.err = cmp.Or(l.err, err)
	return err
}

// DropReads drops the cache of the facts, if it holds only what the store has.
func (l *Ledger) DropReads() {
	if l.Mode == Snapshot && !l.changed {
		l.Facts.Forget()
	}
}

// Save puts the entries, the derived rows and the head into the transaction.
func (l *Ledger) Save() error { return l.writer.save(l.Facts, &l.Head) }

// Unjudged makes the passed entry of a transition whose register and action exist.
func (l *Ledger) Unjudged(t facts.Transition) (*facts.Entry, error) {
	if err := t.Normalize(); err != nil {
		return nil, err
	}
	r, err := l.Policy.Register(t.Register)
	if r == nil || err != nil {
		return nil, cmp.Or(err, shape.Unknown(t.Register, "a register", l.Policy.RegisterNames()))
	}
	action := r.Action(r.ActionToday(t.Action))
	if action == nil {
		return nil, shape.Unknown(t.Action, "an action of "+r.Name, r.ActionNames())
	}
	if t.At.IsZero() {
		t.At = l.Now()
	}
	state := cmp.Or(action.To, l.Facts.Record(t.Register, t.Key).State)
	return &facts.Entry{Transition: t, Seq: l.Head.Size + 1, Verdict: facts.Pass, State: state}, nil
}

// ErrUnjudged refuses an entry that would be journaled without a verdict.
var ErrUnjudged = errors.New("only what has been judged can be journaled")

// Recall makes a journal's entry of any verdict the next, as it stood. It keeps its seq if it can.
func (l *Ledger) Recall(e facts.Entry) error {
	if l.Mode.Writes() {
		return ErrUnjudged
	}
	if e.Seq == 1 && l.Mode == Scratch && IsFounding(&e) {
		l.Head.Origin = e.ID
		l.Facts.Name(e.ID)
	}
	if IsMove(&e) && l.Policy.StateToday(e.Register, e.State) == l.Facts.Record(e.Register, e.Key).State {
		return nil // the ledger has made it by itself
	}
	e.Seq = max(e.Seq, l.Head.Size+1)
	if e.Verdict == facts.Pass {
		e.Policy = ""
	}
	e.DropSeal()
	return l.Fold(&e)
}
