package fleet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/facts/value"
)

// A link is a symbolic one, with both paths from the top of a checkout.
type link struct{ from, to string }

type links []link

func linksIn(checkout string) (found links, err error) {
	top, err := filepath.EvalSymlinks(checkout)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		target, _ := filepath.EvalSymlinks(filepath.Join(top, name)) // a broken link leads to no file
		if inside, isInside := strings.CutPrefix(target, top+"/"); isInside {
			found = append(found, link{name, inside})
		}
		return nil
	})
	return found, err
}

// allNames lists files, also under the names that the links give them.
func (all links) allNames(files []string) []string {
	names := []string{}
	for _, file := range files {
		names = append(names, strings.ToValidUTF8(file, "?"))
		for _, l := range all {
			if rest, isUnder := strings.CutPrefix(file, l.to); isUnder && (rest == "" || rest[0] == '/') {
				names = append(names, strings.ToValidUTF8(l.from+rest, "?"))
			}
		}
	}
	return names
}

// observeChanges notes what the work has changed, and which of that the gate leads to. checkout has the work's commit.
func (g *gateRun) observeChanges(ctx context.Context, checkout git.Repo, prefix, commit string, seen value.Object) error {
	if _, err := checkout.Resolve(ctx, g.base); g.base == "" || errors.Is(err, git.ErrNotFound) {
		seen["no_base"] = true
		return nil
	}
	merged, mergedErr := g.mergedMain(ctx, commit)
	links, linksErr := linksIn(checkout.Dir)
	if err := cmp.Or(mergedErr, linksErr); err != nil {
		return err
	}
	changes, err := ownChanges(ctx, checkout, g.base, merged, commit)
	if err != nil {
		return err
	}
	var changed, reached, made []string
	var added []git.File
	for _, change := range changes {
		changed = append(changed, change.After.Path)
		if change.Before.Mode == "000000" {
			added = append(added, change.After)
		}
	}
	slices.Sort(changed)
	for _, start := range slices.Compact([]string{g.base, cmp.Or(merged, g.base)}) {
		old, err := checkout.Files(ctx, start)
		if err != nil {
			return err
		}
		t := newTrail(g.settings, prefix, old, added, links)
		if err := t.follow(ctx, checkout); err != nil {
			return err
		}
		for _, f := range t.files {
			if _, isChanged := slices.BinarySearch(changed, f.Path); isChanged && f.isGates {
				reached = append(reached, f.Path)
			}
		}
		made = append(made, t.madeTargets()...)
	}
	seen["changed"], seen["reached"], seen["targets"] = links.allNames(changed), distinctNames(reached), distinctNames(made)
	return nil
}

func distinctNames(files []string) []string {
	slices.Sort(files)
	return links{}.allNames(slices.Compact(files))
}

// ownChanges compares a file with main's, if main has changed it up to the commit merged, and else with the base's.
func ownChanges(ctx context.Context, repo git.Repo, base, merged, commit string) ([]git.Change, error) {
	sinceBase, err := repo.Diff(ctx, base, commit)
	if err != nil || merged == "" {
		return sinceBase, err
	}
	fork, err := repo.LastShared(ctx, base, merged)
	if err != nil || fork == "" {
		return sinceBase, err
	}
	mains, mainsErr := repo.Diff(ctx, fork, merged)
	sinceMain, err := repo.Diff(ctx, merged, commit)
	isMains := map[string]bool{}
	for _, change := range mains {
		isMains[change.After.Path] = true
	}
	return slices.Concat(
		slices.DeleteFunc(sinceBase, func(c git.Change) bool { return isMains[c.After.Path] }),
		slices.DeleteFunc(sinceMain, func(c git.Change) bool { return !isMains[c.After.Path] }),
	), cmp.Or(mainsErr, err)
}

// mergedMain gives the latest commit of the main branch that the work has, or "". That branch is the workspace's or,
// where the work is done in the workspace itself, main or master.
func (g *gateRun) mergedMain(ctx context.Context, commit string) (string, error) {
	workspace := git.Repo{Dir: g.Workspace}
	ours, oursErr := workspace.Folders(ctx)
	theirs, theirsErr := g.work.Folders(ctx)
	if err := cmp.Or(oursErr, theirsErr); err != nil || !sameFile(ours.Shared, theirs.Shared) {
		return "", err
	}
	isApart, branches := !sameFile(ours.Top, theirs.Top), []string{"main", "master"}
	// A person may have checked the work out to look at it.
	if branch, err := workspace.Branch(ctx); isApart && err == nil && !strings.HasPrefix(branch, branchOf("")) {
		branches = []string{branch}
	}
	for _, branch := range branches {
		tip, err := workspace.Head(ctx, branch)
		if errors.Is(err, git.ErrNotFound) {
			continue
		} else if err != nil {
			return "", err
		}
		merged, err := workspace.LastShared(ctx, commit, tip)
		if err != nil || isApart && g.work.Dir != "" {
			return merged, err
		}
		// Work by hand may itself have been committed to that branch, so only what a merge has brought in is main's.
		line, err := workspace.FirstParents(ctx, g.base, commit)
		if err != nil || slices.Contains(line, merged) {
			return "", err
		}
		return merged, nil
	}
	return "", nil
}
