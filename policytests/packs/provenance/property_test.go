package provenance_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

const settings = `{use: [provenance], settings: {provenance: {effects: {enabled: true, ceiling: irreversible}}}}`

// A world sends random transitions, and remembers by itself what those that passed must mean.
type world struct {
	*kt.Journal
	t      *testing.T
	random *rand.Rand
	// passed counts the passes of each action, over all worlds.
	passed map[string]int

	authored, fallen map[string]bool
	parents          map[string][]string
	depths           map[string]int
	effects          map[string]*effect
}

type effect struct{ actuator, proposer, approver, strength string }

func (w *world) pick(among ...string) string { return among[w.random.IntN(len(among))] }

func (w *world) actor() string { return w.pick("owner", "owner", "second", "bot", "eye", "stranger") }

func (w *world) claim() string { return fmt.Sprint("c", w.random.IntN(12)) }

func isOwner(actor string) bool { return actor == "owner" || actor == "second" }

// passes sends a transition, now and then without the signature that its actor needs.
func (w *world) passes(register, key, action, actor, body string, args ...any) bool {
	line := strings.Join([]string{register, key, action, actor, fmt.Sprintf(body, args...)}, " ")
	forged := w.random.IntN(10) == 0 && actor != "stranger"
	d := w.Act(actor, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		if forged {
			signer.Key = nil
		}
		t := kt.Parse(w.t, line)
		if action == "execute" {
			t.Via = "provenance"
		}
		return s.SubmitSigned(signer, t), nil
	})
	if d.Err != nil || forged && d.Verdict == facts.Pass {
		w.t.Fatalf("%s: %s", line, d.AppendJSON(nil, "", 0))
	}
	if d.Verdict == facts.Pass {
		w.passed[action]++
	}
	return d.Verdict == facts.Pass
}

func (w *world) moveClaim() {
	key, actor := w.claim(), w.actor()
	class := w.pick("authored-solo", "authored-solo", "authored-dialogue", "curated", "observed", "interpreted", "derived-stratum", "derived-stratum")
	switch w.random.IntN(9) {
	case 0:
		if w.passes("claims", key, "assert", actor, `{"class":%q,"text":%q}`, class, key) {
			w.authored[key] = strings.HasPrefix(class, "authored-") && isOwner(actor)
		}
	case 1, 2, 3:
		parents, depth, grounding := []string{w.claim(), w.claim()}, 1, 0.0
		parents[1] = w.pick(parents...)
		for _, parent := range parents {
			depth = max(depth, w.depths[parent]+1)
			if w.authored[parent] {
				grounding += 0.5
			}
		}
		if w.passes("claims", key, "derive", actor, `{"text":"x","parents":[%q,%q],"depth":%d,"grounding":%g,"confidence":0%s}`,
			parents[0], parents[1], depth, grounding, w.pick("", "", "", `,"class":"authored-solo"`)) {
			w.parents[key], w.depths[key] = parents, depth
		}
	case 4:
		if w.passes("claims", key, "supersede", actor, `{"conclusion":%q,"warrant":"w"}`, w.claim()) {
			w.fallen["superseded "+key] = true
		}
	case 5, 6:
		if verdict := w.pick("novel_useful", "novel_useful", "plausible", "wrong"); w.passes("claims", key, "verdict", actor, `{"verdict":%q}`, verdict) {
			w.fallen[key] = verdict == "wrong"
		}
	default:
		w.passes("claims", key, "promote", actor, `{"class":%q}`, w.pick(class, "derived-stratum"))
	}
}

func (w *world) moveEffect(constitution string) {
	key, actor := fmt.Sprint("e", w.random.IntN(3)), w.actor()
	switch e := w.effects[key]; w.random.IntN(7) {
	case 0:
		if actuator := w.pick("draft_reply", "send_email"); w.passes("effects", key, "propose", actor, `{"actuator":%q,"params":{}}`, actuator) {
			w.effects[key] = &effect{actuator: actuator, proposer: actor}
		}
	case 1:
		if strength := w.pick("none", "light", "full"); w.passes("effects", key, "approve", actor, `{"strength":%q}`, strength) {
			e.approver, e.strength = actor, strength
		}
	case 2, 3:
		w.passes("effects", key, "grant", actor, `{"holder":"bot","scope":%q,"expires":"2199-01-01T00:00:00Z"}`, w.pick("draft:reply", "send:email"))
	case 4:
		w.passes("effects", key, "attest", actor, `{"constitution":%q}`, constitution)
	default:
		if w.passes("effects", key, "execute", w.pick("bot", actor), `{"constitution":%q}`, constitution) {
			covered := e.strength == "full" || e.strength == "light" && e.actuator == "draft_reply"
			if !covered || !isOwner(e.approver) || e.approver == e.proposer {
				w.t.Fatalf("%s was executed without its approval: %+v", key, e)
			}
			e.approver = "" // an approval is good for one execution
		}
	}
}

func (w *world) checkClaims(r *provenance.Reader) error {
	var got, want []string
	for _, c := range r.Mirror() {
		got = append(got, c.Key)
	}
	for key, authored := range w.authored {
		if authored && !w.fallen[key] && !w.fallen["superseded "+key] {
			want = append(want, key)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		return fmt.Errorf("the mirror holds %v, and the active authored claims are %v", got, want)
	}
	for key, parents := range w.parents {
		if w.reaches(parents, key, len(w.parents)) {
			return fmt.Errorf("%s rests on itself: %v", key, w.parents)
		}
	}
	return nil
}

func (w *world) reaches(from []string, target string, steps int) bool {
	return steps > 0 && slices.ContainsFunc(from, func(key string) bool { return key == target || w.reaches(w.parents[key], target, steps-1) })
}

func TestNoSequenceTaintsTheMirrorClosesACycleOrSkipsAnApproval(t *testing.T) {
	constitution, passed := fmt.Sprintf("%x", sha256.Sum256([]byte("Be honest."))), map[string]int{}
	for seed := range uint64(25) {
		w := &world{
			Journal: kt.New(t, nil, policy.Bundle{"writ.yaml": settings}), t: t, random: rand.New(rand.NewPCG(seed, 8)), passed: passed,
			authored: map[string]bool{}, fallen: map[string]bool{}, parents: map[string][]string{}, depths: map[string]int{}, effects: map[string]*effect{},
		}
		w.Enrol("second", "owner")
		w.Enrol("bot")
		w.Enrol("eye", "sensor")
		w.Expect(`canon constitution ratify owner {"replaces":null,"sha256":"`+constitution+`"}`, "pass")
		for range 250 {
			w.moveClaim()
			w.moveEffect(constitution)
			if err := w.View(context.Background(), func(s *kernel.Session) error { return provenance.Read(s, w.checkClaims) }); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
	for _, action := range []string{"assert", "derive", "supersede", "verdict", "promote", "execute"} {
		if passed[action] < 5 {
			t.Errorf("too few of %s passed to show anything: %v", action, passed)
		}
	}
}
