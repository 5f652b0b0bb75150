package facts

import (
	"iter"
	"slices"

	"github.com/writ-policy/writ/facts/value"
)

// A history holds a record's entries. All versions of one record share it.
type history struct {
	// stored is the latest entry that is still to be read from the store.
	stored int64
	facts  []any // of *fact
}

// extend keeps an entry at hand, unless the store has it and nothing has yet asked for a history of this register.
func (r *Record) extend(e *Entry) {
	reg := r.register
	if r.history == nil {
		r.history = &history{}
		reg.set.weight += len(r.Fields)/4 + len(r.Indexed)/2
	}
	size, _ := value.Measure(e.Body)
	reg.set.weight += size / bytesPerItem
	if reg.set.stores && !reg.historyRead {
		r.history.stored = e.Seq
		return
	}
	r.history.facts = append(r.history.facts, &fact{entry: e, register: reg})
	reg.set.weight++
}

// facts returns the whole history.
func (r *Record) facts() []any {
	h, set := r.history, r.register.set
	if h == nil {
		return nil
	}
	r.register.historyRead = true
	if h.stored != 0 {
		chain, err := set.reader.Chain(h.stored)
		set.fail(err)
		if r.prepend(chain) {
			r.checkHistory()
		}
	}
	return h.facts
}

// prepend adds the entries that come just before those at hand.
func (r *Record) prepend(chain []Stored) bool {
	h, set := r.history, r.register.set
	facts := make([]any, 0, len(chain)+len(h.facts))
	for _, stored := range chain {
		entry, err := Decode(stored)
		set.fail(err)
		if err != nil {
			return false
		}
		facts = append(facts, &fact{entry: entry, register: r.register})
		set.weight += len(stored.Body) / bytesPerItem
	}
	if len(chain) > 0 {
		h.stored, h.facts = chain[0].Prev, append(facts, h.facts...)
	}
	set.weight += len(chain) / 16
	return len(chain) > 0
}

func entriesOf(facts []any) []*Entry {
	entries := make([]*Entry, len(facts))
	for i, f := range facts {
		entries[i] = f.(*fact).entry
	}
	return entries
}

// History lists the record's passed entries, oldest first.
func (r *Record) History() []*Entry { return r.lend(entriesOf(r.facts())) }

// MaxHeldHistory is the length past which Entries streams. It is a variable so that tests can reach it.
var MaxHeldHistory int64 = 16 << 10

// Entries yields what History lists, but never holds all of a long history in memory.
func (r *Record) Entries() iter.Seq[*Entry] {
	if r.Count <= MaxHeldHistory {
		return slices.Values(r.History())
	}
	set, atHand := r.register.set, *r.history
	return func(yield func(*Entry) bool) {
		var seqs []int64
		for stored, err := range set.walkBack(atHand.stored, nil, Query{Through: atHand.stored}) {
			if err != nil {
				return
			}
			seqs = append(seqs, stored.Seq)
		}
		if int64(len(seqs)+len(atHand.facts)) != r.Count {
			r.reportMisfit()
			return
		}
		for _, seq := range slices.Backward(seqs) {
			if e := set.Entry(seq); e == nil || !yield(e) {
				return
			}
		}
		slices.Values(r.lend(entriesOf(atHand.facts)))(yield)
	}
}

// checkHistory is for one that has been read whole.
func (r *Record) checkHistory() {
	if int64(len(r.history.facts)) != r.Count {
		r.reportMisfit()
	}
}

func (r *Record) reportMisfit() {
	r.register.set.damaged("the history of "+r.register.name+"/"+r.Key+" does not match its record", nil)
}

// The end of a history is read an entry at a time, up to this many or an eighth of it. Past that, one read of all is quicker.
const maxSingleReads = 48

// fromEnd returns the entry that has n later ones, or nil.
func (r *Record) fromEnd(n int) *fact {
	h, set := r.history, r.register.set
	if h == nil {
		return nil
	}
	r.register.historyRead = true
	if n >= len(h.facts) && (r.Count <= maxSingleReads || int64(n) >= max(maxSingleReads, r.Count/8)) {
		r.facts()
	}
	// Each prepend copies what is at hand, so it adds a good part of that.
	if missing := n + 1 - len(h.facts); missing > 0 && h.stored != 0 {
		r.prepend(set.chainEnding(h.stored, max(missing, len(h.facts)/4)))
	}
	if n >= len(h.facts) {
		return nil
	}
	return h.facts[len(h.facts)-1-n].(*fact)
}

// chainEnding reads up to n entries of a history, the last of which is seq.
func (s *Fold) chainEnding(seq int64, n int) (chain []Stored) {
	for stored, err := range s.walkBack(seq, nil, Query{Through: seq}) {
		if err != nil {
			return nil
		}
		if chain = append(chain, stored); len(chain) == n {
			break
		}
	}
	slices.Reverse(chain)
	return chain
}

// HistoryAfter lists the entries later than seq, and up to so many before them.
func (r *Record) HistoryAfter(seq int64, before int) []*Entry {
	return r.HistoryWhile(func(e *Entry) bool { return e.Seq > seq }, before)
}

// HistoryWhile goes back from the latest entry for as long as each is wanted, and then by up to so many more.
// It lists those, oldest first.
func (r *Record) HistoryWhile(wanted func(*Entry) bool, more int) (entries []*Entry) {
	for ended := false; ; {
		f := r.fromEnd(len(entries))
		ended = ended || f == nil || !wanted(f.entry)
		if f == nil || ended && more == 0 {
			break
		} else if ended {
			more--
		}
		entries = append(entries, f.entry)
	}
	slices.Reverse(entries)
	return r.lend(entries)
}

// Dates reports whether every entry before this one of the record is at least as old. An import may be in any order,
// and so may the rows of a test or a check.
func (r *Record) Dates(e *Entry) bool { return !e.Imported && !r.register.set.disordered }
