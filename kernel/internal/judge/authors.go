package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/policy"
)

// This file shows std who wrote what. Who is therefore an author, and what follows from that, is std's to say.

// writersSeen lists who created a record and who changed which fields, as it would stand after a transition.
func (j *Judge) writersSeen(r *facts.Record, t *facts.Transition) ([]any, error) {
	edits, err := r.AllEdits()
	if err != nil {
		return nil, err
	}
	creator := cmp.Or(r.Creator, t.Actor)
	writers := []any{value.Object{"actor": creator, "created": true}}
	if action := j.plan.Policy.Action(t.Register, t.Action); action != nil {
		if changed := r.Changes(t.Body, action.Sets); len(changed) > 0 {
			edits = append(slices.Clip(edits), facts.Edit{Actor: t.Actor, Action: t.Action, Fields: changed})
		}
	}
	return append(writers, editsSeen(edits)...), nil
}

func editsSeen(edits []facts.Edit) []any {
	seen := make([]any, len(edits))
	for i, e := range edits {
		seen[i] = value.Object{"actor": e.Actor, "created": false, "action": e.Action, "fields": cel.Texts(e.Fields)}
	}
	return seen
}

// withTerms adds what a rule or a gate declares about authors. The step is nil for one that is not the register's own.
func (j *Judge) withTerms(seen value.Object, step *policy.Step) (_ value.Object, err error) {
	var admit, actions, ownFields, excluded []string
	seen["other"] = nil
	if step != nil {
		admit = step.Admit
	}
	if step != nil && step.Evidence != nil {
		actions, ownFields = step.Evidence.Actions, step.Evidence.OwnFields
		if excluded, err = j.excludedBy(step.Evidence); err == nil {
			seen["other"], err = j.otherSeen(step.Evidence)
		}
	}
	seen["admit"], seen["actions"], seen["own_fields"], seen["exclude"] = cel.Texts(admit), cel.Texts(actions), cel.Texts(ownFields), cel.Texts(excluded)
	return seen, err
}

// excludedBy lists the names in a gate's `exclude`, each item of which is a name, a list of names or null.
func (j *Judge) excludedBy(gate *policy.Evidence) (names []string, err error) {
	if j.plan.Policy.Interface() == 1 {
		return nil, nil
	}
	given, err := j.plainOr(gate.Exclude, "exclude", "a list", nil)
	items, _ := given.([]any)
	for _, item := range items {
		inner, isList := item.([]any)
		if !isList {
			inner = []any{item}
		}
		for _, one := range inner {
			if name, isName := one.(string); isName {
				names = append(names, name)
			} else if one != nil {
				return nil, fmt.Errorf("its exclude holds %s, where an actor's name is needed", value.Kind(one))
			}
		}
	}
	return names, err
}

// findingsSeen shows findings with the terms that the plan has for their rules.
func (j *Judge) findingsSeen(findings []facts.Finding) ([]any, error) {
	seen := make([]any, len(findings))
	for i, f := range findings {
		var step *policy.Step
		if at := slices.IndexFunc(j.plan.Gates.Steps, func(s policy.Step) bool { return s.ID == f.Rule }); at >= 0 {
			step = &j.plan.Gates.Steps[at]
		}
		var err error
		if seen[i], err = j.withTerms(value.Object{
			"rule": f.Rule, "effect": string(f.Effect), "waivable": f.Waivable, "name": cmp.Or(f.Decree, f.Rule),
			"message": f.Message, "failed": slices.Contains(j.failed, f.Rule), "tells_time": step != nil && j.plan.TellsTime(step),
		}, step); err != nil {
			return nil, err
		}
	}
	return seen, nil
}

// An nfcNode has, under any name, the form in which all its spellings are the same.
type nfcNode struct{}

func (nfcNode) Names() []string { return nil }

func (nfcNode) Member(name string) (any, bool) { return facts.NFC(name), true }
