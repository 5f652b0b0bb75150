package judge

import (
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/policy"
)

// holderOf returns the record on which a gate's evidence lies.
func (j *Judge) holderOf(gate *policy.Evidence) (*facts.Record, error) {
	key, err := j.plainOr(gate.Key, "key", "", j.Key)
	if err != nil {
		return nil, err
	}
	return j.facts.Record(gate.Register, value.Text(key)), nil
}

// otherSeen shows std who wrote the record that holds a gate's evidence, and when. It is nil if that is the gated record.
func (j *Judge) otherSeen(gate *policy.Evidence) (any, error) {
	if j.plan.Policy.Interface() == 1 || !gate.Elsewhere {
		return nil, nil
	}
	r, err := j.holderOf(gate)
	if err != nil || gate.Register == j.Register && r.Key == j.Key {
		return nil, err
	}
	declared, err := j.plan.Policy.Register(gate.Register)
	if err != nil {
		return nil, err
	}
	edits, err := r.AllEdits()
	if err != nil {
		return nil, err
	}
	createdBy, moves := "", []any{}
	for i, last := range r.Last {
		if i == 0 { // actions are listed in the order of their first entries
			createdBy = last.Action
		}
		if action := declared.Action(last.Action); action == nil || action.To != "" {
			moves = append(moves, value.Object{"action": last.Action, "seq": min(last.Seq, r.Since)})
		}
	}
	return value.Object{
		"name": gate.Register + "/" + r.Key, "state": r.State, "creator": r.Creator, "created_by": createdBy, "edits": editsSeen(edits),
		"changes": changesSeen(r), "set_by": setBySeen(r), "moves": moves, "own_fields": cel.Texts(declared.SetOnlyBy(gate.Actions)),
	}, nil
}
