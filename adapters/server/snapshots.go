package server

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts"
)

// snapshots are the read transactions that clients hold, through which the command line reads as it would
// read a store.
type snapshots struct {
	mu   sync.Mutex
	byID map[string]*snapshot
}

type snapshot struct {
	// digest is that of the token that alone may read it.
	digest string
	expiry *time.Timer
	cancel context.CancelFunc
	// opened and used are guarded by the table's mutex.
	opened, used time.Time

	mu sync.Mutex
	tx facts.Tx // nil before it begins, and once it has ended
}

const (
	// A snapshot that has been unread for this long gives way when another is wanted.
	snapshotStale = 2 * time.Second
	// snapshotWait is how long a client waits for a place.
	snapshotWait = 10 * time.Second
	// An old snapshot keeps a store from tidying up, so none lives longer than this.
	snapshotLife = time.Hour
)

// reserve takes a place, or else names a stale snapshot that could give up its own.
func (all *snapshots) reserve(id string, one *snapshot, limits *Limits) (reserved bool, stale string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byID) >= limits.Snapshots {
		oldest := time.Now().Add(-snapshotStale)
		for id, other := range all.byID {
			if other.used.Before(oldest) {
				stale, oldest = id, other.used
			}
		}
		return false, stale
	}
	if all.byID == nil {
		all.byID = map[string]*snapshot{}
	}
	one.opened, one.used = time.Now(), time.Now()
	one.expiry, all.byID[id] = time.AfterFunc(limits.SnapshotIdle, func() { all.release(id) }), one
	return true, ""
}

// use returns a caller's own snapshot, or nil, and puts off its expiry.
func (all *snapshots) use(id string, c *call, idle time.Duration) *snapshot {
	all.mu.Lock()
	defer all.mu.Unlock()
	one := all.byID[id]
	if one == nil || one.digest != c.digest {
		return nil
	}
	one.used = time.Now()
	one.expiry.Reset(min(idle, time.Until(one.opened.Add(snapshotLife))))
	return one
}

func (all *snapshots) release(id string) { all.take(id).close() }

// take lets no further read find a snapshot. It is nil if there is none.
func (all *snapshots) take(id string) *snapshot {
	all.mu.Lock()
	defer all.mu.Unlock()
	one := all.byID[id]
	delete(all.byID, id)
	return one
}

func (one *snapshot) close() {
	if one == nil {
		return
	}
	one.expiry.Stop()
	one.mu.Lock()
	defer one.mu.Unlock()
	if one.tx != nil {
		one.tx.Rollback()
		one.tx = nil
	}
	one.cancel()
}

func (all *snapshots) ids() (ids []string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for id := range all.byID {
		ids = append(ids, id)
	}
	return ids
}

func (all *snapshots) releaseAll() {
	for _, id := range all.ids() {
		all.release(id)
	}
}

func (s *server) releaseOwn(c *call, id string) {
	if s.snapshots.use(id, c, s.SnapshotIdle) != nil {
		s.snapshots.release(id)
	}
}

func (s *server) releaseSnapshot(c *call) error {
	s.releaseOwn(c, c.PathValue("id"))
	return c.sendJSON([]byte("{}"))
}

func (s *server) openSnapshot(c *call) error {
	s.releaseOwn(c, c.query.Get("release"))
	ctx, cancel := context.WithCancel(context.Background())
	id, one := rand.Text(), &snapshot{digest: c.digest, cancel: cancel}
	one.mu.Lock()
	answer, err := remote.Snapshot{ID: id, Token: c.token}, s.awaitPlace(c, id, one)
	if err == nil {
		stop := context.AfterFunc(c.ctx(), cancel)
		answer.Size, answer.Head, err = one.begin(ctx, s.journal.Store())
		stop()
	}
	one.mu.Unlock()
	if err != nil {
		cancel()
		s.snapshots.release(id)
		return err
	}
	return c.sendStored(answer)
}

func (s *server) awaitPlace(c *call, id string, one *snapshot) error {
	for began := time.Now(); time.Since(began) < snapshotWait && c.ctx().Err() == nil; {
		if reserved, stale := s.snapshots.reserve(id, one, &s.Limits); reserved {
			return nil
		} else if stale != "" {
			s.snapshots.release(stale)
		} else {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return busy("snapshots")
}

func (one *snapshot) begin(ctx context.Context, store facts.Store) (size int64, head []byte, err error) {
	tx, err := store.Read(ctx)
	if err != nil {
		return 0, nil, err
	}
	one.tx = tx
	rows, err := tx.Get(facts.HeadRow)
	if err != nil {
		return 0, nil, err
	}
	return tx.Size(), rows[0], nil
}

func (s *server) readSnapshot(c *call) error {
	text, err := s.body(c)
	if err != nil {
		return err
	}
	var read remote.Read
	if err := json.Unmarshal(text, &read, json.RejectUnknownMembers(true)); err != nil {
		return problem(http.StatusBadRequest, "%v", err)
	}
	one := s.snapshots.use(c.PathValue("id"), c, s.SnapshotIdle)
	if one == nil {
		return expired()
	}
	found, err := one.read(c.ctx(), &read)
	if err != nil {
		return err
	}
	return c.sendStored(found)
}

func expired() error { return problem(http.StatusGone, "the snapshot has expired") }

func (one *snapshot) read(ctx context.Context, read *remote.Read) (found remote.Found, err error) {
	one.mu.Lock()
	defer one.mu.Unlock()
	defer context.AfterFunc(ctx, one.cancel)()
	switch scan := read.Scan; {
	case one.tx == nil:
		err = expired()
	case read.Entries != nil && read.Entries.Limit > 0 && read.Entries.Limit <= remote.MaxEntries:
		found.Entries, err = one.tx.Entries(*read.Entries)
	case read.Chain != nil:
		found.Entries, err = one.tx.Chain(*read.Chain)
	case read.Get != nil && len(read.Get) <= remote.MaxRows:
		keys := make([]string, len(read.Get))
		for i, key := range read.Get {
			keys[i] = string(key)
		}
		found.Values, err = one.tx.Get(keys...)
	case scan != nil && scan.Limit > 0 && scan.Limit <= remote.MaxRows:
		var rows []facts.Row
		rows, err = one.tx.Scan(facts.Range{From: string(scan.From), To: string(scan.To), Reverse: scan.Reverse, Limit: scan.Limit})
		for _, row := range rows {
			found.Keys, found.Values = append(found.Keys, []byte(row.Key)), append(found.Values, row.Value)
		}
	default:
		err = problem(http.StatusBadRequest, "ask for one of entries, chain, get and scan, and for at most %d entries or %d rows", remote.MaxEntries, remote.MaxRows)
	}
	return found, err
}

func (c *call) sendStored(v any) error {
	text, err := remote.Marshal(v)
	if err != nil {
		return err
	}
	return c.sendJSON(text)
}
