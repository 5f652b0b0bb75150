package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/commit"
	"github.com/writ-policy/writ/kernel/internal/judge"
	"github.com/writ-policy/writ/kernel/policy"
)

func (r *replay) enter(e *facts.Entry, again *replayed) error {
	l := r.ledger
	switch {
	case !r.rejudge:
		return r.foldOrSkip(e)
	case e.Policy != l.Policy.Digest():
		return fmt.Errorf("it names the policy %.12s, and %.12s was in force", e.Policy, l.Policy.Digest())
	case len(r.due) > 0:
		return r.enterUse(e)
	case e.Imported:
		return r.enterImported(e)
	}
	if err := r.checkPlace(e); err != nil {
		return err
	}
	if commit.IsMove(e) {
		return l.Fold(e)
	}
	if isErratum(e) {
		undo, err := r.withErrata()
		defer undo()
		if err != nil {
			return err
		}
	}
	purgeToCome := len(r.erased.bodies)+len(r.erased.messages) > 0
	ruling, err := r.judgeAgain(again, purgeToCome)
	var wrong wrongVerdict
	switch {
	case err == nil:
		r.due = l.Uses(e, ruling.Spends, ruling.Sequels...)
		return l.Enter(e, ruling.Change)
	case errors.Is(err, facts.ErrErased) && purgeToCome:
		r.Unverifiable = append(r.Unverifiable, e.Seq)
	case errors.As(err, &wrong) && !r.mayGrantAuthority(e):
		r.wrong[e.Seq] = wrong
	default:
		return err
	}
	r.due = l.Uses(e, r.spendsOf(e))
	return r.foldOrSkip(e)
}

// spendsOf tells from an entry's findings what it spent, where it cannot be judged again.
func (r *replay) spendsOf(e *facts.Entry) (spends []judge.Spend) {
	for _, f := range e.Findings {
		uses, limited := r.ledger.Facts.Record(policy.Decrees, f.LiftedBy).Fields["uses"].(int64)
		if limited && e.Verdict == facts.Pass {
			spends = append(spends, judge.Spend{Decree: f.LiftedBy, Left: uses - 1})
		}
	}
	slices.SortFunc(spends, func(a, b judge.Spend) int { return strings.Compare(a.Decree, b.Decree) })
	return slices.Compact(spends)
}

// isUse is true of the entries that follow a pass: a decree's use, and what the kernel does to actors.
func isUse(e *facts.Entry) bool {
	return e.Via == commit.KernelVia && (e.Register == policy.Decrees || e.Register == policy.Actors)
}

// purposeOf says what such an entry is for.
func purposeOf(use *facts.Entry) string {
	if use.Register == policy.Actors {
		return "give " + use.Key + " what their login grants, or take it back"
	}
	return "spend a use of the decree " + use.Key
}

func (r *replay) enterUse(e *facts.Entry) error {
	due := r.due[0]
	r.due = r.due[1:]
	if due.Digest() != e.Digest() || !due.At.Equal(e.At) || due.State != e.State || due.Via != e.Via || !isUnjudged(e) || e.Imported {
		return fmt.Errorf("it should %s", purposeOf(due))
	}
	return r.ledger.Fold(e)
}

func isUnjudged(e *facts.Entry) bool {
	return e.Verdict == facts.Pass && !e.Signed && e.Signature == "" && len(e.Findings)+len(e.Evidence) == 0
}

func (r *replay) enterImported(e *facts.Entry) error {
	folded, err := r.ledger.Unjudged(e.Transition)
	if err != nil {
		return err
	}
	asWritten := e.Via == "" && folded.State == e.State || e.Via == commit.TableVia && r.ledger.CheckRecord(e) == nil
	if register, _ := r.ledger.Policy.Register(e.Register); register.Builtin || !isUnjudged(e) || !asWritten {
		return errors.New("it is not as an import would have written it")
	}
	return r.ledger.Import(e)
}

