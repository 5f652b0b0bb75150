package cli

import (
	"cmp"
	"time"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

// local judges in this process, on a file or a database.
type local struct{ app *App }

func (l local) open() (facts.Store, error) { return l.app.Location().Open(l.app.Ctx) }

func (local) NeedStore() error { return nil }

func (l local) OpenForHook() (hooks.Journal, error) {
	store, err := l.app.OpenStore()
	if err != nil {
		return nil, err
	}
	journal, err := kernel.Open(l.app.Ctx, store)
	return hooks.Local{Journal: journal}, err
}

func (l local) Append(journal *kernel.Journal, transitions ...kernel.Transition) ([]kernel.Decision, error) {
	return journal.Append(l.app.Ctx, transitions...)
}

func (l local) Update(journal *kernel.Journal, work func(*kernel.Session) error) (remote.Outcome, error) {
	return remote.Outcome{}, journal.Update(l.app.Ctx, work)
}

func (l local) AppendRows(journal *kernel.Journal, rows Rows, each EachRow, written Written) error {
	return journal.Update(l.app.Ctx, func(s *kernel.Session) error {
		s.Advance(time.Time{})
		before := s.Head().Size
		if err := l.app.SubmitRows(s, rows, each); err != nil {
			return err
		}
		return written(before, s.Head().Size)
	})
}

func (l local) AppendAtomic(journal *kernel.Journal, rows Rows, each EachRow, written Written) error {
	var places []files.Row
	var before, after int64
	decisions, err := journal.UpdateAtomic(l.app.Ctx, func(s *kernel.Session) (decisions []kernel.Decision, err error) {
		s.Advance(time.Time{})
		before = s.Head().Size
		err = l.app.SubmitRows(s, rows, func(row *files.Row, d *kernel.Decision) error {
			places = append(places, files.Row{Source: row.Source, Line: row.Line})
			decisions = append(decisions, *d)
			return nil
		})
		after = s.Head().Size
		return decisions, err
	})
	if err != nil {
		return err
	}
	for i := range decisions {
		if !decisions[i].Passed() {
			after = before
		}
	}
	return cmp.Or(handOver(places, decisions, each), written(before, after))
}

func (l local) CheckRows(s *kernel.Session, rows Rows, each EachRow) error {
	return l.app.SubmitRows(s, rows, each)
}

// SubmitRows judges rows in order, in a session of this process.
func (a *App) SubmitRows(s *kernel.Session, rows Rows, each EachRow) error {
	progress := reports.NewProgress(a.ErrOut, "transitions judged")
	defer progress.Clear()
	return kernel.SubmitAll(s, rows, func(row *files.Row) *kernel.Transition { return &row.Transition }, func(row *files.Row, d *kernel.Decision) error {
		progress.Step()
		if a.Out.Available() < 8<<10 {
			progress.Clear() // results are about to reach the terminal
		}
		return each(row, d)
	})
}

func handOver(rows []files.Row, decisions []kernel.Decision, each EachRow) error {
	for i := range decisions {
		if err := each(&rows[i], &decisions[i]); err != nil {
			return err
		}
	}
	return nil
}
