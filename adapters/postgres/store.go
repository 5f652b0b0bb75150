// Package postgres keeps a journal in a PostgreSQL database, which many processes may share.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/writ-policy/writ/facts"
)

const (
	// formatMark, followed by the format version, is the comment on the table of entries.
	formatMark = "Writ journal, format "
	// lockClass ("Writ") is the first half of the keys of Writ's advisory locks.
	lockClass = "1467115892"

	// maxReaders leaves a server room for its checks beside the snapshots that its clients hold.
	maxReaders = 24

	// With no statistics, ANALYZE keeps no copy of values that a purge must erase.
	tables = `
CREATE TABLE entries (
  seq bigint PRIMARY KEY, prev bigint NOT NULL, header text NOT NULL, body text, messages text, salt bytea, hashes bytea);
CREATE TABLE derived (key bytea PRIMARY KEY, value text NOT NULL) WITH (fillfactor = 80);
ALTER TABLE entries ALTER body SET STATISTICS 0, ALTER messages SET STATISTICS 0, ALTER salt SET STATISTICS 0;
ALTER TABLE derived ALTER key SET STATISTICS 0, ALTER value SET STATISTICS 0;`
)

type store struct {
	// name says which database this is, and holds no password.
	name string
	// The writer's pool has one connection, for which this process's writers queue apart from its readers.
	readers, writer *pgxpool.Pool
	// handover passes a connection from a reader that has ended to one that begins.
	handover chan *pgxpool.Conn
}

// Create makes an empty store in an existing database. If that holds a journal's entries, the error wraps fs.ErrExist.
func Create(ctx context.Context, url string) (facts.Store, error) {
	return open(ctx, url, func(s *store) error {
		err := pgx.BeginTxFunc(ctx, s.writer, pgx.TxOptions{IsoLevel: pgx.ReadCommitted},
			func(tx pgx.Tx) error { return create(ctx, tx) })
		if hasCode(err, noSuchDatabase) {
			return fmt.Errorf("%w; make it first, with createdb", err)
		}
		return err
	})
}

func create(ctx context.Context, tx pgx.Tx) error {
	var encoding string
	const lock = "SELECT current_setting('server_encoding') FROM pg_advisory_xact_lock(" + lockClass + ", 0)"
	if err := tx.QueryRow(ctx, lock).Scan(&encoding); err != nil {
		return err
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database's encoding is %s; make one with `createdb --encoding UTF8`", encoding)
	}
	err := checkFormat(ctx, tx.QueryRow)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = tx.Exec(ctx, fmt.Sprintf("%s COMMENT ON TABLE entries IS '%s%d'", tables, formatMark, facts.FormatVersion))
		return err
	}
	var used bool
	if err == nil {
		err = tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM entries) OR EXISTS (SELECT FROM derived)").Scan(&used)
	}
	if used {
		return plainError{"the database already holds a journal", fs.ErrExist}
	}
	return err
}

// Open opens a store and never creates one. If the database holds no journal, the error wraps fs.ErrNotExist.
func Open(ctx context.Context, url string) (facts.Store, error) {
	return open(ctx, url, func(s *store) error {
		err := checkFormat(ctx, s.readers.QueryRow)
		if hasCode(err, noSuchDatabase) {
			return plainError{"the server has no such database", fs.ErrNotExist}
		}
		return err
	})
}

func open(ctx context.Context, url string, prepare func(*store) error) (facts.Store, error) {
	config, err := configure(url)
	if err != nil {
		return nil, err
	}
	server := config.ConnConfig
	s := &store{name: "postgres://" + net.JoinHostPort(server.Host, strconv.Itoa(int(server.Port))) + "/" + server.Database}
	s.handover = make(chan *pgxpool.Conn)
	if s.readers, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config.Copy()); err != nil {
		return nil, s.explain(err)
	}
	config.MaxConns, config.MinConns, config.MinIdleConns = 1, 0, 0
	if s.writer, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		s.readers.Close()
		return nil, s.explain(err)
	}
	if err := prepare(s); err != nil {
		return nil, errors.Join(s.explain(err), s.Close())
	}
	return s, nil
}

func configure(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	// The parser's own error may quote the password. So may any later one, if part of it was read as a host or path.
	_, rest, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(rest, "/?#@"); err != nil || end >= 0 && strings.Contains(rest[end+1:], "@") {
		return nil, errors.New("the PostgreSQL address, or a file that it names, cannot be read; write " +
			"postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any other @ / ? # % as %40 %2F %3F %23 %25")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = maxReaders
	}
	config.MaxConnIdleTime = time.Minute
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // begin tries again instead
	return config, nil
}

func checkFormat(ctx context.Context, query func(context.Context, string, ...any) pgx.Row) error {
	var exists bool
	var comment string
	err := query(ctx, "SELECT t IS NOT NULL, coalesce(obj_description(t, 'pg_class'), '') FROM to_regclass('entries') t",
		pgx.QueryExecModeExec).Scan(&exists, &comment)
	number, marked := strings.CutPrefix(comment, formatMark)
	version, _ := strconv.Atoi(number)
	switch {
	case err != nil:
		return err
	case !exists:
		return plainError{"the database holds no journal", fs.ErrNotExist}
	case !marked || version < 1:
		return errors.New("its table `entries` is not a Writ journal; name another database, or a schema with ?search_path=")
	case version > facts.FormatVersion:
		return fmt.Errorf("it has format version %d, and this build reads up to version %d; install a newer writ",
			version, facts.FormatVersion)
	}
	return nil
}

func (s *store) Close() error {
	s.readers.Close()
	s.writer.Close()
	return nil
}

func (s *store) explain(err error) error {
	var connecting *pgconn.ConnectError
	if errors.As(err, &connecting) && errors.Is(err, fs.ErrNotExist) {
		err = errors.New(err.Error()) // a missing socket is a server that is down, not a missing journal
	}
	return fmt.Errorf("store %s: %w", s.name, err)
}

// A plainError is a sentinel in words that suit a database.
type plainError struct {
	text     string
	sentinel error
}

func (e plainError) Error() string { return e.text }
func (e plainError) Unwrap() error { return e.sentinel }

const noSuchDatabase, lockNotAvailable = "3D000", "55P03"

func hasCode(err error, code string) bool {
	var answer *pgconn.PgError
	return errors.As(err, &answer) && answer.Code == code
}
