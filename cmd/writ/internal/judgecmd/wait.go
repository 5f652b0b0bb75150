package judgecmd

import (
	"time"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

const waitInterval = 150 * time.Millisecond

// awaitAnswers sends each held transition again once that would no longer hold it, or its hold has lapsed.
func awaitAnswers(a *cli.App, journal *kernel.Journal, outcomes []outcome, timeout time.Duration) error {
	began, announced := time.Now(), map[int64]bool{}
	lost := false // if the store was rolled back, a held entry may be gone, and must be sent again
	if a.Outlined() == nil {
		journal.OnHistoryChange(func(_, _ kernel.Head) { lost = true })
	}
	for {
		waiting, resend := false, lost
		lost = false
		for i := range outcomes {
			o := &outcomes[i]
			if o.Verdict == facts.Hold && !announced[o.Seq] {
				announced[o.Seq] = true
				a.Note("%swaiting for `writ answer %d pass|hold|refuse`", reports.PaletteFor(a.ErrOut).Decision(&o.Decision), o.Seq)
			}
			if o.Verdict == facts.Hold {
				if err := resendIfDue(a, journal, o, resend); err != nil {
					return err
				}
			}
			waiting = waiting || o.Verdict == facts.Hold
		}
		if !waiting || timeout > 0 && time.Since(began) > timeout {
			return nil
		}
		time.Sleep(waitInterval)
	}
}

func resendIfDue(a *cli.App, journal *kernel.Journal, o *outcome, due bool) error {
	t := *o.held
	t.At = time.Time{}
	stands, err := holdStands(a, journal, t, o)
	if err != nil || stands && !due {
		return err
	}
	decisions, err := a.Backend().Append(journal, t)
	if err == nil {
		o.Decision = decisions[0]
	}
	return err
}

// holdStands reports whether a transition would still be held, and its hold can still be answered.
func holdStands(a *cli.App, journal *kernel.Journal, t kernel.Transition, o *outcome) (stands bool, err error) {
	if client := a.Outlined(); client != nil {
		decisions, err := client.Check(a.Ctx, t)
		if err != nil || decisions[0].Verdict != facts.Hold {
			return false, err
		}
		// This sender may not see answers, so it renews a hold whose findings have changed. Findings that tell the time
		// change without end, so each renewal waits twice as long as the last.
		if time.Since(o.renewed) < waitInterval<<o.renewals || !authority.ObjectsAnew(o.Findings, decisions[0].Findings) {
			return true, nil
		}
		o.renewed, o.renewals = time.Now(), o.renewals+1
		return false, nil
	}
	err = journal.View(a.Ctx, func(s *kernel.Session) error {
		// The hold may have lapsed, or another sender of the same transition may have used its answer.
		for held := range s.Facts().Held(t.Register, t.Key, 0) {
			if held.First > o.Seq || held.Latest < o.Seq {
				continue
			}
			if own, latest := s.Facts().Entry(o.Seq), s.Facts().Entry(held.Latest); own != nil && latest != nil && own.Digest() == latest.Digest() {
				now := s.Judge(t)
				stands = now.Verdict == facts.Hold && !authority.Outgrown(s, latest, &now)
			}
		}
		return nil
	})
	return stands, err
}
