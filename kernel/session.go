package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/budget"
	"github.com/writ-policy/writ/kernel/celexpr"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/regorule"
	"github.com/writ-policy/writ/kernel/shape"
)

// A Session judges transitions in order, each passed one a fact for the next. Within Journal.Update it also
// journals them; anywhere else it writes nothing. It is for one goroutine at a time.
type Session struct {
	// AssumeSigned judges each enrolled actor's transition as if they had signed it. It is for checks only.
	AssumeSigned bool

	policy   *Policy
	policies *policyCache
	facts    *facts.Set
	judge    judge
	head     Head
	now      func() time.Time
	own      pending
	// cacheLimit is the weight at which the cache is written out and dropped.
	cacheLimit int

	// reader is nil without a store, and writer unless the session journals.
	reader facts.Reader
	writer *writer
	// synced is the size of the store that the cache stands for, and changed says that the session has gone past it.
	synced  int64
	changed bool
	// replaying says that the entries are a journal's own, which an earlier Writ may have written.
	replaying bool
	imports   map[string]*importRun
	// unstored holds the entries that did not pass and have no store, since an answer may be about one.
	unstored map[int64]*facts.Entry
	// err is a failure half way through a change, after which the session is of no use.
	err error
}

// NewSession returns a session with no store and an empty history, which Assume can fill.
func NewSession(p *Policy) *Session { return newSession(p, nil, &policyCache{}, time.Now) }

func newSession(p *Policy, reader facts.Reader, policies *policyCache, now func() time.Time) *Session {
	s := &Session{policy: p, reader: reader, policies: policies, now: now, cacheLimit: 64 << 10}
	c := &catalog{session: s}
	s.facts = facts.NewSet(reader, c)
	j := &s.judge
	j.session, j.trace, j.budget.Limit = s, &s.facts.Trace, budget.Default
	j.cel, j.rego, c.frame = celexpr.NewFrame(j, &j.budget), regorule.NewFrame(&j.budget), celexpr.NewFrame(c, &j.budget)
	return s
}

// Policy is the policy that judges the next transition.
func (s *Session) Policy() *Policy { return s.policy }

// Facts reads the records, indexes and totals. Windows end at the present, or at the last transition judged.
func (s *Session) Facts() *facts.Set {
	if s.facts.Now.IsZero() {
		s.facts.Now = s.present()
	}
	return s.facts
}

// Head is where the journal stands, with the session's own entries, but for the tree.
func (s *Session) Head() Head { return s.head }

// Err is a failure of the store. After one, every decision is an error.
func (s *Session) Err() error {
	if s.err == nil && s.writer != nil {
		s.err = s.writer.err
	}
	return cmp.Or(s.err, s.facts.Err())
}

// present never goes back, and always has a fraction, so that stamps also sort as text.
func (s *Session) present() time.Time {
	now := s.now().UTC().Truncate(time.Microsecond)
	if now.Nanosecond() == 0 {
		now = now.Add(time.Microsecond)
	}
	if now.Before(s.head.At) {
		return s.head.At
	}
	return now
}

// A pending transition has been checked in all that needs no facts, which may happen before the writer's turn.
type pending struct {
	Transition
	proof proof
	err   error
	// entry is the journal's own, when it is judged again.
	entry *facts.Entry
	// fits is an action whose schema the body has passed.
	fits *policy.Action
}

func (p *pending) prepare(origin string) {
	if p.err = p.Normalize(); p.err == nil && p.Via == kernelVia && origin != "" {
		p.err = fmt.Errorf("via %s is for Writ's own entries", kernelVia)
	}
	if p.err == nil {
		p.proof = proofOf(origin, &p.Transition)
	}
	if p.Signature == "" {
		p.Salt = ""
	}
}

// validate checks the body's schema ahead. The judge does so again if that fails, or the policy has changed.
func (p *pending) validate(current *Policy) {
	if action := current.Action(p.Register, p.Action); p.err == nil && action != nil && action.Schema != nil {
		if faults, err := action.Faults(p.Body); err == nil && len(faults) == 0 {
			p.fits = action
		}
	}
}

