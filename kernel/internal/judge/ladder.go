package judge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy"
)

// decreeRule is the name of the findings that decrees add.
const decreeRule = "decree"

// climbLadder asks std what the decrees make of the findings. It returns those, lifted or not, followed by the
// ones that decrees add.
func (j *Judge) climbLadder() ([]facts.Finding, error) {
	j.ruling.Spends = nil
	decrees := j.decreesInReach()
	if len(decrees) == 0 {
		return j.ruling.Findings, nil
	}
	j.decrees = decrees
	j.forgetStdLets()
	j.trace.Reset()
	ladder := &j.plan.Ladder
	ruled, err := j.askLadder(ladder)
	if j.Aim.explains() {
		run := Run{"ladder", decreeRule, ladder.Pos, Met, slices.DeleteFunc(j.trace.Reads, func(r facts.Read) bool { return r.Absent })}
		if slices.ContainsFunc(ruled, func(f facts.Finding) bool { return f.Decree != "" || f.LiftedBy != "" }) {
			run.Outcome = Fired
		}
		j.ruling.Runs = append(j.ruling.Runs, run)
	}
	if err != nil {
		return nil, fmt.Errorf("the ladder (%s) failed: %w", ladder.Pos, err)
	}
	return ruled, nil
}

// decreesInReach returns the decrees that std's index lists under some part of this transition. Whether one
// applies is the ladder's to say; this only spares it the others.
func (j *Judge) decreesInReach() []any {
	if j.facts.Empty(policy.Decrees) || j.plan.Register.Builtin {
		return nil
	}
	var names []string
	reach := j.plan.Policy.Reach()
	index := j.facts.Index(policy.Decrees, reach.Index)
	add := func(prefix, text string) { names = index.AppendKeys(names, prefix, j.plan.Policy.Comparable(text)) }
	add(reach.Unscoped, "")
	add(reach.Register, j.Register)
	add(reach.Action, j.Action)
	for _, former := range j.plan.Action.Was {
		add(reach.Action, former)
	}
	add(reach.Key, j.Key)
	add(reach.Actor, j.Actor)
	for i := range len(j.Actor) {
		if j.Actor[i] == '/' {
			add(reach.Actor, j.Actor[:i])
		}
	}
	for i := range j.ruling.Findings {
		add(reach.Rule, j.ruling.Findings[i].Rule)
	}
	if index.Has(reach.AnyDigest) {
		for _, digest := range append(j.facts.FormerDigests(&j.Transition), j.digest()) {
			add(reach.Digest, digest)
		}
	}
	slices.Sort(names)
	var decrees []any
	for _, name := range slices.Compact(names) {
		decrees = append(decrees, j.facts.Record(policy.Decrees, name).Node())
	}
	return decrees
}

func (j *Judge) askLadder(ladder *policy.Ladder) ([]facts.Finding, error) {
	var imposed []facts.Finding
	if err := j.answerInto(ladder.Imposes, &imposed); err != nil {
		return nil, err
	}
	for i := range imposed {
		f := &imposed[i]
		f.Rule, f.Policy, f.Message = decreeRule, ladder.Pos.String(), shorten(f.Message)
		f.Cites = []int64{j.facts.Record(policy.Decrees, f.Decree).Head}
	}
	ruled := slices.Concat(j.ruling.Findings, imposed)
	if verdictOf(ruled) == facts.Pass {
		return ruled, nil
	}
	var lifts []string
	if err := errors.Join(j.answerInto(ladder.Lifts, &lifts), j.answerInto(ladder.Spends, &j.ruling.Spends)); err != nil {
		return nil, err
	}
	if len(lifts) != len(ruled) {
		return nil, fmt.Errorf("it answered for %d of %d findings", len(lifts), len(ruled))
	}
	for i, decree := range lifts {
		ruled[i].LiftedBy = decree
	}
	return ruled, nil
}

// A shownNode has, under an answer's name, what its author was shown: the findings of the entry that it answers.
type shownNode Judge

func (*shownNode) Names() []string { return nil }

func (n *shownNode) Member(answer string) (any, bool) {
	j := (*Judge)(n)
	e := j.facts.Answered(&facts.Transition{Body: j.facts.Record(policy.Decrees, answer).Fields})
	switch {
	case e == nil:
		return nil, false
	case (e.Erased || e.MessagesErased) && j.Time == BeforePurge:
		j.trace.Fault = fmt.Errorf("the messages of entry %d are unknown: %w", e.Seq, facts.ErrErased)
		return j.trace.Fault, true
	case e.Erased || e.MessagesErased:
		return nil, false
	}
	findings := make([]any, len(e.Findings))
	for i, f := range e.Findings {
		findings[i] = value.Object{"rule": f.Rule, "message": f.Message}
	}
	return findings, true
}

// answerInto fills a Go list from one of std's.
func (j *Judge) answerInto(e *policy.Expr, target any) error {
	answer, err := j.plain(e)
	if list, isList := answer.([]any); err != nil || isList && len(list) == 0 {
		return err
	}
	return value.Into(answer, target)
}

// A Question is one of std's, which a command asks where it must not decide for itself. It is asked as if of a
// transition, of which it may read any part.
type Question struct {
	Expr *policy.Expr
	// Given is what it reads as `gate`. It reads the Decrees that are named as `decrees`, and the rules that are taken
	// to have Fired as `findings`.
	Given   value.Object
	Decrees []string
	Fired   []string
	// Signer, if set, is a key that is taken to have signed the transition.
	Signer string
}

// Ask returns std's answer to a question.
func (j *Judge) Ask(plan *policy.Plan, known Facts, c *Case, q Question) (any, error) {
	j.begin(plan, known, c)
	if err := j.withhold(); err != nil {
		return nil, err
	}
	decrees := make([]any, len(q.Decrees))
	for i, name := range q.Decrees {
		decrees[i] = known.Record(policy.Decrees, name).Node()
	}
	for _, rule := range q.Fired {
		j.ruling.Findings = append(j.ruling.Findings, facts.Finding{Rule: rule})
	}
	j.gate, j.decrees = q.Given, decrees
	return j.plain(q.Expr)
}

// Input is `input` as a transition's rules see it.
func (j *Judge) Input(plan *policy.Plan, known Facts, c *Case) any {
	j.begin(plan, known, c)
	return facts.Expand((*inputNode)(j))
}
