package kernel_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

// A metered store counts the entries and rows that are read from it, and the calls that read them.
type metered struct {
	facts.Store
	read, calls int
}

type meteredTx struct {
	facts.Tx
	*metered
}

func (m *metered) Read(ctx context.Context) (facts.Tx, error) {
	tx, err := m.Store.Read(ctx)
	return meteredTx{tx, m}, err
}

func (t meteredTx) Entries(q facts.Query) ([]facts.Stored, error) {
	found, err := t.Tx.Entries(q)
	t.read, t.calls = t.read+len(found), t.calls+1
	if len(q.Containing) > 0 {
		t.read += int(q.Through - q.After)
	}
	return found, err
}

func (t meteredTx) Chain(seq int64) ([]facts.Stored, error) {
	found, err := t.Tx.Chain(seq)
	t.read, t.calls = t.read+len(found), t.calls+1
	return found, err
}

func (t meteredTx) Get(keys ...string) ([][]byte, error) {
	t.calls++
	return t.Tx.Get(keys...)
}

func (t meteredTx) Scan(r facts.Range) ([]facts.Row, error) {
	found, err := t.Tx.Scan(r)
	t.read, t.calls = t.read+len(found), t.calls+1
	return found, err
}

var accounts = policy.Bundle{"accounts.yaml": `register: accounts
actions:
  open: {from: [new], to: open, schema: {properties: {team: {type: string}}, required: [team]}}
  note: {}
  approve: {}
  retract: {}
  pay: {evidence: [{id: approved, action: approve, signed: false, reset_by: [], withdrawn_by: retract}]}
  hurry: {evidence: [{id: lately, action: approve, signed: false, reset_by: [], within: 1h}]}
  ask: {}
  cel: {}
  rego: {}
  look: {}
indexes: {team: record.fields.team}
rules:
  - {id: asks, on: [ask], require: "false", effect: hold}
  - id: cel
    on: [cel]
    require: "false"
    message: >-
      {{ size(facts.accounts.index.team['web']) }} {{ size(facts.accounts.history['hot']) }}
      {{ facts.accounts.history['hot'][size(facts.accounts.history['hot']) - 1].actor }}
  - {id: rego, on: [rego], deny: data.accounts.sizes}
  - {id: look, on: [look], deny: data.accounts.look}
  - {id: listed, on: [look], require: "!('k7' in facts.accounts.index.team['web']) || facts.accounts.history['hot'][0].action != 'open'"}`,
	"accounts.rego": `package accounts

sizes contains sprintf("%d %d %s", [members, n, last.actor]) if {
	members := count(data.facts.accounts.index.team.web)
	data.facts.accounts.records.hot
	n := count(data.facts.accounts.history.hot)
	last := data.facts.accounts.history.hot[n - 1]
	last.actor == "zed"
}

look contains sprintf("%d %v", [count(keys), keys[0]]) if {
	keys := data.facts.accounts.index.team.web
	"k7" in keys
}`}

const manyAccounts = 2000

// crowdedJournal has many accounts in one team, each with a hold, and a long history on one more. Entries are a minute apart.
func crowdedJournal(t *testing.T) *kt.Journal {
	j, now := kt.New(t, nil, accounts), epoch
	j.Clock = func() time.Time { now = now.Add(time.Minute); return now }
	j.Expect(`accounts hot open ann {"team":"ops"}`, "pass")
	j.Expect("accounts hot approve early", "pass")
	kt.Must(t, j.Update(t.Context(), func(s *kernel.Session) error {
		for i := range manyAccounts {
			for _, line := range []string{`accounts k%d open ann {"team":"web"}`, "accounts k%d ask ann", "accounts hot note n%d"} {
				kt.Must(t, s.Submit(kt.Parse(t, fmt.Sprintf(line, i))).Err)
			}
		}
		return nil
	}))
	return j
}

func TestAGateFindsEvidenceFarBackInALongHistory(t *testing.T) {
	j := crowdedJournal(t)
	j.Expect("accounts hot hurry ann", "refuse lately")
	j.Expect("accounts hot pay ann", "pass")
	j.Expect("accounts hot retract early", "pass")
	for range 40 {
		j.Expect("accounts hot note ann", "pass")
	}
	j.Expect("accounts hot pay ann", "refuse approved")
	if d := j.Expect("accounts hot look ann", "refuse look listed"); d.Findings[0].Message != "2000 k0" {
		t.Errorf("a long list is %s", d.Findings[0].Message)
	}
	j.MustVerify()
}

func TestLittleIsReadOfALargeJournal(t *testing.T) {
	j := crowdedJournal(t)
	reads := func(name string, work func(*kernel.Session) any, want string) {
		t.Helper()
		store := &metered{Store: j.Store()}
		journal, err := kernel.Open(t.Context(), store)
		kt.Must(t, err)
		journal.Clock = j.Clock
		kt.Must(t, journal.View(t.Context(), func(s *kernel.Session) error {
			if got := fmt.Sprint(work(s)); got != want || store.read > manyAccounts/5 {
				t.Errorf("%s reads %d rows and entries, and gives %s", name, store.read, got)
			}
			return nil
		}))
	}
	judging := func(line string) func(*kernel.Session) any {
		return func(s *kernel.Session) any {
			d := s.Judge(kt.Parse(t, line))
			kt.Must(t, d.Err)
			if len(d.Findings) > 0 && d.Findings[0].Rule == d.Action {
				return d.Findings[0].Message
			}
			return kt.Outcome(d)
		}
	}
	reads("a gate whose evidence is too old", judging("accounts hot hurry ann"), "refuse lately")
	j.Expect("accounts hot approve zed", "pass")
	reads("a gate whose evidence is last", judging("accounts hot pay ann"), "pass")
	reads("CEL", judging("accounts hot cel ann"), "2000 2003 zed")
	reads("Rego", judging("accounts hot rego ann"), "2000 2003 zed")
	reads("the counts", func(s *kernel.Session) any { return s.Facts().Counts("accounts") }, "map[open:2001]")
	reads("a timeline", func(s *kernel.Session) any {
		return seqsOf(t, s.Facts().Timeline("accounts", "k1", facts.Query{Through: s.Head().Size}))
	}, "[8 9]")
	reads("the queue's first hold", func(s *kernel.Session) any {
		for w := range authority.Holds(s, authority.Part{}) {
			return w.Entry.Key
		}
		return nil
	}, "k0")
}

func TestLongListingsCallTheStoreSeldom(t *testing.T) {
	j := crowdedJournal(t)
	for name, count := range map[string]func(*kernel.Session) int{
		"the queue": func(s *kernel.Session) int { return len(slices.Collect(authority.Holds(s, authority.Part{}))) },
		"an index": func(s *kernel.Session) int {
			return len(slices.Collect(s.Facts().RecordsOf("accounts", s.Facts().Keys("accounts", "team", "web"))))
		},
		"the facts": func(s *kernel.Session) int {
			var document strings.Builder
			kt.Must(t, s.WriteFacts(&document))
			return strings.Count(document.String(), `"body":{"team":"web"}`)
		},
	} {
		store := &metered{Store: j.Store()}
		journal, err := kernel.Open(t.Context(), store)
		kt.Must(t, err)
		kt.Must(t, journal.View(t.Context(), func(s *kernel.Session) error {
			if got := count(s); got != manyAccounts || store.calls > manyAccounts/10 {
				t.Errorf("%s lists %d accounts in %d calls", name, got, store.calls)
			}
			return nil
		}))
	}
}