// prepareToKeep also copies the body, which the facts will keep and the caller may change.
func (p *pending) prepareToKeep(origin string) {
	if p.prepare(origin); p.err == nil {
		p.Body = value.Clone(p.Body)
	}
}

// Judge decides a transition without making it a fact.
func (s *Session) Judge(t Transition) Decision {
	s.own = pending{Transition: t}
	s.own.prepare(s.head.Origin)
	return s.decide(&s.own, false)
}

// Submit decides a transition and makes it the session's next entry.
func (s *Session) Submit(t Transition) Decision {
	s.own = pending{Transition: t}
	s.own.prepareToKeep(s.head.Origin)
	return s.decide(&s.own, true)
}

// SubmitSigned signs a transition for this journal and submits it.
func (s *Session) SubmitSigned(signer Signer, t Transition) Decision {
	t, err := signer.Sign(s.head.Origin, t)
	if err != nil {
		return failed(&t, err)
	}
	return s.Submit(t)
}

func (s *Session) decide(p *pending, enter bool) Decision {
	d, err := s.reach(p, enter)
	if err = cmp.Or(s.Err(), err); err != nil {
		return failed(&p.Transition, err)
	}
	return d
}

func (s *Session) reach(p *pending, enter bool) (Decision, error) {
	j, t, journaled := &s.judge, &p.Transition, enter && s.writer != nil
	if p.proof.kind == noProof && s.AssumeSigned {
		p.proof.kind = assumedProof
	}
	if journaled && (p.proof.kind == statedProof || p.proof.kind == assumedProof) {
		return Decision{}, errors.New("only a signature makes a journaled transition signed")
	}
	if journaled || t.At.IsZero() {
		t.At = s.present()
	}
	if err := cmp.Or(p.err, s.Err()); err != nil {
		return Decision{}, err
	}
	if err := j.begin(p); err != nil {
		return Decision{}, err
	}
	authentic, err := j.says(j.plan.Authentic)
	if err != nil {
		return Decision{}, err
	}
	d, err := s.rule(authentic, enter)
	if err != nil || d.Replayed || !enter || !authentic {
		return d, err
	}
	if journaled {
		d.Seq = s.head.Size + 1
	}
	return d, s.enterJudged(d.Verdict)
}

// rule gives the first answer to the same id and content, or else the judge's.
func (s *Session) rule(authentic, enter bool) (Decision, error) {
	j := &s.judge
	if earlier, same, _ := j.earlier(); same && authentic && earlier.Verdict != facts.Hold { // an error recurs in std's rule
		d := DecisionOf(earlier)
		if d.Replayed = true; earlier.Seq > s.synced && s.writer == nil {
			d.Seq = 0
		}
		return d, nil
	}
	verdict, err := j.decide()
	if err != nil {
		return Decision{}, err
	}
	d := newDecision(j.t, verdict, j.findings)
	if verdict == facts.Pass {
		d.State = cmp.Or(j.plan.Action.To, j.record.State)
		err = j.complete(enter)
	}
	return d, err
}

// complete works out all that a pass changes, since an index or a total that fails must end in an error.
func (j *judge) complete(needed bool) error {
	r, bodiless := j.plan.Register, j.explained != nil && j.explained.withoutBody
	if !needed && (len(r.Indexes)+len(r.Totals) == 0 && !j.record.Erased || bodiless) {
		return nil
	}
	change, err := j.draft()
	if err != nil {
		return err
	}
	return change.Index()
}

