package postgres

import (
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/writ-policy/writ/facts"
)

// query sends one statement behind the pending writes, and calls each after scanning each row into the targets.
func (t *tx) query(sql string, args, targets []any, each func()) error {
	if t.err != nil {
		return t.err
	}
	t.pending.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, func() error { each(); return nil })
		return err
	})
	return t.flush()
}

func (t *tx) queryEntries(sql string, args []any, each func(facts.Stored)) error {
	var e facts.Stored
	return t.query(sql, args, []any{&e.Seq, &e.Prev, &e.Header, &e.Body, &e.Messages, &e.Salt, &e.Hashes}, func() { each(e) })
}

func direction(reverse bool) string {
	if reverse {
		return " DESC"
	}
	return ""
}

const entryColumns = "SELECT seq, prev, header, body, messages, salt, hashes FROM "

func (t *tx) Entries(q facts.Query) (found []facts.Stored, err error) {
	sql, args := entryColumns+t.store.entries+" WHERE seq > $1 AND seq <= $2", []any{q.After, q.Through, q.Limit}
	if len(q.Containing) > 0 {
		sql += " AND NOT EXISTS (SELECT FROM unnest($4::text[]) part WHERE strpos(header, part) = 0)"
		args = append(args, q.Containing)
	}
	if len(q.Only) > 0 {
		args = append(args, q.Only)
		sql += fmt.Sprintf(" AND seq = ANY ($%d::bigint[])", len(args))
	}
	err = t.queryEntries(sql+" ORDER BY seq"+direction(q.Reverse)+" LIMIT $3", args,
		func(entry facts.Stored) { found = append(found, entry) })
	return found, err
}

func (t *tx) Chain(seq int64) ([]facts.Stored, error) {
	sql := `WITH RECURSIVE chain AS (SELECT * FROM ` + t.store.entries + ` WHERE seq = $1 UNION ALL SELECT earlier.* FROM chain,
  LATERAL (SELECT * FROM ` + t.store.entries + ` WHERE seq = chain.prev LIMIT 1) earlier WHERE chain.prev < chain.seq) `
	found := map[int64]facts.Stored{}
	err := t.queryEntries(sql+entryColumns+"chain", []any{seq}, func(entry facts.Stored) { found[entry.Seq] = entry })
	return facts.FollowChain(seq, func(seq int64) (facts.Stored, error) { return found[seq], err })
}

func (t *tx) Get(keys ...string) (values [][]byte, err error) {
	if len(keys) == 0 {
		return nil, t.err
	}
	if len(keys) == 1 && keys[0] == facts.HeadRow && t.head != nil {
		return [][]byte{t.head}, t.err
	}
	binary := make([][]byte, len(keys))
	for i, key := range keys {
		binary[i] = []byte(key)
	}
	sql := `SELECT (SELECT value FROM ` + t.store.derived + ` WHERE key = wanted)
  FROM unnest($1::bytea[]) WITH ORDINALITY keys (wanted, place) ORDER BY place`
	var value []byte
	err = t.query(sql, []any{binary}, []any{&value}, func() { values = append(values, value) })
	return values, err
}

// keysBetween is a condition on the first parameter, and the second if the range has an end.
func keysBetween(from, to string) (where string, args []any) {
	if to == "" {
		return " WHERE key >= $1", []any{[]byte(from)}
	}
	return " WHERE key >= $1 AND key < $2", []any{[]byte(from), []byte(to)}
}

func (t *tx) Scan(r facts.Range) (found []facts.Row, err error) {
	where, args := keysBetween(r.From, r.To)
	limit := " LIMIT $3"
	if len(args) == 1 {
		limit = " LIMIT $2"
	}
	var key, value []byte
	err = t.query("SELECT key, value FROM "+t.store.derived+where+" ORDER BY key"+direction(r.Reverse)+limit, append(args, r.Limit),
		[]any{&key, &value}, func() { found = append(found, facts.Row{Key: string(key), Value: value}) })
	return found, err
}
