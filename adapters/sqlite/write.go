package sqlite

import (
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
)

// One statement inserts rowsAtOnce rows, unless they pass bytesAtOnce: SQLite holds a copy of them all.
const (
	rowsAtOnce  = 32
	bytesAtOnce = 1 << 20
)

func (t *tx) writable() error {
	if t.err == nil && !t.writes {
		return facts.ErrTxReadOnly
	}
	return t.err
}

// An insertion is one table's INSERT. It says OR FAIL, which spares SQLite a journal for each statement.
type insertion[T any] struct {
	head, row, tail string
	size            func(*T) int
	bind            func(*binder, *T)
}

func (in insertion[T]) run(t *tx, items []T) error {
	one, many := in.head+in.row+in.tail, ""
	if len(items) >= rowsAtOnce {
		many = in.head + strings.Repeat(in.row+",", rowsAtOnce-1) + in.row + in.tail
	}
	for chunk := range slices.Chunk(items, rowsAtOnce) {
		size := 0
		for i := range chunk {
			size += in.size(&chunk[i])
		}
		sql, step := many, rowsAtOnce
		if len(chunk) < rowsAtOnce || size > bytesAtOnce {
			sql, step = one, 1
		}
		for rows := range slices.Chunk(chunk, step) {
			err := t.run(sql, func(b *binder) {
				for i := range rows {
					in.bind(b, &rows[i])
				}
			}, nil)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tx) Append(entries []facts.Stored) error {
	if err := t.writable(); err != nil {
		return err
	}
	if err := facts.CheckContinues(t.last, entries); err != nil {
		return err
	}
	t.last += int64(len(entries))
	return insertion[facts.Stored]{
		head: "INSERT OR FAIL INTO entries VALUES ", row: "(?,?,?,?,?,?,?)",
		size: func(e *facts.Stored) int { return len(e.Header) + len(e.Body) + len(e.Messages) },
		bind: func(b *binder, e *facts.Stored) {
			b.integer(e.Seq)
			b.integer(e.Prev)
			b.text(e.Header)
			b.text(e.Body)
			b.text(e.Messages)
			b.blob(e.Salt)
			b.blob(e.Hashes)
		},
	}.run(t, entries)
}

func (t *tx) Put(rows []facts.Row) error {
	if err := t.writable(); err != nil {
		return err
	}
	// In the order of their keys, neighbours find their page in the cache.
	set := slices.Clone(rows)
	slices.SortFunc(set, func(a, b facts.Row) int { return strings.Compare(a.Key, b.Key) })
	for _, row := range set {
		if row.Value == nil {
			if err := t.run("DELETE FROM derived WHERE key = ?", func(b *binder) { b.key(row.Key) }, nil); err != nil {
				return err
			}
		}
	}
	return insertion[facts.Row]{
		head: "INSERT OR FAIL INTO derived VALUES ", row: "(?,?)", tail: " ON CONFLICT DO UPDATE SET value = excluded.value",
		size: func(row *facts.Row) int { return len(row.Value) },
		bind: func(b *binder, row *facts.Row) { b.key(row.Key); b.text(row.Value) },
	}.run(t, slices.DeleteFunc(set, func(row facts.Row) bool { return row.Value == nil }))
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
