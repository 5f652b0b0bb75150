package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/storetest"
)

func recordKey(n int64) string { return fmt.Sprintf("r/tasks/%08x", uint32(n*2654435761)) }

// fill appends entries of the usual size in one transaction, with a record for every fourth.
func fill(b *testing.B, s facts.Store, count int) {
	tx := storetest.Begin(b, s.Write)
	text := bytes.Repeat([]byte("x"), 330)
	var entries []facts.Stored
	var rows []facts.Row
	for seq := tx.Size() + 1; seq <= tx.Size()+int64(count); seq++ {
		entries = append(entries, facts.Stored{Seq: seq, Header: text, Body: text[:40], Salt: text[:16], Hashes: text[:64]})
		if seq%4 == 0 {
			rows = append(rows, facts.Row{Key: recordKey(seq), Value: text[:200]})
		}
		if len(entries) == 4096 {
			must(b, errors.Join(tx.Append(entries), tx.Put(rows)))
			entries, rows = entries[:0], rows[:0]
		}
	}
	must(b, errors.Join(tx.Append(entries), tx.Put(rows), tx.Commit()))
}

func BenchmarkAppendInOneTransaction(b *testing.B) {
	s, _ := created(b)
	b.ResetTimer()
	fill(b, s, b.N)
}

func BenchmarkCommit(b *testing.B) {
	s, _ := created(b)
	for b.Loop() {
		must(b, storetest.Count(b.Context(), s))
	}
}

func BenchmarkOpenAndRead(b *testing.B) {
	s, path := created(b)
	fill(b, s, 100_000)
	must(b, s.Close())
	for b.Loop() {
		s, err := Open(path)
		must(b, err)
		tx := storetest.Begin(b, s.Read)
		_, err = tx.Get(recordKey(4), recordKey(400), recordKey(40_000))
		must(b, errors.Join(err, tx.Commit(), s.Close()))
	}
}
