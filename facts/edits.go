package facts

import (
	"slices"

	"github.com/writ-policy/writ/facts/value"
)

// An Edit is all that one actor has changed in a record by one action, after the record's first entry.
type Edit struct {
	Actor  string `json:"actor"`
	Action string `json:"action"`
	// Fields is sorted.
	Fields []string `json:"fields"`
}

// maxKeptEdits keeps the row of a record small, however many actors change it.
const maxKeptEdits = 32

// AllEdits lists the record's edits. Where the record does not keep them, it works them out from the history.
func (r *Record) AllEdits() ([]Edit, error) {
	if r.keepsEdits() {
		return r.Edits, nil
	}
	var edits []Edit
	places := map[[2]string]int{}
	past := &Record{Key: r.Key, State: NewState, register: r.register}
	for e := range r.Entries() {
		sets, err := r.register.set.catalog.Sets(e)
		if err != nil {
			return nil, err
		}
		changed := past.Changes(e.Body, sets)
		if e.Erased {
			changed = sets // what it changed is unknown, so all that it could have
		}
		by := [2]string{e.Actor, r.ActionOf(e)}
		if past.Count > 0 && len(changed) > 0 {
			if _, known := places[by]; !known {
				places[by], edits = len(edits), append(edits, Edit{Actor: by[0], Action: by[1]})
			}
			edits[places[by]].add(changed)
		}
		if past, err = past.next(e, sets); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// keepsEdits is false for a record that has too many, or was purged, or was changed under format 1.
func (r *Record) keepsEdits() bool {
	edited := slices.ContainsFunc(r.Last, func(l Last) bool { return l.Changed > r.First })
	return !r.Erased && (r.Edits != nil || !edited)
}

// Changes lists the fields that a body would change, of those that its action sets.
func (r *Record) Changes(body value.Object, sets []string) (changed []string) {
	for _, name := range sets {
		v, given := body[name]
		if old, had := r.Fields[name]; given && (r.Erased || !had && v != nil || had && !value.Equal(old, v)) {
			changed = append(changed, name)
		}
	}
	return changed
}

func (e *Edit) add(fields []string) {
	all := slices.Concat(e.Fields, fields)
	slices.Sort(all)
	e.Fields = slices.Compact(all)
}

// editsAfter returns what the record keeps of its edits, once an entry has changed it.
func (r *Record) editsAfter(e *Entry, sets []string) []Edit {
	if r.Count == 0 || r.register.set.catalog.Format() == 1 || !r.keepsEdits() {
		return nil
	}
	edits := append(make([]Edit, 0, len(r.Edits)+1), r.Edits...)
	return ifFew(withEdit(edits, e.Actor, r.ActionOf(e), r.Changes(e.Body, sets)))
}

func withEdit(edits []Edit, actor, action string, fields []string) []Edit {
	at := slices.IndexFunc(edits, func(known Edit) bool { return known.Actor == actor && known.Action == action })
	if at < 0 {
		at, edits = len(edits), append(edits, Edit{Actor: actor, Action: action})
	}
	edits[at].add(fields)
	return edits
}

// editsToKeep gives a record that format 1 left without its edits what it would have kept.
func (r *Record) editsToKeep() ([]Edit, error) {
	if r.Erased || r.register.set.catalog.Format() == 1 {
		return nil, nil
	}
	defer func(unread history) { *r.history = unread }(*r.history) // or all the register's entries would stay in memory
	edits, err := r.AllEdits()
	return ifFew(edits), err
}

func ifFew(edits []Edit) []Edit {
	if len(edits) > maxKeptEdits {
		return nil
	}
	return edits
}

func appendEdits(dst []byte, edits []Edit) []byte {
	for i, e := range edits {
		dst = append(dst, opening(i, `,"edits":[`)...)
		dst = value.AppendString(append(dst, `{"actor":`...), e.Actor)
		dst = value.AppendString(append(dst, `,"action":`...), e.Action)
		for j, name := range e.Fields {
			dst = value.AppendString(append(dst, opening(j, `,"fields":[`)...), name)
		}
		dst = append(dst, "]}"...)
	}
	if len(edits) > 0 {
		dst = append(dst, ']')
	}
	return dst
}

// opening is what stands before an item of a JSON array.
func opening(item int, first string) string {
	if item == 0 {
		return first
	}
	return ","
}