// checkPlace holds a judged entry against what only the kernel, and no policy, guarantees.
func (r *replay) checkPlace(e *facts.Entry) error {
	l := r.ledger
	if e.At.Before(l.Head.At) {
		return errors.New("its time is earlier than that of the entry before it")
	}
	if isUse(e) {
		return errors.New("it spends a use of a decree that admitted nothing, or grants what no login gave")
	}
	if commit.IsMove(e) && !isUnjudged(e) {
		return errors.New("it is not as Writ would have written a move")
	}
	if !commit.SealsImport(e) {
		return cmp.Or(l.UnfinishedImport(), l.CheckMoves(e))
	}
	seal, err := l.ImportSeal(e.Key)
	if err == nil && !value.Equal(seal.Body, e.Body) {
		return errors.New("the imported entries before it are not those that the owner signed for")
	}
	return err
}

// judgeAgain returns an error unless an entry is authentic, and is what its policy gives.
func (r *replay) judgeAgain(again *replayed, purgeToCome bool) (judge.Ruling, error) {
	l, e, c := r.ledger, again.Entry, &again.checked.Case
	if again.loose && l.Policy.Interface() > 1 {
		c.Proof = judge.Proof{Kind: judge.Invalid}
	}
	c.Aim, c.Time = judge.ToEnter, judge.Past
	if purgeToCome {
		c.Time = judge.BeforePurge
	}
	if e.Erased {
		c.Aim = judge.ToIdentify
	}
	ruling, err := l.Rule(c)
	declared, _ := l.Policy.Register(e.Register)
	switch {
	case !ruling.Authentic && err != nil:
		return ruling, err
	case !ruling.Authentic || ruling.Signed != e.Signed:
		return ruling, fmt.Errorf("it does not bear a valid signature by a key that %s then held", e.Actor)
	case e.Erased && (declared == nil || !declared.Builtin):
		return ruling, facts.ErrErased
	case e.Erased:
		return ruling, errors.New("its body is erased, which that of a built-in register never is")
	}
	if err = differs(e, &ruling, err); err != nil {
		return ruling, wrongVerdict{err, l.Policy.Interface() == 1}
	}
	return ruling, nil
}

// differs says how an entry is not what judging it again has given, if it is not.
func differs(e *facts.Entry, ruling *judge.Ruling, err error) error {
	switch again := ruling.Entry; {
	case err != nil:
		return fmt.Errorf("judged again, it reaches no verdict: %w", err)
	case ruling.Earlier != nil:
		return fmt.Errorf("it repeats entry %d, with the same id", ruling.Earlier.Seq)
	case again.Verdict != e.Verdict || again.State != e.State || !slices.EqualFunc(again.Findings, e.Findings, sameRuling):
		return fmt.Errorf("it says %s, and its policy says %s", spellVerdict(e), spellVerdict(again))
	case !slices.EqualFunc(again.Evidence, e.Evidence, sameEvidence):
		return fmt.Errorf("it names the evidence %v, and its policy counts %v", e.Evidence, again.Evidence)
	}
	return nil
}

func sameEvidence(a, b facts.Evidence) bool {
	return a.Gate == b.Gate && slices.Equal(a.Entries, b.Entries)
}

// sameRuling leaves out messages and cites, which a later Writ may word better.
func sameRuling(a, b facts.Finding) bool {
	return a.Rule == b.Rule && a.Effect == b.Effect && a.Policy == b.Policy && a.Waivable == b.Waivable && a.Decree == b.Decree && a.LiftedBy == b.LiftedBy
}

func spellVerdict(e *facts.Entry) string {
	var notes []string
	if e.State != "" {
		notes = append(notes, "to "+e.State)
	}
	for _, f := range e.Findings {
		notes = append(notes, f.Rule)
	}
	return fmt.Sprintf("%s (%s)", e.Verdict, strings.Join(notes, ", "))
}
