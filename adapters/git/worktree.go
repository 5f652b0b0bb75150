package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Folders are the places of one checkout.
type Folders struct {
	// Top is the checkout's own folder, and Prefix the way from there to Dir.
	Top, Prefix string
	// Own holds its index and HEAD, and Shared what it has in common with linked worktrees.
	Own, Shared string
}

// Folders finds the checkout that Dir belongs to.
func (r Repo) Folders(ctx context.Context) (Folders, error) {
	out, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--show-prefix", "--git-dir", "--git-common-dir")
	if err != nil {
		return Folders{}, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return Folders{}, fmt.Errorf("the path %q has a line break in it", r.Dir)
	}
	return Folders{lines[0], lines[1], lines[2], lines[3]}, nil
}

// AddWorktree checks a branch out in a new folder. A branch that does not exist yet begins at start.
func (r Repo) AddWorktree(ctx context.Context, dir, branch, start string) error {
	args := []string{"worktree", "add", "--quiet", "--force", "--", dir, branch}
	if _, err := r.Head(ctx, branch); errors.Is(err, ErrNotFound) {
		args = []string{"worktree", "add", "--quiet", "--force", "-b", branch, "--", dir, start}
	}
	_, err := r.line(ctx, args...)
	return err
}

// Merge brings a commit into the checkout. After a conflict the checkout is as it was, and merged is false.
func (r Repo) Merge(ctx context.Context, commit, message string) (merged bool, err error) {
	_, err = r.line(ctx, "merge", "--quiet", "--ff", "--no-verify", "--no-edit", "--message", message, "--end-of-options", commit)
	if exitedWith(err, 1) {
		_, err = r.line(ctx, "merge", "--abort")
		return false, err
	}
	return err == nil, err
}

// Overlook keeps git from seeing changes to those of these files that it tracks, in this checkout alone.
func (r Repo) Overlook(ctx context.Context, paths ...string) error {
	tracked, err := r.run(ctx, command{args: append([]string{"ls-files", "-z", "--"}, paths...)})
	if err == nil && len(tracked) > 0 {
		_, err = r.run(ctx, command{args: []string{"update-index", "--skip-worktree", "-z", "--stdin"}, input: tracked})
	}
	return err
}

// Uncommitted lists the checkout's files that differ from its commit, or are new and not ignored.
func (r Repo) Uncommitted(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, command{
		args: []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"},
		env:  []string{"GIT_OPTIONAL_LOCKS=0"},
	})
	paths := fields(out)
	for i := range paths {
		paths[i] = paths[i][len("XY "):]
	}
	return paths, err
}

// CloneAt checks a commit out in a new repository, which has none of this one's hooks or settings.
func (r Repo) CloneAt(ctx context.Context, commit, dir string) error {
	folders, err := r.Folders(ctx)
	if err != nil {
		return err
	}
	if _, err := r.line(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--template=", "--", folders.Shared, dir); err != nil {
		return err
	}
	_, err = Repo{Dir: dir}.line(ctx, "switch", "--quiet", "--detach", "--end-of-options", commit)
	return err
}

// Patch is the difference between two commits or, if to is empty, between a commit and the checkout's tracked files.
func (r Repo) Patch(ctx context.Context, from, to string) (string, error) {
	args := []string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--stat", "--patch", "--end-of-options", from}
	if to != "" {
		args = append(args, to)
	}
	out, err := r.run(ctx, command{args: append(args, "--"), env: []string{"GIT_OPTIONAL_LOCKS=0"}})
	return string(out), err
}

// Files lists all the files of a commit.
func (r Repo) Files(ctx context.Context, commit string) ([]File, error) {
	return r.list(ctx, "-r", "--end-of-options", commit)
}

// LastShared gives the latest commit that two have in common, or "".
func (r Repo) LastShared(ctx context.Context, one, other string) (string, error) {
	id, err := r.line(ctx, "merge-base", "--end-of-options", one, other)
	if exitedWith(err, 1) {
		return "", nil
	}
	return id, err
}

// FirstParents lists the commits after base that lead to a commit, without those that merges have brought in.
func (r Repo) FirstParents(ctx context.Context, base, commit string) ([]string, error) {
	out, err := r.line(ctx, "rev-list", "--first-parent", "--end-of-options", base+".."+commit, "--")
	return strings.Fields(out), err
}
