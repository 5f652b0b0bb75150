package server

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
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

// Whatever belongs to the register pay has the word "classified" in it, and no file of the policy has.
var withReaders = policy.Bundle{
	"pay.yaml": `register: pay
readers: [hr]
actions:
  set: {to: set, schema: {type: object, properties: {note: {type: string}, amount: {type: integer}}}}
indexes: {note: "record.fields.?note"}
totals: {paid: {by: record.key, sum: record.fields.amount}}
rules:
  - {id: large, require: input.body.amount < 1000, effect: hold, message: "{{ input.key }} is large"}
`,
	"budgets.yaml": `register: budgets
let:
  payees: facts.pay.records.map(k, k)
actions:
  plain: {}
  quote: {}
  total: {}
  rego: {}
  gated: {evidence: [{id: paid, register: pay, key: "facts.pay.records.map(k, k)[0]", action: set, count: 2}]}
rules:
  - {id: plain, on: [plain], require: "false", effect: hold, message: anyone may read this}
  - {id: quote, on: [quote], require: "false", effect: hold, message: "{{ payees }}"}
  - {id: total, on: [total], require: "false", effect: warn, message: "{{ facts['p' + 'ay'].total.paid }}"}
  - {id: rego, on: [rego], deny: data.budgets.deny}
`,
	"budgets.rego": "package budgets\n\ndeny contains key if some key, _ in data.facts.pay.records\n",
}

func TestNothingOfARegisterReachesOneOutsideItsReaders(t *testing.T) { nothingReachesOutsiders(t, nil) }

func nothingReachesOutsiders(t *testing.T, store facts.Store) {
	s := serve(t, store, withReaders, nil)
	s.Enrol("hal", "hr")
	s.Enrol("ann", "maintainer")
	hal, owner := s.token("hal", ""), s.token("owner", "")
	s.Expect(`pay classified-1 set classified-clerk {"note":"classified","amount":7}`, "pass")
	s.Expect(`pay classified-2 set clerk {"note":"x","amount":7}`, "pass")
	held := s.Expect(`pay classified-3 set clerk {"amount":7000}`, "hold large")
	answered := s.Expect(`pay classified-4 set clerk {"amount":7000}`, "hold large")
	kt.Expect(t, s.Answer("owner", answered.Seq, facts.Pass), "pass")
	s.Expect(`pay classified-4 set clerk {"amount":7000}`, "pass")
	kt.Expect(t, s.Decree("owner", authority.Decree{Name: "classified", Effect: facts.Hold, Register: "pay", Key: "classified-9"}), "pass")
	s.Expect(`decrees classified repeal owner`, "pass")
	kt.Expect(t, s.Purge("pay", "classified-2"), "pass")
	for _, action := range []string{"plain", "quote", "total", "rego", "gated"} {
		s.Send("budgets b " + action + " bob")
	}
	s.expect(hal, "POST /v1/append", s.signed(s.Signers["hal"], `pay classified-5 set hal {"amount":1}`), http.StatusOK, `"pass"`)

	lines := []string{"GET /v1/journal?search=classif", "GET /v1/journal?order=newest", "GET /v1/registers/pay/records?index=note=x",
		"GET /v1/registers/pay/indexes/note/x", "GET /v1/registers/pay/totals/paid", fmt.Sprint("GET /v1/console/answers?entries=", answered.Seq)}
	for _, r := range new(server).table() {
		for seq := range s.size() {
			for _, register := range []string{"pay", "budgets", "decrees", "purges"} {
				line := strings.NewReplacer("{$}", "", "{seq}", fmt.Sprint(seq+1), "{register}", register, "{key...}", "pay", "{id}", "x",
					"{key}", "b", "{name}", "paid", "{group...}", "x", "{value...}", "x").Replace(r.pattern)
				if strings.Contains(line, "{") {
					t.Fatalf("give each part of %s a value", line)
				}
				if strings.HasPrefix(line, "GET") && !strings.Contains(line, "stream") && !slices.Contains(lines, line) {
					lines = append(lines, line)
				}
			}
		}
	}
	leaks := func(token string, lines []string) (found []string) {
		for _, line := range lines {
			answer, err := io.ReadAll(s.open(token, line, nil).Body)
			kt.Must(t, err)
			if strings.Contains(string(answer), "classified") {
				found = append(found, line)
			}
		}
		return found
	}
	if found := leaks(s.ann, lines); found != nil {
		t.Fatalf("these tell of the register: %q", found)
	}
	open := []string{"GET /v1/journal", "GET /v1/queue", "GET /v1/decrees", "GET /v1/registers/pay/totals", fmt.Sprint("GET /v1/proofs/", held.Seq)}
	if len(leaks(hal, open)) != len(open) || len(leaks(owner, open)) != len(open) {
		t.Fatal("a reader or an owner does not see the register")
	}
	s.get("/v1/journal?register=budgets", "anyone may read this", `"messages_erased":true`)
	s.get("/v1/registers", `"closed":true`)
	for _, query := range []string{"search=classif", "key=classified-1&limit=1"} {
		s.get("/v1/journal?"+query, `{"entries":[]}`)
	}
	for _, query := range []string{"register=pay", "rule=large", "action=set"} {
		for _, path := range []string{"journal", "stream"} {
			s.expect(s.ann, "GET /v1/"+path+"?"+query, "", http.StatusForbidden, "ann is not among the readers of pay")
		}
	}
	s.expect(s.ann, "GET /v1/registers/decrees/record?key=classified", "", http.StatusNotFound)
	watcher := s.limited(authority.Token{Name: "eyes", Scopes: []string{authority.Read}})
	s.expect(watcher, checking, `{"register":"budgets","key":"b","action":"quote","actor":"eyes"}`, http.StatusForbidden)
	s.expect(s.ann, "POST /v1/snapshots", "", http.StatusForbidden)
	s.expect(hal, "POST /v1/snapshots", "", http.StatusOK)
	s.expect(s.ann, "POST /v1/drafts", fmt.Sprintf(`{"answer":{"seq":%d,"effect":"hold"}}`, held.Seq), http.StatusNotFound)
	s.expect(s.ann, "GET /metrics", "", http.StatusOK, `{operation="append",verdict="pass"} 0`)
	s.expect(hal, "GET /metrics", "", http.StatusOK, `{operation="append",verdict="pass"} 1`)
	s.expect(s.ann, "POST /v1/append", s.signed(s.Signers["ann"], `pay mine set ann {"amount":5000}`), http.StatusOK, "mine is large")
	for _, action := range []string{"quote", "total", "rego", "gated"} {
		for _, call := range []string{"POST /v1/append", "POST /v1/append?atomic=true"} {
			if own := s.expect(s.ann, call, s.signed(s.Signers["ann"], "budgets own "+action+" ann"), http.StatusOK, "left out"); strings.Contains(string(own), "classified") {
				t.Fatalf("a sender's own verdict tells of the register: %s", own)
			}
		}
	}
	kt.Expect(t, s.Decree("owner", authority.Decree{Name: "pause", Effect: facts.Refuse, Register: "pay", Key: "paused", Reason: "not this month"}), "pass")
	s.expect(s.ann, "POST /v1/append", s.signed(s.Signers["ann"], `pay paused set ann {"amount":1}`), http.StatusOK, "not this month")
	s.expect(s.ann, "POST /v1/append", s.signed(s.Signers["ann"], `pay small set ann {"amount":1}`), http.StatusOK, `"state":"set"`)
	if carried := s.expect(s.ann, "POST /v1/append", s.signed(s.Signers["hal"], `pay his set hal {"amount":5000}`), http.StatusOK, `"hold"`); strings.Contains(string(carried), "is large") {
		t.Fatalf("the carrier reads the verdict's message: %s", carried)
	}

	// The register stays closed when the policy drops it, for as long as anything else is.
	later := policy.Bundle{"tasks.yaml": tasks + "readers: [hr]\n"}
	kt.Expect(t, s.Ratify("owner", later.With("pay.yaml", "register: pay\nreaders: [hr]\nactions: {set: {to: set}}\nterminal: [set]\n")), "pass")
	kt.Expect(t, s.Ratify("owner", later), "pass")
	if found := leaks(s.ann, []string{"GET /v1/journal"}); found != nil {
		t.Fatal("a dropped register is open")
	}
	last := fmt.Sprint("id: ", s.size(), ".")
	for events := bufio.NewReader(s.open(s.ann, "GET /v1/stream?after=0", nil).Body); ; {
		line, err := events.ReadString('\n')
		if err != nil || strings.Contains(line, "classified") {
			t.Fatalf("the stream has %.300s, and %v", line, err)
		}
		if strings.HasPrefix(line, last) {
			break
		}
	}
}

