// Package memory keeps a journal in memory, for tests and for checks that write nothing.
package memory

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"

	"github.com/google/btree"

	"github.com/writ-policy/writ/facts"
)

// A snapshot never changes once it is committed. The next one shares its entries' array and its tree's nodes.
type snapshot struct {
	entries []facts.Stored
	rows    *btree.BTreeG[facts.Row]
	// head is the row that every transaction reads first, as of the commit.
	head [][]byte
}

type store struct {
	committed atomic.Pointer[snapshot]
	turn      facts.Turn
}

// New returns an empty store.
func New() facts.Store {
	s := &store{turn: make(facts.Turn, 1)}
	s.committed.Store(&snapshot{rows: btree.NewG(16, func(a, b facts.Row) bool { return a.Key < b.Key })})
	return s
}

func (s *store) Read(ctx context.Context) (facts.Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	at := s.committed.Load()
	return &tx{snapshot: at, size: int64(len(at.entries))}, nil
}

func (s *store) Write(ctx context.Context) (facts.Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.turn.Take(ctx); err != nil {
		return nil, err
	}
	at := s.committed.Load()
	return &tx{snapshot: &snapshot{entries: at.entries, rows: at.rows.Clone()}, size: int64(len(at.entries)), writes: s}, nil
}

func (s *store) Close() error { return nil }

type tx struct {
	*snapshot // nil once it has ended
	size      int64
	writes    *store // nil if it only reads
}

func (t *tx) Size() int64 { return t.size }

func (t *tx) Entries(q facts.Query) ([]facts.Stored, error) {
	if t.snapshot == nil {
		return nil, facts.ErrTxEnded
	}
	end := min(max(q.Through, 0), int64(len(t.entries)))
	within := t.entries[min(max(q.After, 0), end):end]
	if len(q.Only) > 0 {
		within = nil
		for _, seq := range q.Only {
			if seq > max(q.After, 0) && seq <= end {
				within = append(within, t.entries[seq-1])
			}
		}
	}
	walk := slices.All[[]facts.Stored]
	if q.Reverse {
		walk = slices.Backward
	}
	var found []facts.Stored
	for _, entry := range walk(within) {
		if len(found) >= q.Limit {
			break
		}
		if entry.Contains(q.Containing) {
			found = append(found, entry)
		}
	}
	return found, nil
}

func (t *tx) Chain(seq int64) ([]facts.Stored, error) {
	if t.snapshot == nil {
		return nil, facts.ErrTxEnded
	}
	return facts.FollowChain(seq, func(seq int64) (facts.Stored, error) {
		if !t.holds(seq) {
			return facts.Stored{}, nil
		}
		return t.entries[seq-1], nil
	})
}

func (t *tx) holds(seq int64) bool { return seq >= 1 && seq <= int64(len(t.entries)) }

func (t *tx) Get(keys ...string) ([][]byte, error) {
	if t.snapshot == nil {
		return nil, facts.ErrTxEnded
	}
	if t.head != nil && len(keys) == 1 && keys[0] == facts.HeadRow {
		return slices.Clone(t.head), nil
	}
	values := make([][]byte, len(keys))
	for i, key := range keys {
		row, _ := t.rows.Get(facts.Row{Key: key})
		values[i] = row.Value
	}
	return values, nil
}

func (t *tx) Scan(r facts.Range) ([]facts.Row, error) {
	if t.snapshot == nil {
		return nil, facts.ErrTxEnded
	}
	var found []facts.Row
	visit := func(row facts.Row) bool {
		if r.To != "" && row.Key >= r.To {
			return r.Reverse
		}
		if row.Key < r.From || len(found) >= r.Limit {
			return false
		}
		found = append(found, row)
		return true
	}
	switch {
	case !r.Reverse:
		t.rows.AscendGreaterOrEqual(facts.Row{Key: r.From}, visit)
	case r.To == "":
		t.rows.Descend(visit)
	default:
		t.rows.DescendLessOrEqual(facts.Row{Key: r.To}, visit)
	}
	return found, nil
}

func (t *tx) writable() error {
	switch {
	case t.snapshot == nil:
		return facts.ErrTxEnded
	case t.writes == nil:
		return facts.ErrTxReadOnly
	}
	return nil
}

func (t *tx) Append(entries []facts.Stored) error {
	if err := t.writable(); err != nil {
		return err
	}
	if err := facts.CheckContinues(int64(len(t.entries)), entries); err != nil {
		return err
	}
	for _, entry := range entries {
		t.entries = append(t.entries, entry.Clone())
	}
	return nil
}

func (t *tx) Put(rows []facts.Row) error {
	if err := t.writable(); err != nil {
		return err
	}
	for _, row := range rows {
		if row.Value == nil {
			t.rows.Delete(row)
		} else {
			t.rows.ReplaceOrInsert(facts.Row{Key: row.Key, Value: bytes.Clone(row.Value)})
		}
	}
	return nil
}

func (t *tx) Clear(from, to string) error {
	if err := t.writable(); err != nil {
		return err
	}
	rows, err := t.Scan(facts.Range{From: from, To: to, Limit: t.rows.Len()})
	for _, row := range rows {
		t.rows.Delete(row)
	}
	return err
}

func (t *tx) Erase(seqs []int64) error {
	if err := t.writable(); err != nil {
		return err
	}
	t.entries = slices.Clone(t.entries)
	for _, seq := range seqs {
		if t.holds(seq) {
			entry := t.entries[seq-1]
			entry.Body, entry.Messages, entry.Salt = nil, nil, nil
			t.entries[seq-1] = entry.Clone()
		}
	}
	return nil
}

func (t *tx) Commit() error {
	if t.snapshot == nil {
		return facts.ErrTxEnded
	}
	if t.writes != nil {
		t.head, _ = t.Get(facts.HeadRow)
		t.writes.committed.Store(t.snapshot)
	}
	t.Rollback()
	return nil
}

func (t *tx) Rollback() {
	if t.writable() == nil {
		t.writes.turn.Release()
	}
	t.snapshot = nil
}
