package council

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/kernel"
)

// A Runner takes pages through round after round. It remembers nothing: each step is read off the journal, and is
// put to the policy like anyone's call.
type Runner struct {
	// Tell is told of each step, once it is journaled, and of a long wait when it begins.
	Tell func(Step)
	// Progress, if it is a terminal, shows who is awaited.
	Progress io.Writer

	council *Council
	signers map[string]kernel.Signer
	members map[string]member
	lock    *flock.Flock
}

// A Step is one thing that a run has done.
type Step struct {
	Page    string `json:"page"`
	Round   string `json:"round"`
	Actor   string `json:"actor"`
	Message string `json:"message"`
}

// The ways in which a page's run ends.
const (
	Clean   = "clean"
	Waiting = "waiting"
	Stopped = "stopped"
)

// An Outcome says how a page's run has ended.
type Outcome struct {
	Page    string `json:"page"`
	Outcome string `json:"outcome"`
	// Round and Commit are the clean ones.
	Round  string `json:"round,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Open counts the foundational findings that a clean page's Ledger still lists, which no reader sees.
	Open int `json:"open_foundational,omitzero"`
	// Unguarded says that a clean page has no claim, so that no cure of its text needed a ruling.
	Unguarded bool `json:"no_claims,omitzero"`
	// Questions are what it waits for, and Refusal what has stopped it.
	Questions []*Question `json:"questions,omitempty"`
	Refusal   *Answer     `json:"refusal,omitempty"`
}

// NewRunner takes the keys that Setup left in a folder. It checks the settings before any member's time is spent.
func (c *Council) NewRunner(ctx context.Context, keyFolder string) (*Runner, error) {
	var set settings
	err := c.view(ctx, func(s *session) {
		set = s.settings
		if s.olderPack() {
			s.fail(errOlderPack)
		} else if len(set.Gate.Command) == 0 {
			s.fail(errors.New(noGate))
		}
	})
	if err != nil {
		return nil, err
	}
	r := &Runner{council: c, Tell: func(Step) {}, lock: flock.New(filepath.Join(keyFolder, "run.lock"))}
	if r.signers, err = signers(keyFolder); err != nil {
		return nil, err
	}
	if r.members, err = members(set.Members, c.Repo.Dir); err != nil {
		return nil, err
	}
	if alone, err := r.lock.TryLock(); err != nil {
		return nil, err
	} else if !alone {
		return nil, errors.New("another `writ council run` is at work on this journal")
	}
	return r, nil
}

// Close lets another run begin.
func (r *Runner) Close() error { return r.lock.Unlock() }

// A position is where a page stands, by its latest round.
type position struct {
	round     *round
	standing  *Standing
	clean     bool
	inFlight  bool
	questions []*Question
	// next holds the duties that members can be asked for now.
	next []Duty
	// open counts the foundational open lines of a clean page.
	open int
	// unanswered has those of them that nobody has decided on.
	unanswered []*Question
	// unguarded says that a clean page has no claim.
	unguarded bool
	branch    string
}

// maxTries bounds the repairs of one round that git may cut short.
const maxTries = 3

// Run goes on until the page is clean, or only a person can take it further.
func (r *Runner) Run(ctx context.Context, path string) (Outcome, error) {
	path = cleanPath(path)
	tries, spent := map[string]int{}, false
	for {
		at, err := r.council.locate(ctx, path)
		if err != nil {
			return Outcome{}, err
		}
		var answer Answer
		switch {
		case at.inFlight:
			answer, err = r.sweep(ctx)
		case at.clean && len(at.unanswered) > 0:
			return Outcome{Page: path, Outcome: Waiting, Questions: at.unanswered}, nil
		case at.clean:
			return r.cleanOutcome(ctx, path, at)
		case len(at.next) > 0:
			answer, err = r.ask(ctx, at.round, at.next)
		case len(at.questions) > 0:
			return Outcome{Page: path, Outcome: Waiting, Questions: at.questions}, nil
		case at.standing.State == "open":
			answer = refused("unsettled", "round "+at.standing.Round+" is owed nothing that a member can give; see `writ council status`")
		case at.standing.State == "settled":
			tries[at.standing.Round]++
			answer, err = r.repair(ctx, at.round)
			if slices.Contains([]string{"gate-red", "hook-rejected", "mismatch", "unresolved"}, answer.Code) {
				return at.round.unrepairable(answer), err
			}
			passing := slices.Contains([]string{"gated", "stale", "conflict", "act-in-flight", CodeOutcomeUnknown}, answer.Code)
			answer.OK = answer.OK || passing && tries[at.standing.Round] < maxTries
		default:
			// A spent budget leaves a question for the next step to find.
			answer, err = r.freeze(ctx, path)
			answer.OK, spent = answer.OK || answer.Code == "budget-spent" && !spent, answer.Code == "budget-spent"
		}
		if err != nil || !answer.OK {
			return Outcome{Page: path, Outcome: Stopped, Refusal: &answer}, err
		}
	}
}

// cleanOutcome calls a page clean only if the text that the caller has before them is the one that was judged.
func (r *Runner) cleanOutcome(ctx context.Context, path string, at position) (Outcome, error) {
	differs, err := r.council.Repo.CheckoutDiffers(ctx, at.standing.Commit, path)
	if err != nil {
		return Outcome{}, err
	}
	if differs {
		refusal := refused("stale", fmt.Sprintf("the %s that is checked out is not the text that was found clean on the branch %s; commit it there, or check that branch out", path, at.branch))
		return Outcome{Page: path, Outcome: Stopped, Refusal: &refusal}, nil
	}
	return Outcome{Page: path, Outcome: Clean, Round: at.standing.Round, Commit: at.standing.Commit, Open: at.open, Unguarded: at.unguarded}, nil
}

func (c *Council) locate(ctx context.Context, path string) (at position, err error) {
	var attempts []invocation
	set, err := c.settings(ctx)
	if err != nil {
		return at, err
	}
	branch, head, err := c.head(ctx, set.Branch)
	if err != nil {
		return at, err
	}
	atHead, err := c.readPage(ctx, head, path)
	if err != nil {
		return at, err
	}
	err = c.view(ctx, func(s *session) {
		r := s.withHistory(s.nth(path, s.count(rounds, "frozen", path)))
		at = position{round: r, branch: branch, standing: &Standing{}, inFlight: len(s.inFlight()) > 0}
		if !r.readable() {
			return
		}
		for _, nonce := range s.Facts().Keys(commits, "round", r.record.Key) {
			attempts = append(attempts, s.invocation(nonce))
		}
		at.standing = s.standing(r, attempts, atHead.digest)
		switch at.standing.State {
		case "open":
			at.questions, at.next = s.queuedAnswers(r, at.standing.Owed), s.askable(r, at.standing.Owed)
		case "settled":
			// What the gate or a hook refused is tried again, since it may have been mended.
			at.questions = slices.DeleteFunc(s.questions(r.record.Key, r, at.standing), func(q *Question) bool { return q.Cause != "gated" })
		case "stale":
			at.questions = append(s.questions(r.record.Key, r, at.standing), s.questions(pageKey(path), r, nil)...)
		default:
			at.questions = s.questions(pageKey(path), r, nil)
		}
	})
	if err != nil || at.standing.State != Clean {
		return at, err
	}
	repaired, err := c.readPage(ctx, at.standing.Commit, path)
	at.clean = repaired.digest != "" && repaired.digest == atHead.digest
	if at.clean {
		at.open, at.unguarded = repaired.parsed().OpenFoundational(), !repaired.parsed().Has(set.Claims.cover)
		err = c.view(ctx, func(s *session) { at.unanswered = s.stillPutOff(at.round, repaired.parsed()) })
	}
	return at, err
}

func (r *Runner) tell(on *round, seat, format string, args ...any) {
	r.Tell(Step{on.Page, on.record.Key, actorIn(seat), fmt.Sprintf(format, args...)})
}

func (r *Runner) freeze(ctx context.Context, path string) (Answer, error) {
	answer, err := r.council.Freeze(ctx, r.signers[writerSeat], path, AtHead)
	if answer.OK {
		r.Tell(Step{path, answer.Round, actorIn(writerSeat), fmt.Sprintf("froze %s as round %s", path, answer.Round)})
	}
	return answer, err
}

func (r *Runner) repair(ctx context.Context, on *round) (Answer, error) {
	patches, err := r.council.Draft(ctx, on.record.Key, nil)
	if err != nil {
		return Answer{}, err
	}
	done := reports.ShowWait(r.Progress, "running the gate")
	answer, err := r.council.Repair(ctx, r.signers[writerSeat], on.record.Key, patches)
	done()
	if answer.OK {
		r.tell(on, writerSeat, "committed %.12s with %s; the round had %s", answer.Commit, reports.Count(len(patches)-1, "cure"),
			reports.Count(on.foundational(), "foundational finding"))
	}
	if answer.Note != "" {
		r.tell(on, writerSeat, "%s", answer.Note)
	}
	return answer, err
}

// unrepairable is the outcome of a repair that is refused for what its cures do.
func (r *round) unrepairable(answer Answer) Outcome {
	return Outcome{Page: r.Page, Outcome: Waiting, Questions: []*Question{{
		Seq: answer.Seq, Times: 1, Cause: answer.Code, Page: r.Page, Round: r.record.Key, Detail: answer.reasons(),
		Asks: "mend what refuses the commit, and run again" + orDecline(r),
	}}}
}

// sweep closes the intent that a killed run has left, once its time is up.
func (r *Runner) sweep(ctx context.Context) (Answer, error) {
	answer, err := r.council.Sweep(ctx, r.signers[sweeperSeat])
	if err == nil && answer.Code == CodeYoung {
		r.Tell(Step{answer.Page, answer.Round, actorIn(sweeperSeat), "waits out a repair that was cut short: " + answer.reasons()})
		done := reports.ShowWait(r.Progress, "waiting out an unfinished repair")
		answer, err = r.council.SweepWhenDue(ctx, r.signers[sweeperSeat])
		done()
	}
	for _, message := range []string{ClosingText(answer), answer.Note} {
		if answer.OK && answer.Invocation != "" && message != "" {
			r.Tell(Step{answer.Page, answer.Round, actorIn(sweeperSeat), message})
		}
	}
	return answer, err
}
