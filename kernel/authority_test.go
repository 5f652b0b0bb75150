package kernel_test

import (
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

func claims(gate string) policy.Bundle {
	return policy.Bundle{"claims.yaml": `register: claims
actions:
  submit: {from: [new], to: open, schema: &amount {properties: {amount: {type: number}}}}
  edit: {schema: *amount}
  approve: {}
  retract: {}
  pay:
    evidence: [{id: approved, action: approve, ` + gate + `}]
  rush: {}
rules:
  - {id: large, on: [rush], require: record.fields.amount < 100, effect: hold}
  - {id: odd, on: [rush], require: record.fields.amount != 13, waivable: maintainer}`}
}

func newClaims(t *testing.T, gate string) *kt.Journal {
	j := kt.New(t, nil, claims(gate))
	j.Enrol("ann", "reviewer")
	j.Enrol("bob", "reviewer")
	j.Enrol("mia", "maintainer")
	j.Expect(`claims c submit ann {"amount":500}`, "pass")
	return j
}

func says(t *testing.T, d kernel.Decision, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(d.Findings[0].Message, part) {
			t.Errorf("%q does not say %q", d.Findings[0].Message, part)
		}
	}
}

func TestNamesThatNobodyEnrolledAreNoEvidence(t *testing.T) {
	j := newClaims(t, "count: 2")
	j.Expect("claims c approve ghost1", "pass")
	j.Expect("claims c approve ghost2", "pass")
	says(t, j.Expect("claims c pay clerk", "refuse approved"), "0 of 2", "by ghost1 is unsigned")
}

func TestOnePersonCountsOnce(t *testing.T) {
	j := newClaims(t, "count: 2")
	first, second := j.Signers["bob"], kt.NewSigner(t, "bob")
	keys := []any{kernel.KeyText(first.Key.PublicKey()), kernel.KeyText(second.Key.PublicKey())}
	kt.Expect(t, j.Change("owner", "bob", "update", value.Object{"keys": keys}), "pass")
	kt.Expect(t, j.Change("owner", "twin", "enrol", value.Object{"keys": keys[:1], "roles": []any{}, "attributes": value.Object{}}), "refuse key-taken")
	j.Expect("claims c approve bob", "pass")
	j.Signers["bob"], j.Signers["twin"] = second, first
	j.Expect("claims c approve bob", "pass")
	j.Expect("claims c approve twin", "pass")
	says(t, j.Expect("claims c pay clerk", "refuse approved"), "1 of 2")
}

func TestEvidenceIsForOneUseOfTheRecordAsItStood(t *testing.T) {
	j := newClaims(t, "count: 1")
	j.Expect("claims c approve ann", "pass")
	says(t, j.Expect("claims c pay clerk", "refuse approved"), "by ann is the record's creator's own")
	j.Expect("claims c approve bob", "pass")
	says(t, j.Expect("claims c pay bob", "refuse approved"), "by bob is the sender's own")
	j.Expect(`claims c edit ann {"amount":500.0}`, "pass") // which changes nothing
	j.Expect("claims c pay clerk", "pass")
	j.Expect("claims c pay clerk", "refuse approved")
	j.Expect("claims c approve bob", "pass")
	j.Expect(`claims c edit ann {"amount":900}`, "pass")
	says(t, j.Expect("claims c pay clerk", "refuse approved"), "by bob was given before the edit")
	j.MustVerify()
}

func TestEvidenceEndsWithItsAgeKeyOrRole(t *testing.T) {
	for why, spoil := range map[string]func(*kt.Journal){
		"is too old":                func(j *kt.Journal) { j.Clock = func() time.Time { return time.Now().Add(73 * time.Hour) } },
		"was withdrawn":             func(j *kt.Journal) { j.Send("claims c retract bob") },
		"without the role reviewer": func(j *kt.Journal) { j.Change("owner", "bob", "update", value.Object{"roles": []any{}}) },
		"is revoked":                func(j *kt.Journal) { j.Change("owner", "bob", "revoke", nil) },
		"key that is revoked": func(j *kt.Journal) {
			j.Change("owner", "bob", "update", value.Object{"keys": []any{kernel.KeyText(kt.NewSigner(t, "").Key.PublicKey())}})
		},
	} {
		j := newClaims(t, "role: reviewer, within: 3d, withdrawn_by: retract, match: evidence.body.amount == record.fields.amount")
		j.Expect(`claims c approve bob {"amount":5}`, "pass")
		says(t, j.Expect("claims c pay clerk", "refuse approved"), "does not match")
		j.Expect(`claims c approve bob {"amount":500}`, "pass")
		checked, err := j.Check(t.Context(), kt.Parse(t, "claims c pay clerk"))
		kt.Must(t, err)
		kt.Expect(t, checked[0], "pass")
		spoil(j)
		says(t, j.Expect("claims c pay clerk", "refuse approved"), why)
		j.MustVerify() // what a revoked key signed before stays valid
	}
}

