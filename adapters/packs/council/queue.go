package council

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/writ-policy/writ/adapters/packs/council/page"
	"github.com/writ-policy/writ/kernel"
)

// A Question waits in the maintainer's queue. Escalations of one subject are one question.
type Question struct {
	// Seq is the latest entry that raised it, and Times how many did.
	Seq   int64 `json:"seq"`
	Times int   `json:"times"`
	// Cause is budget-spent, malformed, gated, gate-red, hook-rejected, escalated, repair-owed or unanswered.
	Cause      string `json:"cause"`
	Page       string `json:"page"`
	Round      string `json:"round,omitempty"`
	Invocation string `json:"invocation,omitempty"`
	// Seat is that of the member whose answer was malformed twice.
	Seat   string      `json:"seat,omitempty"`
	Patch  *page.Patch `json:"patch,omitempty"`
	Detail string      `json:"detail"`
	// Asks says what to do, with a line for each choice.
	Asks string `json:"asks"`
}

// Queue lists what waits for the maintainer, oldest first.
func (c *Council) Queue(ctx context.Context) ([]*Question, error) {
	v, err := c.survey(ctx, "")
	return v.questions, err
}

// ask gathers the open questions, and adds each to what its round is owed.
func (v *survey) ask(s *session) {
	for _, attempts := range v.invocations {
		for _, i := range attempts {
			nonce := i.record.Key
			if i.record.State == "escalated" && i.record.Purged == 0 {
				v.questions = append(v.questions, &Question{
					Seq: i.record.Head, Times: 1, Cause: "escalated", Page: i.Page, Round: i.Round, Invocation: nonce,
					Detail: fmt.Sprintf("invocation %s closed with no commit to show: %s", nonce, i.Reason),
					Asks:   fmt.Sprintf("say what happened: writ council resolve %s --abandon REASON, or --commit ID", nonce),
				})
			}
		}
	}
	for i, r := range v.rounds {
		v.questions = append(v.questions, s.questions(r.record.Key, r, v.standings[r.record.Key])...)
		if last := i+1 == len(v.rounds) || v.rounds[i+1].Page != r.Page; last {
			v.questions = append(v.questions, s.questions(pageKey(r.Page), r, nil)...)
		}
	}
	for _, q := range v.questions {
		if st := v.standings[q.Round]; st != nil {
			st.Owed = append(st.Owed, Duty{"maintainer", q.Cause, q.Invocation, q.Detail})
		}
	}
	for _, r := range v.rounds {
		if st := v.standings[r.record.Key]; st.State == "settled" && len(st.Owed) == 1 {
			v.questions = append(v.questions, &Question{
				Seq: r.record.Head, Times: 1, Cause: "repair-owed", Page: r.Page, Round: st.Round,
				Detail: "the round has settled, and its records are not committed", Asks: "have the writer run: writ council repair " + st.Round,
			})
		}
	}
	slices.SortFunc(v.questions, func(a, b *Question) int { return cmp.Compare(a.Seq, b.Seq) })
}

// questions returns the escalations under one key that nothing has answered.
func (s *session) questions(key string, r *round, st *Standing) (open []*Question) {
	if st != nil && st.State == "open" {
		open = s.queuedAnswers(r, st.Owed)
	}
	bySubject := map[string]*Question{}
	for _, entry := range s.Facts().Record(escalations, key).History() {
		var e escalation
		s.into(entry.Body, &e)
		if entry.Erased || !s.unanswered(e, r, st) {
			continue
		}
		q := &Question{Seq: entry.Seq, Times: 1, Cause: e.Cause, Page: e.Page, Round: e.Round, Detail: e.Detail}
		subject := e.Cause + e.Pass
		switch e.Cause {
		case "budget-spent":
			q.Asks = fmt.Sprintf("allow one more round: writ council rule --entry %d", q.Seq)
		case "gated":
			q.Patch, q.Asks = &e.Patches[0].Patch, fmt.Sprintf("admit this patch: writ council rule --entry %d", q.Seq)
			if st.State == "stale" {
				q.Detail += "; the page has changed since, so it lands only if the next round has it too"
				q.Asks = fmt.Sprintf("go on, with an open line unless that round has it: writ council rule --entry %d", q.Seq)
			}
			if q.Patch.Finding != "" {
				q.Asks += fmt.Sprintf("\nor decline it: writ council decline %s %s --reason TEXT", e.Round, q.Patch.Finding)
			}
			subject = fmt.Sprintf("%q", q.Patch.Fragments)
		case malformed:
			q.Asks = "have the pass run again"
		default:
			q.Asks = "mend what refuses the commit, then have the writer run: writ council repair " + e.Round + orDecline(r)
		}
		if earlier := bySubject[subject]; earlier != nil {
			q.Times += earlier.Times
			*earlier = *q
		} else {
			bySubject[subject], open = q, append(open, q)
		}
	}
	return open
}

// unanswered reports whether an escalation still asks something. A ruling answers it, or the work moves past it.
func (s *session) unanswered(e escalation, r *round, st *Standing) bool {
	latest := e.Ordinal == s.count(rounds, "frozen", e.Page)
	switch e.Cause {
	case "budget-spent":
		ruled, _ := s.rulingsUnder(pageKey(e.Page))
		last := ruled[max(0, len(ruled)-1):]
		return latest && e.Ordinal-s.count(commits, "cleared", e.Page) >= s.settings.RoundBudget &&
			!slices.ContainsFunc(last, func(r recordedRuling) bool { return r.Latest == e.Ordinal && s.inOffice(r) })
	case malformed:
		run := slices.DeleteFunc(slices.Clone(r.verdicts), func(v reportBody) bool { return v.Report.Pass != e.Pass })
		return latest && len(run) > 0 && run[len(run)-1].Report.Verdict == malformed
	case "gated":
		// An edit to the page is no answer to a finding.
		patch := e.Patches[0].Patch
		waits := st.State == "settled" || st.State == "stale" && latest && patch.Finding != ""
		return waits && lastWord(s.rulingsInForce(e.Round), patch) == nil
	}
	return st.State == "settled"
}

// orDecline offers to leave each of a round's cures out.
func orDecline(r *round) (choices string) {
	for _, f := range r.findings {
		if t := f.settled(); t.Disposition == "cure" && t.Side != "model" && len(t.Patch.Fragments) > 0 {
			choices += fmt.Sprintf("\nor decline the cure in %q: writ council decline %s %s --reason TEXT", t.Patch.Fragments[0].Target, r.record.Key, f.ID)
		}
	}
	return choices
}

// RuleOn gives what the question in this entry asks for, and says what that is: a patch, a round, or a new answer.
func (c *Council) RuleOn(ctx context.Context, caller kernel.Signer, seq int64) (answer Answer, q *Question, err error) {
	questions, err := c.Queue(ctx)
	for _, q := range questions {
		switch {
		case q.Seq != seq:
		case q.Seat != "":
			answer, err = c.reopen(ctx, caller, q.Round, q.Seat)
			return answer, q, err
		case q.Cause == "gated" || q.Cause == "budget-spent":
			answer, err = c.Rule(ctx, caller, Ruling{Page: q.Page, Round: q.Round, Patch: q.Patch})
			return answer, q, err
		}
	}
	return Answer{}, nil, cmp.Or(err, fmt.Errorf("entry %d asks for no ruling; `writ council queue` lists those that do", seq))
}
