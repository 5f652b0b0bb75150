package server

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

const (
	// Other processes append too, so a stream asks the store. All streams ask at the same moments, as one group.
	streamInterval = 100 * time.Millisecond
	heartbeat      = 15 * time.Second
)

// stream sends each new entry as a server-sent event, until the client leaves or its token is revoked.
func (s *server) stream(c *call) error {
	if err := s.admit(c); err != nil {
		return err
	}
	sent, onlySizes := c.number("after", 0, math.MaxInt64, c.size), c.flag("sizes")
	if id := c.Header.Get("Last-Event-ID"); id != "" {
		var err error
		if sent, err = strconv.ParseInt(id, 10, 64); err != nil || sent < 0 {
			c.reject("Last-Event-ID must be the seq of an entry")
		}
	}
	if c.fault != nil {
		return c.fault
	}
	if err := s.streams.take(1, "streams"); err != nil {
		return err
	}
	defer s.streams.give(1)
	c.begin(http.StatusOK, "text/event-stream")
	for spoke := (time.Time{}); ; {
		var events []byte
		var err error
		if onlySizes && c.size > sent {
			events, sent = fmt.Appendf(nil, "id: %d\nevent: size\ndata: %[1]d\n\n", c.size), c.size
		} else if c.size > sent {
			if events, sent, err = s.eventsAfter(c, sent); err != nil {
				return err
			}
		}
		if events != nil || time.Since(spoke) > heartbeat {
			if spoke = time.Now(); c.push(events) != nil {
				return nil
			}
		}
		pause := time.Until(time.Now().Truncate(streamInterval).Add(streamInterval))
		if c.size > sent {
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

func (s *server) eventsAfter(c *call, after int64) (events []byte, last int64, err error) {
	c.deadline = time.Now().Add(s.Work) // each page has a time limit, and the stream none
	defer c.endTime()
	err = s.view(c, func(session *kernel.Session) error {
		for stored, err := range session.Entries(facts.Query{After: after, Limit: maxPage}) {
			if err == nil {
				events, err = facts.AppendLine(fmt.Appendf(events, "id: %d\ndata: ", stored.Seq), stored, nil)
			}
			if events, after = append(events, "\n\n"...), stored.Seq; err != nil || len(events) > maxPageBytes {
				return err
			}
		}
		return nil
	})
	return events, after, err
}
