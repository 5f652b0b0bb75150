package kernel

import (
	"cmp"
	"iter"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/internal/commit"
	"github.com/writ-policy/writ/kernel/internal/judge"
)

// A Session judges transitions in order, each passed one a fact for the next. Within Journal.Update it also
// journals them; anywhere else it writes nothing. It is for one goroutine at a time.
type Session struct {
	// AssumeSigned judges each enrolled actor's transition as if they had signed it. It is for checks only.
	AssumeSigned bool
	// AssumedKey, if set, is the key that is taken to have made such a signature, or one that a test states.
	AssumedKey string
	// AcceptPurged lets a policy be ratified though CheckCountable fails it.
	AcceptPurged bool
	// SkipVerify lets Purge erase. An erased entry cannot be judged again, so verify the journal first, as audit.Purge does.
	SkipVerify bool
	// Submitted, if set, is told of each call of Submit.
	Submitted func(Transition, Decision)

	ledger *commit.Ledger
	set    facts.Set
}

// NewSession returns a session with no store and an empty history, which Assume can fill.
func NewSession(p *Policy) *Session { return Over(commit.NewScratch(p)) }

// NewSessionFor is NewSession for one who cannot read a journal, and signs for it.
func NewSessionFor(p *Policy, origin, founder string) *Session {
	s := NewSession(p)
	s.ledger.Head.Origin, s.ledger.Head.Founder = origin, founder
	return s
}

// Over returns the session of a ledger, which only the kernel's own packages can make.
func Over(l *commit.Ledger) *Session { return &Session{ledger: l} }

// Policy is the policy that judges the next transition.
func (s *Session) Policy() *Policy { return s.ledger.Policy }

// Facts reads the records, indexes and totals. Windows end at the present, or at the last transition judged.
func (s *Session) Facts() *facts.Set {
	if s.ledger.Facts.Now.IsZero() {
		s.ledger.Facts.Now = s.ledger.Now()
	}
	s.set = s.ledger.Facts.Set()
	return &s.set
}

// Head is where the journal stands, with the session's own entries, but for the tree.
func (s *Session) Head() Head { return s.ledger.Head }

// Prefix returns the tree over so many of the entries that were stored when the session began, or over all of
// them if there are fewer.
func (s *Session) Prefix(size int64) (facts.Prefix, error) { return s.ledger.Prefix(size) }

// Entries yields the stored entries that match. A zero Through means up to the last, and a zero Limit all.
func (s *Session) Entries(q facts.Query) iter.Seq2[facts.Stored, error] { return s.ledger.Entries(q) }

// Containing is a filter as a facts.Query takes it. It may spell a key, an actor and an id in any way.
func (s *Session) Containing(f facts.Filter) []string {
	t := Transition{Register: f.Register, Key: f.Key, Actor: f.Actor, ID: f.ID}
	if !t.HasPlainNames() {
		for _, register := range s.Policy().RegisterNames() {
			if t.Register == "" && s.ledger.Facts.Record(register, t.Key).Count > 0 {
				t.Register = register
			}
		}
		t = Spelt(s.ledger.Facts.Spellings(), t)
	}
	f.Key, f.Actor, f.ID = t.Key, t.Actor, t.ID
	return f.Containing()
}

// CheckKey fails a name that has an invisible character, unless the register has a record of that name already.
func (s *Session) CheckKey(register, key string) error { return s.ledger.CheckKey(register, key) }

// OnStep has a function called for each record in work that goes through a whole register, such as adopting a policy.
func (s *Session) OnStep(step func()) { s.ledger.Facts.Stepped = step }

// Err is a failure of the store. After one, every decision is an error.
func (s *Session) Err() error { return s.ledger.Err() }

// Judge decides a transition without making it a fact.
func (s *Session) Judge(t Transition) Decision {
	d, _ := s.decide(s.ledger.Prepare(t), judge.ToCheck)
	return d
}

// Submit decides a transition and makes it the session's next entry.
func (s *Session) Submit(t Transition) Decision {
	p := s.ledger.Prepare(t)
	p.Keep()
	d, _ := s.decide(p, judge.ToEnter)
	if s.Submitted != nil {
		s.Submitted(t, d)
	}
	return d
}

// Sign signs a transition for this journal, in the journal's spelling of its names.
func (s *Session) Sign(signer Signer, t Transition) (Transition, error) {
	t.Actor = cmp.Or(t.Actor, signer.Actor)
	if !t.HasPlainNames() {
		t = Spelt(s.ledger.Facts.Spellings(), t)
	}
	return signer.Sign(s.ledger.Head.Origin, t)
}

// SubmitSigned signs a transition for this journal and submits it.
func (s *Session) SubmitSigned(signer Signer, t Transition) Decision {
	t, err := s.Sign(signer, t)
	if err != nil {
		return failed(&t, err)
	}
	return s.Submit(t)
}

// decide is the one way from the API to the judge.
func (s *Session) decide(p *commit.Pending, aim judge.Aim) (Decision, []Run) {
	l := s.ledger
	p.Aim, p.AcceptPurged = aim, s.AcceptPurged
	if p.Proof.Kind == judge.NoProof && s.AssumeSigned {
		p.Proof.Kind = judge.Assumed
	}
	if s.AssumedKey != "" && !l.Mode.Writes() && (p.Proof.Kind == judge.Assumed || p.Proof.Kind == judge.Stated) {
		p.Proof = judge.Proof{Kind: judge.Valid, Signer: s.AssumedKey}
	}
	r, err := l.Decide(p)
	if err != nil {
		return failed(&p.Transition, err), r.Runs
	}
	if r.Earlier != nil {
		d := DecisionOf(r.Earlier)
		d.Replayed = true
		if d.Seq > l.Stored() && !l.Mode.Writes() {
			d.Seq = 0
		}
		return d, r.Runs
	}
	d := newDecision(&p.Transition, r.Verdict, r.Findings)
	d.State = r.State
	if aim == judge.ToEnter && r.Authentic && l.Mode.Writes() {
		d.Seq = r.Entry.Seq
		if d.Passed() && (commit.RatifiesPolicy(&p.Transition) || commit.SealsImport(r.Entry)) {
			d.Moved = l.MakeMoves(l.Now(), 0)
		}
	}
	return d, r.Runs
}
