package storetest

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/writ-policy/writ/facts"
)

// A model is what a store should hold, kept in the plainest way.
type model struct {
	entries []facts.Stored
	rows    map[string][]byte
}

// A trial makes the same random calls on a transaction and on a model.
type trial struct {
	*testing.T
	*rand.Rand
	model
	tx facts.Tx
}

func agreesWithModel(t *testing.T, s facts.Store) {
	r := &trial{T: t, Rand: rand.New(rand.NewPCG(1, 2)), model: model{rows: map[string][]byte{}}}
	writes := []func(){r.append, r.append, r.put, r.put, r.put, r.clear}
	for round := range 40 {
		before := model{slices.Clone(r.entries), maps.Clone(r.rows)}
		r.tx = Begin(t, s.Write)
		for range 6 {
			writes[r.IntN(len(writes))]()
			if r.IntN(3) == 0 {
				r.read()
			}
		}
		if round%10 == 9 {
			r.erase()
		}
		r.same("Size", r.tx.Size(), int64(len(before.entries)), nil)
		if r.IntN(4) == 0 {
			r.model = before
		} else {
			Must(t, r.tx.Commit())
		}
		r.tx.Rollback()
		r.tx = Begin(t, s.Read)
		for range 5 {
			r.read()
		}
		r.tx.Rollback()
	}
}

func (r *trial) same(call string, got, want any, err error) {
	r.Helper()
	Must(r, err)
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("%s gave\n%v, want\n%v", call, got, want)
	}
}

func (r *trial) text(most int, alphabet ...string) string {
	var text strings.Builder
	for range r.IntN(most + 1) {
		text.WriteString(alphabet[r.IntN(len(alphabet))])
	}
	return text.String()
}

func (r *trial) key() string   { return r.text(3, "\x00", "a", "B", "\x80", "\xff") }
func (r *trial) words() string { return r.text(3, "a", "A", "%", "_", `\`, "'", `"`, "é", "1") }
func (r *trial) seq() int64    { return r.Int64N(int64(len(r.entries)) + 1) }

func (r *trial) maybe(text string) []byte {
	if text == "" {
		return nil
	}
	return []byte(text)
}

func (r *trial) append() {
	var batch []facts.Stored
	for range r.IntN(40) {
		entry := facts.Stored{
			Seq: int64(len(r.entries)) + 1, Prev: r.seq(), Header: []byte("0" + r.words() + r.words()),
			Body: r.maybe(r.words()), Messages: r.maybe(r.words()), Salt: r.maybe(r.key()), Hashes: r.maybe(r.key()),
		}
		r.entries, batch = append(r.entries, entry), append(batch, entry.Clone())
	}
	Must(r, r.tx.Append(batch))
	for _, entry := range batch {
		clear(entry.Header) // the store keeps no reference
		clear(entry.Salt)
	}
}

func (r *trial) put() {
	var batch []facts.Row
	for range r.IntN(80) {
		row := facts.Row{Key: r.key(), Value: r.maybe(r.words())}
		if slices.ContainsFunc(batch, func(other facts.Row) bool { return other.Key == row.Key }) {
			continue
		}
		batch = append(batch, row)
		r.rows[row.Key] = bytes.Clone(row.Value)
		if row.Value == nil {
			delete(r.rows, row.Key)
		}
	}
	Must(r, r.tx.Put(batch))
	for _, row := range batch {
		clear(row.Value)
	}
}

func within(key, from, to string) bool { return key >= from && (to == "" || key < to) }

func (r *trial) clear() {
	from, to := r.key(), r.key()
	maps.DeleteFunc(r.rows, func(key string, _ []byte) bool { return within(key, from, to) })
	Must(r, r.tx.Clear(from, to))
}

func (r *trial) erase() {
	var seqs []int64
	for i := range r.entries {
		entry := &r.entries[i]
		if r.IntN(5) == 0 {
			entry.Body, entry.Messages, entry.Salt = nil, nil, nil
			seqs = append(seqs, entry.Seq)
		}
	}
	Must(r, r.tx.Erase(seqs))
	var amended []facts.Stored
	for i := range r.entries {
		entry := &r.entries[i]
		if r.IntN(9) == 0 {
			entry.Body, entry.Messages, entry.Hashes = fmt.Appendf(nil, `{"é":"\\%d"}`, r.IntN(99)), nil, []byte{0, byte(r.IntN(256))}
			entry.Prev = int64(r.IntN(i + 1))
			amended = append(amended, *entry)
		}
	}
	Must(r, r.tx.Amend(amended))
}

func (r *trial) read() {
	keys := []string{r.key(), r.key(), r.key()}
	values, err := r.tx.Get(keys...)
	r.same(fmt.Sprintf("Get(%q)", keys), values, [][]byte{r.rows[keys[0]], r.rows[keys[1]], r.rows[keys[2]]}, err)

	var wantChain []facts.Stored
	start := r.seq()
	for seq := start; seq != 0; seq = r.entries[seq-1].Prev {
		wantChain = slices.Insert(wantChain, 0, r.entries[seq-1])
	}
	chain, err := r.tx.Chain(start)
	r.same(fmt.Sprintf("Chain(%d)", start), chain, wantChain, err)
	r.scan()
	r.query()
}

func (r *trial) scan() {
	span := facts.Range{From: r.key(), To: r.key(), Reverse: r.IntN(2) == 0, Limit: 1 + r.IntN(30)}
	var want []facts.Row
	for _, key := range slices.Sorted(maps.Keys(r.rows)) {
		if within(key, span.From, span.To) {
			want = append(want, facts.Row{Key: key, Value: r.rows[key]})
		}
	}
	got, err := r.tx.Scan(span)
	r.same(fmt.Sprintf("Scan(%#v)", span), got, page(want, span.Reverse, span.Limit), err)
}

func (r *trial) query() {
	q := facts.Query{After: r.seq() / 2, Through: r.seq() * 2, Reverse: r.IntN(2) == 0, Limit: 1 + r.IntN(30)}
	want := slices.Clone(r.entries)
	want = slices.DeleteFunc(want, func(e facts.Stored) bool { return e.Seq <= q.After || e.Seq > q.Through })
	for range r.IntN(3) {
		text := r.words()
		q.Containing = append(q.Containing, text)
		want = slices.DeleteFunc(want, func(e facts.Stored) bool { return !strings.Contains(string(e.Header), text) })
	}
	if r.IntN(3) == 0 {
		q.Only = slices.Compact(slices.Sorted(slices.Values([]int64{r.seq(), r.seq(), r.seq(), r.seq() * 2})))
		want = slices.DeleteFunc(want, func(e facts.Stored) bool { return !slices.Contains(q.Only, e.Seq) })
	}
	got, err := r.tx.Entries(q)
	r.same(fmt.Sprintf("Entries(%#v)", q), got, page(want, q.Reverse, q.Limit), err)
}

func page[T any](all []T, reverse bool, limit int) []T {
	if reverse {
		slices.Reverse(all)
	}
	return append([]T(nil), all[:min(limit, len(all))]...)
}
