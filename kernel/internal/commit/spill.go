package commit

import (
	"cmp"
	"context"
	"runtime/metrics"
	"strings"

	"github.com/writ-policy/writ/facts"
)

// A spill takes what a ledger that writes nothing can no longer hold in memory.
type spill struct {
	open func() (facts.Store, error)
	// batches hold the entries since the last time.
	batches [][]unwritten
	// asked counts the calls of heapHasGrown since it looked.
	asked int
	// The rest is nil until the first time.
	store   facts.Store
	tx      facts.Tx
	overlay *facts.Overlay
}

// Spilling makes each later entry slower, so it first happens once the live heap has this many bytes for each item that
// a cache may usually hold.
const heapPerItem = 3600

// Spill bounds the memory of a ledger that writes nothing, and has no entry of its own yet. open makes a throwaway store,
// if one is needed. After done, the ledger is of no use until its next transaction.
func (l *Ledger) Spill(open func() (facts.Store, error)) (done func()) {
	if l.Mode.Writes() || l.changed || l.spill != nil {
		return func() {}
	}
	s := &spill{open: open}
	l.spill = s
	return func() {
		l.spill = nil
		if s.tx != nil {
			l.Facts.Forget()
			l.Facts.Attach(l.reader, false)
			s.tx.Rollback()
		}
		if s.store != nil {
			_ = s.store.Close() // it holds nothing to keep
		}
	}
}

func (s *spill) add(entry unwritten) {
	last := len(s.batches) - 1
	if last < 0 || len(s.batches[last]) == batchEntries {
		s.batches, last = append(s.batches, make([]unwritten, 0, batchEntries)), last+1
	}
	s.batches[last] = append(s.batches[last], entry)
}

func (l *Ledger) hasSpilt() bool { return l.spill != nil && l.spill.overlay != nil }

// heapHasGrown looks only now and then, since that takes as long as a tenth of a verdict.
func (s *spill) heapHasGrown(cacheLimit int) bool {
	s.asked++
	if s.asked < cacheLimit/1024 {
		return false
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	s.asked = 0
	return live[0].Value.Uint64() >= uint64(cacheLimit)*heapPerItem
}

func (l *Ledger) spillIfFull() (err error) {
	s := l.spill
	if l.Facts.Weight()+len(l.unstored) <= l.cacheLimit {
		return nil
	}
	if s.overlay == nil {
		if !s.heapHasGrown(l.cacheLimit) {
			return nil
		}
		if s.store, err = s.open(); err != nil {
			return err
		}
		if s.tx, err = s.store.Write(context.Background()); err != nil {
			return err
		}
		s.overlay = facts.NewOverlay(l.reader, l.Stored(), s.tx)
	}
	if err := s.saveEntries(); err != nil {
		return err
	}
	s.batches, l.unstored = nil, nil
	batch := l.Facts.Flush()
	l.Facts.Forget()
	l.Facts.Attach(s.overlay, false)
	return cmp.Or(l.Facts.Err(), s.overlay.Apply(batch))
}

var noSalt = strings.Repeat("00", facts.SaltSize)

func (s *spill) saveEntries() (err error) {
	var buf []byte
	for _, some := range s.batches {
		stored := make([]facts.Stored, len(some))
		buf = buf[:0]
		for i, one := range some {
			entry := *one.entry
			entry.Salt = cmp.Or(entry.Salt, noSalt)
			if stored[i], buf, err = entry.Encode(buf); err != nil {
				return err
			}
			stored[i].Prev = one.prev
		}
		if err := s.overlay.Add(stored); err != nil {
			return err
		}
	}
	return nil
}
