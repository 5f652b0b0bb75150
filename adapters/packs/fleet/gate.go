package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// A gateRun is what it takes to run the gate on a task's work.
type gateRun struct {
	Machine
	settings         settings
	task, agent, log string
	work             git.Repo
	// base is where the work began. A loop has seen that itself; otherwise it is the word of whoever added the task.
	base        string
	isLoopsBase bool
	// earlier is the blockers' work, which this work must have.
	earlier []earlier
}

func (m Machine) gateRunOf(s *kernel.Session, task *facts.Record, agent string) (*gateRun, error) {
	own, err := settingsOf(s)
	run := &gateRun{Machine: m, settings: own, task: task.Key, agent: agent, log: m.gateLogOf(task.Key), base: baseOf(task)}
	run.work.Dir, run.isLoopsBase = text(task, "worktree"), text(task, "base") != ""
	if _, err := os.Stat(run.work.Dir); err != nil && task.State != "spawned" {
		run.work.Dir = ""
	}
	run.earlier = earlierWork(s.Facts(), task)
	return run, err
}

func isHosted(task *facts.Record) bool { return task.State == "spawned" && text(task, "branch") != "" }

// standing is the body of a close: the commit that the work stands at, what lies beside it, and what it lacks.
func (g *gateRun) standing(ctx context.Context) (value.Object, error) {
	commit, err := g.work.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("a task is closed on a commit, and the work on %s has none: %w", g.task, err)
	}
	left, err := g.work.Uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	body := value.Object{"commit": commit, "uncommitted": append([]string{}, left[:min(len(left), 10)]...)}
	lacking, err := unmergedInto(ctx, g.work, commit, g.earlier)
	var unmerged []any
	for _, work := range lacking {
		unmerged = append(unmerged, value.Object{"task": work.task, "commit": work.revision})
	}
	if unmerged != nil {
		body["unmerged"] = unmerged
	}
	return body, err
}

// check runs the gate on a fresh checkout of the work's commit, and gives the observation. What keeps it from running
// is observed as a failure.
func (g *gateRun) check(ctx context.Context, byKeeper bool) kernel.Transition {
	seen := value.Object{"commit": "", "command": g.settings.Gate, "changed": []string{}, "by_keeper": byKeeper, "status": int64(-1)}
	if err := g.observe(ctx, seen); err != nil {
		seen["status"], seen["problem"] = int64(-1), err.Error()
	}
	return kernel.Transition{Register: Tasks, Key: g.task, Action: "check", Via: adapter, Body: value.Object{"check": seen}}
}

func (g *gateRun) observe(ctx context.Context, seen value.Object) error {
	if err := os.MkdirAll(filepath.Dir(g.log), 0o700); err != nil {
		return err
	}
	// Through a server, no `writ init` has made this folder, and git would take the log for uncommitted work.
	if err := os.WriteFile(filepath.Join(filepath.Dir(g.log), ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	log, err := os.OpenFile(g.log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the gate has written through its own copy
	commit, commitErr := g.work.Resolve(ctx, "HEAD")
	seen["commit"] = commit
	folders, foldersErr := git.Repo{Dir: g.Workspace}.Folders(ctx)
	if err := cmp.Or(commitErr, foldersErr); err != nil {
		return err
	}
	checkout, err := os.MkdirTemp("", "writ-gate-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(checkout) }() // what stays is the system's to clear
	if err := g.work.CloneAt(ctx, commit, checkout); err != nil {
		return err
	}
	if g.base, err = g.beginning(ctx); err != nil {
		return err
	}
	if err := g.observeChanges(ctx, git.Repo{Dir: checkout}, folders.Prefix, commit, seen); err != nil {
		return err
	}
	if len(g.settings.Gate) == 0 {
		return errors.New("no gate is set")
	}
	argv := slices.Concat(g.fromWorkspace(filled(g.settings.Sandbox, g.task, g.agent, checkout)), filled(g.settings.Gate, g.task, g.agent, checkout))
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Stdout, command.Stderr = filepath.Join(checkout, folders.Prefix), log, log
	command.Env = append(slices.DeleteFunc(command.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "WRIT_") || strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=")
	}), "WRIT_TASK="+g.task)
	limited, cancel := context.WithTimeoutCause(ctx, g.settings.gateLimit(),
		fmt.Errorf("it ran for longer than fleet.gate_seconds, which is %d", g.settings.GateSeconds))
	defer cancel()
	state, err := runGroup(limited, command, false)
	if err != nil {
		return err
	}
	seen["status"] = state.Status
	return context.Cause(limited)
}
