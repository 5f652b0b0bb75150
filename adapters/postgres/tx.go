package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/writ-policy/writ/facts"
)

const (
	// Every query is a walk of a primary key, whatever the tables' sizes were when it was planned.
	settings = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
  set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
  set_config('lock_timeout', '0', true), set_config('statement_timeout', '0', true)`
	durable = `, set_config('synchronous_commit',
  CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true)`
	// The turn is an advisory lock, since a lock on the table would keep autovacuum out.
	takeTurn = "SELECT pg_advisory_xact_lock(" + lockClass + ", 'entries'::regclass::oid::int)"

	rollbackPatience = 5 * time.Second
	handoverPatience = time.Millisecond
)

type tx struct {
	store          *store
	ctx            context.Context
	conn           *pgxpool.Conn // nil once it has ended
	size, last     int64
	writes, erased bool
	// pending holds the writes that travel with the next read or the COMMIT.
	pending      *pgx.Batch
	pendingBytes int
	// err fails every later call.
	err error
}

func (s *store) Read(ctx context.Context) (facts.Tx, error)  { return s.begin(ctx, s.readers) }
func (s *store) Write(ctx context.Context) (facts.Tx, error) { return s.begin(ctx, s.writer) }

func (s *store) begin(ctx context.Context, pool *pgxpool.Pool) (facts.Tx, error) {
	for retried := false; ; retried = true {
		t := &tx{store: s, ctx: ctx, writes: pool == s.writer, pending: new(pgx.Batch)}
		var err error
		if t.conn, err = t.acquire(pool, !t.writes && !retried); err != nil {
			return nil, t.fail(err)
		}
		if t.writes {
			// READ COMMITTED gives the statement after the lock a snapshot of its own.
			t.pending.Queue("BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE")
			t.pending.Queue(settings + durable)
			t.pending.Queue(takeTurn)
		} else {
			t.pending.Queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
			t.pending.Queue("SET LOCAL enable_seqscan = off")
		}
		t.pending.Queue("SELECT coalesce(max(seq), 0) FROM entries").QueryRow(func(row pgx.Row) error { return row.Scan(&t.size) })
		if err = t.send(); err == nil {
			if t.last = t.size; !t.writes {
				t.pending.Queue(settings) // for the first read, if the cache leaves any
			}
			return t, nil
		}
		lost := t.conn.Conn().IsClosed()
		t.Rollback()
		if retried || !lost || ctx.Err() != nil {
			return nil, t.fail(err)
		}
		pool.Reset() // after a restart, every idle connection is as dead as this one
	}
}

// acquire prefers a connection whose reader has just ended, so that one round trip ends that snapshot and
// begins this one.
func (t *tx) acquire(pool *pgxpool.Pool, mayInherit bool) (*pgxpool.Conn, error) {
	if mayInherit {
		select {
		case conn := <-t.store.handover:
			t.pending.Queue("ROLLBACK")
			return conn, nil
		default:
		}
	}
	return pool.Acquire(t.ctx)
}

func (t *tx) Size() int64 { return t.size }

// send makes one round trip with all that is pending.
func (t *tx) send() error {
	batch := t.pending
	t.pending, t.pendingBytes = new(pgx.Batch), 0
	return t.conn.SendBatch(t.ctx, batch).Close()
}

// flush sends what is pending before the COMMIT, when a failure is known to have written nothing.
func (t *tx) flush() error {
	if err := t.send(); err != nil {
		t.err = t.fail(err)
	}
	return t.err
}

func (t *tx) fail(err error) error {
	if t.ctx.Err() != nil {
		err = t.ctx.Err()
	}
	if t.writes {
		err = fmt.Errorf("nothing was written: %w", err)
	}
	return t.store.explain(err)
}

func (t *tx) Commit() error {
	defer t.Rollback()
	if t.err != nil || !t.writes {
		return t.err
	}
	if err := t.ctx.Err(); err != nil {
		return t.fail(err)
	}
	t.pending.Queue("COMMIT")
	if err := t.send(); err != nil {
		if isRejection(err) {
			return t.fail(err)
		}
		return t.store.explain(fmt.Errorf("the connection was lost during the commit (%w), so %w", err, facts.ErrOutcomeUnknown))
	}
	if t.erased {
		if err := t.scrub(); err != nil {
			return t.store.explain(fmt.Errorf("the erasure is committed, but traces remain until it is repeated: %w", err))
		}
	}
	return nil
}

// isRejection reports whether a batch certainly did not commit: the server refused a statement and lives on,
// or the batch never left, because preparing it failed.
func isRejection(err error) bool {
	var answer *pgconn.PgError
	var preparing pgx.ErrPreprocessingBatch
	return errors.As(err, &preparing) || errors.As(err, &answer) && answer.SeverityUnlocalized == "ERROR"
}

// scrub rewrites both tables from their live rows. The server's own log and its backups are out of reach.
func (t *tx) scrub() error {
	// New readers queue behind a waiting VACUUM, so it does not wait long.
	if _, err := t.conn.Exec(t.ctx, "SET lock_timeout = '10s'; SET statement_timeout = 0"); err != nil {
		return err
	}
	for _, table := range []string{"entries", "derived"} {
		var before, after uint32
		const file = "SELECT pg_relation_filenode($1::text::regclass)"
		err := t.conn.QueryRow(t.ctx, file, table).Scan(&before)
		if err == nil {
			_, err = t.conn.Exec(t.ctx, "VACUUM FULL "+table)
		}
		if err == nil {
			err = t.conn.QueryRow(t.ctx, file, table).Scan(&after)
		}
		switch {
		case hasCode(err, lockNotAvailable):
			return errors.New("a reader still holds an older snapshot; let it finish")
		case err != nil:
			return err
		case before == after: // VACUUM only warns when it may not
			return fmt.Errorf("this role may not rewrite the table %s; connect as its owner", table)
		}
	}
	return nil
}

func (t *tx) Rollback() {
	conn := t.conn
	t.conn, t.err = nil, facts.ErrTxEnded
	if conn == nil {
		return
	}
	end := func() {
		defer conn.Release() // which closes a connection that is still in a transaction
		if conn.Conn().PgConn().TxStatus() != 'I' {
			ctx, cancel := context.WithTimeout(context.Background(), rollbackPatience)
			defer cancel()
			_, _ = conn.Exec(ctx, "ROLLBACK")
		}
	}
	if t.writes {
		end()
		return
	}
	go func() { // nobody needs to wait for this
		var heir chan *pgxpool.Conn
		if !conn.Conn().IsClosed() && conn.Conn().PgConn().TxStatus() == 'T' {
			heir = t.store.handover
		}
		select {
		case heir <- conn:
		case <-time.After(handoverPatience):
			end()
		}
	}()
}
