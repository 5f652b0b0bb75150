// Package commit turns the judge's rulings into a journal. A Ledger holds the facts and the head, asks the judge,
// and enters what it rules. A Journal gives ledgers their transactions, and lets waiting appends share a commit.
package commit

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/budget"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/internal/judge"
	"github.com/writ-policy/writ/kernel/policy"
)

// A Mode is where a ledger's entries come from, and where they go.
type Mode uint8

const (
	// Scratch has no store. Its history is what it is told to assume.
	Scratch Mode = iota
	// Snapshot reads a store, and forgets its own entries when the transaction ends.
	Snapshot
	// Writing journals its entries.
	Writing
	// Replaying writes a journal's own entries again, into an empty store.
	Replaying
)

// Writes reports whether the entries go to a store.
func (m Mode) Writes() bool { return m >= Writing }

// A Ledger is a journal as one goroutine sees it. Each passed entry is a fact for the next.
type Ledger struct {
	Mode Mode
	// Policy judges the next transition.
	Policy *policy.Policy
	Head   facts.Head
	Facts  *facts.Fold
	// Moved, if set, is told of each move.
	Moved func(*facts.Entry)
	// Answers holds some of std's, by question and topic, for as long as the transaction and the built-in registers stay.
	Answers map[[2]string]any

	judge    *judge.Judge
	known    *known
	pending  Pending
	budget   budget.Budget
	policies *policyCache
	clock    func() time.Time
	// cacheLimit is the weight at which the facts' cache is written out and dropped.
	cacheLimit int
	// reader is set in every mode but Scratch, and writer in those that write.
	reader facts.Reader
	writer *writer
	// mark is the stored head that the cache stands for, and changed says that the ledger has gone past it.
	mark    *mark
	changed bool
	imports map[string]*importRun
	// unstored holds the entries that did not pass and went to no store, since an answer may be about one.
	unstored map[int64]*facts.Entry
	// unstoredAt is the time of the last entry, if that went to no store.
	unstoredAt time.Time
	spill      *spill
	// trail holds what it takes to undo each entry, once keepsTrail is set.
	trail      []footprint
	keepsTrail bool
	validated  validated
	// triesAll is set while the stuck moves are listed.
	triesAll bool
	// err is a failure half way through a change, after which the ledger is of no use.
	err error
}

// CacheLimit is a variable so that tests can reach it with few entries.
var CacheLimit = 64 << 10

// NewScratch returns a ledger with no store and an empty history.
func NewScratch(p *policy.Policy) *Ledger {
	l := newLedger(&policyCache{}, time.Now)
	l.Policy = p
	return l
}

func newLedger(policies *policyCache, clock func() time.Time) *Ledger {
	l := &Ledger{policies: policies, clock: clock, cacheLimit: CacheLimit, Answers: map[[2]string]any{}}
	c := &catalog{ledger: l}
	l.Facts, l.judge, c.frame = facts.NewFold(c), judge.New(&l.budget), cel.NewFrame(c, &l.budget)
	l.known = &known{l.Facts, l}
	return l
}

// Err is a failure of the store. After one, every ruling is an error.
func (l *Ledger) Err() error {
	if l.err == nil && l.Mode.Writes() {
		l.err = l.writer.err
	}
	return cmp.Or(l.err, l.Facts.Err())
}

// Now never goes back, and always has a fraction, so that stamps also sort as text.
func (l *Ledger) Now() time.Time {
	now := l.clock().UTC().Truncate(time.Microsecond)
	if now.Nanosecond() == 0 {
		now = now.Add(time.Microsecond)
	}
	if now.Before(l.Head.At) {
		return l.Head.At
	}
	return now
}

// Prefetch reads in few calls what some transitions will need, if anything has to be read.
func (l *Ledger) Prefetch(transitions iter.Seq[*facts.Transition]) {
	if l.Mode != Scratch || l.hasSpilt() {
		l.Facts.Prefetch(slices.Collect(transitions))
	}
}

// Stored is how many of the entries were in the store when the transaction began.
func (l *Ledger) Stored() int64 {
	if l.mark == nil {
		return 0
	}
	return l.mark.Size
}

// Prefix returns the tree over so many of those entries, or over all of them if there are fewer.
func (l *Ledger) Prefix(size int64) (facts.Prefix, error) {
	if l.mark == nil {
		return facts.Prefix{}, nil
	}
	return l.mark.Prefix(l.reader, min(size, l.mark.Size))
}

// Entries yields the stored entries that match. A zero Through means up to the last, and a zero Limit all.
func (l *Ledger) Entries(q facts.Query) iter.Seq2[facts.Stored, error] {
	if q.Through == 0 {
		q.Through = l.Head.Size
	}
	return facts.Entries(l.reader, q)
}

