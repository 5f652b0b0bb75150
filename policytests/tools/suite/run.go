package suite

import (
	"errors"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// A Failure is the first step of a test that went otherwise than it says.
type Failure struct {
	Step    *Step
	Problem string
	// Undecided says that the step reached no verdict.
	Undecided bool
	// Explanation is nil if the step was not judged.
	Explanation *kernel.Explanation
}

// A Watcher sees each step before the session does. It may return a function to be given the decision.
type Watcher func(s *kernel.Session, step *Step, t kernel.Transition) func(*kernel.Decision)

// Play takes the steps under a policy, up to the first that fails. The watcher may be nil.
func (c *Case) Play(p *policy.Policy, watch Watcher) *Failure {
	return c.play(kernel.NewSession(p), watch, true)
}

// PlayThrough takes all the steps, whatever they expect.
func (c *Case) PlayThrough(p *policy.Policy, watch Watcher) *Failure {
	return c.play(kernel.NewSession(p), watch, false)
}

func (c *Case) play(s *kernel.Session, watch Watcher, strict bool) *Failure {
	var stopped *facts.Entry
	for _, step := range c.Steps {
		s.AssumeSigned = step.assumed
		t, err := step.transition(s, stopped)
		var decided func(*kernel.Decision)
		if err == nil && watch != nil {
			decided = watch(s, step, t)
		}
		if err == nil && step.Expect == nil {
			err = step.AssumeIn(s)
		}
		if err != nil {
			return &Failure{Step: step, Problem: err.Error(), Undecided: true}
		} else if step.Expect == nil {
			continue
		}
		d := step.submit(s, t)
		if decided != nil {
			decided(&d)
		}
		if problem := step.Expect.unmet(&d); problem != "" && strict {
			return &Failure{Step: step, Problem: problem, Undecided: d.Err != nil}
		}
		if (d.Verdict == facts.Hold || d.Verdict == facts.Refuse) && step.answer == "" && !step.IsLogin() {
			stopped = &facts.Entry{Transition: t, Seq: s.Head().Size, Verdict: d.Verdict, Findings: slices.Concat(d.Findings, d.Lifted)}
		}
	}
	return nil
}

// answerKey stands for the key of an answer, which comes from the digest of what it answers.
const answerKey = "answer/"

func (step *Step) transition(s *kernel.Session, stopped *facts.Entry) (kernel.Transition, error) {
	t := step.signing.apply(s, step.Transition)
	if step.answer == "" {
		return t, nil
	}
	if stopped == nil {
		return t, errors.New("there is nothing to answer: no step before it was held or refused")
	}
	answer, err := authority.AnswerTo(s, stopped, t.Actor, step.answer, "")
	t.Body = policy.Overlay(answer.Body, t.Body)
	if t.Key == answerKey {
		t.Key = answer.Key
	}
	return t, err
}

// run plays the test under its own policy, and explains a failure.
func (c *Case) run() *Failure {
	c.Trace = Trace{}
	failure := c.Play(c.Setup.Policy, c.Trace.watch)
	if failure == nil || failure.Step.Expect == nil {
		return failure
	}
	c.Play(c.Setup.Policy, func(s *kernel.Session, step *Step, t kernel.Transition) func(*kernel.Decision) {
		if step == failure.Step && !step.IsLogin() {
			failure.Explanation = s.Explain(t)
		}
		return nil
	})
	known := c.ruleNames(failure.Step.Register)
	for _, name := range failure.Step.Expect.By {
		if !slices.Contains(known, name) {
			failure.Problem += "; " + shape.Unknown(name, "a rule of "+failure.Step.Register, known).Error()
		}
	}
	return failure
}

func (c *Case) ruleNames(register string) []string {
	var names []string
	if r, _ := c.Setup.Register(register); r != nil { // the policy has loaded
		names = r.RuleIDs()
	}
	for _, rule := range c.Setup.StageRules() {
		names = append(names, rule.ID)
	}
	for _, step := range c.Steps {
		if step.Register == kernel.Decrees {
			names = append(names, step.Key)
		}
	}
	return append(names, "decree")
}
