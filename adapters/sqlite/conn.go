package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/writ-policy/writ/facts"
)

// A conn is one connection with the statements that it has prepared.
type conn struct {
	db       *sqlite3.Conn
	prepared map[string]*sqlite3.Stmt
	// unlocked is the file as it was when a connection that can take no lock opened it.
	unlocked fs.FileInfo
	// tuned says that it has a writer's settings.
	tuned bool
}

func newConn(db *sqlite3.Conn) *conn { return &conn{db: db, prepared: map[string]*sqlite3.Stmt{}} }

func dial(path string, flags sqlite3.OpenFlag, parameters string) (*conn, error) {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	if flags == sqlite3.OPEN_READWRITE {
		parameters += "modeof=" + escape(path) // the log holds entries too, so it gets the file's permissions
	}
	db, err := sqlite3.OpenFlags("file:"+escape(path)+"?"+parameters, flags|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	return newConn(db), nil
}

// connect opens an existing store and checks its format.
func connect(ctx context.Context, path string, writes bool) (*conn, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file; name the store's file, such as .writ/journal.db")
	case info.Size() == 0:
		return nil, errors.New("the file is empty; " + restoreAdvice)
	}
	open := func(flags sqlite3.OpenFlag, parameters string) (*conn, error) {
		c, err := dial(path, flags, parameters)
		if err != nil {
			return nil, err
		}
		if err := patiently(ctx, func() error { return c.checkFormat(path) }); err != nil {
			return nil, errors.Join(err, c.close())
		}
		return c, nil
	}
	c, err := open(sqlite3.OPEN_READWRITE, "")
	switch {
	case writes || !isReadOnly(err):
		return c, err
	case logSize(path) > 0:
		return nil, fmt.Errorf("its -wal file is in use, so reading needs write access, or a copy of both files: %w", err)
	}
	// SQLite locks through files that cannot be made here. With no log, the one file is the whole store.
	if c, err = open(sqlite3.OPEN_READONLY, "immutable=1"); err == nil {
		c.unlocked = info
	}
	return c, err
}

// logSize is the length of the write-ahead log, or 0 if there is none.
func logSize(path string) int64 {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

func (c *conn) checkFormat(path string) error {
	var id, version, page int64
	for pragma, into := range map[string]*int64{"application_id": &id, "user_version": &version, "page_size": &page} {
		var err error
		if *into, err = c.number("PRAGMA " + pragma); err != nil {
			return err
		}
	}
	switch {
	case id != applicationID || version < 1:
		return errors.New("it is an SQLite database, but not a Writ store")
	case version > facts.FormatVersion:
		return fmt.Errorf("it has format version %d, and this build reads up to version %d; install a newer writ",
			version, facts.FormatVersion)
	}
	// SQLite notices missing pages, but reads the missing end of the last one as zeros.
	if info, err := os.Stat(path); err == nil && info.Size()%page != 0 && logSize(path) == 0 {
		return sqlite3.CORRUPT
	}
	return nil
}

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

// patiently repeats a step for as long as another connection is in its way. SQLite's own busy handler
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
		if bind(&b); b.err != nil {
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
	if b.n++; b.err == nil {
		b.err = err
	}
}

func (b *binder) integer(n int64)  { b.next(b.stmt.BindInt64(b.n+1, n)) }
func (b *binder) text(text []byte) { b.next(b.stmt.BindRawText(b.n+1, text)) }
func (b *binder) blob(data []byte) { b.next(b.stmt.BindBlob(b.n+1, data)) }
func (b *binder) key(key string)   { b.blob([]byte(key)) }
