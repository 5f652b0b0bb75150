package facts

import (
	"iter"
	"slices"
)

// This file reads in one call to the store what is about to be wanted piece by piece. To a database or a server, each
// call is a round trip.

// Batches groups items, first a few and then more, so that a reader who stops early has read little ahead.
func Batches[T any](items iter.Seq[T]) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var batch []T
		size := 8
		for item := range items {
			if batch = append(batch, item); len(batch) < size {
				continue
			}
			if !yield(batch) {
				return
			}
			batch, size = nil, min(2*size, entryPage)
		}
		if batch != nil {
			yield(batch)
		}
	}
}

// RecordsOf yields the records of some keys, as an index lists them.
func (s *Set) RecordsOf(register string, keys []string) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for batch := range Batches(slices.Values(keys)) {
			s.ReadRecordsAhead(register, batch)
			for _, key := range batch {
				if !yield(s.Record(register, key)) {
					return
				}
			}
		}
	}
}

// ReadRecordsAhead reads the records of some keys.
func (s *Set) ReadRecordsAhead(register string, keys []string) {
	s.fold.register(register).records.load(keys)
}

// ReadHistoriesAhead reads those records with their short histories, all of them one link at a time.
func (s *Set) ReadHistoriesAhead(register string, keys []string) {
	const shortHistory = 16
	s.ReadRecordsAhead(register, keys)
	var unread []*Record
	for _, key := range keys {
		if r, found := s.fold.register(register).records.get(key); found && r.Count <= shortHistory {
			unread = append(unread, r)
		}
	}
	for range shortHistory {
		unread = slices.DeleteFunc(unread, func(r *Record) bool { return r.history.stored == 0 })
		var seqs []int64
		for _, r := range unread {
			seqs = append(seqs, r.history.stored)
		}
		s.ReadEntriesAhead(seqs)
		for _, r := range unread {
			if stored, found := s.fold.ahead[r.history.stored]; found && r.prepend([]Stored{stored}) && stored.Prev == 0 {
				r.checkHistory()
			}
		}
	}
}

// ReadEntriesAhead keeps a batch of entries at hand, in place of the last batch. A writer's entries may still change, so it keeps none.
func (s *Set) ReadEntriesAhead(seqs []int64) {
	f := s.fold
	f.ahead = nil
	if f.reader == nil || f.stores || len(seqs) < 2 {
		return
	}
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(seqs))), entryPage) {
		found, err := f.reader.Entries(Query{After: some[0] - 1, Through: some[len(some)-1], Only: some, Limit: len(some)})
		f.fail(err)
		for _, stored := range found {
			put(&f.ahead, stored.Seq, stored)
		}
	}
}

// ReadAheadFor reads the records and ids that judging some transitions will need.
func (s *Set) ReadAheadFor(transitions []*Transition) { s.fold.Prefetch(transitions) }

// Stored is Entry, not decoded.
func (s *Set) Stored(seq int64) (_ Stored, found bool) { return s.fold.stored(seq) }