func TestAnAnswerAdmitsOneTransitionOfTheRecordAsItStood(t *testing.T) {
	j := newClaims(t, "count: 1")
	held := j.Expect("claims c rush mia", "hold large")
	kt.Expect(t, j.Answer("mia", held.Seq, facts.Pass), "refuse own-transition")
	kt.Expect(t, j.Answer("bob", held.Seq, facts.Pass), "refuse rung")
	kt.Expect(t, j.Answer("owner", held.Seq, facts.Pass), "pass")
	j.Expect(`claims c rush mia {"other":1}`, "hold large")
	if d := j.Expect("claims c rush mia", "pass"); !strings.HasPrefix(d.Lifted[0].LiftedBy, "answer/") {
		t.Errorf("the verdict does not name its decree: %+v", d)
	}
	held = j.Expect("claims c rush clerk", "hold large")
	j.Expect("claims c rush mia", "hold large")

	kt.Expect(t, j.Answer("owner", held.Seq, facts.Refuse), "pass")
	kt.Expect(t, j.Answer("mia", held.Seq, facts.Pass), "refuse outranked")
	j.Expect("claims c rush clerk", "refuse large decree")
	kt.Expect(t, j.Answer("owner", held.Seq, facts.Pass), "pass")
	j.Expect(`claims c edit ann {"amount":9000}`, "pass")
	j.Expect("claims c rush clerk", "hold large")
	kt.Expect(t, j.Answer("owner", held.Seq, facts.Pass), "refuse answer-lapsed")
	j.MustVerify()
}

func TestAWaiverDoesNotLiftALaterFreeze(t *testing.T) {
	j := newClaims(t, "count: 1")
	j.Expect(`claims c edit ann {"amount":13}`, "pass")
	kt.Expect(t, j.Decree("owner", authority.Decree{Name: "waiver", Effect: facts.Pass, Actor: "clerk", Lifts: []string{"odd"}}), "pass")
	j.Expect("claims c rush clerk", "pass")
	kt.Expect(t, j.Decree("mia", authority.Decree{Name: "freeze", Effect: facts.Refuse, Register: "claims"}), "pass")
	j.Expect("claims c rush clerk", "refuse decree")
}

func TestTheLadderCannotBeLocked(t *testing.T) {
	j := newClaims(t, "count: 1")
	kt.Expect(t, j.Decree("mia", authority.Decree{Name: "lock", Effect: facts.Refuse, Register: kernel.Decrees}), "refuse ladder-lock")
	kt.Expect(t, j.Decree("mia", authority.Decree{Name: "typo", Effect: facts.Refuse, Action: "pey"}), "refuse decree-scope")
	kt.Expect(t, j.Decree("mia", authority.Decree{Name: "everything", Effect: facts.Refuse}), "pass")
	j.Expect("claims c approve bob", "refuse decree")
	j.Expect("decrees everything repeal owner", "pass")
	j.Expect("claims c approve bob", "pass")
	transition := kernel.Transition{Register: kernel.Decrees, Key: "everything", Action: "use", Actor: "x", Via: "kernel"}
	kt.Expect(t, appendOne(t, j.Journal, transition), "error")
}

func TestABadSignatureChangesNothing(t *testing.T) {
	j, other := newClaims(t, "count: 1"), newClaims(t, "count: 1")
	sign := func(origin string) kernel.Transition {
		signed, err := j.Signers["bob"].Sign(origin, kt.Parse(t, `claims c approve bob {"amount":500}`))
		kt.Must(t, err)
		return signed
	}
	refused := func(transition kernel.Transition, why string) {
		t.Helper()
		size := j.MustVerify().Size
		says(t, kt.Expect(t, appendOne(t, j.Journal, transition), "refuse signature"), why)
		if j.MustVerify().Size != size {
			t.Errorf("it was journaled")
		}
	}
	refused(kt.Parse(t, "claims c approve bob"), "--sign")
	refused(sign(other.Origin()), "not valid for this journal")
	for _, change := range []func(*kernel.Transition){
		func(t *kernel.Transition) { t.Body = value.Object{"amount": int64(501)} },
		func(t *kernel.Transition) { t.Action = "retract" },
		func(t *kernel.Transition) { t.Key = "d" },
		func(t *kernel.Transition) { t.Actor = "ann" },
		func(t *kernel.Transition) { t.Actor = "nobody" },
		func(t *kernel.Transition) { t.ID = "another" },
		func(t *kernel.Transition) { t.Via = "hook" },
		func(t *kernel.Transition) { t.After = new(int64(99)) },
		func(t *kernel.Transition) { t.Salt = "zz" },
		func(t *kernel.Transition) { t.Signature = t.Signature[:200] },
	} {
		transition := sign(j.Origin())
		change(&transition)
		refused(transition, "not valid")
	}
	stated := kt.Parse(t, "claims c approve bob")
	stated.Signed = true
	kt.Expect(t, appendOne(t, j.Journal, stated), "error")

	good, late := sign(j.Origin()), sign(j.Origin())
	// An unsigned refusal in bob's name must not take his id.
	kt.Expect(t, appendOne(t, j.Journal, kernel.Transition{Register: "claims", Key: "c", Action: "bogus", Actor: "bob", ID: good.ID}), "refuse action")
	kt.Expect(t, appendOne(t, j.Journal, good), "pass")
	if !appendOne(t, j.Journal, good).Replayed {
		t.Error("a signature was good twice")
	}
	kt.Expect(t, j.Change("owner", "bob", "revoke", nil), "pass")
	refused(late, "bob is revoked")
	refused(kt.Parse(t, "claims c approve bob"), "bob is revoked")
}

