package commit

import (
	"cmp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/writ-policy/writ/facts"
)

// Entries go to the store in batches of this many, or of this many bytes of bodies.
const (
	batchEntries  = 1024
	batchBytes    = 1 << 20
	queuedBatches = 8
)

// A writer hashes and stores a transaction's entries, a batch at a time, while the next are being judged.
// As a facts.Reader it lets the judge share the transaction.
type writer struct {
	waiting []unwritten
	weight  int
	// queue feeds the goroutine that writes, if there is one, which sends its result to done when it stops.
	queue chan []unwritten
	done  chan error
	err   error
	// original is the next entry as it was stored, in a replay.
	original facts.Stored
	// fromExport says that the originals have no hashes and links to check.
	fromExport bool
	// misfit is the first original whose links or inner hashes are not those that the entries give, and mended holds
	// each such entry as it should be.
	misfit *facts.DamageError
	mended map[int64]facts.Stored
	// repeated says that a repeated id has got its first answer.
	repeated bool
	// saved is the head's row as it was last written.
	saved []byte
	// format is the one that the store is known to be marked with.
	format int

	mu    sync.Mutex // guards tx
	tx    facts.Tx
	peaks facts.Peaks
	buf   []byte
	rows  []facts.Stored
}

type unwritten struct {
	entry    *facts.Entry
	prev     int64
	original *facts.Stored
}

func newWriter(tx facts.Tx, head *facts.Head) *writer {
	w := &writer{tx: tx, peaks: slices.Clone(head.Peaks)}
	if head.Size > 0 {
		w.format = head.Format()
	}
	return w
}

func (w *writer) add(e *facts.Entry, prev int64, size int) {
	w.waiting, w.weight = append(w.waiting, unwritten{entry: e, prev: prev}), w.weight+size
	if w.original.Seq == e.Seq {
		w.waiting[len(w.waiting)-1].original = new(w.original)
	}
	if len(w.waiting) < batchEntries && w.weight < batchBytes {
		return
	}
	if w.queue == nil && w.err == nil {
		w.queue, w.done = make(chan []unwritten, queuedBatches), make(chan error, 1)
		go w.writeAll(w.queue, w.done)
	}
	if w.err == nil {
		select {
		case w.queue <- w.waiting:
		case w.err = <-w.done:
			w.queue = nil
		}
	}
	w.waiting, w.weight = make([]unwritten, 0, batchEntries), 0
}

func (w *writer) writeAll(queue <-chan []unwritten, done chan<- error) {
	var err error
	for batch := range queue {
		if err = w.write(batch); err != nil {
			break
		}
	}
	done <- err
}

// wait returns once nothing else is using the transaction.
func (w *writer) wait() {
	if w.queue != nil {
		close(w.queue)
		w.err, w.queue = <-w.done, nil
	}
}

// drain returns once every entry is in the transaction.
func (w *writer) drain() error {
	w.wait()
	if w.err == nil && len(w.waiting) > 0 {
		w.err = w.write(w.waiting)
	}
	w.waiting, w.weight = w.waiting[:0], 0
	return w.err
}

func (w *writer) write(batch []unwritten) error {
	const usualEntry = 640 // bytes
	w.buf, w.rows = slices.Grow(w.buf[:0], usualEntry*len(batch)), slices.Grow(w.rows[:0], len(batch))
	var salts string
	if batch[0].original == nil {
		salts = RandomHex(facts.SaltSize * len(batch))
	}
	for i, one := range batch {
		var stored facts.Stored
		if one.original != nil {
			stored = *one.original
		} else {
			entry := *one.entry
			entry.Salt = cmp.Or(entry.Salt, salts[2*facts.SaltSize*i:][:2*facts.SaltSize])
			var err error
			if stored, w.buf, err = entry.Encode(w.buf); err != nil {
				return err
			}
		}
		from := len(w.buf)
		w.buf = w.peaks.Grow(w.buf, stored.Seq, stored.Header)
		stored.Prev, stored.Hashes = one.prev, w.buf[from:]
		if one.original != nil && !w.fromExport {
			if err := w.compare(one.original, stored); err != nil {
				return err
			}
		}
		w.rows = append(w.rows, stored)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tx.Append(w.rows)
}

// save writes the entries, the derived rows and the head. Its failure is the store's, never an entry's.
func (w *writer) save(set *facts.Fold, head *facts.Head) (err error) {
	defer func() { w.err = err }()
	batch := set.Flush() // while the last entries are still being written
	if err := cmp.Or(w.drain(), set.Err()); err != nil {
		return err
	}
	for _, r := range batch.Clear {
		if err := w.tx.Clear(r.From, r.To); err != nil {
			return err
		}
	}
	if w.format != head.Format() {
		w.format = head.Format()
		if err := w.tx.SetFormat(w.format); err != nil {
			return err
		}
	}
	head.Peaks = slices.Clone(w.peaks)
	if w.saved, err = json.Marshal(head); err != nil {
		return err
	}
	return w.tx.Put(append(batch.Rows, facts.Row{Key: facts.HeadRow, Value: w.saved}))
}

func (w *writer) Entries(q facts.Query) ([]facts.Stored, error) {
	if err := w.drain(); err != nil {
		return nil, err
	}
	found, err := w.tx.Entries(q)
	return w.asMended(found), err
}

func (w *writer) Chain(seq int64) ([]facts.Stored, error) {
	if err := w.drain(); err != nil {
		return nil, err
	}
	if w.mended != nil {
		return facts.FollowChain(seq, w.entry)
	}
	return w.tx.Chain(seq)
}

func (w *writer) Get(keys ...string) ([][]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tx.Get(keys...)
}

func (w *writer) Scan(r facts.Range) ([]facts.Row, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tx.Scan(r)
}
