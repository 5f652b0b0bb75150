package judge

import (
	"fmt"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
)

// An observedNode is what Go observes for std, and std alone. docs/architecture.md describes each member.
type observedNode Judge

func (*observedNode) Names() []string { return nil }

func (n *observedNode) Member(name string) (any, bool) {
	j := (*Judge)(n)
	switch name {
	case "proof":
		if j.Proof.Kind == NoProof {
			return "none", true
		}
		return (*string)(&j.Proof.Kind), true
	case "signer":
		return j.Proof.Signer, true
	case "expected":
		return value.Object{"body_digest": j.Proof.BodyDigest, "text_digest": j.Proof.TextDigest}, true
	case "earlier":
		return orError(j.earlierSeen())
	case "fits_schema":
		faults, err := j.schemaFaults()
		return orError(len(faults) == 0, err)
	case "schema_faults":
		faults, err := j.schemaFaults()
		return orError(cel.Texts(faults), err)
	case "latest":
		j.trace.Cite(j.record.Head)
		return j.record.Head, true
	case "revised":
		return j.record.Revised(), true
	case "creator":
		return j.record.Creator, true
	case "writers":
		return orError(j.writersSeen(j.record, &j.Transition))
	case "rewrites":
		return cel.Texts(j.record.Changes(j.Body, j.plan.Action.Sets)), true
	case "set_by":
		return setBySeen(j.record), true
	case "shown":
		return (*shownNode)(j), true
	case "nfc":
		return nfcNode{}, true
	case "former_digests":
		return cel.Texts(j.facts.FormerDigests(&j.Transition)), true
	case "changes":
		return changesSeen(j.record), true
	}
	return j.observeAuthority(name)
}

func (j *Judge) schemaFaults() (faults []string, err error) {
	if !j.validated && j.Aim != ToPreview {
		j.faults, err = j.plan.Action.Faults(j.Body)
		j.validated = err == nil
	}
	return j.faults, err
}

// earlier returns the entry that answers the transition's id, and whether it has the same content.
func (j *Judge) earlier() (e *facts.Entry, same bool, err error) {
	t := &j.Transition
	if t.ID == "" {
		return nil, false, nil
	}
	if e = j.facts.Earlier(t); e == nil {
		return nil, false, nil
	}
	today := j.plan.Policy.ActionToday
	same = e.Key == t.Key && today(e.Register, e.Action) == today(t.Register, t.Action) && e.Via == t.Via &&
		(e.After == t.After || e.After != nil && t.After != nil && *e.After == *t.After)
	if same && e.Erased {
		j.trace.Fault = fmt.Errorf("the body of entry %d, which has the same id, is unknown: %w", e.Seq, facts.ErrErased)
		return nil, false, j.trace.Fault
	}
	return e, same && value.Equal(e.Body, t.Body), nil
}

func (j *Judge) earlierSeen() (any, error) {
	e, same, err := j.earlier()
	if e == nil {
		return nil, err
	}
	j.trace.Cite(e.Seq)
	return value.Object{"seq": e.Seq, "same": same}, nil
}

func setBySeen(r *facts.Record) value.Object {
	setBy := value.Object{}
	for field, seq := range r.SetBy {
		setBy[field] = seq
	}
	return setBy
}

// changesSeen lists the latest entry at which each action changed the fields. A purge changes them too.
func changesSeen(r *facts.Record) []any {
	changes := []any{}
	add := func(action string, seq int64) {
		if seq > 0 {
			changes = append(changes, value.Object{"action": action, "seq": seq})
		}
	}
	add("", r.Purged)
	for _, last := range r.Last {
		add(last.Action, last.Changed)
	}
	return changes
}
