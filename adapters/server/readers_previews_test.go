package server

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

// tellsOnly checks that an answer has the word "classified" for one token, and not for ann's.
func (s *served) tellsOnly(reader, line, body string) {
	s.t.Helper()
	s.expect(reader, line, strings.ReplaceAll(body, `"ann"`, `"owner"`), http.StatusOK, "classified")
	answer, err := io.ReadAll(s.open(s.ann, line, strings.NewReader(body)).Body)
	kt.Must(s.t, err)
	if strings.Contains(string(answer), "classified") {
		s.t.Errorf("%s %s tells of the register: %.400s", line, body, answer)
	}
}

func TestAVerdictThatIsNotJournaledQuotesNothingClosed(t *testing.T) {
	s := serve(t, nil, withReaders.With("cases.yaml", `register: cases
readers: [hr]
actions: {open: {to: classified}, peek: {}, crash: {}, note: {}}
rules:
  - {id: peek, on: [peek], require: "false", message: "{{ record.state }}"}
  - {id: crash, on: [crash], require: "{'a': true}[record.state]"}
`), nil)
	owner := s.token("owner", "")
	s.Expect(`pay classified-1 set clerk {"amount":7}`, "pass")
	s.Expect("cases c open clerk", "pass")
	kt.Expect(t, s.Decree("owner", authority.Decree{Name: "stop", Effect: facts.Hold, Register: "pay", Reason: "classified"}), "pass")
	for _, row := range []string{"budgets b quote", "budgets b total", "budgets b rego", "cases c peek", "cases c crash", "pay k set"} {
		parts := strings.Fields(row)
		body := fmt.Sprintf(`{"register":%q,"key":%q,"action":%q,"actor":"ann","body":{"amount":1}}`, parts[0], parts[1], parts[2])
		s.tellsOnly(owner, "POST /v1/check?assume_signed=true", body)
		for _, line := range []string{checking, "POST /v1/append?atomic=true"} {
			if answer := s.expect(s.ann, line, "["+body+","+move("t", "none", "ann")+"]", http.StatusOK); strings.Contains(string(answer), "classified") {
				t.Errorf("%s of %s tells of the register: %s", line, row, answer)
			}
		}
	}
	s.tellsOnly(owner, "POST /v1/check?assume_signed=true", `{"register":"cases","key":"c","action":"note","actor":"ann"}`)
	s.tellsOnly(owner, "GET /v1/console/standing?register=budgets&key=b", "")
	s.tellsOnly(owner, "GET /v1/registers/budgets/records/b/next", "")
	s.expect(s.ann, checking, `{"register":"pay","key":"mine","action":"set","actor":"ann","body":{"amount":5000}}`, http.StatusOK, "mine is large")
	s.expect(s.ann, checking, `{"register":"budgets","key":"b","action":"plain","actor":"ann"}`, http.StatusOK, "anyone may read this")
	if answer := s.expect(s.ann, checking, `{"register":"budgets","key":"b","action":"quote","actor":"ann"}`, http.StatusOK); strings.Contains(string(answer), "classified") {
		t.Errorf("a single check tells of the register: %s", answer)
	}
}

