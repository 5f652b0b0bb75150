package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

// A submission is the body of a check or an append, and then its verdicts.
type submission struct {
	transitions []kernel.Transition
	decisions   []kernel.Decision
	// isList says that it is an array, and so is its answer.
	isList, withMarks bool
	// carried lists the places of the rows in others' names. With quiet, their verdicts come without messages.
	carried []int
	quiet   bool
	// restricted lists the registers that have readers in the policy that judges it.
	restricted []string
	policy     string
}

// A batch up to this size shares a commit with others. A longer one has its own, which the time limit can end.
const maxGrouped = 16

// stillPermitted is asked in the transaction that judges a submission.
func (s *server) stillPermitted(c *call, sub *submission, session *kernel.Session) error {
	sub.restricted, sub.policy = session.Policy().Restricted(), session.Policy().Digest()
	if err := s.stillAdmitted(c, session); err != nil {
		return err
	}
	// A verdict tells of whatever its rules read, and is owed only to one who may send.
	if len(sub.restricted) > 0 && !c.token.May(authority.Append) {
		if err := readsAll(c, session); err != nil {
			return err
		}
	}
	if sub.carried == nil {
		return nil
	}
	for _, i := range sub.carried {
		if !session.Identify(sub.transitions[i]) {
			return cmp.Or(session.Err(), c.notOwn(&sub.transitions[i]))
		}
		if err := c.ctx().Err(); err != nil {
			return err
		}
	}
	if err := c.look(session); err != nil {
		return err
	}
	sub.quiet = !c.sight.ReadsAll()
	return nil
}

func (s *server) check(c *call) error {
	assumeSigned := c.flag("assume_signed")
	sub, err := s.receive(c)
	if err != nil {
		return err
	}
	// A signature takes long to check, and would keep a whole group waiting.
	if len(sub.transitions) == 1 && sub.transitions[0].Signature == "" && !assumeSigned {
		err = s.shared.view(func(session *kernel.Session) error {
			if err := s.stillPermitted(c, sub, session); err != nil {
				return err
			}
			if err := sub.lookIfRestricted(c, session); err != nil {
				return err
			}
			sub.decisions = []kernel.Decision{session.Judge(sub.transitions[0])}
			sub.preview(c)
			return nil
		})
	} else {
		err = s.view(c, func(session *kernel.Session) error {
			if err := s.stillPermitted(c, sub, session); err != nil {
				return err
			}
			if err := sub.lookIfRestricted(c, session); err != nil {
				return err
			}
			session.AssumeSigned, session.AssumedKey = assumeSigned, c.token.Login.Key
			defer sub.preview(c)
			return sub.submitTo(c, session)
		})
	}
	if err != nil {
		return err
	}
	s.metrics.checked.add(sub.decisions, sub.restricted)
	return sub.answer(c)
}

// lookIfRestricted spares a check the question where no register has readers.
func (sub *submission) lookIfRestricted(c *call, session *kernel.Session) error {
	if len(sub.restricted) == 0 {
		return nil
	}
	return c.look(session)
}

func (sub *submission) preview(c *call) {
	for i := 0; len(sub.restricted) > 0 && i < len(sub.decisions); i++ {
		c.sight.Preview(&sub.decisions[i])
	}
}

func (s *server) append(c *call) error {
	atomic, acceptPurged := c.flag("atomic"), c.flag("accept_purged")
	var since *remote.Position
	if c.query.Has("unchanged_since") {
		since = new(c.position("unchanged_since", c.query.Get("unchanged_since")))
	}
	sub, err := s.receive(c)
	if err != nil {
		return err
	}
	guard := func(session *kernel.Session) error {
		return cmp.Or(s.stillPermitted(c, sub, session), sub.unchangedSince(session, since))
	}
	submit := func(session *kernel.Session) error {
		if err := guard(session); err != nil {
			return err
		}
		session.AcceptPurged = acceptPurged
		return sub.submitTo(c, session)
	}
	switch {
	case atomic:
		sub.decisions, err = s.journal.UpdateAtomic(c.ctx(), func(session *kernel.Session) ([]kernel.Decision, error) {
			err := submit(session)
			// Such a batch is not written, and so is no more than a check.
			if err == nil && slices.ContainsFunc(sub.decisions, func(d kernel.Decision) bool { return !d.Passed() }) {
				if err = sub.lookIfRestricted(c, session); err == nil {
					sub.preview(c)
				}
			}
			return sub.decisions, err
		})
	case len(sub.transitions) <= maxGrouped && !acceptPurged:
		sub.decisions, err = hooks.AppendOnce(c.ctx(), s.journal, guard, sub.transitions...)
	default:
		err = s.journal.Update(c.ctx(), submit)
	}
	if err != nil {
		return err
	}
	s.metrics.appended.add(sub.decisions, sub.restricted)
	if len(sub.restricted) > 0 {
		s.withholdClosed(c, sub)
	}
	return sub.answer(c)
}

// withholdClosed takes from an append's verdicts what may quote a closed register. They are committed by now, so it
// cannot fail: where it cannot tell what a row may quote, the row loses all its words.
func (s *server) withholdClosed(c *call, sub *submission) {
	isSure := false
	err := s.view(c, func(session *kernel.Session) error {
		if err := c.look(session); err != nil {
			return err
		}
		for i := range sub.decisions {
			c.sight.Verdict(&sub.decisions[i])
		}
		isSure = session.Policy().Digest() == sub.policy || slices.Contains(c.sight.Roles, "owner")
		return session.Err()
	})
	for i := 0; (err != nil || !isSure) && i < len(sub.decisions); i++ {
		unword(&sub.decisions[i], "no verdict was reached; send the row again to learn why")
	}
}

