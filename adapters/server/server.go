// Package server offers a journal over HTTP: the API of openapi.yaml, and the console.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/net/netutil"

	"github.com/writ-policy/writ/adapters/feed"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/kernel"
)

// Limits bound what clients can make a server hold.
type Limits struct {
	// Connections beyond this wait to be accepted.
	Connections int
	// Requests, Streams and Snapshots are the most at one time; one more gets 429.
	Requests, Streams, Snapshots int
	// Bytes is the sum of the bodies in hand.
	Bytes int64
	// Work is the time that one request gets, and SnapshotIdle how long an unread snapshot is kept.
	Work, SnapshotIdle time.Duration
}

// DefaultLimits are those of `writ serve`.
func DefaultLimits() Limits {
	return Limits{
		Connections: 4096, Requests: 1024, Streams: 256, Snapshots: 16, Bytes: 4 * remote.MaxBytes,
		Work: time.Minute, SnapshotIdle: 30 * time.Second,
	}
}

// Options are how a journal is served.
type Options struct {
	Limits
	// TLS is nil for plain HTTP.
	TLS *tls.Config
	// Key signs checkpoints. Without one they are served unsigned.
	Key ssh.Signer
	// Log takes each request, the failures of the store and of connections, and changes of history. It never gets a token or a body.
	Log *slog.Logger
	// Workspace is the folder in which the console finds the fleet's logs and work. Without one it shows neither.
	Workspace string
}

type server struct {
	Options
	journal *kernel.Journal
	// stopping is closed when shutdown begins.
	stopping <-chan struct{}

	shared    *sharedViews
	snapshots snapshots
	metrics   metrics
	// admitted holds, by digest, the tokens that were live when last looked up.
	admitted sync.Map
	// logged is the second in which a failure was last logged.
	logged atomic.Int64
	// longestLost is the size of the longest history that the store has lost under this server.
	longestLost atomic.Int64

	requests, streams, bytes, replays, logins quota
	scans                                     chan struct{}
}

// Serve answers on a listener until the context ends, and then finishes the requests that it has accepted.
func Serve(ctx context.Context, listener net.Listener, journal *kernel.Journal, options Options) error {
	s := &server{Options: options, journal: journal, stopping: ctx.Done(), shared: shareViews(journal, options.Requests)}
	journal.OnHistoryChange(s.forgetHistory)
	defer s.shared.stop()
	defer s.snapshots.releaseAll()
	s.requests.limit, s.streams.limit, s.bytes.limit = int64(s.Requests), int64(s.Streams), s.Bytes
	s.scans, s.replays.limit, s.logins.limit = make(chan struct{}, maxScans), 1, maxLogins
	web := &http.Server{
		Handler: s.routes(), TLSConfig: s.TLS, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: s.Work, WriteTimeout: s.Work + sendPatience, IdleTimeout: time.Minute,
	}
	var ticks sync.WaitGroup
	defer ticks.Wait()
	ticking, stopTicks := context.WithCancel(ctx)
	defer stopTicks()
	ticks.Go(func() { s.makeMoves(ticking) })
	listener = netutil.LimitListener(listener, s.Connections)
	failed := make(chan error, 1)
	go func() {
		if s.TLS != nil {
			failed <- web.ServeTLS(listener, "", "")
		} else {
			failed <- web.Serve(listener)
		}
	}()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), web.WriteTimeout)
	defer cancel()
	if late := web.Shutdown(grace); late != nil {
		return errors.Join(err, errors.New("some requests did not finish in time"), web.Close())
	}
	return err
}

// sendPatience is the time that a client gets to take an answer.
const sendPatience = 30 * time.Second

// A route is one operation of the API.
type route struct {
	pattern string
	// parameters lists those of the query. Any other is refused, so that a typo is never ignored.
	parameters []string
	handle     func(*call) error
}

