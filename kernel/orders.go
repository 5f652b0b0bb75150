package kernel

import (
	"cmp"
	"errors"

	"github.com/writ-policy/writ/kernel/internal/commit"
	"github.com/writ-policy/writ/kernel/internal/judge"
)

// This file has an owner's orders, whose entries only the kernel can make.

// order signs and decides one.
func (s *Session) order(owner Signer, t Transition, aim judge.Aim) Decision {
	t, err := s.Sign(owner, t)
	if err != nil {
		return failed(&t, err)
	}
	d, _ := s.decide(commit.Own(s.ledger.Head.Origin, t, aim), aim)
	return d
}

// Import folds one transition of past history without judging it, as unsigned and with its own time. The first
// one of each register returns the decision that refuses the import, if any. FinishImport must follow.
func (s *Session) Import(owner Signer, t Transition) (refusal *Decision, err error) {
	return s.ImportRecord(owner, t, "")
}

// ImportRecord is Import for a whole record, if a state is given: the entry leads to that state, and sets any field
// that an action of its register does.
func (s *Session) ImportRecord(owner Signer, t Transition, state string) (refusal *Decision, err error) {
	e, err := s.ledger.Imported(t, state)
	if err != nil {
		return nil, err
	}
	if !s.ledger.IsImporting(t.Register) {
		if d := s.order(owner, commit.ImportOrder(t.Register, 0, ""), judge.ToCheck); !d.Passed() {
			return &d, d.Err
		}
	}
	return nil, s.ledger.Import(e)
}

// FinishImport has the owner sign, for each register, how many entries were imported and the tree that holds them.
func (s *Session) FinishImport(owner Signer) (decisions []Decision, err error) {
	for _, register := range s.ledger.Importing() {
		seal, err := s.ledger.ImportSeal(register)
		if err != nil {
			return nil, err
		}
		decisions = append(decisions, s.order(owner, seal, judge.ToEnter))
	}
	return decisions, cmp.Or(s.Err(), s.ledger.UnfinishedImport())
}

// A PurgePlan tells what a purge of one key erases, and what stays.
type PurgePlan = commit.PurgePlan

// PlanPurge works out a purge, and erases nothing.
func (s *Session) PlanPurge(register, key string) (*PurgePlan, error) {
	return s.ledger.PlanPurge(register, key)
}

// CheckCountable fails if a policy's new or changed indexes or totals would lose or miscount purged records.
func (s *Session) CheckCountable(incoming *Policy) error { return s.ledger.CheckCountable(incoming) }

// Purge submits an owner's order to erase the bodies, messages and salts of one key's entries of every verdict.
// If it passes, they are gone from the store's files once the transaction has committed.
func (s *Session) Purge(owner Signer, register, key, reason string) (Decision, error) {
	plan, err := s.PlanPurge(register, key)
	if err != nil {
		return Decision{}, err
	}
	return s.CarryOut(owner, plan, reason)
}

// CarryOut is Purge for a plan that the session has just made. A session that writes nothing only judges the order.
func (s *Session) CarryOut(owner Signer, plan *PurgePlan, reason string) (Decision, error) {
	t, err := plan.Order(reason)
	if err != nil {
		return Decision{}, err
	}
	if !s.ledger.Mode.Writes() {
		return s.order(owner, t, judge.ToCheck), nil
	}
	if !s.SkipVerify {
		return Decision{}, errors.New("a purge could hide a wrong verdict for good; call audit.Purge, which verifies the journal first, or set SkipVerify")
	}
	d := s.order(owner, t, judge.ToEnter)
	if !d.Passed() {
		return d, nil
	}
	return d, s.ledger.Erase(plan)
}
