// Package kerneltest sets up journals for Go tests.
package kerneltest

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/writ-policy/writ/adapters/memory"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/audit"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
)

// T is what this package needs of a test, a property test's too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must ends a test at an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Load checks a workspace's own files.
func Load(t T, files policy.Bundle) *kernel.Policy {
	t.Helper()
	bundle, err := files.WithPacks()
	Must(t, err)
	p, err := policy.Load(bundle)
	Must(t, err)
	return p
}

// NewSigner makes a key for a name.
func NewSigner(t T, name string) kernel.Signer {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	key, err := ssh.NewSignerFromKey(private)
	Must(t, err)
	return kernel.Signer{Actor: name, Key: key}
}

// Parse reads "REGISTER KEY ACTION ACTOR", which a body in JSON may follow.
func Parse(t T, line string) kernel.Transition {
	t.Helper()
	words := append(strings.SplitN(line, " ", 5), "{}")
	body, err := value.ParseObject([]byte(words[4]))
	Must(t, err)
	return kernel.Transition{Register: words[0], Key: words[1], Action: words[2], Actor: words[3], Body: body}
}

// Outcome is a verdict followed by the rules that stand.
func Outcome(d kernel.Decision) string {
	words := []string{string(d.Verdict)}
	for _, f := range d.Findings {
		words = append(words, f.Rule)
	}
	return strings.Join(words, " ")
}

// Expect ends a test unless a decision has this Outcome.
func Expect(t T, d kernel.Decision, outcome string) kernel.Decision {
	t.Helper()
	if Outcome(d) != outcome {
		t.Fatalf("got %s, want %s", d.AppendJSON(nil, "", 0), outcome)
	}
	return d
}

// A Journal is a journal with the keys of its actors. Its first owner is named owner.
type Journal struct {
	*kernel.Journal
	Signers map[string]kernel.Signer
	t       T
}

// New starts a journal in a store or, for nil, in memory.
func New(t T, store facts.Store, files policy.Bundle) *Journal {
	t.Helper()
	owner := NewSigner(t, "owner")
	journal, err := kernel.Init(context.Background(), cmp.Or(store, memory.New()), Load(t, files), owner, "")
	Must(t, err)
	return &Journal{Journal: journal, Signers: map[string]kernel.Signer{"owner": owner}, t: t}
}

// Open goes on with the journal that a store holds.
func Open(t T, store facts.Store, owner kernel.Signer) *Journal {
	t.Helper()
	journal, err := kernel.Open(context.Background(), store)
	Must(t, err)
	return &Journal{Journal: journal, Signers: map[string]kernel.Signer{owner.Actor: owner}, t: t}
}

// Act commits what an actor does in one transaction.
func (j *Journal) Act(actor string, work func(*kernel.Session, kernel.Signer) (kernel.Decision, error)) (d kernel.Decision) {
	j.t.Helper()
	Must(j.t, j.Update(context.Background(), func(s *kernel.Session) (err error) {
		d, err = work(s, kernel.Signer{Actor: actor, Key: j.Signers[actor].Key})
		return err
	}))
	return d
}

// Send appends a line as Parse reads it, signed if its actor has a key.
func (j *Journal) Send(line string) kernel.Decision {
	j.t.Helper()
	t := Parse(j.t, line)
	return j.Act(t.Actor, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		return s.SubmitSigned(signer, t), nil
	})
}

// Expect is Send, for a line that must have this Outcome.
func (j *Journal) Expect(line, outcome string) kernel.Decision {
	j.t.Helper()
	return Expect(j.t, j.Send(line), outcome)
}

// Enrol has the first owner enrol a name with a new key.
func (j *Journal) Enrol(name string, roles ...any) {
	j.t.Helper()
	j.Signers[name] = NewSigner(j.t, name)
	body := value.Object{"keys": []any{kernel.KeyText(j.Signers[name].Key.PublicKey())}, "roles": append([]any{}, roles...), "attributes": value.Object{}}
	Expect(j.t, j.Change("owner", name, "enrol", body), "pass")
}

// Change has an owner change an actor.
func (j *Journal) Change(owner, name, action string, body value.Object) kernel.Decision {
	j.t.Helper()
	return j.Act(owner, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		return authority.ChangeActor(s, signer, name, action, body), nil
	})
}

// Decree has an actor issue a decree.
func (j *Journal) Decree(author string, d authority.Decree) kernel.Decision {
	j.t.Helper()
	d.Reason = cmp.Or(d.Reason, "a test")
	return j.Act(author, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		return authority.Issue(s, signer, d)
	})
}

// Answer has an actor answer a verdict.
func (j *Journal) Answer(author string, seq int64, effect facts.Verdict) kernel.Decision {
	j.t.Helper()
	return j.Act(author, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		return authority.Draft{Answer: &authority.AnswerDraft{Seq: seq, Effect: effect}}.Submit(s, signer)
	})
}

// Queue lists all that waits for an answer, with who may give it.
func Queue(s *kernel.Session) (queue []authority.Waiting, err error) {
	for w := range authority.Holds(s, authority.Part{}) {
		w.FindAnswerers(s)
		queue = append(queue, w)
	}
	return queue, s.Err()
}

// Ratify has an owner approve a policy, whatever was purged.
func (j *Journal) Ratify(owner string, files policy.Bundle) kernel.Decision {
	j.t.Helper()
	p := Load(j.t, files)
	return j.Act(owner, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		s.AcceptPurged = true
		return authority.Approve(s, signer, kernel.PolicyCanon, p.Digest(), p.Bundle), nil
	})
}

// Purge has the first owner purge a key.
func (j *Journal) Purge(register, key string) kernel.Decision {
	j.t.Helper()
	return j.Act("owner", func(s *kernel.Session, owner kernel.Signer) (kernel.Decision, error) {
		s.SkipVerify = true
		return s.Purge(owner, register, key, "")
	})
}

// Verify audits a store.
func Verify(store facts.Store, checkpoints ...[]byte) (*audit.Report, error) {
	tx, err := store.Read(context.Background())
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	scratch, err := memory.New().Write(context.Background())
	if err != nil {
		return nil, err
	}
	return audit.VerifyStore(tx, scratch, audit.Options{Checkpoints: checkpoints})
}

// MustVerify ends a test unless the journal passes an audit.
func (j *Journal) MustVerify() *audit.Report {
	j.t.Helper()
	report, err := Verify(j.Store())
	Must(j.t, err)
	return report
}
