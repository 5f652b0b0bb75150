package facts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts/value"
)

// A Change is what folding one entry would do. Working it out can fail and changes nothing; applying it
// cannot fail.
type Change struct {
	// Moves holds what the entry adds to each group of each total; it may be negative.
	Moves []Share

	entry         *Entry
	before, after *Record
	indexed       bool
}

// Draft works out the record that a passed entry leads to, and its moves. The entry sets the fields in sets.
func (s *Fold) Draft(before *Record, e *Entry, sets []string) (*Change, error) {
	after, err := before.next(e, sets)
	if err != nil {
		return nil, err
	}
	c := &Change{entry: e, before: before, after: after, indexed: e.lostWithoutRemains()}
	reg := before.register
	if e.Remains != nil && before.Purged == 0 {
		after.Remains = e.Remains.afterPurge()
		after.Remains.Places = e.Remains.Places
	}
	if after.Remains != nil && !c.indexed {
		return c, c.draftErased()
	}
	if c.indexed || len(reg.layout().Totals) == 0 {
		return c, nil
	}
	changed := before.Count == 0 || after.LastOf(after.ActionOf(e)).Changed == e.Seq
	if after.Shares, err = reg.sharesOf(after, changed); err != nil {
		return nil, err
	}
	counted, err := reg.countedOf(after, e, e.foldedAt())
	c.Moves = difference(append(counted, after.Shares...), before.Shares)
	return c, err
}

// Index works out where the indexes will list the record, and when it is due to move.
func (c *Change) Index() (err error) {
	if !c.indexed {
		c.after.Indexed, err = c.after.register.indexValuesOf(c.after)
		err = cmp.Or(err, c.checkErased(), c.after.register.schedule(c.after, c.before, nil))
		c.indexed = err == nil
	}
	return err
}

// Apply folds the entry of a change that has been indexed, and returns the record's previous entry.
func (s *Fold) Apply(c *Change) (prev int64) {
	reg, e := c.after.register, c.entry
	reg.touched = e.Seq
	reg.noteImported(e)
	for i := range c.before.Last {
		s.disordered = s.disordered || !e.Imported && e.At.Before(c.before.Last[i].At)
	}
	c.after.extend(e)
	reg.replace(c.before, c.after)
	for _, move := range c.Moves {
		reg.add(Counted{Share: move, At: e.At})
	}
	if e.lostWithoutRemains() {
		s.unsettle(e)
	}
	return c.before.Head
}

func (r *Record) next(e *Entry, sets []string) (*Record, error) {
	next := *r
	next.Count, next.Head, next.Erased = r.Count+1, e.Seq, r.Erased || e.Erased
	if r.Count == 0 {
		next.Creator, next.First = e.Actor, e.Seq
	}
	action, state := r.ActionOf(e), r.register.layout().state(e.State)
	if state != r.State {
		next.State, next.Since = state, e.Seq
	}
	if r.LastOf(action) == nil {
		next.Last = append(append(make([]Last, 0, len(r.Last)+1), r.Last...), Last{Action: action})
	} else {
		next.Last = slices.Clone(r.Last)
	}
	last := next.LastOf(action)
	last.Seq, last.Actor, last.At = e.Seq, e.Actor, e.At

	changed, err := next.setFields(e, sets)
	if changed {
		last.Changed, next.Fields = e.Seq, r.register.layout().widenFields(next.Fields)
		next.Edits = r.editsAfter(e, sets)
	}
	return &next, err
}

// setFields copies the maps before it changes them, since the record's earlier version shares them.
func (r *Record) setFields(e *Entry, sets []string) (changed bool, err error) {
	if r.Count == 1 && len(e.Body) > 0 && setsAll(e.Body, sets) {
		r.Fields = e.Body
		return true, nil
	}
	for _, name := range sets {
		v, given := e.Body[name]
		if given && r.Erased {
			return false, fmt.Errorf("%s/%s cannot take the field %s: %w", e.Register, e.Key, name, ErrErased)
		}
		if old, had := r.Fields[name]; !given || !had && v == nil || had && value.Equal(old, v) {
			continue
		}
		if !changed {
			r.Fields, r.SetBy, changed = clone(r.Fields), clone(r.SetBy), true
		}
		if v == nil {
			delete(r.Fields, name)
			delete(r.SetBy, name)
			continue
		}
		r.Fields[name] = v
		if r.Count > 1 {
			r.SetBy[name] = e.Seq
		}
	}
	return changed, nil
}

func setsAll(body value.Object, sets []string) bool {
	set := 0
	for _, name := range sets {
		if body[name] != nil {
			set++
		}
	}
	return set == len(body)
}