func needing(owners string) policy.Bundle {
	files := claims("count: 1")
	files["writ.yaml"] = "settings: {canon: {policy: {approvals: " + owners + "}}}"
	return files
}

func TestTwoOwnersCannotBeReducedToOneByOne(t *testing.T) {
	j := newClaims(t, "count: 1")
	kt.Expect(t, j.Change("owner", "owner", "revoke", nil), "refuse last-owner")
	kt.Expect(t, j.Change("ann", "ann", "update", value.Object{"roles": []any{"owner"}}), "refuse role")
	kt.Expect(t, j.Ratify("owner", needing("2")), "refuse ratifiable")
	j.Enrol("olga", "owner")
	kt.Expect(t, j.Ratify("owner", needing("2")), "pass")

	kt.Expect(t, j.Ratify("owner", needing("1")), "hold canon-quorum")
	kt.Expect(t, j.Ratify("owner", needing("1")), "hold canon-quorum")
	kt.Expect(t, j.Ratify("mia", needing("1")), "refuse approver")
	promotion := value.Object{"roles": []any{"owner"}}
	kt.Expect(t, j.Change("owner", "ann", "update", promotion), "hold owner-quorum")
	kt.Expect(t, j.Ratify("ann", needing("1")), "refuse approver")
	kt.Expect(t, j.Change("owner", "olga", "update", value.Object{"keys": []any{kernel.KeyText(kt.NewSigner(t, "").Key.PublicKey())}}), "hold owner-quorum")
	kt.Expect(t, j.Change("owner", "olga", "revoke", nil), "refuse owner-quorum last-owner")
	kt.Expect(t, j.Change("olga", "bob", "update", promotion), "hold owner-quorum")
	kt.Expect(t, j.Change("olga", "ann", "update", promotion), "pass")
	kt.Expect(t, j.Ratify("olga", needing("1")), "pass")
	j.MustVerify()
}

func TestRatifyRefusesAPolicyThatTheRecordsDoNotFit(t *testing.T) {
	tasks := func(rest string) policy.Bundle { return policy.Bundle{"tasks.yaml": "register: tasks\n" + rest} }
	j := kt.New(t, nil, board(t))
	j.Expect("tasks done claim ann", "pass")
	j.Expect("tasks done close ann", "pass")
	j.Expect("tasks busy claim ann", "pass")
	says(t, kt.Expect(t, j.Ratify("owner", tasks("actions: {touch: {}}")), "refuse stranded-records"), "tasks claimed")

	failing := kt.Load(t, tasks("actions: {claim: {to: claimed}, close: {}}\nindexes: {closer: record.last.close.actor}"))
	err := j.Update(t.Context(), func(s *kernel.Session) error {
		return authority.Approve(s, j.Signers["owner"], kernel.PolicyCanon, failing.Digest(), failing.Bundle).Err
	})
	if err == nil || !strings.Contains(err.Error(), "tasks/busy: the index closer (tasks.yaml:3) failed") {
		t.Errorf("got %v", err)
	}
	forged := kt.Load(t, board(t)).Bundle
	forged["std/stages.yaml"] += "# changed\n"
	kt.Expect(t, j.Act("owner", func(s *kernel.Session, owner kernel.Signer) (kernel.Decision, error) {
		return authority.Approve(s, owner, kernel.PolicyCanon, forged.Digest(), forged), nil
	}), "error")

	kt.Expect(t, j.Ratify("owner", tasks("actions: {touch: {}}\nstates: [claimed]")), "pass")
	j.Expect("tasks busy touch ann", "pass")
	j.Expect("tasks done touch ann", "refuse terminal")
	j.MustVerify()
}
