package remote

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
)

// This file has what a client does when it gets no snapshot, since its token may not read everything.

// ErrNoSnapshot is wrapped by the error of a Read that the server does not allow.
var ErrNoSnapshot = errors.New("this command needs a snapshot of the whole journal")

// Outline returns a session with the journal's policy and origin, and of its history only the bearer's own keys.
// It is good for reading rows and signing them, and for no verdict.
func (c *Client) Outline(ctx context.Context) (*kernel.Session, error) {
	var sources Sources
	if err := c.ask(ctx, http.MethodGet, "/v1/policy", nil, &sources); err != nil {
		return nil, err
	}
	me, err := c.Me(ctx)
	if err != nil {
		return nil, err
	}
	p, err := policy.Restore(sources.Files, sources.Digest)
	if err != nil {
		return nil, err
	}
	s := kernel.NewSessionFor(p, sources.Origin, sources.Founder)
	if me.Login.Key != "" {
		me.Keys = append(me.Keys, me.Login.Key)
	}
	return s, s.Assume(kernel.Transition{
		Register: kernel.Actors, Key: me.Name, Action: "enrol", Actor: me.Name, Body: value.Object{"keys": me.Keys, "roles": me.Roles},
	})
}

// CheckAsSigned is Check, with unsigned rows judged as if the bearer had signed them.
func (c *Client) CheckAsSigned(ctx context.Context, transitions ...kernel.Transition) ([]kernel.Decision, error) {
	return c.submit(ctx, "/v1/check?marks=true&assume_signed=true", transitions)
}

// Draft has the server work out a decree, a repeal or an answer, and fails unless that is the one asked for.
func (c *Client) Draft(ctx context.Context, draft authority.Draft) (kernel.Transition, error) {
	var text jsontext.Value
	if err := c.post(ctx, "/v1/drafts", draft, &text); err != nil {
		return kernel.Transition{}, err
	}
	object, err := value.ParseObject(text)
	if err != nil {
		return kernel.Transition{}, err
	}
	t, err := files.FromObject(object, files.Options{})
	if err == nil && !draft.Is(t) {
		err = fmt.Errorf("the server %s has drafted something else than was asked for, so nothing was signed", c.base)
	}
	return t, err
}

// Get returns the JSON that a path of the API answers with.
func (c *Client) Get(ctx context.Context, path string, query url.Values) (any, error) {
	text, err := c.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	return value.Parse(text)
}

// Pages yields the objects in the list that one member of each page holds.
func (c *Client) Pages(ctx context.Context, path string, query url.Values, member string) iter.Seq2[value.Object, error] {
	return func(yield func(value.Object, error) bool) {
		for {
			answer, err := c.Get(ctx, path, query)
			if err != nil {
				yield(nil, err)
				return
			}
			page, _ := answer.(value.Object)
			items, _ := page[member].([]any)
			for _, item := range items {
				object, _ := item.(value.Object)
				if !yield(object, nil) {
					return
				}
			}
			if page["next"] == nil {
				return
			}
			query.Set("after", value.Text(page["next"]))
		}
	}
}

// Queue lists what waits for an answer, and the moves that fail to run, in the registers that the bearer reads.
func (c *Client) Queue(ctx context.Context, query url.Values) (queue []authority.Waiting, stuck []authority.Stuck, err error) {
	var items []jsontext.Value
	if err := c.ask(ctx, http.MethodGet, "/v1/queue?"+query.Encode(), nil, &items); err != nil {
		return nil, nil, err
	}
	for _, item := range items {
		var held heldVerdict
		if err := json.Unmarshal(item, &held); err != nil {
			return nil, nil, err
		}
		d := held.decision()
		if d.Verdict == "" { // an effect that waits for approval
			continue
		} else if d.Seq == 0 {
			stuck = append(stuck, authority.Stuck{Register: d.Register, Key: d.Key, Action: d.Action, Actor: d.Actor, Verdict: d.Verdict, Error: held.Error, Since: held.Since})
			continue
		}
		body, _ := value.ParseObject(held.Body) // a purged one is absent
		queue = append(queue, authority.Waiting{First: held.First, Since: held.Since, Answerers: held.Answerers, Entry: &facts.Entry{
			Transition: kernel.Transition{Register: d.Register, Key: d.Key, Action: d.Action, Actor: d.Actor, ID: d.ID, Body: body},
			Seq:        d.Seq, Verdict: d.Verdict, Findings: append(d.Findings, d.Lifted...),
		}})
	}
	return queue, stuck, nil
}

type heldVerdict struct {
	verdict
	First     int64          `json:"first"`
	Since     time.Time      `json:"since"`
	Body      jsontext.Value `json:"body"`
	Answerers []string       `json:"answerers"`
}

// Decrees lists the decrees that the bearer reads, each with its status.
func (c *Client) Decrees(ctx context.Context) (decrees []authority.Standing, err error) {
	err = c.ask(ctx, http.MethodGet, "/v1/decrees", nil, &decrees)
	return decrees, err
}

// Entries yields the entries that a query of /v1/journal selects, as far as the bearer reads them.
func (c *Client) Entries(ctx context.Context, query url.Values) iter.Seq2[facts.Stored, error] {
	query.Set("limit", "1000")
	return func(yield func(facts.Stored, error) bool) {
		for line, err := range c.Pages(ctx, "/v1/journal", query, "entries") {
			var stored facts.Stored
			if err == nil {
				_, stored, _, err = facts.ParseLine(value.Append(nil, line))
				leaf := tlog.RecordHash(stored.Header)
				stored.Hashes = leaf[:]
			}
			if !yield(stored, err) || err != nil {
				return
			}
		}
	}
}

// Next has the server try each action of a register on one record.
func (c *Client) Next(ctx context.Context, register, key, actor string) ([]kernel.Opening, error) {
	var tried []struct {
		verdict
		Needs     []string `json:"needs"`
		Undecided []string `json:"undecided"`
	}
	// A key of dots alone would be taken for a step in the path.
	path := "/v1/registers/" + url.PathEscape(register) + "/records/" + strings.ReplaceAll(url.PathEscape(key), ".", "%2E") + "/next?actor=" + url.QueryEscape(actor)
	err := c.ask(ctx, http.MethodGet, path, nil, &tried)
	openings := make([]kernel.Opening, len(tried))
	for i, o := range tried {
		openings[i] = kernel.Opening{Action: o.Action, Decision: o.decision(), Needs: o.Needs, Undecided: o.Undecided}
	}
	return openings, err
}

// IsNotFound reports whether the server has answered that there is no such thing.
func IsNotFound(err error) bool {
	var problem *Problem
	return errors.As(err, &problem) && problem.Status == http.StatusNotFound
}
