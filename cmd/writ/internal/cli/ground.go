package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/kernel"
)

// Snapshot opens a revision, or its merge base with HEAD, until the command ends.
func (a *App) Snapshot(revision string, mergeBase bool) (*git.Snapshot, error) {
	var repo git.Repo
	commit, err := repo.Resolve(a.Ctx, revision)
	if err == nil && mergeBase {
		commit, err = repo.MergeBase(a.Ctx, commit)
	}
	if errors.Is(err, git.ErrNotFound) {
		return nil, fmt.Errorf("%w; in a shallow clone, fetch the history first (actions/checkout takes fetch-depth: 0)", err)
	} else if err != nil {
		return nil, err
	}
	snapshot, err := repo.Snapshot(a.Ctx, commit)
	if err == nil {
		a.CloseAtEnd(snapshot)
	}
	return snapshot, err
}

// GroundFlags choose the policy and the history of a command that writes nothing.
type GroundFlags struct {
	Policies string
	Facts    []string
}

func (g *GroundFlags) Add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&g.Policies, "policies", "", "judge by this folder, not by the ratified policy")
	cmd.Flags().StringArrayVar(&g.Facts, "facts", nil, "take the history from this file, not from the store (repeatable)")
}

// Ground runs work in a session that has the policy and the history that the flags choose.
func (a *App) Ground(g *GroundFlags, in *InputFlags, work func(*kernel.Session) error) error {
	var own *kernel.Policy
	a.policies = g.Policies
	storeNamed := a.Store != "" || os.Getenv("WRIT_STORE") != ""
	if folder := g.Policies; folder != "" || len(g.Facts) > 0 && !storeNamed {
		if folder == "" {
			folder = workspace.Policies
		}
		var err error
		if own, err = workspace.Load(folder); err != nil {
			return err
		}
		if len(g.Facts) > 0 {
			return a.OnFacts(own, g.Facts, in, work)
		}
	}
	journal, err := a.OpenJournal()
	if errors.Is(err, fs.ErrNotExist) && len(g.Facts) == 0 {
		return fmt.Errorf("%w; or give the history with --facts FILE, which may be empty", err)
	} else if err != nil {
		return err
	}
	return journal.View(a.Ctx, func(s *kernel.Session) error {
		defer Bound(s)()
		if own == nil {
			a.NoteDrift(s.Policy())
		} else if err := a.Adopt(s, own); err != nil {
			return err
		}
		if len(g.Facts) > 0 {
			return a.OnFacts(s.Policy(), g.Facts, in, work)
		}
		return work(s)
	})
}

func (a *App) OnFacts(p *kernel.Policy, names []string, in *InputFlags, work func(*kernel.Session) error) error {
	s := kernel.NewSession(p)
	defer Bound(s)()
	options, err := in.FixtureOptions(p)
	if err != nil {
		return err
	}
	for row, err := range files.ReadAll(names, options) {
		if err != nil {
			return err
		}
		if err := row.AssumeIn(s); err != nil {
			return err
		}
	}
	return work(s)
}