// Decide makes the moves that are due, judges a new transition and, if the aim is to, enters it.
func (l *Ledger) Decide(p *Pending) (judge.Ruling, error) {
	journals := p.Aim == judge.ToEnter && l.Mode.Writes()
	if journals && (p.Proof.Kind == judge.Stated || p.Proof.Kind == judge.Assumed) {
		return judge.Ruling{}, errors.New("only a signature makes a journaled transition signed")
	}
	if p.At.IsZero() || journals && (!p.stamped || p.At.Before(l.Head.At)) {
		p.At = l.Now()
	}
	if l.Mode == Snapshot && !l.changed {
		_ = l.Relieve() // a reader that only asks enters nothing, and would keep all that it has read
	}
	err := cmp.Or(p.Err, l.Err())
	if err == nil {
		err = l.settleNames(&p.Transition, p.plainBody)
	}
	if err != nil {
		return judge.Ruling{}, err
	}
	until := p.At
	if !journals && l.Mode.Writes() && until.After(l.Now()) {
		until = l.Now()
	}
	l.MakeMoves(until, 0)
	r, err := l.Rule(&p.Case)
	if err == nil && p.Aim == judge.ToEnter && r.Earlier == nil && r.Verdict == facts.Pass && !p.AcceptPurged {
		err = l.checkRatification(&p.Transition)
	}
	switch {
	case err != nil:
	case r.Earlier != nil && l.Mode.Writes():
		l.writer.repeated = true
	case r.Earlier == nil && r.Authentic && p.Aim == judge.ToEnter:
		err = l.enterRuling(&r)
	}
	return r, cmp.Or(l.Err(), err)
}

// Rule asks the judge, and changes nothing.
func (l *Ledger) Rule(c *judge.Case) (judge.Ruling, error) {
	plan, err := l.plan(l.Policy, c)
	if err != nil {
		return judge.Ruling{}, err
	}
	r, err := l.judge.Decide(plan, l.known, c)
	if r.Earlier != nil || c.Aim == judge.ToIdentify {
		return r, err
	}
	if stuck := l.stuck(&c.Transition); stuck != nil {
		return judge.Ruling{Authentic: r.Authentic, Signed: r.Signed}, stuck
	}
	return r, err
}

// plan readies the facts and the budget for a case.
func (l *Ledger) plan(p *policy.Policy, c *judge.Case) (*policy.Plan, error) {
	l.resetBudget()
	l.Facts.Now, c.Seq = c.At, l.Head.Size+1
	return p.Plan(c.Register, c.Action)
}

// Ask puts one of std's questions, as if of a transition.
func (l *Ledger) Ask(name string, t facts.Transition, q judge.Question) (any, error) {
	expr, by, err := l.Policy.Question(name)
	if err != nil {
		return nil, err
	}
	c := &judge.Case{Transition: t}
	if q.Signer != "" {
		c.Proof = judge.Proof{Kind: judge.Valid, Signer: q.Signer}
	}
	plan, err := l.plan(by, c)
	if err != nil {
		return nil, err
	}
	q.Expr = expr
	answer, err := l.judge.Ask(plan, l.known, c, q)
	return answer, cmp.Or(l.Err(), err)
}

// Input is `input` as a case's rules see it.
func (l *Ledger) Input(c *judge.Case) (any, error) {
	plan, err := l.plan(l.Policy, c)
	if err != nil {
		return nil, err
	}
	return l.judge.Input(plan, l.known, c), nil
}

// resetBudget gives the next rules the whole limit. A replay has none: what was journaled kept to the one of its day.
func (l *Ledger) resetBudget() {
	l.budget.Limit = l.Policy.Work
	if l.Mode == Replaying {
		l.budget.Limit = 0
	}
	l.budget.Reset()
}

// known is the judge's view of a ledger.
type known struct {
	*facts.Fold
	ledger *Ledger
}

func (k *known) Answered(answer *facts.Transition) *facts.Entry {
	seq, _ := answer.Body["held"].(int64)
	if e := k.ledger.unstored[seq]; e != nil {
		return e
	}
	if e := k.Entry(seq); e != nil || k.ledger.Mode.Writes() {
		return e
	}
	// Only its record knows a passed entry that went to no store.
	for _, e := range k.Record(value.Text(answer.Body["register"]), value.Text(answer.Body["key"])).History() {
		if e.Seq == seq {
			return e
		}
	}
	return nil
}

func (k *known) Proposed(t *facts.Transition) (*policy.Policy, error) { return k.ledger.proposed(t) }

func (k *known) HasSources(t *facts.Transition) bool { return k.ledger.sourcesFor(t) != nil }

func (k *known) WasEmpty(register string) bool {
	run := k.ledger.imports[register]
	return run != nil && run.wasEmpty || k.Empty(register)
}
