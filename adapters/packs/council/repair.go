package council

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/packs/council/page"
	"github.com/writ-policy/writ/kernel"
)

// maxFragments bounds the work of placing a repair on its page.
const maxFragments = 2000

// An intent is all that Repair saw. The policy's schema describes its fields.
type intent struct {
	Round    string `json:"round"`
	Purged   bool   `json:"purged"`
	Page     string `json:"page"`
	Snapshot string `json:"snapshot"`
	Ordinal  int64  `json:"ordinal"`
	Clean    bool   `json:"clean"`
	Claims   claims `json:"claims"`
	// Prose is absent from the first release's intents, which took no rule's title or WHY for a claim.
	Prose       bool           `json:"prose,omitzero"`
	Unavailable string         `json:"unavailable"`
	Branch      string         `json:"branch"`
	Parent      string         `json:"parent"`
	AtHead      string         `json:"at_head"`
	Patches     []page.Effect  `json:"patches"`
	Stated      page.Statement `json:"stated"`
	Opened      []string       `json:"opened"`
	GivenUp     []string       `json:"given_up,omitempty"`
	Fault       string         `json:"fault"`
	Gate        gateReport     `json:"gate"`
	Tree        string         `json:"tree"`
	Spliced     string         `json:"spliced"`
	Diff        []changedFile  `json:"diff"`
}

type changedFile struct {
	Path     string `json:"path"`
	SameMode bool   `json:"same_mode"`
	Blob     string `json:"blob"`
}

// Repair commits a settled round's patches as one change, if the policy lets it.
//
// It asks twice. The first time the gate has not run, and a call that is refused for anything else ends there.
// Then it runs the gate, outside any transaction, and the intent is judged afresh.
func (c *Council) Repair(ctx context.Context, caller kernel.Signer, id string, patches []page.Patch) (Answer, error) {
	var set settings
	var r *round
	if err := c.view(ctx, func(s *session) { set, r = s.settings, s.round(id); c.warm(s) }); err != nil {
		return Answer{}, err
	}
	fragments := 0
	body := &intent{Round: id, Page: r.Page, Snapshot: r.Snapshot, Ordinal: r.Ordinal, Prose: true, Gate: gateReport{Silent: "the gate has not run"}}
	for _, patch := range patches {
		body.Patches, fragments = append(body.Patches, page.Effect{Patch: patch}), fragments+len(patch.Fragments)
	}
	if fragments > maxFragments {
		return Invalid(fmt.Errorf("%d fragments are more than the limit of %d", fragments, maxFragments)), nil
	}
	unbuilt, err := c.observePatches(ctx, set, body, patches)
	body.Unavailable = unavailable(err)

	nonce := mint("", 16)
	var answer Answer
	ready := false
	err = c.update(ctx, caller, func(s *session) {
		if ready = s.check(s.intending(nonce, body)).rule() == "gate-silent"; !ready {
			answer = s.intend(nonce, body)
		}
	})
	if err != nil || !ready {
		return answer, err
	}
	if body.Unavailable = unavailable(unbuilt); body.Unavailable == "" {
		body.Gate = c.runGate(ctx, set.Gate, body.Parent, body.Tree)
	}
	var deadline time.Time
	err = c.update(ctx, caller, func(s *session) {
		bound, err := time.ParseDuration(s.settings.CompletionBound)
		s.fail(err)
		deadline, answer = time.Now().Add(bound), s.intend(nonce, body)
	})
	if err != nil || !answer.OK {
		return answer, err
	}
	return c.commit(ctx, caller, nonce, answer.Seq, body, deadline), nil
}

// warm has Repair's rules compiled while git and the page are read.
func (c *Council) warm(s *session) {
	c.warming.Do(func() { go s.Policy().Warm(commits, "intend") })
}

// observePatches reads the head, places the patches on the page there, and has git build their tree meanwhile.
// A failure to build is returned separately from a failure to read, since the rules report it later.
func (c *Council) observePatches(ctx context.Context, set settings, body *intent, patches []page.Patch) (unbuilt, unread error) {
	if body.Branch, body.Parent, unread = c.head(ctx, set.Branch); unread != nil {
		return nil, unread
	}
	atHead, unread := c.readPage(ctx, body.Parent, body.Page)
	if body.AtHead = atHead.digest; body.AtHead == "" || len(patches) > set.PatchCap {
		return nil, unread
	}
	var building sync.WaitGroup
	building.Go(func() { unbuilt = c.observeTree(ctx, body, []byte(atHead.parsed().Splice(patches))) })
	result := atHead.parsed().Apply(patches)
	body.Patches, body.Stated, body.Opened, body.Fault = result.Effects, result.Stated, result.Opened, result.Fault
	building.Wait()
	return unbuilt, nil
}

// observeTree builds the repair tree, and asks git how it differs from the head.
func (c *Council) observeTree(ctx context.Context, body *intent, repaired []byte) (err error) {
	if body.Tree, err = c.Repo.Replace(ctx, body.Parent, body.Page, repaired); err != nil {
		return err
	}
	changes, err := c.Repo.Diff(ctx, body.Parent, body.Tree)
	for _, change := range changes {
		body.Diff = append(body.Diff, changedFile{quote(change.After.Path), change.Before.Mode == change.After.Mode, change.After.ID})
	}
	body.Spliced = git.BlobID(repaired, body.Parent)
	return err
}

// intending completes the intent with what the journal now says of its round.
func (s *session) intending(nonce string, body *intent) call {
	r := s.round(body.Round)
	body.Purged, body.Clean, body.Claims = r.purged(), s.unblocked(r), s.settings.Claims
	body.GivenUp = nil
	if len(s.leftovers(r)) > 0 { // most repairs have none, and need not read their own history
		for _, f := range s.leftovers(s.withHistory(r)) {
			body.GivenUp = append(body.GivenUp, f.ID)
		}
	}
	return call{commits, nonce, "intend", body}
}

// intend submits the intent, and puts to the maintainer a refusal that only a person can clear.
func (s *session) intend(nonce string, body *intent) Answer {
	answer := s.submit(s.intending(nonce, body))
	r := s.round(body.Round)
	switch {
	case answer.Code == "act-in-flight":
		answer.Invocation = s.inFlight()[0]
	case answer.Code == "gate-red":
		s.escalate(&answer, r.escalation(answer.Code, answer.reasons()))
	case answer.Code == "gated" && answer.rule() != "model-side":
		for _, effect := range body.Patches {
			e := r.escalation("gated", quote("patch "+effect.Patch.ID+" needs a ruling"))
			e.Patches = []page.Effect{effect}
			if s.check(e.call()).rule() != "nothing-gated" && !s.escalate(&answer, e) {
				break
			}
		}
	}
	return answer
}

func (s *session) inFlight() []string { return s.Facts().Keys(commits, "in_flight", "open") }
