package server

import (
	"cmp"
	"errors"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

type registerSummary struct {
	Register    string           `json:"register"`
	Description string           `json:"description"`
	Builtin     bool             `json:"builtin"`
	States      []string         `json:"states"`
	Terminal    []string         `json:"terminal"`
	Actions     []actionSummary  `json:"actions"`
	Counts      map[string]int64 `json:"counts"`
	// Readers is absent where anyone may read, and Closed says that the bearer may not.
	Readers []string `json:"readers,omitempty"`
	Closed  bool     `json:"closed,omitzero"`
}

type actionSummary struct {
	Action string   `json:"action"`
	From   []string `json:"from,omitzero"`
	To     string   `json:"to,omitempty"`
	Role   string   `json:"role,omitempty"`
	Via    string   `json:"via,omitempty"`
	Due    string   `json:"due,omitempty"`
	Was    []string `json:"was,omitempty"`
}

type overview struct {
	Origin    string            `json:"origin"`
	Size      int64             `json:"size"`
	Policy    string            `json:"policy"`
	Registers []registerSummary `json:"registers"`
}

func registers(c *call, session *kernel.Session) (any, error) {
	head := session.Head()
	all, err := session.Policy().Registers()
	answer := &overview{Origin: head.Origin, Size: head.Size, Policy: head.Policy}
	for _, r := range all {
		summary := registerSummary{r.Name, r.Description, r.Builtin, r.States, r.Terminal, nil, map[string]int64{}, r.Readers, !c.sight.Reads(r.Name)}
		for _, a := range r.Actions {
			summary.Actions = append(summary.Actions, actionSummary{a.Name, a.From, a.To, a.Role, a.Via, cmp.Or(a.Due, &policy.Due{}).Text, a.Was})
		}
		if !summary.Closed {
			summary.Counts = countsSeen(c, session, r)
		}
		answer.Registers = append(answer.Registers, summary)
	}
	return answer, cmp.Or(err, c.ctx().Err())
}

func countsSeen(c *call, session *kernel.Session, r *policy.Register) map[string]int64 {
	if c.sight.ReadsEach(r.Name) {
		return session.Facts().Counts(r.Name)
	}
	counts := map[string]int64{}
	for record := range session.Facts().Records(r.Name) {
		if c.ctx().Err() != nil {
			break
		}
		if c.sight.Record(r.Name, record) {
			counts[record.State]++
		}
	}
	return counts
}

func registerOf(c *call, session *kernel.Session) (*policy.Register, error) {
	r, err := session.Policy().Register(c.PathValue("register"))
	if err == nil && r == nil {
		err = problem(http.StatusNotFound, "%v", shape.Unknown(c.PathValue("register"), "a register", session.Policy().RegisterNames()))
	}
	if err == nil && !c.sight.Reads(r.Name) {
		err = problem(http.StatusForbidden, "%s is not among the readers of %s, who are: %s", c.token.Name, r.Name, strings.Join(r.Readers, ", "))
	}
	return r, err
}

// A page holds at most so many items, and ends once it has passed so many bytes.
const (
	usualPage    = 100
	maxPage      = 1000
	maxPageBytes = 4 << 20
)

func records(c *call, session *kernel.Session) (any, error) {
	r, err := registerOf(c, session)
	if err != nil {
		return nil, err
	}
	state, after, limit := c.query.Get("state"), c.query.Get("after"), c.number("limit", 1, maxPage, usualPage)
	if state != "" && !slices.Contains(r.States, state) {
		return nil, problem(http.StatusBadRequest, "%v", shape.Unknown(state, "a state of "+r.Name, r.States))
	}
	var page struct {
		Records []value.Object `json:"records"`
		Next    string         `json:"next,omitempty"`
	}
	var bytes int
	all, err := recordsAfter(session, r, c.query.Get("index"), state, after)
	if err != nil {
		return nil, err
	}
	for record := range all {
		if !c.sight.Record(r.Name, record) {
			continue
		}
		if int64(len(page.Records)) == limit || bytes > maxPageBytes {
			page.Next = after
			break
		}
		after = record.Key
		if c.ctx().Err() != nil {
			return nil, c.ctx().Err()
		} else if state == "" || record.State == state {
			size, _ := value.Measure(record.Fields)
			page.Records, bytes = append(page.Records, c.sight.Object(r.Name, record)), bytes+size
		}
	}
	return page, nil
}

// recordsAfter yields the records after a key: all that may be in a state, or those that an index lists, as NAME=VALUE.
func recordsAfter(session *kernel.Session, r *policy.Register, index, state, after string) (iter.Seq[*facts.Record], error) {
	if index == "" {
		return session.Facts().RecordsIn(r.Name, after+"\x00", state), nil
	}
	name, wanted, _ := strings.Cut(index, "=")
	if !slices.Contains(r.IndexNames(), name) {
		return nil, problem(http.StatusBadRequest, "%v", shape.Unknown(name, "an index of "+r.Name, r.IndexNames()))
	}
	keys := session.Facts().Keys(r.Name, name, wanted)
	first, _ := slices.BinarySearch(keys, after+"\x00")
	return session.Facts().RecordsOf(r.Name, keys[first:]), nil
}

func totals(c *call, session *kernel.Session) (any, error) {
	r, err := registerOf(c, session)
	if err != nil {
		return nil, err
	}
	return jsontext.Value(value.Append(nil, session.Facts().Seen(r.Name, "total"))), nil
}

func decrees(c *call, session *kernel.Session) (any, error) {
	return authority.Standings(session, func(r *facts.Record) bool { return c.sight.Record(kernel.Decrees, r) })
}

func record(c *call, session *kernel.Session) (any, error) {
	r, err := registerOf(c, session)
	if err != nil {
		return nil, err
	}
	record := session.Facts().Record(r.Name, c.PathValue("key")+c.query.Get("key"))
	if record.Count == 0 || !c.sight.Record(r.Name, record) {
		return nil, problem(http.StatusNotFound, "%s has no record %.200q", r.Name, record.Key)
	}
	return c.sight.Object(r.Name, record), nil
}

func (s *server) settings(c *call) error {
	var settings value.Object
	if err := s.recognize(c); err != nil {
		return err
	}
	if err := s.shared.view(func(session *kernel.Session) error {
		settings = session.Policy().Settings
		return errors.Join(s.stillAdmitted(c, session), c.fault)
	}); err != nil {
		return err
	}
	return c.sendStored(remote.Standing{Settings: value.Append(nil, settings), Token: c.token})
}

func board(_ *call, session *kernel.Session) (any, error) {
	board, err := fleet.ReadBoard(session)
	if errors.Is(err, fleet.ErrNoFleet) {
		return nil, problem(http.StatusNotFound, "%v", err)
	}
	return board, err
}
