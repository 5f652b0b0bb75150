package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Follow brings one file up to date in each checkout of a branch that Advance has moved from one commit to the
// next. Without it, the next commit made there would undo the change. A file with edits of its own keeps them, and
// the error says where.
func (r Repo) Follow(ctx context.Context, branch, from, to, path string) error {
	out, err := r.run(ctx, command{args: []string{"worktree", "list", "--porcelain", "-z"}})
	problems := []error{err}
	for block := range strings.SplitSeq(string(out), "\x00\x00") {
		lines := strings.Split(block, "\x00")
		if slices.Contains(lines, "branch "+branchPrefix+branch) && slices.Contains(lines, "HEAD "+to) {
			checkout := Repo{Dir: strings.TrimPrefix(lines[0], "worktree ")}
			if err := checkout.follow(ctx, from, to, path); err != nil {
				problems = append(problems, fmt.Errorf("%s in %s lacks commit %.12s: %w", path, checkout.Dir, to, err))
			}
		}
	}
	return errors.Join(problems...)
}

func (r Repo) follow(ctx context.Context, from, to, path string) error {
	// A merge of two trees changes nothing if the file has edits, or only a new time stamp, which a refresh settles.
	merge := []string{"read-tree", "-m", "-u", "--no-recurse-submodules", "--end-of-options", from, to}
	if _, err := r.line(ctx, merge...); err == nil {
		return nil
	}
	if _, err := r.line(ctx, "update-index", "-q", "--unmerged", "--refresh"); err != nil {
		return err
	}
	if _, err := r.line(ctx, merge...); err == nil {
		return nil
	}
	if _, err := r.line(ctx, "diff-index", "--quiet", "--cached", "--end-of-options", from, "--", path); err == nil {
		if _, err := r.line(ctx, "reset", "--quiet", to, "--", path); err != nil {
			return err
		}
	}
	return fmt.Errorf("it has uncommitted work, which was left alone; before committing it, run `git diff %.12s %.12s | git apply` there", from, to)
}
