package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

// ErrTooLarge says that transitions were not sent, since one request cannot hold them.
var ErrTooLarge = fmt.Errorf("a server takes at most %d transitions or %d MiB at once; send them in parts", MaxTransitions, MaxBytes>>20)

// Check has the server judge transitions in order, and write nothing.
func (c *Client) Check(ctx context.Context, transitions ...kernel.Transition) ([]kernel.Decision, error) {
	return c.submit(ctx, "/v1/check?marks=true", transitions)
}

// Append has the server judge transitions and journal each verdict.
func (c *Client) Append(ctx context.Context, transitions ...kernel.Transition) ([]kernel.Decision, error) {
	return c.append(ctx, "", transitions)
}

// AppendAtomic is Append, except that nothing is written unless every transition passes.
func (c *Client) AppendAtomic(ctx context.Context, transitions ...kernel.Transition) ([]kernel.Decision, error) {
	return c.append(ctx, "&atomic=true", transitions)
}

func (c *Client) append(ctx context.Context, options string, transitions []kernel.Transition) ([]kernel.Decision, error) {
	decisions, err := c.submit(ctx, "/v1/append?marks=true"+options, transitions)
	if errors.Is(err, errNoAnswer) {
		err = fmt.Errorf("%w; so %w", err, facts.ErrOutcomeUnknown)
	}
	return decisions, err
}

func (c *Client) submit(ctx context.Context, path string, transitions []kernel.Transition) ([]kernel.Decision, error) {
	body := []byte{'['}
	for i, t := range transitions {
		if err := t.Normalize(); err != nil {
			return nil, err
		}
		if i > 0 {
			body = append(body, ',')
		}
		if body = append(body, files.Marshal(t)...); len(body) >= MaxBytes || i >= MaxTransitions {
			return nil, ErrTooLarge
		}
	}
	var verdicts []verdict
	if err := c.ask(ctx, http.MethodPost, path, append(body, ']'), &verdicts); err != nil {
		return nil, err
	}
	if len(verdicts) != len(transitions) {
		return nil, fmt.Errorf("%w at %s: it sent %d verdicts on %d transitions", errNoAnswer, c.base, len(verdicts), len(transitions))
	}
	decisions := make([]kernel.Decision, len(verdicts))
	for i := range verdicts {
		decisions[i] = verdicts[i].decision()
	}
	return decisions, nil
}

const maxAttempts = 8

var errMoved = errors.New("others kept changing the same records, so nothing was written; run the command again")

// An Outcome is what a server made of the transitions that Update rehearsed.
type Outcome struct{ rehearsed, final []kernel.Decision }

// Correct replaces a decision of the rehearsal by the server's. The zero Outcome changes nothing.
func (o Outcome) Correct(d *kernel.Decision) {
	last := len(o.final) - 1
	for i, r := range slices.Backward(o.rehearsed) {
		if r.Register == d.Register && r.Key == d.Key && r.Action == d.Action && r.ID == d.ID {
			*d = o.final[i]
			return
		}
	}
	// It was never submitted, like the hold that is reported in place of an approval.
	if last >= 0 && o.final[last].Verdict == o.rehearsed[last].Verdict {
		d.Seq = o.final[last].Seq
	} else if last >= 0 {
		*d = o.final[last]
	}
}

// Update stands in for Journal.Update, on a journal that was opened on this client. It rehearses work over a
// snapshot and sends what that submitted, and starts again if one of those records has changed meanwhile.
// So work must have no other effect, and the decisions that it keeps need the Outcome's correction.
func (c *Client) Update(ctx context.Context, journal *kernel.Journal, work func(*kernel.Session) error) (Outcome, error) {
	for range maxAttempts {
		var transitions []kernel.Transition
		var o Outcome
		var read Position
		var acceptPurged bool
		err := journal.View(ctx, func(s *kernel.Session) error {
			head := s.Head()
			read = Position{head.Size, head.Root()}
			s.Submitted = func(t kernel.Transition, d kernel.Decision) {
				transitions, o.rehearsed = append(transitions, t), append(o.rehearsed, d)
			}
			defer func() { acceptPurged = s.AcceptPurged }()
			return work(s)
		})
		if err != nil || len(transitions) == 0 {
			return Outcome{}, err
		}
		options := "&unchanged_since=" + read.String()
		if acceptPurged {
			options += "&accept_purged=true"
		}
		atomic := len(transitions) > 1 && allPassed(o.rehearsed)
		if atomic {
			options += "&atomic=true"
		}
		o.final, err = c.append(ctx, options, transitions)
		if hasStatus(err, http.StatusConflict) || err == nil && atomic && !allPassed(o.final) {
			continue
		} else if err != nil {
			return Outcome{}, err
		}
		for i := range o.final {
			err = cmp.Or(err, o.final[i].Err)
		}
		return o, err
	}
	return Outcome{}, errMoved
}

func allPassed(decisions []kernel.Decision) bool {
	return !slices.ContainsFunc(decisions, func(d kernel.Decision) bool { return !d.Passed() })
}
