package facts

import "context"

// FormatVersion is the latest version of the stored and exported formats. A store of a later one must not open.
const FormatVersion = 2

// A Store keeps one journal: its entries, and rows derived from them. It interprets neither.
// It is safe for use by many goroutines; each Tx belongs to one at a time.
type Store interface {
	// Read begins a transaction over a snapshot. It neither waits for a writer nor holds one up.
	Read(ctx context.Context) (Tx, error)
	// Write begins a transaction once every other writer, in any process, has ended its own. After
	// WriterPatience it gives up, with an error that wraps ErrHeldUp and names the holder.
	Write(ctx context.Context) (Tx, error)
	Close() error
}

// A Tx sees its own writes. The slices that it returns belong to the caller, who must not change their bytes.
type Tx interface {
	// Size is the seq of the last entry when the transaction began, or 0.
	Size() int64
	// Entries returns the entries that match.
	Entries(q Query) ([]Stored, error)
	// Chain returns the entry with this seq and all that Prev leads to from it, oldest first.
	Chain(seq int64) ([]Stored, error)
	// Get returns each key's value, or nil where there is no such row.
	Get(keys ...string) ([][]byte, error)
	// Scan returns the rows in a range, in the order of their keys' bytes.
	Scan(r Range) ([]Row, error)

	// Append adds entries that continue the journal. It keeps no reference to their bytes.
	Append(entries []Stored) error
	// Put sets rows, each key at most once; a nil value deletes. It keeps no reference to their bytes.
	Put(rows []Row) error
	// Clear deletes the rows from one key up to, and not including, another. An empty `to` has no end.
	Clear(from, to string) error
	// Erase sets the Body, Messages and Salt of these entries to nil. Commit then also leaves in the store's
	// files no trace of them, nor of any row that was deleted or replaced.
	Erase(seqs []int64) error
	// Amend replaces all but the Header of entries that are stored. It keeps no reference to their bytes.
	Amend(entries []Stored) error
	// SetFormat marks the store with its journal's format version, so that an older Writ will not open it.
	SetFormat(version int) error

	// Commit ends the transaction. When it returns nil, the writes are durable.
	Commit() error
	// Rollback ends the transaction and discards its writes. After Commit it does nothing.
	Rollback()
}

// Stored is an entry as a store keeps it. Nil stays nil, and no slice is ever empty.
type Stored struct {
	Seq int64
	// Prev is the seq of the same record's previous passed entry; 0 if there is none or this one did not pass.
	Prev int64
	// Header is the JSON text that is the entry's Merkle leaf.
	Header []byte
	// Body and Messages are JSON text, and Salt is binary. A purge erases the three, and may leave Remains in Body.
	Body, Messages, Salt []byte
	// Hashes are the Merkle tree's hashes that this entry completes, in binary.
	Hashes []byte
}

// A Query selects the entries with After < seq <= Through.
type Query struct {
	After, Through int64
	// Containing keeps only the entries whose Header contains every one of these texts.
	Containing []string
	// Only, if it is not empty, keeps only the entries with these seqs, which are in order.
	Only []int64 `json:",omitempty"`
	// Reverse starts at the newest.
	Reverse bool
	// Limit is the most to return; it is positive.
	Limit int
}

// A Row is derived from the entries. Its key is binary and at most 2,500 bytes; its value is text, never empty.
type Row struct {
	Key   string
	Value []byte
}

// A Range selects the rows with From <= key < To. An empty To has no end.
type Range struct {
	From, To string
	// Reverse starts at the greatest key.
	Reverse bool
	// Limit is the most to return; it is positive.
	Limit int
}
