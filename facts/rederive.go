package facts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts/value"
)

// Rederive makes a register's names, indexes, totals and deadlines follow the catalog, which changed at entry seq. oldTotals
// names the totals that it had before. After each record it calls relieve, which may flush and forget.
func (s *Fold) Rederive(name string, oldTotals []string, seq int64, relieve func() error) error {
	reg := s.register(name)
	for _, total := range oldTotals {
		for _, rows := range []string{total, total + erasedSuffix} {
			reg.sums(rows).clear()
			reg.window(rows).clear()
		}
	}
	if s.catalog.Format() > 1 {
		reg.states.clear()
		reg.sizes.clear()
	}
	for _, key := range reg.records.keys() {
		s.Step()
		reg = s.register(name)
		reg.touched, reg.saved = seq, 0
		if err := reg.rederive(reg.record(key), seq); err != nil {
			return fmt.Errorf("on the record %s/%s: %w", name, key, err)
		}
		if err := errors.Join(s.err, relieve()); err != nil {
			return err
		}
	}
	return s.err
}

func (reg *register) rederive(before *Record, seq int64) error {
	after := *before
	after.rename()
	if err := reg.relist(&after, before, seq); err != nil {
		return err
	}
	counted, err := reg.recount(before, seq)
	if err != nil {
		return err
	}
	if after.Edits, err = after.editsToKeep(); err != nil {
		return err
	}
	reg.count(before, before.Indexed, 1) // the tallies were cleared
	reg.replace(before, &after)
	for _, share := range after.Shares {
		reg.add(Counted{Share: share})
	}
	for _, c := range counted {
		reg.addCounted(c)
	}
	return nil
}

// relist works out a record's index values, shares and deadline under a new layout.
func (reg *register) relist(after, before *Record, seq int64) (err error) {
	if before.Remains != nil {
		return reg.listErased(after, before, before.standInAt(seq))
	}
	after.Shares = nil
	for i := range reg.layout().Totals {
		t := &reg.layout().Totals[i]
		if t.On != nil {
			continue
		}
		shares, err := t.Shares(after.Node(), nil)
		if before.Erased && errors.Is(err, ErrErased) {
			shares, err = t.sharesIn(before.Shares), nil
		}
		if err != nil {
			return err
		}
		after.Shares = append(after.Shares, shares...)
	}
	after.Indexed, err = reg.indexValuesOf(after)
	return cmp.Or(err, reg.schedule(after, before, nil))
}

// rewiden makes a cached record what reading it afresh under the new layout would.
func (r *Record) rewiden() {
	if _, normal := value.Measure(r.Fields); !normal {
		r.Fields, _ = value.ParseObject(value.Append(nil, r.Fields)) // canonical text always parses
	}
	r.Fields = r.register.layout().widenFields(r.Fields)
	for _, f := range r.history.facts {
		f.(*fact).body = nil
	}
}

func (reg *register) addCounted(c Counted) {
	if t := reg.total(strings.TrimSuffix(c.Total, erasedSuffix)); t != nil && t.On != nil {
		reg.add(c)
	}
}

// recount returns what a record's entries add to the totals over entries, under the layout that came at seq.
func (reg *register) recount(r *Record, seq int64) ([]Counted, error) {
	all := slices.Clone(r.Counted)
	if r.Count == 0 || !slices.ContainsFunc(reg.layout().Totals, func(t Total) bool { return t.On != nil }) {
		return all, nil
	}
	defer func(unread history) { *r.history = unread }(*r.history) // or all the register's entries would stay in memory
	past := &Record{Key: r.Key, State: NewState, register: reg, Derived: Derived{Purged: r.Purged, Remains: r.Remains}}
	for e := range r.Entries() {
		sets, err := reg.set.catalog.Sets(e)
		if err != nil {
			return nil, err
		}
		if past, err = past.next(e, sets); err != nil {
			return nil, err
		}
		if e.lostWithoutRemains() {
			continue
		}
		shares, err := reg.countedOf(past, e, seq)
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", e.Seq, err)
		}
		for _, share := range difference(shares, nil) {
			all = append(all, Counted{Share: share, Seq: e.Seq, At: e.At})
		}
	}
	return all, nil
}
