package judge

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/internal/budget"
	"github.com/writ-policy/writ/kernel/policy"
)

// run adds the findings of some steps. It returns those that a stage with `order: first` has not reached.
func (j *Judge) run(stage *policy.Stage, steps []policy.Step) ([]policy.Step, error) {
	for i := range steps {
		step := &steps[i]
		outcome, message, err := j.runStep(stage, step)
		if err != nil {
			return nil, fmt.Errorf("the rule %s (%s) failed: %w", step.ID, step.Pos, err)
		}
		if outcome != Fired {
			continue
		}
		finding := facts.Finding{
			Rule: step.ID, Effect: step.Effect, Message: shorten(message), Policy: step.Pos.String(), Cites: j.trace.Cited(),
			Code: step.Code, Ref: step.Ref, Waivable: step.Waivable,
		}
		j.ruling.Findings = append(j.ruling.Findings, finding)
		if stage.First && finding.Blocks() {
			return steps[i+1:], nil
		}
	}
	return nil, nil
}

func (j *Judge) runStep(stage *policy.Stage, step *policy.Step) (Outcome, string, error) {
	j.trace.Reset()
	if j.Aim.explains() {
		j.lets.reset() // so that each rule shows all its reads
	}
	outcome, message, err := j.try(step)
	if err != nil {
		outcome = Failed
	}
	if j.Aim.explains() {
		j.ruling.Runs = append(j.ruling.Runs, Run{stage.Name, step.ID, step.Pos, outcome, j.trace.Reads})
	}
	switch {
	case err == nil || j.Aim == ToPreview:
		return outcome, message, nil
	case step.Effect == facts.Warns && j.survives(err):
		j.failed = append(j.failed, step.ID)
		return Fired, "the rule failed to run: " + err.Error(), nil
	}
	return Failed, "", err
}

// survives reports whether the judging goes on after a warn rule or a gate's match has failed, and readies it to.
// The failure is then part of the verdict, so it must be one that a replay meets again.
func (j *Judge) survives(err error) bool {
	switch {
	case j.plan.Policy.Interface() == 1, j.Aim == ToPreview:
		return false
	case errors.Is(err, budget.ErrSpent), j.budget.Spent():
		return false
	case errors.Is(err, facts.ErrErased) && j.Time == BeforePurge:
		return false
	}
	j.trace.Fault = nil
	return true
}

func (j *Judge) try(step *policy.Step) (outcome Outcome, message string, err error) {
	if step.Guard != nil {
		if applies, err := j.holds(step.Guard); err != nil || !applies {
			return Skipped, "", err
		}
	}
	var reasons []string
	met := true
	switch {
	case step.Std != nil:
		reasons, err = j.tryGate(step)
	case step.Query != nil:
		reasons, err = j.tryRego(step)
	case step.Require != nil:
		met, err = j.holds(step.Require)
	}
	if err != nil || met && len(reasons) == 0 {
		return Met, "", err
	}
	message, err = j.message(step, strings.Join(reasons, "; "))
	return Fired, message, err
}

// tryRego first asks which of a query's rules are quiet. Only the others are asked for their messages, which also
// tells what those rest on.
func (j *Judge) tryRego(step *policy.Step) ([]string, error) {
	query, err := step.Query.Compiled(j.budget)
	if err != nil {
		return nil, err
	}
	if !j.regoBegun || j.regoOnBody != step.OnBody {
		j.regoBegun, j.regoOnBody = true, step.OnBody
		var input facts.Node = (*inputNode)(j)
		if step.OnBody {
			input = (*bodyNode)(j)
		}
		j.rego.Begin(input, j.record.Node(), j.factsSeen(), j.plan.Policy.Unchecked(j.Time != Now))
	}
	if step.Asked == 0 && !j.Aim.explains() {
		cited := len(j.trace.Cites)
		j.rego.Probe(query, func() bool { return j.trace.Fault == nil })
		j.trace.Cites, j.trace.Fault = j.trace.Cites[:cited], nil // the rule at fault meets it again, under its own name
	}
	if j.rego.Quiet(query, step.Asked) {
		return nil, nil
	}
	messages, err := query.Eval(j.rego, step.Asked)
	return messages, cmp.Or(j.trace.Fault, err)
}

// message is the rule's own, or else the reasons that Rego or std gave. An evidence gate has both. So has a limit
// that someone may lift. An answer is for the message that it was shown, so a replay needs this wording to stay.
func (j *Judge) message(step *policy.Step, reasons string) (string, error) {
	liftable := step.Effect == facts.Holds || step.Waivable != ""
	switch {
	case step.Message != nil && (step.Evidence != nil || step.Total != nil && liftable && j.plan.Policy.Interface() > 1):
		own, err := j.render(step.Message)
		return own + ": " + reasons, err
	case step.Message != nil:
		return j.render(step.Message)
	case step.Require != nil:
		return "this must be true: " + strings.Join(strings.Fields(step.Require.Text), " "), nil
	}
	return reasons, nil
}

const maxMessage = 4 << 10

// shorten ends a message that it cuts with a digest, so that an answer can tell when the rest has changed.
func shorten(message string) string {
	if len(message) > maxMessage {
		message = fmt.Sprintf("%s… (%.8x)", message[:maxMessage], sha256.Sum256([]byte(message)))
	}
	return strings.ToValidUTF8(message, "")
}
