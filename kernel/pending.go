package kernel

import (
	"fmt"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy"
)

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
