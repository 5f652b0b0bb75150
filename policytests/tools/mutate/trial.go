package mutate

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/policytests/tools/suite"
)

// A target is one file under test, with the tests of it.
type target struct {
	file  string
	setup *suite.Setup
	cases []*suite.Case
	rego  *suite.RegoTests
	// catchers holds, for each site's id, the case that last caught one of its mutants.
	catchers sync.Map
}

func targetsOf(s *suite.Suite) []*target {
	var targets []*target
	of := func(file string, setup *suite.Setup) *target {
		i := slices.IndexFunc(targets, func(t *target) bool { return t.file == file })
		if i < 0 {
			i, targets = len(targets), append(targets, &target{file: file, setup: setup})
		}
		return targets[i]
	}
	for _, c := range s.Cases {
		declarations, rego := c.Setup.Bundle.RuleFiles()
		for _, file := range slices.Concat(declarations, rego) {
			if c.Tests(file) {
				t := of(file, c.Setup)
				t.cases = append(t.cases, c)
			}
		}
	}
	if s.Rego != nil {
		declarations, rego := s.Rego.Setup.Bundle.RuleFiles()
		for _, file := range slices.Concat(declarations, rego) {
			if s.Rego.Setup.Bundle.PackOf(file) == "" {
				of(file, s.Rego.Setup)
			}
		}
		for _, t := range targets {
			if t.isRego() {
				t.rego = s.Rego
			}
		}
	}
	slices.SortFunc(targets, func(a, b *target) int { return strings.Compare(a.file, b.file) })
	return targets
}

func (t *target) isRego() bool { return strings.HasSuffix(strings.ToLower(t.file), ".rego") }

func (t *target) hasDeadlines() bool {
	all, _ := t.setup.Registers() // it has loaded
	return slices.ContainsFunc(all, func(r *policy.Register) bool { return r.Pos.File == t.file && len(r.DueActions()) > 0 })
}

func (t *target) mutants() ([]*mutant, error) {
	if t.isRego() {
		return regoMutants(t.setup.Policy, t.file)
	}
	return declarationMutants(t.setup.Policy, t.file)
}

// A trial runs one mutant against the tests that reach it, up to the first that fails.
type trial struct {
	*mutant
	target   *target
	text     string
	policies map[*suite.Setup]*policy.Policy
}

func (t *trial) fate() string {
	t.text = t.source()
	// Only a load finds a cycle of deadlines, in which a test would never end.
	if t.target.hasDeadlines() && t.ifItLoads(alive) == unloaded {
		return unloaded
	}
	for _, c := range t.reaching() {
		p, err := t.policyOf(c.Setup)
		if err != nil {
			return unloaded
		}
		if failure := c.Play(p, nil); failure != nil {
			t.target.catchers.Store(t.id, c)
			if !failure.Undecided {
				return caught
			}
			return t.ifItLoads(caught)
		}
	}
	if t.target.rego != nil {
		if p, err := t.policyOf(t.target.rego.Setup); err != nil || !t.target.rego.PassUnder(p) {
			return t.ifItLoads(caught)
		}
	}
	return t.ifItLoads(alive)
}

// policyOf skips a load's checks, which cost more than the tests do.
func (t *trial) policyOf(setup *suite.Setup) (p *policy.Policy, err error) {
	if t.policies[setup] == nil {
		t.policies[setup], err = policy.Restore(setup.Bundle.With(t.pos.File, t.text), setup.Digest())
	}
	return t.policies[setup], err
}

// ifItLoads checks that a mutant loads before its fate counts, since policyOf skipped that.
func (t *trial) ifItLoads(fate string) string {
	_, err := policy.Load(t.target.setup.Bundle.With(t.pos.File, t.text))
	// Whoever drops a rule would drop its Rego too.
	if slices.ContainsFunc(policy.Faults(err), func(fault *policy.Fault) bool { return !errors.Is(fault, policy.ErrUnreached) }) {
		return unloaded
	}
	return fate
}

// reaching lists the tests that reach the mutant, the likeliest to catch it first.
func (t *trial) reaching() []*suite.Case {
	catcher, _ := t.target.catchers.Load(t.id)
	var first, firing, rest []*suite.Case
	for _, c := range t.target.cases {
		switch {
		case t.reach != nil && !slices.ContainsFunc(t.reach, func(e suite.Event) bool { return c.Trace[e] }):
		case catcher == any(c):
			first = append(first, c)
		case c.Trace[t.firing]:
			firing = append(firing, c)
		default:
			rest = append(rest, c)
		}
	}
	return slices.Concat(first, firing, rest)
}

// events lists one kind of event for some actions of a register, or all for nil. It is never nil.
func events(kind suite.EventKind, r *policy.Register, actions []string) []suite.Event {
	if actions == nil {
		actions = r.ActionNames()
	}
	all := []suite.Event{}
	for _, action := range actions {
		all = append(all, suite.Event{Kind: kind, Register: r.Name, Name: action})
	}
	return all
}
