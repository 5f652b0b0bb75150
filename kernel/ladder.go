package kernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy"
)

// A spend is a decree that loses a use if the transition passes.
type spend struct {
	Decree string `json:"decree"`
	Left   int64  `json:"left"`
}

// climbLadder asks std what the decrees make of the findings, and returns those, lifted or not, followed by
// the ones that decrees add.
func (j *judge) climbLadder() ([]facts.Finding, error) {
	decrees := j.decreesInReach()
	if j.spends = nil; len(decrees) == 0 {
		return j.findings, nil
	}
	j.decrees = decrees
	j.forgetStdLets()
	j.trace.Reset()
	ruled, err := j.askLadder(&j.plan.Ladder)
	if j.explained != nil {
		j.explained.addLadder(&j.plan.Ladder, ruled, j.trace.Reads)
	}
	if err != nil {
		return nil, fmt.Errorf("the ladder (%s) failed: %w", j.plan.Ladder.Pos, err)
	}
	return ruled, nil
}

func (j *judge) askLadder(ladder *policy.Ladder) ([]facts.Finding, error) {
	var imposed []facts.Finding
	if err := j.answerInto(ladder.Imposes, &imposed); err != nil {
		return nil, err
	}
	for i := range imposed {
		f := &imposed[i]
		f.Rule, f.Policy, f.Message = decreeRule, ladder.Pos.String(), shorten(f.Message)
		f.Cites = []int64{j.session.decree(f.Decree).Head}
	}
	ruled := slices.Concat(j.findings, imposed)
	if verdictOf(ruled) == facts.Pass {
		return ruled, nil
	}
	var lifts []string
	if err := errors.Join(j.answerInto(ladder.Lifts, &lifts), j.answerInto(ladder.Spends, &j.spends)); err != nil {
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

func (j *judge) answerInto(e *policy.Expr, target any) error {
	answer, err := j.plain(e)
	if list, ok := answer.([]any); err != nil || ok && len(list) == 0 {
		return err
	}
	return value.Into(answer, target)
}
