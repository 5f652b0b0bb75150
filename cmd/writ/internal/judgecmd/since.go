package judgecmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/policytests/tools/since"
	"github.com/writ-policy/writ/policytests/tools/suite"
)

// sinceFlags make `check` judge what a branch adds to registers that are kept in git.
type sinceFlags struct {
	revision string
	actors   []string
}

// policySince is the policy at the base commit, so that a change cannot loosen the policy that judges it.
func policySince(a *cli.App, base *git.Snapshot, folder string) (*kernel.Policy, error) {
	if _, err := fs.Stat(base.Folder(folder), "."); errors.Is(err, fs.ErrNotExist) {
		a.Note("writ: the base commit has no %s, so today's policy judges", reports.Line(folder))
		return workspace.Load(folder)
	}
	_, setup, err := suite.OpenBasePolicy(base.Folder, folder)
	if err != nil {
		return nil, fmt.Errorf("at the base commit: %w", err)
	}
	if workspace.Drifted(folder, setup.Policy) {
		a.Note("writ: %s differs from the base commit's, which is the one that judges; `writ review` shows the change", reports.Line(folder))
	}
	return setup.Policy, nil
}

func checkSince(a *cli.App, f *sinceFlags, g *cli.GroundFlags, in *cli.InputFlags, paths []string, assumeSigned bool) error {
	if f.revision == "" || len(paths) == 0 || len(in.Set) > 0 {
		return errors.New("usage: writ check --since REV [--actor-is NAME]… FILE|FOLDER…")
	}
	base, err := a.Snapshot(f.revision, true)
	if err != nil {
		return err
	}
	p, err := policySince(a, base, cmp.Or(g.Policies, workspace.Policies))
	if err != nil {
		return err
	}
	options, err := in.Options(p, in.As)
	if err != nil {
		return err
	}
	rows, err := since.Compare(base, paths, options)
	if err != nil {
		return err
	}
	for _, row := range rows.Added {
		if err := options.CheckFields(p, &row.Row); err != nil {
			return err
		}
	}
	return a.OnFacts(p, g.Facts, in, func(s *kernel.Session) error {
		for _, row := range rows.Old {
			if err := row.AssumeIn(s); err != nil {
				return fmt.Errorf("at the base commit: %w", err)
			}
		}
		s.AssumeSigned = assumeSigned
		var tally reports.Tally
		report := a.Verdicts(a.Out)
		for _, row := range rows.Added {
			d, err := row.Submit(s, f.actors)
			if err != nil {
				return err
			}
			if err := reportRow(report, &tally)(&row.Row, &d); err != nil {
				return err
			}
		}
		a.Exit = tally.ExitCode()
		return report.Close(fmt.Sprintf("%s; after %s", &tally, reports.Count(len(rows.Old), "old row")))
	})
}
