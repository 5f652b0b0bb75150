package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
	"unsafe"

	"github.com/ncruces/go-sqlite3"
)

// A conn is one connection with the statements that it has prepared.
type conn struct {
	db       *sqlite3.Conn
	prepared map[string]*sqlite3.Stmt
	// identity is nil for a temporary store.
	identity *identity
	// makeshift says that it was opened only to read, since the store was read-only or its disk was full.
	makeshift bool
	// unlocked is the file as it was when a connection that can take no lock opened it.
	unlocked fs.FileInfo
	// tuned says that it has a writer's settings.
	tuned bool
}

func newConn(db *sqlite3.Conn) *conn { return &conn{db: db, prepared: map[string]*sqlite3.Stmt{}} }

// checkUnchanged fails a read that took no lock if someone has written to the file meanwhile.
func (c *conn) checkUnchanged(path string) error {
	if c.unlocked == nil {
		return nil
	}
	now, err := os.Stat(path)
	if err == nil && (now.Size() != c.unlocked.Size() || !now.ModTime().Equal(c.unlocked.ModTime())) {
		return errors.New("it changed while it was read from a read-only folder; try again")
	}
	return err
}

// patiently repeats a step while another connection is in its way, until the context ends. SQLite's own busy handler
// is not called in every such case, for one while another process recovers the log.
func patiently(ctx context.Context, step func() error) error {
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 4*time.Millisecond) {
		if err := step(); !errors.Is(err, sqlite3.BUSY) && !errors.Is(err, sqlite3.PROTOCOL) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("waiting for another process: %w", ctx.Err())
		}
	}
}

// run binds a statement's parameters and calls each, if it is not nil, for every row of the result.
func (c *conn) run(sql string, bind func(*binder), each func(*sqlite3.Stmt)) error {
	stmt := c.prepared[sql]
	if stmt == nil {
		var err error
		if stmt, _, err = c.db.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT); err != nil {
			return err
		}
		c.prepared[sql] = stmt
	}
	if bind != nil {
		b := binder{stmt: stmt}
		bind(&b)
		if b.err != nil {
			return b.err
		}
	}
	if each == nil {
		return stmt.Exec()
	}
	for stmt.Step() {
		each(stmt)
	}
	if err := stmt.Err(); err != nil {
		_ = stmt.Reset() // it repeats err
		return err
	}
	return stmt.Reset()
}

func (c *conn) exec(sql string) error { return c.run(sql, nil, nil) }

func (c *conn) number(sql string) (n int64, err error) {
	err = c.run(sql, nil, func(row *sqlite3.Stmt) { n = row.ColumnInt64(0) })
	return n, err
}

func (c *conn) close() error {
	if c.identity != nil {
		c.spareAStrangeFile()
		defer c.identity.file.Close()
	}
	for _, stmt := range c.prepared {
		_ = stmt.Close() // it repeats the statement's last error
	}
	return c.db.Close()
}

// A binder sets a statement's parameters in order, and keeps the first error.
type binder struct {
	stmt *sqlite3.Stmt
	n    int
	err  error
}

func (b *binder) next(err error) {
	b.n++
	if b.err == nil {
		b.err = err
	}
}

func (b *binder) integer(n int64)  { b.next(b.stmt.BindInt64(b.n+1, n)) }
func (b *binder) blob(data []byte) { b.next(b.stmt.BindBlob(b.n+1, data)) }
func (b *binder) key(key string)   { b.blob([]byte(key)) }

// text spares the copy that BindRawText would make. SQLite takes its own before this returns.
func (b *binder) text(text []byte) {
	if text == nil {
		b.next(b.stmt.BindNull(b.n + 1))
		return
	}
	b.next(b.stmt.BindText(b.n+1, unsafe.String(unsafe.SliceData(text), len(text))))
}
