package fleet

import (
	"cmp"
	"context"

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