func clone[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return maps.Clone(m)
}

// sharesOf keeps the share of a total whose fields have not changed.
func (reg *register) sharesOf(r *Record, fieldsChanged bool) ([]Share, error) {
	var all []Share
	for i := range reg.layout().Totals {
		t := &reg.layout().Totals[i]
		if t.On != nil {
			continue
		}
		if !fieldsChanged && t.Reads() == ReadsFields {
			all = append(all, t.sharesIn(r.Shares)...)
			continue
		}
		shares, err := t.Shares(r.Node(), nil)
		if err != nil {
			return nil, err
		}
		all = append(all, shares...)
	}
	return all, nil
}

func (t *Total) sharesIn(shares []Share) []Share {
	return slices.DeleteFunc(slices.Clone(shares), func(s Share) bool { return s.Total != t.Name })
}

// countedOf returns an entry's shares in the totals over entries, as they stood at seq; r is its record after it.
func (reg *register) countedOf(r *Record, e *Entry, seq int64) ([]Share, error) {
	var all []Share
	for i := range reg.layout().Totals {
		t := &reg.layout().Totals[i]
		if !slices.Contains(t.On, r.ActionOf(e)) {
			continue
		}
		shares, err := t.Shares(r.Node(), &fact{entry: e, register: reg})
		switch {
		case err == nil:
			all = append(all, shares...)
		case !errors.Is(err, ErrErased):
			return nil, err
		case e.Remains != nil:
			all = append(all, r.sharesFor(t, placeAt(e.Remains.Counts, seq))...)
		case seq == e.foldedAt(): // only a total that came after the entry may do without it
			return nil, err
		}
	}
	return all, nil
}

func (reg *register) indexValuesOf(r *Record) ([]IndexValue, error) {
	var all []IndexValue
	for i := range reg.layout().Indexes {
		x := &reg.layout().Indexes[i]
		values, err := x.Values(r.Node())
		all = appendValues(all, x.Name, values)
		if r.Erased {
			all, err = r.withTombstones(all, x, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func appendValues(listed []IndexValue, index string, values []string) []IndexValue {
	slices.Sort(values)
	for _, v := range slices.Compact(values) {
		listed = append(listed, IndexValue{Index: index, Value: v})
	}
	return listed
}

// difference returns the sum of one list less the sum of another, by total and group, without the zeros.
func difference(plus, minus []Share) []Share {
	type group struct{ total, by string }
	var moves []Share
	position := map[group]int{}
	for i, s := range slices.Concat(plus, minus) {
		at, seen := position[group{s.Total, s.By}]
		if !seen {
			at, position[group{s.Total, s.By}] = len(moves), len(moves)
			moves = append(moves, Share{Total: s.Total, By: s.By})
		}
		if i < len(plus) {
			moves[at].Amount = moves[at].Amount.Add(s.Amount)
		} else {
			moves[at].Amount = moves[at].Amount.Sub(s.Amount)
		}
	}
	return slices.DeleteFunc(moves, func(s Share) bool { return s.Amount.Sign() == 0 })
}

// replace stores a new version of a record and moves it in the indexes and the agenda.
func (reg *register) replace(before, after *Record) {
	var dropped, added []IndexValue
	if !slices.Equal(before.Indexed, after.Indexed) {
		dropped, added = missingFrom(after.Indexed, before.Indexed), missingFrom(before.Indexed, after.Indexed)
	}
	for _, v := range dropped {
		reg.index(v.Index).change(v.Value, after.Key, false)
	}
	for _, v := range added {
		reg.index(v.Index).change(v.Value, after.Key, true)
	}
	if before.Count == 0 || after.Count == 0 || before.State != after.State || dropped != nil || added != nil {
		reg.count(before, dropped, -1)
		reg.count(after, added, 1)
	}
	if after.Erased && (after.Remains != nil || reg.set.catalog.Format() > 1) {
		reg.erasedMark.put("", claim{seq: 1})
	}
	reg.reschedule(before, after)
	reg.records.put(after.Key, after)
}

func missingFrom(have, wanted []IndexValue) []IndexValue {
	has := make(map[IndexValue]bool, len(have))
	for _, v := range have {
		has[v] = true
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(v IndexValue) bool { return has[v] })
}

func (reg *register) add(c Counted) {
	switch t := reg.total(strings.TrimSuffix(c.Total, erasedSuffix)); {
	case t == nil:
	case t.Within > 0:
		reg.window(c.Total).add(c.By, c.At.UnixNano(), c.Amount)
	default:
		sum, _ := reg.sums(c.Total).get(c.By)
		reg.sums(c.Total).put(c.By, sum.Add(c.Amount))
	}
}