func (s *server) table() []route {
	filters := append([]string{"after", "before", "order", "limit", "search"}, feed.Parameters...)
	return []route{
		{"GET /v1/health", nil, s.health},
		{"GET /v1/login", nil, s.forStrangers(s.loginChoices)},
		{"POST /v1/login/start", nil, s.forStrangers(s.startLogin)},
		{"POST /v1/login", nil, s.forStrangers(s.finishLogin)},
		{"POST /v1/login/link", nil, s.forStrangers(s.link)},
		{"GET /v1/me", nil, s.viewing(me)},
		{"GET /v1/policy", nil, s.viewing(policyInForce)},
		{"POST /v1/drafts", nil, s.admitting(s.draft)},
		{"POST /v1/check", []string{"marks", "assume_signed"}, s.check},
		{"POST /v1/append", []string{"marks", "atomic", "unchanged_since", "accept_purged"}, s.append},
		{"GET /v1/settings", nil, s.settings},
		{"GET /v1/registers", nil, s.viewing(registers)},
		{"GET /v1/registers/{register}/records", []string{"state", "index", "after", "limit"}, s.viewing(records)},
		{"GET /v1/registers/{register}/totals", nil, s.viewing(totals)},
		{"GET /v1/registers/{register}/totals/{name}", nil, s.viewing(totalGroups)},
		{"GET /v1/registers/{register}/totals/{name}/{group...}", nil, s.viewing(groupSum)},
		{"GET /v1/registers/{register}/indexes/{name}/{value...}", []string{"after", "limit"}, s.viewing(indexKeys)},
		{"GET /v1/registers/{register}/records/{key}/next", []string{"actor"}, s.viewing(openings)},
		{"GET /v1/fleet/attention", nil, s.viewing(attention)},
		{"GET /v1/decrees", nil, s.viewing(decrees)},
		{"GET /v1/registers/{register}/records/{key...}", nil, s.viewing(record)},
		{"GET /v1/registers/{register}/record", []string{"key"}, s.viewing(record)},
		{"GET /v1/journal", filters, s.viewing(journalPage)},
		{"GET /v1/journal/{seq}", nil, s.viewing(entryInContext)},
		{"GET /v1/journal/{seq}/rules", nil, s.admittingIf(readsAll, s.rules)},
		{"GET /v1/stream", append([]string{"after", "sizes"}, feed.Parameters...), s.stream},
		{"GET /v1/queue", append([]string{"after", "limit"}, feed.QueueParameters...), s.viewing(queue)},
		{"GET /v1/fleet/board", nil, s.viewing(board)},
		{"GET /v1/checkpoint", nil, s.viewing(s.checkpoint)},
		{"GET /v1/proofs/{seq}", nil, s.viewing(s.proof)},
		{"POST /v1/proofs/{seq}", nil, s.admitting(s.proofAgainst)},
		{"POST /v1/snapshots", []string{"release"}, s.admittingIf(readsAll, s.openSnapshot)},
		{"POST /v1/snapshots/{id}", nil, s.admittingIf(readsAll, s.readSnapshot)},
		{"DELETE /v1/snapshots/{id}", nil, s.admitting(s.releaseSnapshot)},
		{"GET /v1/openapi.json", nil, s.admitting(openAPI)},
		{"GET /metrics", nil, s.admitting(s.writeMetrics)},
		{"GET /v1/console/inbox", nil, s.viewing(inbox)},
		{"GET /v1/console/standing", []string{"register", "key"}, s.viewing(standing)},
		{"GET /v1/console/answers", []string{"entries"}, s.viewing(answers)},
		{"GET /v1/console/agents", nil, s.viewing(agents)},
		{"GET /v1/console/task", []string{"key"}, s.admitting(s.task)},
		{"GET /{$}", nil, s.console},
	}
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, r := range append(s.table(), route{"/", nil, s.admitting(noRoute)}) {
		mux.Handle(r.pattern, s.handler(r))
	}
	return mux
}

func noRoute(c *call) error {
	return problem(http.StatusNotFound, "there is no %.20s %.200s; GET /v1/openapi.json lists the operations", c.Method, c.URL.Path)
}

func (s *server) health(c *call) error {
	if err := s.shared.view(func(*kernel.Session) error { return nil }); err != nil {
		return err
	}
	return c.sendJSON([]byte(`{"ok":true}`))
}
