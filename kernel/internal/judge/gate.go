package judge

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/sshsign"
)

// tryGate shows std one of a register's declarations as `gate`, and returns std's objection to it, if any.
func (j *Judge) tryGate(step *policy.Step) (reasons []string, err error) {
	var gate value.Object
	switch {
	case step.Evidence != nil:
		gate, err = j.evidenceGate(step)
	case step.Canon != nil:
		gate = value.Object{"name": step.Canon.Name}
		gate["digest"], err = j.plain(step.Canon.Digest)
	default:
		gate, err = j.boundGate(step.Total)
	}
	if err != nil {
		return nil, err
	}
	j.gate = gate
	defer func() { j.gate = nil }()
	switch met, err := j.meets(step); {
	case err != nil:
		return nil, err
	case met && step.Evidence != nil:
		return nil, j.noteEvidence(step.ID)
	case met:
		return nil, nil
	}
	reason, err := j.render(step.Std.Message)
	return []string{reason}, err
}

// A history of more than longHistory entries is shown from its end: firstReach entries, and more only while the gate is not met.
const (
	longHistory = 64
	firstReach  = 16
)

func (j *Judge) meets(step *policy.Step) (bool, error) {
	for j.reach = firstReach; ; j.reach *= 8 {
		j.cutShort = false
		j.forgetStdLets()
		if met, err := j.holds(step.Std.Require); met || err != nil || !j.cutShort {
			return met, err
		}
	}
}

// noteEvidence asks std which entries have met the gate, and keeps each actor's latest.
func (j *Judge) noteEvidence(gate string) error {
	question := j.plan.Policy.MetBy()
	if question == nil {
		return nil
	}
	answer, err := j.plain(question)
	counting, _ := answer.([]any)
	latest := map[string]int64{}
	for _, item := range counting {
		entry, _ := item.(value.Object)
		latest[value.Text(entry["actor"])], _ = entry["seq"].(int64)
	}
	if len(latest) > 0 {
		j.met = append(j.met, facts.Evidence{Gate: gate, Entries: slices.Sorted(maps.Values(latest))})
	}
	return err
}

// plainOr is an expression's value, or the default if there is no expression.
func (j *Judge) plainOr(e *policy.Expr, role, kind string, otherwise any) (any, error) {
	if e == nil {
		return otherwise, nil
	}
	v, err := j.plain(e)
	if err == nil && (kind != "" && value.Kind(v) != kind || v == nil) {
		err = fmt.Errorf("its %s is %s", role, value.Kind(v))
	}
	return v, err
}

func (j *Judge) evidenceGate(step *policy.Step) (gate value.Object, err error) {
	e := step.Evidence
	if gate, err = j.withTerms(value.Object{"signed": e.Signed, "within": nil, "role": nil, "reset_by": nil}, step); err != nil {
		return nil, err
	}
	gate["approved_fields"] = cel.Texts(e.ApprovedFields())
	if e.Within > 0 {
		gate["within"] = e.Within
	}
	if e.ResetBy != nil {
		gate["reset_by"] = cel.Texts(e.ResetBy)
	}
	if e.Role != nil {
		if gate["role"], err = j.render(e.Role); err != nil {
			return nil, err
		}
	}
	if gate["count"], err = j.plainOr(e.Count, "count", "a number", int64(1)); err != nil {
		return nil, err
	}
	if j.plan.Policy.Interface() == 1 { // its std tells a gate without the list from one with an empty list
		if gate["exclude"], err = j.plainOr(e.Exclude, "exclude", "a list", nil); err != nil {
			return nil, err
		}
	}
	holder, err := j.holderOf(e)
	if err != nil {
		return nil, err
	}
	gate["candidates"] = &evidenceNode{j, e, holder, e.Actions}
	gate["withdrawals"] = &evidenceNode{j, e, holder, []string{e.WithdrawnBy}}
	return gate, nil
}

// An evidenceNode has, under any seq, the entries of some actions that came after it and within the gate's time. It adds
// those among the few entries before, so that std can say why they came too early.
type evidenceNode struct {
	judge   *Judge
	gate    *policy.Evidence
	holder  *facts.Record
	actions []string
}

const earlierEntries = 16

func (*evidenceNode) Names() []string { return nil }

func (n *evidenceNode) Member(seq string) (any, bool) {
	after, err := strconv.ParseInt(seq, 10, 64)
	candidates := []any{}
	for _, entry := range n.entriesAfter(after) {
		if slices.Contains(n.actions, n.holder.ActionOf(entry)) {
			candidates = append(candidates, &candidate{Node: n.judge.facts.EntryNode(entry), entry: entry, of: n})
		}
	}
	return candidates, err == nil
}

func (n *evidenceNode) entriesAfter(seq int64) []*facts.Entry {
	j, shown, cut := n.judge, 0, false
	if !slices.ContainsFunc(n.actions, func(action string) bool { return n.holder.LastOf(action) != nil }) {
		return nil
	}
	if j.plan.Policy.Interface() == 1 || n.holder.Count <= longHistory {
		return n.holder.HistoryAfter(seq, earlierEntries)
	}
	entries := n.holder.HistoryWhile(func(e *facts.Entry) bool {
		if e.Seq <= seq || n.gate.Within > 0 && j.At.Sub(e.At) >= n.gate.Within && n.holder.Dates(e) {
			return false
		}
		shown++
		cut = shown > j.reach
		return !cut
	}, earlierEntries)
	if cut {
		j.cutShort = true
		return entries[len(entries)-j.reach:]
	}
	return entries
}

// A candidate is an entry that may count as evidence.
type candidate struct {
	facts.Node
	entry *facts.Entry
	of    *evidenceNode
	// failure says why its match failed to run, once that has been tried.
	failure string
}

func (c *candidate) Member(name string) (any, bool) {
	j := c.of.judge
	switch name {
	case "returned":
		return c.returned(), true
	case "by":
		return j.facts.Record(policy.Actors, c.entry.Actor).Node(), true
	case "signer":
		return sshsign.SignerOf(c.entry.Signature), true
	case "matches":
		return orError(c.match())
	case "failure":
		return c.failure, true
	}
	return c.Node.Member(name)
}

// returned is the entry that brought the gated record back to the state that it had after the candidate, or 0.
func (c *candidate) returned() int64 {
	r, left := c.of.judge.record, false
	if r.Since <= c.entry.Seq {
		return 0
	}
	entries := r.HistoryAfter(c.entry.Seq, 1)
	for _, e := range entries {
		if r.StateOf(e) != r.StateOf(entries[0]) {
			left = true
		} else if left {
			return e.Seq
		}
	}
	return 0
}

func (c *candidate) match() (bool, error) {
	j := c.of.judge
	if c.of.gate.Match == nil {
		return true, nil
	}
	j.evidence = c.Node
	matches, err := j.holds(c.of.gate.Match)
	switch {
	case err == nil:
		return matches, nil
	case j.survives(err):
		c.failure = err.Error()
		return j.Aim == ToWeigh, nil // the bodies that it compares may be still to be written
	}
	return false, fmt.Errorf("matching entry %d: %w", c.entry.Seq, err)
}