func TestAnAppendThatEndsInErrorQuotesNothingClosed(t *testing.T) {
	s := serve(t, nil, withReaders.With("cases.yaml", `register: cases
readers: [hr]
actions: {open: {to: open, schema: {properties: {note: {type: string}}}}, crash: {to: crashed}}
indexes: {broken: "record.state == 'open' ? 'a' : {'a': 'b'}[record.fields.note]"}
`).With("asks.yaml", `register: asks
actions: {crash: {}}
rules: [{id: crash, require: "{'a': true}[facts.cases.records.c.fields.note]"}]
`), nil)
	s.Enrol("hal", "hr")
	hal := s.token("hal", "")
	s.Expect(`cases c open clerk {"note":"classified"}`, "pass")
	for _, register := range []string{"cases", "asks"} {
		row := func(actor string) string {
			return fmt.Sprintf(`{"register":%q,"key":"c","action":"crash","actor":%q}`, register, actor)
		}
		s.expect(hal, appending, row("hal/bot"), http.StatusOK, "classified")
		for _, body := range []string{row("ann"), "[" + strings.Repeat(row("ann")+",", maxGrouped) + row("ann") + "]"} {
			for _, line := range []string{checking, appending, appending + "?atomic=true"} {
				if answer := s.expect(s.ann, line, body, http.StatusOK, "the cause is left out"); strings.Contains(string(answer), "classified") {
					t.Errorf("%s on %s tells of the register: %.300s", line, register, answer)
				}
			}
		}
	}
	s.expect(s.ann, appending, `[{"register":"asks","key":"c","action":"crash","actor":"ann"},
		{"register":"pay","key":"mine","action":"set","actor":"ann","body":{"amount":5000}}]`, http.StatusOK, "the cause is left out", "mine is large")
	s.expect(s.ann, appending+"?unchanged_since=2", `{"register":"cases","key":"c","action":"open","actor":"ann"}`, http.StatusConflict, "moved on since entry 2;")
}

func TestOnlyItsReadersAreSaidToAnswerAHold(t *testing.T) {
	s := serve(t, nil, withReaders, nil)
	s.Enrol("hal", "hr", "maintainer")
	s.Enrol("mia", "maintainer")
	s.Expect(`pay k set clerk {"amount":7000}`, "hold large")
	s.Expect("budgets b plain bob", "hold plain")
	s.expect(s.token("hal", ""), "GET /v1/queue", "", http.StatusOK, `"answerers":["owner","hal"]`, `"answerers":["owner","hal","mia"]`)
}

func TestADecreesUseIsClosedWithItsEntry(t *testing.T) {
	s := serve(t, nil, withReaders, nil)
	kt.Expect(t, s.Decree("owner", authority.Decree{Name: "any", Effect: facts.Pass, Lifts: []string{"all"}, Uses: new(int64(5))}), "pass")
	s.Expect("budgets b plain bob", "pass")
	s.Expect(`pay k set classified-clerk {"amount":7000}`, "pass")
	owner := s.token("owner", "")
	for _, path := range []string{"journal?register=decrees", "registers/decrees/records", "registers/decrees/records/any", "console/standing?register=decrees&key=any"} {
		s.tellsOnly(owner, "GET /v1/"+path, "")
	}
	s.get("/v1/journal?action=use", `"actor":"bob"`)
	s.expect(s.ann, "GET /v1/decrees", "", http.StatusOK, `"name":"any"`)
}

func TestTheFleetShowsNoHoldOfAClosedRegister(t *testing.T) {
	s := serve(t, nil, policy.Bundle{"writ.yaml": "use: [fleet]", "pay.yaml": withReaders["pay.yaml"]}, nil)
	s.Expect("agents bot start bot", "pass")
	s.Expect(`pay classified-1 set bot {"amount":7000}`, "hold large")
	s.tellsOnly(s.token("owner", ""), "GET /v1/console/agents", "")
	s.get("/v1/console/agents", `"attention":[]`, `"bot"`)
}

func TestATotalsLimitTellsItsSumOnlyToReaders(t *testing.T) {
	s := serve(t, nil, withReaders.With("wages.yaml", `register: wages
readers: [hr]
actions: {add: {}}
totals: {payroll: {sum: 123457, max: 200000}}
`), nil)
	s.Expect("wages a add clerk", "pass")
	row := `{"register":"wages","key":"b","action":"add","actor":"ann"}`
	s.expect(s.token("owner", ""), checking, strings.Replace(row, "ann", "owner/bot", 1), http.StatusOK, "from 123457")
	for _, line := range []string{checking, appending, appending + "?atomic=true"} {
		if answer := s.expect(s.ann, line, row, http.StatusOK, "payroll"); strings.Contains(string(answer), "123457") {
			t.Errorf("%s tells the sum: %s", line, answer)
		}
	}
}
