package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// A Detail is all that is known of one task, live or closed.
type Detail struct {
	*Task
	Body  string   `json:"body,omitempty"`
	Notes []Letter `json:"notes,omitempty"`
	// Runs are the agents that loops have started for it, the first first.
	Runs     []*Agent `json:"runs,omitempty"`
	Worktree string   `json:"worktree,omitempty"`
	Branch   string   `json:"branch,omitempty"`
	// Work is absent until ReadWork has looked at this machine's files.
	Work *Work `json:"work,omitempty"`

	base, revision string
}

// A Check is the latest run of the gate on a task.
type Check struct {
	Commit  string   `json:"commit"`
	Command []string `json:"command"`
	Status  int64    `json:"status"`
	Problem string   `json:"problem,omitempty"`
}

func checkOf(task *facts.Record) *Check {
	var check *Check
	if seen, hasRun := task.Fields["check"]; hasRun {
		_ = value.Into(seen, &check) // the pack's schema has checked it
	}
	return check
}

// Work is what has been done for a task, by git's account.
type Work struct {
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Patch goes from Base to Commit. For a live task it goes on to the worktree's files, of which Uncommitted differ from Commit.
	Patch       string   `json:"patch"`
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Problem says why there is no patch, or what else a reader should know.
	Problem    string `json:"problem,omitempty"`
	GateOutput string `json:"gate_output,omitempty"`
}

func NoTask(id string) error {
	return fmt.Errorf("there is no task %q; `writ fleet board` lists the live ones", id)
}

// ReadDetail derives what the journal has of a task. It is nil for an unknown one.
func ReadDetail(s *kernel.Session, id string) (*Detail, error) {
	if err := InForce(s); err != nil {
		return nil, err
	}
	set := s.Facts()
	r := set.Record(Tasks, id)
	if r.Count == 0 {
		return nil, s.Err()
	}
	d := &Detail{Task: taskOf(r), Body: text(r, "body"), Notes: lettersOf(r, "comment", 0), Worktree: text(r, "worktree"), Branch: text(r, "branch"),
		base: baseOf(r), revision: revisionOf(set, r)}
	d.Blockers = slices.DeleteFunc(d.Blockers, func(b Blocker) bool { return set.Record(Tasks, b.ID).State == "closed" })
	for i, blocker := range d.Blockers {
		d.Blockers[i].Title = text(set.Record(Tasks, blocker.ID), "title")
	}
	d.Column = d.column()
	if r.State == closed {
		d.Column = closed
	}
	waiting, err := Attention(s)
	if err != nil {
		return nil, err
	}
	d.Outcome = outcomeOf(set.Record(Agents, d.Claimant))
	for _, e := range r.History() {
		if e.Action != "spawn" {
			continue
		}
		run := agentOf(set, e.Actor)
		if at := slices.IndexFunc(waiting, func(agent *Agent) bool { return agent.Name == e.Actor }); at >= 0 {
			run = waiting[at]
		}
		d.Runs = append(d.Runs, run)
	}
	return d, s.Err()
}

// ReadWork asks git for the work's diff. What cannot be read is named in Problem.
func (d *Detail) ReadWork(ctx context.Context, m Machine) {
	d.Work = &Work{Base: d.base}
	if d.Check != nil && d.Check.Status != 0 {
		d.Work.GateOutput, _ = tail(m.gateLogOf(d.ID), 4000) // another machine may have run it
	}
	if err := errors.Join(d.checkBranch(ctx, m), d.readPatch(ctx, m)); err != nil {
		d.Work.Problem = strings.ReplaceAll(err.Error(), "\n", "; ")
	}
}

// checkBranch fails if a merge of the task's branch would bring another commit than the one that it was closed on.
func (d *Detail) checkBranch(ctx context.Context, m Machine) error {
	if d.Column != closed || d.revision == "" || d.revision == d.Branch {
		return nil
	}
	branch := branchOf(d.ID)
	if tip, err := (git.Repo{Dir: m.Workspace}).Head(ctx, branch); err == nil && tip != d.revision {
		return fmt.Errorf("the branch %s is at %.12s, but the task was closed on %.12s; merge that commit", branch, tip, d.revision)
	}
	return nil
}

func (d *Detail) readPatch(ctx context.Context, m Machine) (err error) {
	w, repo := d.Work, git.Repo{Dir: m.Workspace}
	_, missing := os.Stat(d.Worktree)
	// Without a commit on record, the worktree has the latest word.
	inWorktree := missing == nil && (d.revision == "" || d.revision == d.Branch)
	if missing == nil {
		repo.Dir = d.Worktree
	}
	switch {
	case inWorktree:
		if w.Commit, err = repo.Resolve(ctx, "HEAD"); err == nil {
			w.Uncommitted, err = repo.Uncommitted(ctx)
		}
	case d.revision != "":
		w.Commit, err = repo.Resolve(ctx, d.revision)
	case d.Worktree != "":
		return fmt.Errorf("the worktree %s is not on this machine", d.Worktree)
	default:
		return errors.New("no loop has given it a worktree, and it was not closed through a gate")
	}
	if err == nil && w.Base == "" {
		err = errors.New("no commit was noted when the task was added")
	}
	if err != nil {
		return fmt.Errorf("the work cannot be read: %w", err)
	}
	if inWorktree {
		w.Patch, err = repo.Patch(ctx, w.Base, "")
		return err
	}
	w.Patch, err = repo.Patch(ctx, w.Base, w.Commit)
	return err
}

// AgentNamed takes an agent's name, or else a task's id for its latest agent.
func AgentNamed(s *kernel.Session, name string) (string, error) {
	if err := InForce(s); err != nil || s.Facts().Record(Agents, name).Count > 0 {
		return name, err
	}
	if spawn := s.Facts().Record(Tasks, name).LastOf("spawn"); spawn != nil {
		return spawn.Actor, nil
	}
	if s.Facts().Record(Tasks, name).Count > 0 {
		return "", fmt.Errorf("no loop has started an agent for the task %s; `writ fleet board` says what it waits for", name)
	}
	return "", NoAgent(name)
}

// IsOperator reports whether one of these roles may run loops.
func IsOperator(p *kernel.Policy, roles []string) bool {
	var own settings
	err := value.Into(p.Settings["fleet"], &own)
	return err == nil && slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(own.Operators, role) })
}

// String says how a run of the gate went.
func (c *Check) String() string {
	result := "passed"
	if c.Problem != "" {
		result = "failed (" + c.Problem + ")"
	} else if c.Status != 0 {
		result = fmt.Sprintf("failed (exit status %d)", c.Status)
	}
	return fmt.Sprintf("`%s` %s on %.12s", strings.Join(c.Command, " "), result, c.Commit)
}
