package judge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/policy"
)

// observeAuthority gives the members of `observed` that only the built-in registers' rules read.
func (j *Judge) observeAuthority(name string) (any, bool) {
	switch name {
	case "answered":
		return orError(j.answeredSeen())
	case "has_sources":
		return j.facts.HasSources(&j.Transition), true
	case "incoming":
		return orError(j.incomingSeen())
	case "terms":
		return j.plan.Policy.IssuerTerms(), true
	case "standing":
		return (*standingNode)(j), true
	case "token":
		return (*tokenNode)(j), true
	case "was_empty":
		return j.facts.WasEmpty(j.Key), true
	}
	return nil, false
}

// answeredSeen shows the entry that an answer is about, with the findings that stood in its way.
func (j *Judge) answeredSeen() (any, error) {
	e := j.facts.Answered(&j.Transition)
	if e == nil {
		return nil, nil
	}
	if e.Erased {
		j.trace.Fault = fmt.Errorf("the body of entry %d is unknown: %w", e.Seq, facts.ErrErased)
		return nil, j.trace.Fault
	}
	today := e.Transition
	today.Action = j.plan.Policy.ActionToday(e.Register, e.Action)
	plan, err := j.plan.Policy.Plan(e.Register, today.Action)
	if err != nil {
		return nil, err
	}
	record := j.facts.Record(e.Register, e.Key)
	writers, err := j.writersSeen(record, &today)
	if err != nil {
		return nil, err
	}
	// Whom a gate excludes may depend on the transition, so that is looked at as if it were sent again now.
	again := New(j.budget)
	today.At = j.At
	again.trial = trial{Case: &Case{Transition: today, Time: j.Time}, plan: plan, facts: j.facts, trace: j.trace, record: record}
	findings, err := again.findingsSeen(slices.DeleteFunc(slices.Clone(e.Findings), func(f facts.Finding) bool {
		return !f.Blocks() && (j.plan.Policy.Interface() == 1 || !e.LiftedInVain(&f, j.Key))
	}))
	return value.Object{
		"register": e.Register, "key": e.Key, "actor": e.Actor, "digest": e.Digest(), "findings": findings, "revised": record.Revised(), "writers": writers,
	}, err
}

func (j *Judge) incomingSeen() (seen any, err error) {
	var p *policy.Policy
	j.budget.Excuse(func() { p, err = j.facts.Proposed(&j.Transition) })
	if err != nil {
		return nil, err
	}
	registers, err := p.Registers()
	states := value.Object{}
	for _, r := range registers {
		states[r.Name] = cel.Texts(slices.AppendSeq(slices.Clone(r.States), maps.Keys(r.RenamedStates)))
	}
	return value.Object{"states": states, "settings": p.Settings, "terms": p.IssuerTerms()}, err
}

// A standingNode lists, by register, the states in which records stand.
type standingNode Judge

func (*standingNode) Names() []string { return nil }

func (n *standingNode) Member(register string) (any, bool) {
	var states []string
	n.budget.Excuse(func() {
		for r := range n.facts.Records(register) {
			if !slices.Contains(states, r.State) {
				states = append(states, r.State)
			}
		}
	})
	return cel.Texts(states), true
}