func TestATokenKeepsToItsScopesAndItsTime(t *testing.T) {
	s := serve(t, nil, nil, nil)
	for scope, allowed := range map[string][]string{"read": {"GET /v1/journal", checking}, "append": {appending, checking}, "metrics": {"GET /metrics"}} {
		token := s.limited(authority.Token{Name: scope, Scopes: []string{scope}})
		s.expect(token, "GET /v1/me", "", http.StatusOK, `"scopes":["`+scope+`"]`)
		for _, line := range []string{"GET /v1/journal", checking, appending, "GET /metrics"} {
			status := http.StatusForbidden
			if slices.Contains(allowed, line) {
				status = http.StatusOK
			}
			s.expect(token, line, move("t", "spend", scope, `"body":{"cost":1}`), status)
		}
	}
	until := time.Now().Add(2 * time.Second)
	brief := s.limited(authority.Token{Name: "bob", Until: until, Scopes: []string{"read"}})
	s.expect(brief, checking, move("t", "create", "bob"), http.StatusOK)
	time.Sleep(time.Until(until))
	s.expect(brief, checking, move("t", "create", "bob"), http.StatusUnauthorized)
	s.expect(s.limited(authority.Token{Name: "bob"}), "GET /metrics", "", http.StatusOK)
}

func (s *served) limited(token authority.Token) string {
	secret := authority.NewSecret()
	kt.Expect(s.t, s.Act("owner", func(session *kernel.Session, owner kernel.Signer) (kernel.Decision, error) {
		return authority.CreateToken(session, owner, token, secret)
	}), "pass")
	return secret
}