// unword takes from a verdict all that its rules may have quoted.
func unword(d *kernel.Decision, cause string) {
	d.Findings, d.Lifted, d.Marks, d.State = authority.Unworded(d.Findings), authority.Unworded(d.Lifted), authority.Unworded(d.Marks), ""
	if d.Err != nil {
		d.Err = errors.New(cause)
	}
}

func (sub *submission) unchangedSince(session *kernel.Session, since *remote.Position) error {
	if since == nil {
		return nil
	}
	_, holds, err := locate(session, *since)
	if err != nil {
		return err
	}
	if !holds {
		return problem(http.StatusConflict, "the journal does not hold the history that was read up to entry %d; read it again", since.Seq)
	}
	for i := range sub.transitions {
		t := &sub.transitions[i]
		if session.Facts().Record(t.Register, t.Key).Head > since.Seq {
			return problem(http.StatusConflict, "%s/%s has moved on since entry %d; read it again", t.Register, t.Key, since.Seq)
		}
	}
	return nil
}

func (sub *submission) submitTo(c *call, session *kernel.Session) error {
	rows := func(yield func(kernel.Transition, error) bool) {
		for _, t := range sub.transitions {
			if !yield(t, nil) {
				return
			}
		}
	}
	return kernel.SubmitAll(session, rows, func(t *kernel.Transition) *kernel.Transition { return t }, func(_ *kernel.Transition, d *kernel.Decision) error {
		sub.decisions = append(sub.decisions, *d)
		return c.ctx().Err()
	})
}

func (sub *submission) answer(c *call) error {
	for i := 0; sub.quiet && i < len(sub.carried); i++ {
		unword(&sub.decisions[sub.carried[i]], "no verdict was reached; the row's own actor can ask why")
	}
	text := make([]byte, 0, 512)
	if sub.isList {
		text = append(text, '[')
	}
	for i := range sub.decisions {
		if i > 0 {
			text = append(text, ",\n"...)
		}
		d := &sub.decisions[i]
		text = d.AppendJSON(text, "", 0)
		if sub.withMarks && len(d.Marks) > 0 {
			text = append(facts.AppendFindings(append(text[:len(text)-1], `,"marks":`...), d.Marks), '}')
		}
	}
	if sub.isList {
		text = append(text, ']')
	}
	return c.sendJSON(text)
}

// receive reads transitions that the token may submit.
func (s *server) receive(c *call) (*submission, error) {
	if err := s.recognize(c); err != nil {
		return nil, err
	}
	sub := &submission{withMarks: c.flag("marks")}
	if err := s.fill(c, sub); err != nil {
		return nil, cmp.Or(s.admit(c), err) // a revoked token is told nothing else
	}
	return sub, nil
}

func (s *server) fill(c *call, sub *submission) error {
	if c.fault != nil {
		return c.fault
	}
	text, err := s.body(c)
	if err != nil {
		return err
	}
	switch err := sub.parse(text); {
	case errors.Is(err, remote.ErrTooLarge):
		return problem(http.StatusRequestEntityTooLarge, "%v", err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return problem(http.StatusBadRequest, "the JSON ends too early; send a transition, or an array of them")
	case err != nil && sub.isList:
		return problem(http.StatusBadRequest, "transition %d: %v", len(sub.transitions)+1, err)
	case err != nil:
		return problem(http.StatusBadRequest, "%v", err)
	}
	for i := range sub.transitions {
		if err := c.permit(&sub.transitions[i]); err != nil {
			return err
		}
		if !c.token.Covers(sub.transitions[i].Actor) {
			sub.carried = append(sub.carried, i)
		}
	}
	return nil
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

func (sub *submission) parse(text []byte) error {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(text))
	if sub.isList = dec.PeekKind() == '['; sub.isList {
		_, _ = dec.ReadToken() // it has been seen
	}
	for more := !sub.isList || dec.PeekKind() != ']'; more; more = sub.isList && dec.PeekKind() != ']' {
		if len(sub.transitions) == remote.MaxTransitions {
			return remote.ErrTooLarge
		}
		t, err := decodeTransition(dec)
		if err != nil {
			return err
		}
		sub.transitions = append(sub.transitions, t)
	}
	if sub.isList {
		_, _ = dec.ReadToken() // likewise
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the JSON; send several transitions as one array")
	}
	return nil
}

// decodeTransition reads an object as a file's row is read, except that it may claim via.
func decodeTransition(dec *jsontext.Decoder) (t kernel.Transition, err error) {
	if token, err := dec.ReadToken(); err != nil {
		return t, err
	} else if token.Kind() != '{' {
		return t, errors.New("a transition must be a JSON object")
	}
	object := value.Object{}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return t, err
		}
		name := token.String()
		if object[name], err = value.Decode(dec); err != nil {
			return t, err
		}
	}
	var options files.Options
	if via := object["via"]; via != nil {
		var isText bool
		if options.Defaults.Via, isText = via.(string); !isText {
			return t, fmt.Errorf("via is %s; it must be text", value.Kind(via))
		}
	}
	delete(object, "via")
	if _, err := dec.ReadToken(); err != nil {
		return t, err
	}
	return files.FromObject(object, options)
}
