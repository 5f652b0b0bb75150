package sqlite

import (
	"github.com/writ-policy/writ/facts"
)

// OR FAIL spares SQLite a journal for undoing one statement; any failure ends the whole transaction.
const (
	entryValues = "(?, ?, ?, ?, ?, ?, ?)"
	insertOne   = "INSERT OR FAIL INTO entries VALUES " + entryValues
	fourMore    = "," + entryValues + "," + entryValues + "," + entryValues + "," + entryValues
	insertMany  = insertOne + fourMore + fourMore + fourMore + fourMore
	rowsAtOnce  = 17
)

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
	for len(entries) > 0 {
		insert, rows := insertOne, entries[:1]
		if len(entries) >= rowsAtOnce {
			insert, rows = insertMany, entries[:rowsAtOnce]
		}
		entries = entries[len(rows):]
		err := t.run(insert, func(b *binder) {
			for i := range rows {
				e := &rows[i]
				b.integer(e.Seq)
				b.integer(e.Prev)
				b.text(e.Header)
				b.text(e.Body)
				b.text(e.Messages)
				b.blob(e.Salt)
				b.blob(e.Hashes)
			}
		}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) Put(rows []facts.Row) error {
	if err := t.writable(); err != nil {
		return err
	}
	for _, row := range rows {
		var err error
		if row.Value == nil {
			err = t.run("DELETE FROM derived WHERE key = ?", func(b *binder) { b.key(row.Key) }, nil)
		} else {
			err = t.run("INSERT OR REPLACE INTO derived VALUES (?, ?)", func(b *binder) { b.key(row.Key); b.text(row.Value) }, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