// enterJudged enters the transition that the judge has just decided, and the uses of decrees that it spends.
func (s *Session) enterJudged(verdict facts.Verdict) error {
	j := &s.judge
	entry, err := j.newEntry()
	if err != nil {
		return err
	}
	if entry.Verdict, entry.Findings = verdict, j.findings; verdict != facts.Pass {
		entry.State = ""
		return s.enter(entry, nil)
	}
	uses := j.uses(entry)
	if err := s.enter(entry, j.change); err != nil {
		return err
	}
	for _, use := range uses {
		s.err = cmp.Or(s.err, s.fold(use))
	}
	return s.err
}

// fold enters an entry that is not judged.
func (s *Session) fold(e *facts.Entry) (err error) {
	var change *facts.Change
	if e.Verdict == facts.Pass {
		var sets []string
		if action := s.policy.Action(e.Register, e.Action); action != nil {
			sets = action.Sets
		}
		s.judge.budget.Reset()
		if change, err = s.facts.Draft(s.facts.Record(e.Register, e.Key), e, sets); err == nil {
			err = change.Index()
		}
	}
	if err != nil {
		return err
	}
	return s.enter(e, change)
}

// enter makes an entry the journal's next. The change is nil unless it passed.
func (s *Session) enter(e *facts.Entry, change *facts.Change) error {
	var prev int64
	if change != nil {
		prev = s.facts.Apply(change)
	}
	if claimsID(e) {
		s.facts.Claim(e)
	}
	s.facts.TrackHold(e)
	s.changed, s.head.Size = true, e.Seq
	if !e.Imported && e.At.After(s.head.At) && s.writer != nil {
		s.head.At = e.At
	}
	if s.writer != nil {
		size, _ := value.Measure(e.Body)
		s.writer.add(e, prev, size)
	} else if change == nil {
		if s.unstored == nil {
			s.unstored = map[int64]*facts.Entry{}
		}
		s.unstored[e.Seq] = e
	}
	if change != nil {
		s.err = cmp.Or(s.err, s.enact(e))
	}
	s.err = cmp.Or(s.err, s.relieve())
	return s.err
}

// relieve bounds the memory of a long transaction.
func (s *Session) relieve() error {
	if s.writer == nil || s.facts.Weight() <= s.cacheLimit {
		return nil
	}
	err := s.writer.save(s.facts, &s.head)
	s.facts.Forget()
	return err
}

// Assume makes a transition a fact as it stands, without judging it. It is for sessions that write nothing.
func (s *Session) Assume(t Transition) error {
	if s.writer != nil {
		return errors.New("only what has been judged can be journaled")
	}
	e, err := s.unjudged(t)
	if err != nil {
		return err
	}
	return s.fold(e)
}

// AssumeEntry is Assume for a passed entry of a journal, which keeps its state and, if it can, its seq.
func (s *Session) AssumeEntry(e facts.Entry) error {
	if s.writer != nil || e.Verdict != facts.Pass {
		return errors.New("only a passed entry can be assumed, and only where nothing is written")
	}
	if e.Seq == 1 && s.reader == nil && isFounding(&e, signerOf(e.Signature)) {
		s.head.Origin, s.facts.Origin = e.ID, e.ID
	}
	e.Seq, e.Policy = max(e.Seq, s.head.Size+1), ""
	return s.fold(&e)
}

// unjudged makes the passed entry of a transition whose register and action exist.
func (s *Session) unjudged(t Transition) (*facts.Entry, error) {
	if err := t.Normalize(); err != nil {
		return nil, err
	}
	r, err := s.policy.Register(t.Register)
	if r == nil || err != nil {
		return nil, cmp.Or(err, shape.Unknown(t.Register, "a register", s.policy.RegisterNames()))
	}
	action := r.Action(t.Action)
	if action == nil {
		return nil, shape.Unknown(t.Action, "an action of "+r.Name, r.ActionNames())
	}
	if t.At.IsZero() {
		t.At = s.present()
	}
	e := &facts.Entry{Transition: t, Seq: s.head.Size + 1, Verdict: facts.Pass, State: action.To}
	if e.State == "" {
		e.State = s.facts.Record(t.Register, t.Key).State
	}
	return e, nil
}
