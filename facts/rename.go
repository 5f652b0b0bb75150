package facts

import (
	"cmp"
	"slices"
)

// Entries keep the names that they were written with. Records, and all that rules see, have those of the policy in force.

func (l *Layout) action(name string) string { return cmp.Or(l.RenamedActions[name], name) }

func (l *Layout) state(name string) string { return cmp.Or(l.RenamedStates[name], name) }

// ActionOf is today's name for the action of one of the record's entries.
func (r *Record) ActionOf(e *Entry) string { return r.register.layout().action(e.Action) }

// StateOf is the state in which one of the record's entries left it, under today's name.
func (r *Record) StateOf(e *Entry) string { return r.register.layout().state(e.State) }

// FormerDigests lists the digests that a transition's content had under each earlier name of its action.
func (s *Fold) FormerDigests(t *Transition) (digests []string) {
	for former, today := range s.register(t.Register).layout().RenamedActions {
		if today == t.Action {
			then := *t
			then.Action = former
			digests = append(digests, then.Digest())
		}
	}
	slices.Sort(digests)
	return digests
}

// rename brings a copy of a record up to today's names. Of two actions that have become one, the later entry is the last.
func (r *Record) rename() {
	layout := r.register.layout()
	r.State = layout.state(r.State)
	if len(layout.RenamedActions) == 0 {
		return
	}
	lasts, edits := r.Last, r.Edits
	r.Last, r.Edits = nil, nil
	for _, last := range lasts {
		last.Action = layout.action(last.Action)
		switch known := r.LastOf(last.Action); {
		case known == nil:
			r.Last = append(r.Last, last)
		case known.Seq < last.Seq:
			last.Changed = max(last.Changed, known.Changed)
			*known = last
		default:
			known.Changed = max(last.Changed, known.Changed)
		}
	}
	for _, edit := range edits {
		r.Edits = withEdit(r.Edits, edit.Actor, layout.action(edit.Action), edit.Fields)
	}
}
