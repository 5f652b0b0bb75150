package fleet

import (
	"cmp"
	"context"
	"errors"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

// addedOn is the field that has the workspace's commit when a task was added. Git's own dates are the committer's word,
// so nothing could work that out later.
const addedOn = "added_on"

// baseOf gives the commit at which the work on a task began, if that is known.
func baseOf(task *facts.Record) string { return cmp.Or(text(task, "base"), text(task, addedOn)) }

// beginning gives the commit from which the work's changes count, or "". Whoever adds a task could name any commit,
// so that one counts only as far as the workspace's own history has it.
func (g *gateRun) beginning(ctx context.Context) (string, error) {
	if g.base == "" || g.isLoopsBase {
		return g.base, nil
	}
	workspace := git.Repo{Dir: g.Workspace}
	for _, revision := range []string{g.base, "HEAD"} {
		if _, err := workspace.Resolve(ctx, revision); errors.Is(err, git.ErrNotFound) {
			return "", nil
		}
	}
	return workspace.LastShared(ctx, g.base, "HEAD")
}

// Anchor notes the workspace's commit in a transition that adds a task.
func (m Machine) Anchor(ctx context.Context, p *kernel.Policy, t kernel.Transition) kernel.Transition {
	if !IsUsedBy(p) || t.Register != Tasks || t.Action != "create" || !keepsAgents(p) {
		return t
	}
	if head, err := (git.Repo{Dir: m.Workspace}).Resolve(ctx, "HEAD"); err == nil { // a board needs no repository
		t.Body = policy.Overlay(t.Body, value.Object{addedOn: head})
	}
	return t
}
