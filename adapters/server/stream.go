package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/writ-policy/writ/adapters/feed"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/kernel"
)

const (
	// Other processes append too, so a stream asks the store. All streams ask at the same moments, as one group.
	streamInterval = 100 * time.Millisecond
	heartbeat      = 15 * time.Second
)

// A follower is where a stream's reader stands.
type follower struct {
	remote.Position
	onlySizes bool
	filter    feed.Filter
	// begun says that the position has been looked up, and doubtful that it may be one in a lost history.
	begun, doubtful bool
}

func (s *server) followerOf(c *call) *follower {
	f := &follower{Position: remote.Position{Seq: c.size, Root: c.root}, onlySizes: c.flag("sizes"), filter: c.filter()}
	if c.query.Has("after") {
		f.Position = c.position("after", c.query.Get("after"))
	}
	if id := c.Header.Get("Last-Event-ID"); id != "" {
		f.Position = c.position("Last-Event-ID", id)
		f.doubtful = !f.HasRoot() && f.Seq > 0 && f.Seq <= s.longestLost.Load()
	}
	return f
}

// stream sends each new entry as a server-sent event, until the client leaves or its token is revoked.
func (s *server) stream(c *call) error {
	if err := s.admit(c); err != nil {
		return err
	}
	f := s.followerOf(c)
	if c.fault != nil {
		return c.fault
	}
	if err := s.streams.take(1, "streams"); err != nil {
		return err
	}
	defer s.streams.give(1)
	for spoke := (time.Time{}); ; {
		var events []byte
		if !f.begun || c.root != f.Root {
			var err error
			if events, err = s.eventsFor(c, f); err != nil {
				return err
			}
		}
		if c.status == 0 {
			c.begin(http.StatusOK, "text/event-stream")
		}
		if events != nil || time.Since(spoke) > heartbeat {
			spoke = time.Now()
			if c.push(events) != nil {
				return nil
			}
		}
		pause := time.Until(time.Now().Truncate(streamInterval).Add(streamInterval))
		if c.size > f.Seq {
			pause = 0
		}
		select {
		case <-s.stopping:
			return nil
		case <-c.Context().Done():
			return nil
		case <-time.After(pause):
		}
		if s.admit(c) != nil {
			return nil // the client learns why when it connects again
		}
	}
}

// push sends events or, with none, a comment that keeps the connection open.
func (c *call) push(events []byte) error {
	if events == nil {
		events = []byte(":\n\n")
	}
	control := http.NewResponseController(c.w)
	if err := control.SetWriteDeadline(time.Now().Add(heartbeat + sendPatience)); err != nil {
		return err
	}
	if _, err := c.w.Write(events); err != nil {
		return err
	}
	return control.Flush()
}

func (s *server) eventsFor(c *call, f *follower) (events []byte, err error) {
	c.deadline = time.Now().Add(s.Work) // each page has a time limit, and the stream none
	defer c.endTime()
	err = s.view(c, func(session *kernel.Session) (err error) {
		if err = c.look(session); err == nil {
			events, err = f.advance(session, c)
		}
		return err
	})
	return events, err
}

// advance returns the next page of events, and moves the follower past them.
func (f *follower) advance(session *kernel.Session, c *call) (events []byte, err error) {
	selection, err := c.selection(session, f.filter)
	if err != nil {
		return nil, err
	}
	head := session.Head()
	tree, holds, err := locate(session, f.Position)
	if err == nil && (!holds || f.onlySizes) {
		tree, err = session.Prefix(head.Size)
	}
	if err != nil {
		return nil, err
	}
	if !holds || f.doubtful {
		events = fmt.Appendf(events, "id: %d\nevent: reset\ndata: {\"after\":%[1]d,\"size\":%d,\"root\":%q}\n\n", tree.Size, head.Size, head.Root())
	}
	if f.onlySizes && (!holds || head.Size > f.Seq) {
		events = fmt.Appendf(events, "id: %d\nevent: size\ndata: %[1]d\n\n", head.Size)
	}
	events = f.moveTo(events, remote.PositionOf(&tree))
	f.begun, f.doubtful = true, false
	batch, err := selection.Batch(tree)
	if err != nil {
		return nil, err
	}
	for _, item := range batch.Items {
		events = f.moveTo(fmt.Appendf(events, "id: %d\ndata: %s\n\n", item.Seq, item.Line), item.Position)
	}
	if batch.End != f.Position {
		events = f.moveTo(events, batch.End)
	}
	return events, nil
}

// moveTo sends an id without data. That is no event, but it is what the reader sends when it connects again.
func (f *follower) moveTo(events []byte, at remote.Position) []byte {
	f.Position = at
	return fmt.Appendf(events, "id: %s\n\n", f.Position)
}
