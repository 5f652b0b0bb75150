package sqlite

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/writ-policy/writ/facts"
)

const selectEntries = "SELECT seq, prev, header, body, messages, salt, hashes FROM entries WHERE "

func entryOf(row *sqlite3.Stmt) facts.Stored {
	return facts.Stored{
		Seq: row.ColumnInt64(0), Prev: row.ColumnInt64(1), Header: column(row, 2), Body: column(row, 3),
		Messages: column(row, 4), Salt: column(row, 5), Hashes: column(row, 6),
	}.Clone()
}

// column is valid until the statement's next step. It keeps an empty value apart from null, for an audit to see.
func column(row *sqlite3.Stmt, i int) []byte {
	if row.ColumnType(i) == sqlite3.NULL {
		return nil
	}
	if data := row.ColumnRawBlob(i); data != nil {
		return data
	}
	return []byte{}
}

func orderBy(name string, reverse bool) string {
	if reverse {
		name += " DESC"
	}
	// A bare parameter as the limit makes SQLite prepare the statement again for each value.
	return " ORDER BY " + name + " LIMIT ?+0"
}

func (t *tx) Entries(q facts.Query) (found []facts.Stored, err error) {
	if len(q.Only) > 0 {
		return t.eachEntry(q)
	}
	where := "seq > ? AND seq <= ?" + strings.Repeat(" AND instr(header, ?)", len(q.Containing))
	if len(q.Containing) == 0 {
		found = slices.Grow(found, max(0, min(q.Limit, int(min(q.Through, t.last)-q.After))))
	}
	err = t.run(selectEntries+where+orderBy("seq", q.Reverse), func(b *binder) {
		b.integer(q.After)
		b.integer(q.Through)
		for _, text := range q.Containing {
			b.text([]byte(text))
		}
		b.integer(int64(q.Limit))
	}, func(row *sqlite3.Stmt) { found = append(found, entryOf(row)) })
	return found, err
}

// eachEntry looks up one seq at a time, which costs little with no round trip.
func (t *tx) eachEntry(q facts.Query) (found []facts.Stored, err error) {
	seqs := slices.All(q.Only)
	if q.Reverse {
		seqs = slices.Backward(q.Only)
	}
	for _, seq := range seqs {
		if seq <= q.After || seq > q.Through || len(found) == q.Limit {
			continue
		}
		entry, err := t.entry(seq)
		if err != nil {
			return nil, err
		}
		if entry.Seq != 0 && entry.Contains(q.Containing) {
			found = append(found, entry)
		}
	}
	return found, nil
}

// entry is zero if there is none.
func (t *tx) entry(seq int64) (entry facts.Stored, err error) {
	err = t.run(selectEntries+"seq = ?", func(b *binder) { b.integer(seq) }, func(row *sqlite3.Stmt) { entry = entryOf(row) })
	return entry, err
}

func (t *tx) Chain(seq int64) ([]facts.Stored, error) {
	return facts.FollowChain(seq, t.entry)
}

func (t *tx) Get(keys ...string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		err := t.run("SELECT value FROM derived WHERE key = ?", func(b *binder) { b.key(key) },
			func(row *sqlite3.Stmt) { values[i] = row.ColumnBlob(0, []byte{}) })
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func keysBetween(from, to string) (where string, bind func(*binder)) {
	if to == "" {
		return " WHERE key >= ?", func(b *binder) { b.key(from) }
	}
	return " WHERE key >= ? AND key < ?", func(b *binder) { b.key(from); b.key(to) }
}

func (t *tx) Scan(r facts.Range) (found []facts.Row, err error) {
	where, bind := keysBetween(r.From, r.To)
	err = t.run("SELECT key, value FROM derived"+where+orderBy("key", r.Reverse), func(b *binder) {
		bind(b)
		b.integer(int64(r.Limit))
	}, func(row *sqlite3.Stmt) {
		found = append(found, facts.Row{Key: string(row.ColumnRawBlob(0)), Value: row.ColumnBlob(1, []byte{})})
	})
	return found, err
}
