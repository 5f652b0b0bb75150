package commit

import (
	"fmt"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/judge"
	"github.com/writ-policy/writ/kernel/policy"
)

// A Pending transition has been checked in all that needs no facts, which may happen before the writer's turn.
type Pending struct {
	judge.Case
	// Err is what is wrong with it, whatever the facts.
	Err error
	// AcceptPurged lets it ratify a policy that cannot count purged records.
	AcceptPurged bool
	// stamped says that the ledger itself gave the time.
	stamped bool
	// plainBody says that no text in the body could be another spelling of a name.
	plainBody bool
}

// Prepare checks the limits and the signature.
func (p *Pending) Prepare(origin string) {
	p.Err = p.Normalize()
	if p.Err == nil && p.Via == KernelVia && origin != "" {
		p.Err = fmt.Errorf("via %s is for Writ's own entries", KernelVia)
	}
	if p.Err == nil {
		p.Proof, p.plainBody = proofOf(origin, &p.Transition), !value.HasText(p.Body, facts.MayBeMisspelt)
	}
	if p.Signature == "" {
		p.Salt = ""
	}
}

// Keep copies the body, which the facts will keep and the caller may change.
func (p *Pending) Keep() {
	if p.Err == nil {
		p.Body = value.Clone(p.Body)
	}
}

// Validate checks the body's schema ahead. The judge does so again if that fails, or the policy has changed.
func (p *Pending) Validate(current *policy.Policy) {
	action := current.Action(p.Register, p.Action)
	if p.Err != nil || action == nil || action.Schema == nil {
		return
	}
	if faults, err := action.Faults(p.Body); err == nil && len(faults) == 0 {
		p.Fits = action
	}
}

// Own prepares a signed transition that only the kernel may make. If it has a time, the ledger gave that.
func Own(origin string, t facts.Transition, aim judge.Aim) *Pending {
	return &Pending{Case: judge.Case{Transition: t, Proof: proofOf(origin, &t), Aim: aim}, stamped: !t.At.IsZero()}
}

// Prepare readies one transition, in room that the next call takes again.
func (l *Ledger) Prepare(t facts.Transition) *Pending {
	l.pending = Pending{Case: judge.Case{Transition: t}}
	l.pending.Prepare(l.Head.Origin)
	if l.keepsTrail {
		l.validateOnce(&l.pending)
	}
	return &l.pending
}
