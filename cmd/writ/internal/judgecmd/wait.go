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
	stands, err := holdStands(a, journal, t, o.Seq)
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
func holdStands(a *cli.App, journal *kernel.Journal, t kernel.Transition, held int64) (stands bool, err error) {
	if client := a.Outlined(); client != nil {
		decisions, err := client.Check(a.Ctx, t)
		return err == nil && decisions[0].Verdict == facts.Hold, err
	}
	err = journal.View(a.Ctx, func(s *kernel.Session) error {
		now, e := s.Judge(t), s.Facts().Entry(held)
		stands = now.Verdict == facts.Hold && s.Facts().Record(t.Register, t.Key).Revised() <= held && e != nil && !authority.Outgrown(s, e, &now)
		return nil
	})
	return stands, err
}
