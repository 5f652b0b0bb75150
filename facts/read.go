package facts

import (
	"bytes"
	"iter"
	"slices"

	"github.com/writ-policy/writ/facts/value"
)

// Record returns a key's record, by any spelling. That of an unknown key has the state NewState and a Count of 0.
func (s *Fold) Record(register, key string) *Record {
	return s.register(register).record(s.Spell(register, key))
}

// RecordOr is Record for a key that has been spelt. It puts the record of an unknown key into blank.
func (s *Fold) RecordOr(register, key string, blank *Record) *Record {
	reg := s.register(register)
	if r, found := reg.records.get(key); found {
		return r
	}
	blank.Key, blank.State, blank.register = key, NewState, reg
	return blank
}

func (reg *register) record(key string) *Record {
	if r, found := reg.records.get(key); found {
		return r
	}
	return &Record{Key: key, State: NewState, register: reg}
}

// Records yields a register's records in the order of their keys, without caching them.
func (s *Fold) Records(register string) iter.Seq[*Record] { return s.RecordsFrom(register, "") }

// RecordsFrom is Records without the keys that sort before first.
func (s *Fold) RecordsFrom(register, first string) iter.Seq[*Record] {
	return s.recordsIn(register, first, nil)
}

// recordsIn keeps to some states, unless states is nil. It tells the others by the start of their rows, without decoding them.
func (s *Fold) recordsIn(register, first string, states []string) iter.Seq[*Record] {
	var starts [][]byte
	for _, state := range states {
		starts = append(starts, appendRecordStart(nil, state))
	}
	return func(yield func(*Record) bool) {
		reg := s.register(register)
		yieldCached := func(key string) bool {
			r := reg.record(key)
			return states != nil && !slices.Contains(states, r.State) || yield(r)
		}
		var cached []string
		for key, slot := range reg.records.slots {
			if slot.present && key >= first {
				cached = append(cached, key)
			}
		}
		slices.Sort(cached)
		for key, text := range reg.records.storedFrom("", first) {
			s.Step()
			for ; len(cached) > 0 && cached[0] < key; cached = cached[1:] {
				if !yieldCached(cached[0]) {
					return
				}
			}
			fits := states == nil || slices.ContainsFunc(starts, func(start []byte) bool { return bytes.HasPrefix(text, start) })
			if !fits || len(cached) > 0 && cached[0] == key {
				continue
			}
			r, err := reg.decodeRecord(key, text)
			if err != nil {
				s.damaged("the record "+register+"/"+key+" cannot be read", err)
				return
			}
			if !yield(r) {
				return
			}
		}
		for _, key := range cached {
			if !yieldCached(key) {
				return
			}
		}
	}
}

// Empty reports whether a register has no record.
func (s *Fold) Empty(register string) bool {
	records := &s.register(register).records
	return records.whollyCached() && len(records.slots) == 0
}

// Keys lists the keys that an index has under a value, sorted.
func (s *Fold) Keys(register, index, value string) []string {
	var keys []string
	if x := s.register(register).declaredIndex(index); x != nil {
		for _, key := range s.register(register).keysUnder(x, value) {
			keys = append(keys, key.(string))
		}
	}
	return keys
}

// A Lookup reads one index of a register that cannot be purged. It is good until the Fold next changes.
type Lookup struct{ index *index }

// Index returns a register's index.
func (s *Fold) Index(register, name string) Lookup { return Lookup{s.register(register).index(name)} }

// Has reports whether any key is listed under a value.
func (l Lookup) Has(value string) bool { return len(l.index.members(value)) > 0 }

// AppendKeys adds the keys that are listed under the value prefix+text.
func (l Lookup) AppendKeys(keys []string, prefix, text string) []string {
	var short [64]byte
	value := append(append(short[:0], prefix...), text...)
	if known := l.index.lists[string(value)]; known != nil && known.loaded && len(known.members)+len(known.unmerged) == 0 {
		return keys // the usual answer, and it allocates nothing
	}
	for _, member := range l.index.members(string(value)) {
		keys = append(keys, member.(string))
	}
	return keys
}

// Total returns the sum of one group. A window ends at Now.
func (s *Fold) Total(register, total, group string) value.Decimal {
	reg := s.register(register)
	if t := reg.total(total); t != nil {
		return reg.sum(t, group)
	}
	return value.Decimal{}
}

func (reg *register) total(name string) *Total {
	for i := range reg.layout().Totals {
		if reg.layout().Totals[i].Name == name {
			return &reg.layout().Totals[i]
		}
	}
	return nil
}

func (reg *register) declaredIndex(name string) *Index {
	for i := range reg.layout().Indexes {
		if reg.layout().Indexes[i].Name == name {
			return &reg.layout().Indexes[i]
		}
	}
	return nil
}

func (reg *register) sums(name string) *table[value.Decimal] {
	t := reg.totals[name]
	if t == nil {
		t = &table[value.Decimal]{section: reg.section(totalKind, name), decode: decodeSum, encode: encodeSum}
		put(&reg.totals, name, t)
	}
	return t
}

func decodeSum(_ string, text []byte) (sum value.Decimal, err error) {
	err = sum.UnmarshalText(text)
	return sum, err
}

func encodeSum(sum value.Decimal) ([]byte, error) {
	if sum.Sign() == 0 {
		return nil, nil
	}
	return sum.MarshalText()
}

func (reg *register) window(name string) *window {
	w := reg.windows[name]
	if w == nil {
		w = &window{section: reg.section(windowKind, name)}
		put(&reg.windows, name, w)
	}
	return w
}
