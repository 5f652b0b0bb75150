package authority

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// A Draft asks for a transition of the register of decrees. One of its members is set.
type Draft struct {
	Issue  *Decree      `json:"issue,omitzero"`
	Repeal *RepealDraft `json:"repeal,omitzero"`
	Answer *AnswerDraft `json:"answer,omitzero"`
}

// A RepealDraft ends the latest decree of a name.
type RepealDraft struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// An AnswerDraft rules on the verdict of one entry.
type AnswerDraft struct {
	Seq    int64         `json:"seq"`
	Effect facts.Verdict `json:"effect"`
	Reason string        `json:"reason"`
	Until  time.Time     `json:"until,omitzero"`
}

// NoSuchEntry is the error of an answer to an entry that is not there, or is closed to the reader.
func (a *AnswerDraft) NoSuchEntry() error {
	return fmt.Errorf("the journal has no entry %d that you may read; `writ queue` lists what waits", a.Seq)
}

// Transition spells a draft in an author's name. key is the public key that will sign it, or "" for an enrolled one.
func (d Draft) Transition(s *kernel.Session, author, key string) (kernel.Transition, error) {
	switch {
	case d.Issue != nil && d.Repeal == nil && d.Answer == nil:
		decree, err := d.Issue.named(s)
		if err != nil {
			return kernel.Transition{}, err
		}
		return decree.transition(s, "issue", author, key)
	case d.Repeal != nil && d.Issue == nil && d.Answer == nil:
		name, _ := latest(s, d.Repeal.Name)
		t := kernel.Transition{Register: kernel.Decrees, Key: name, Action: "repeal", Actor: author}
		if d.Repeal.Reason != "" {
			t.Body = value.Object{"reason": d.Repeal.Reason}
		}
		return t, nil
	case d.Answer != nil && d.Issue == nil && d.Repeal == nil:
		e := s.Facts().Entry(d.Answer.Seq)
		if e == nil {
			return kernel.Transition{}, d.Answer.NoSuchEntry()
		}
		return d.Answer.to(s, e, author, key)
	}
	return kernel.Transition{}, errors.New("a draft has one of issue, repeal and answer")
}

// Is reports whether a transition that someone else has spelt says what the draft asks for. The rung, and what an
// answer says of its entry, are for std to check.
func (d Draft) Is(t kernel.Transition) bool {
	var spelt Decree
	if t.Register != kernel.Decrees || t.Via != "" || value.Into(t.Body, &spelt) != nil {
		return false
	}
	sameName := func(key, name string) bool {
		number, found := strings.CutPrefix(facts.NFC(key), facts.NFC(name))
		return found && (number == "" || number[0] == '#')
	}
	switch {
	case d.Answer != nil:
		return t.Action == "answer" && spelt.Held == d.Answer.Seq && spelt.Effect == d.Answer.Effect && spelt.Until.Equal(d.Answer.Until) &&
			(d.Answer.Reason == "" || spelt.Reason == d.Answer.Reason)
	case d.Repeal != nil:
		return t.Action == "repeal" && sameName(t.Key, d.Repeal.Name) && spelt.Reason == d.Repeal.Reason
	}
	asked := *d.Issue
	sameLifts := slices.EqualFunc(spelt.Lifts, asked.Lifts, sameName)
	spelt.Name, spelt.Author, spelt.Rung, spelt.Lifts = asked.Name, asked.Author, asked.Rung, asked.Lifts
	got, _ := value.ObjectOf(spelt) // a decree is all JSON
	want, _ := value.ObjectOf(asked)
	return t.Action == "issue" && sameName(t.Key, asked.Name) && sameLifts && facts.NFC(value.Text(got)) == facts.NFC(value.Text(want))
}

// Submit signs a draft and submits it.
func (d Draft) Submit(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
	var key string
	if signer.Key != nil {
		key = kernel.KeyText(signer.Key.PublicKey())
	}
	t, err := d.Transition(s, signer.Actor, key)
	if err != nil {
		return kernel.Decision{}, err
	}
	return s.SubmitSigned(signer, t), nil
}

// named gives a new decree its key, which is another if the name is that of one that has ended, and spells its scope.
func (d Decree) named(s *kernel.Session) (Decree, error) {
	if err := cmp.Or(s.CheckKey(kernel.Actors, d.Actor), d.checkKey(s)); err != nil {
		return d, fmt.Errorf("the decree's scope: %w", err)
	}
	d.Key, d.Actor = s.Facts().Spell(d.Register, d.Key), s.Facts().Spell(kernel.Actors, d.Actor)
	key, next := latest(s, d.Name)
	status, err := Status(s, s.Facts().Record(kernel.Decrees, key))
	d.Name, d.Lifts = key, slices.Clone(d.Lifts)
	if Ended(status) {
		d.Name = next
	}
	for i, name := range d.Lifts {
		d.Lifts[i], _ = latest(s, name)
	}
	return d, err
}

// Issue submits a decree in the signer's name. It may take the name of one that has ended.
func Issue(s *kernel.Session, signer kernel.Signer, d Decree) (kernel.Decision, error) {
	return Draft{Issue: &d}.Submit(s, signer)
}

// Repeal ends a decree.
func Repeal(s *kernel.Session, signer kernel.Signer, name, reason string) kernel.Decision {
	d, _ := Draft{Repeal: &RepealDraft{name, reason}}.Submit(s, signer) // a repeal can always be spelt
	return d
}
