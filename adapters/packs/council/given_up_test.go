//go:build unix

package council_test

import (
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/packs/council"
	"github.com/writ-policy/writ/adapters/packs/council/page"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

func (w *world) edit(old, new string) {
	w.git.Commit(lift, strings.Replace(w.git.Read(lift), old, new, 1))
}

func TestAQuestionOutlastsAnEditToThePage(t *testing.T) {
	s := newSitting(t, "", "", func(string, string) string { return nothingFound })
	round, ids := s.roundOf([3]string{"Invariant 1.2", "shut", "locked"})
	s.refused("gated", "")(s.repair(round))
	s.edit("Summons", "Calls")
	s.run(council.Waiting, "")
	s.ok(s.Decline(t.Context(), s.as("max"), s.queued("gated")[0].Round, ids[0], "shut is enough"))
	if outcome, text := s.run(council.Clean, "r r r"), s.git.Read(lift); outcome.Open != 1 || !strings.Contains(text, ids[0]+") → the maintainer declined its cure: shut is enough") {
		t.Errorf("got %+v, and the page\n%s", outcome, text)
	}
}

func TestAPageIsNotCleanWhileAnAdmittedCureHasNotLanded(t *testing.T) {
	s := newSitting(t, "round_budget: 9", "", func(string, string) string { return nothingFound })
	round, ids := s.roundOf([3]string{"Invariant 1.2", "shut", "locked"})
	s.refused("gated", "")(s.repair(round))
	s.edit("Summons", "Calls")
	s.ruleOn(s.queued("gated")[0])
	for range 2 {
		if q := s.run(council.Waiting, "r r r").Questions; len(q) != 1 || !strings.Contains(q[0].Detail, ids[0]) {
			t.Fatalf("it asks %+v", q)
		}
	}
	// Nor can the writer drop its line.
	s.edit("Calls", "Sends")
	next := s.quietRound()
	patches := s.draft(next)
	line := page.Parse(s.git.Read(lift)).OpenLines()[1]
	patches[0].Fragments = append(patches[0].Fragments, page.Fragment{Target: "record:open", Old: "\n" + line, New: ""})
	s.refused("gated", "takes a line")(s.Repair(t.Context(), s.as("wes"), next.Round, patches))

	s.edit("door shut", "door locked")
	s.run(council.Clean, "r r r r r r")
}

func TestACureThatClashedKeepsItsLineAndHoldsNothingUp(t *testing.T) {
	s := newSitting(t, "", "", func(string, string) string { return nothingFound })
	round, ids := s.roundOf([3]string{"[Call]", "Summons", "Calls"}, [3]string{"[Call]", "Summons the", "Sends the"})
	s.ok(s.repair(round))
	if outcome, text := s.run(council.Clean, "r r r"), s.git.Read(lift); outcome.Open != 1 || !strings.Contains(text, ids[1]) {
		t.Errorf("got %+v, and the page\n%s", outcome, text)
	}
	s.audited(council.Fail, "")
}

func TestAGivenUpRoundsFindingsReachTheLedgerOnce(t *testing.T) {
	w := newWorld(t, "round_budget: 9")
	again := [3]string{"Operation 1", "EXCEEDS", "REACHES"}
	_, sorted := w.roundOf([3]string{"Invariant 1.2", "shut", "locked"}, again)
	w.edit("Summons", "Calls")
	unsorted := w.report(w.freeze(), "grid", grave, slight)
	w.edit("Calls", "Sends")
	round, _ := w.roundOf(again)
	bare := w.draft(round)
	bare[1].Fragments = bare[1].Fragments[:1]
	w.refused("unresolved", "given up")(w.Repair(t.Context(), w.as("wes"), round.Round, bare))
	w.ok(w.repair(round))
	w.ok(w.repair(w.quietRound()))
	for id, want := range map[string]int{sorted[0]: 1, sorted[1]: 0, unsorted[0]: 1, unsorted[1]: 0} {
		if text := w.git.Read(lift); strings.Count(text, id) != want {
			t.Errorf("want %d of %s in\n%s", want, id, text)
		}
	}
}

func TestARevokedMaintainersRulingIsAskedForAgain(t *testing.T) {
	w := newWorld(t, "round_budget: 1")
	round := w.curedRound("Invariant 1.2", "shut", "locked")
	for range 2 {
		w.refused("budget-spent", "")(w.Freeze(t.Context(), w.as("wes"), lift, council.AtHead))
		w.refused("gated", "")(w.repair(round))
		for _, q := range w.queued("budget-spent gated") {
			w.ruleOn(q)
		}
		w.queued("repair-owed")
		w.asOwner(func(s *kernel.Session) kernel.Decision {
			return authority.ChangeActor(s, w.as("owner"), "max", "revoke", value.Object{})
		})
		w.asOwner(func(s *kernel.Session) kernel.Decision {
			return authority.ChangeActor(s, w.as("owner"), "max", "enrol", value.Object{
				"keys": []any{kernel.KeyText(w.as("max").Key.PublicKey())}, "roles": []any{"maintainer"}, "attributes": value.Object{},
			})
		})
	}
}

func TestTheRulingIsAskedOfTheCureThatNeedsIt(t *testing.T) {
	for _, c := range [][3]string{
		{"Decisions", "luggage", "cost"}, {"Composes", "## Composes", "# Withdrawn\n\n## Composes"}, {"[Call]", "Summons", "> ## Intent\n> Summons"},
	} {
		w := newWorld(t, "")
		round, ids := w.roundOf(c)
		w.refused("gated", "")(w.repair(round))
		q := w.queued("gated")[0]
		if q.Patch.Finding != ids[0] {
			t.Fatalf("%q: it asks about %+v", c, q.Patch)
		}
		w.ruleOn(q)
		w.ok(w.repair(round))
		w.audited(council.Fail, "")
	}
}

func TestThePolicyAndTheAuditAgreeOnAClaimsHeading(t *testing.T) {
	for heading, claim := range map[string]bool{
		"#### 3. **INTENT**:": true, `#### 🔒 [Intent](a.md) <a id="i"></a>`: true, "#### What *it* is {#what}": true,
		"> ## Intent": true, "> > Intent\n> > ---": true, "#### Intent 2": false, "> ## Note": false,
	} {
		guarded, unguarded := newWorld(t, ""), newWorld(t, "", "claim-changed")
		var landed []bool
		for _, w := range []*world{guarded, unguarded} {
			w.edit("Summons", heading+"\n> Summons")
			target := "[Call]"
			if name, plain := strings.CutPrefix(heading, "#### "); plain {
				target = "heading:" + name
			}
			landed = append(landed, must(w.repair(w.curedRound(target, "Summons", "Calls"))).OK)
		}
		if landed[0] == claim || !landed[1] {
			t.Errorf("%q: landed %v", heading, landed)
		}
		unguarded.audited(council.Fail, map[bool]string{true: "3.1"}[claim])
	}
}

func TestOnlyTheTextThatIsCheckedOutIsCalledClean(t *testing.T) {
	s := newSitting(t, "", "", func(string, string) string { return nothingFound })
	s.run(council.Clean, "r r r")
	s.git.Git("checkout", "-q", "-b", "other")
	s.run(council.Clean, "r r r")
	s.git.Write(lift, strings.Replace(s.git.Read(lift), "Summons", "Calls", 1))
	s.run(council.Stopped, "r r r")
	s.git.Commit(lift, s.git.Read(lift))
	s.run(council.Stopped, "r r r")
}

func TestATriagerIsToldOfCRLF(t *testing.T) {
	w := newWorld(t, "")
	for _, want := range []bool{false, true} {
		if told := strings.Contains(must(w.Brief(t.Context(), w.freeze().Round, "first")).Text(), "end in CR LF"); told != want {
			t.Errorf("told: %v", told)
		}
		w.git.Commit(lift, strings.ReplaceAll(w.git.Read(lift), "\n", "\r\n"))
	}
}

func TestARunSaysThatAPageHasNoClaims(t *testing.T) {
	for settings, want := range map[string]bool{"": false, "claims: {families: [], headings: [Guarantees]}": true} {
		s := newSitting(t, settings, "", func(string, string) string { return nothingFound })
		if got := s.run(council.Clean, "r r r"); got.Unguarded != want {
			t.Errorf("%s: got %+v", settings, got)
		}
	}
}
