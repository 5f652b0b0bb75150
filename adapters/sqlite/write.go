package sqlite

import (
	"strings"

	"github.com/writ-policy/writ/facts"
)

// An insertion has a statement for one row and one for rowsAtOnce, which costs less for each.
type insertion struct{ one, many string }

const rowsAtOnce = 32

func newInsertion(head, row string) insertion {
	return insertion{head + row, head + row + strings.Repeat(","+row, rowsAtOnce-1)}
}

var (
	// OR FAIL spares SQLite a journal for undoing one statement; any failure ends the whole transaction.
	insertEntries = newInsertion("INSERT OR FAIL INTO entries VALUES ", "(?, ?, ?, ?, ?, ?, ?)")
	insertRows    = newInsertion("REPLACE INTO derived VALUES ", "(?, ?)")
)

func insert[T any](t *tx, sql insertion, items []T, bind func(*binder, *T)) error {
	for len(items) > 0 {
		statement, some := sql.one, items[:1]
		if len(items) >= rowsAtOnce {
			statement, some = sql.many, items[:rowsAtOnce]
		}
		items = items[len(some):]
		if err := t.run(statement, func(b *binder) {
			for i := range some {
				bind(b, &some[i])
			}
		}, nil); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) writable() error {
	if t.err == nil && !t.writes {
		return facts.ErrTxReadOnly
	}
	return t.err
}

func (t *tx) Append(entries []facts.Stored) error {
	if err := t.writable(); err != nil {
		return err
	}
	if err := facts.CheckContinues(t.last, entries); err != nil {
		return err
	}
	t.last += int64(len(entries))
	return insert(t, insertEntries, entries, func(b *binder, e *facts.Stored) {
		b.integer(e.Seq)
		b.integer(e.Prev)
		b.text(e.Header)
		b.text(e.Body)
		b.text(e.Messages)
		b.blob(e.Salt)
		b.blob(e.Hashes)
	})
}

func (t *tx) Put(rows []facts.Row) error {
	if err := t.writable(); err != nil {
		return err
	}
	kept := make([]facts.Row, 0, len(rows))
	for _, row := range rows {
		if row.Value != nil {
			kept = append(kept, row)
		} else if err := t.run("DELETE FROM derived WHERE key = ?", func(b *binder) { b.key(row.Key) }, nil); err != nil {
			return err
		}
	}
	return insert(t, insertRows, kept, func(b *binder, row *facts.Row) { b.key(row.Key); b.text(row.Value) })
}

func (t *tx) Clear(from, to string) error {
	if err := t.writable(); err != nil {
		return err
	}
	where, bind := keysBetween(from, to)
	return t.run("DELETE FROM derived"+where, bind, nil)
}

func (t *tx) Erase(seqs []int64) error {
	if err := t.writable(); err != nil {
		return err
	}
	t.erased = true
	for _, seq := range seqs {
		const erase = "UPDATE entries SET body = NULL, messages = NULL, salt = NULL WHERE seq = ?"
		if err := t.run(erase, func(b *binder) { b.integer(seq) }, nil); err != nil {
			return err
		}
	}
	return nil
}
