package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/packs/fleet/headless"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// CheckHost says why a loop could not start this host here. It leaves out the hook, which arming installs.
func (m Machine) CheckHost(ctx context.Context, s *kernel.Session, host hooks.Host) error {
	if !slices.Contains(headless.Hosts(), host) {
		return fmt.Errorf("a loop starts claude, codex or gemini, not %q; for another host, set fleet.spawn", host)
	}
	own, settingsErr := settingsOf(s)
	_, wardenErr := hooks.SettingsOf(s.Policy().Settings)
	if err := errors.Join(NeedKeeping(s), settingsErr, wardenErr); err != nil {
		return err
	}
	if own.Worktree != "" && !strings.Contains(own.Worktree, "{task}") {
		return errors.New("fleet.worktree must hold {task}, so that each task has a folder of its own")
	}
	if _, err := (git.Repo{Dir: m.Workspace}).Resolve(ctx, "HEAD"); err != nil {
		return fmt.Errorf("each task gets a worktree, so the workspace must be in a git repository that has a commit: %w", err)
	}
	return m.checkProgram(append(own.Sandbox, string(host))[0])
}

func (m Machine) checkProgram(program string) error {
	_, err := exec.LookPath(m.fromWorkspace([]string{program})[0])
	return err
}

// checkGuard fails unless this workspace would judge a host that is started in a folder. The fleet itself tells the
// host to trust the hook.
func (m Machine) checkGuard(host hooks.Host, dir string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	guard, err := host.GuardFrom(dir, home)
	if err != nil && !errors.Is(err, hooks.ErrUntrusted) {
		return fmt.Errorf("the warden would not judge %s in %s: %w", host, dir, err)
	}
	if !sameFile(guard.Workspace, m.Workspace) {
		return fmt.Errorf("the calls of %s in %s would be judged by another workspace, %s", host, dir, guard.Workspace)
	}
	return nil
}

func sameFile(a, b string) bool {
	one, _ := os.Stat(a) // what is missing is the same as nothing
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}

// branchOf spells an id with + for . where git would not take it, as a store from the first release may have.
func branchOf(task string) string {
	if strings.Contains(task, "..") || strings.HasSuffix(task, ".") || strings.HasSuffix(task, ".lock") {
		task = strings.ReplaceAll(task, ".", "+")
	}
	return "writ/" + task
}

// An earlier is the work on a task that blocked this one.
type earlier struct{ task, revision string }

func earlierWork(set *facts.Set, task *facts.Record) (all []earlier) {
	for _, blocker := range taskOf(task).Blockers {
		done := set.Record(Tasks, blocker.ID)
		if revision := revisionOf(set, done); revision != "" && done.State == closed {
			all = append(all, earlier{blocker.ID, revision})
		}
	}
	return all
}

// unmergedInto lists the work that a commit lacks, each by its own commit.
func unmergedInto(ctx context.Context, repo git.Repo, head string, all []earlier) (unmerged []earlier, err error) {
	for _, work := range all {
		commit, err := repo.Resolve(ctx, work.revision)
		if errors.Is(err, git.ErrNotFound) {
			continue // its branch was merged and removed
		} else if err != nil {
			return nil, err
		}
		isMerged, err := repo.Descends(ctx, head, commit)
		if err != nil {
			return nil, err
		}
		if !isMerged {
			unmerged = append(unmerged, earlier{work.task, commit})
		}
	}
	return unmerged, nil
}

// revisionOf names a task's work: the commit that it was closed on, or else its branch, if it has one.
func revisionOf(set *facts.Set, task *facts.Record) string {
	if task.State == "closed" {
		if entry := set.Entry(seqOf(task, "close")); entry != nil && entry.Via == adapter {
			commit, _ := entry.Body["commit"].(string)
			return commit
		}
	}
	return text(task, "branch")
}

// launchHost makes the worktree, or takes over that of the task's last agent, and gives the command that starts the host there.
func (k *keeper) launchHost(ctx context.Context) (*exec.Cmd, error) {
	folders, err := git.Repo{Dir: k.Workspace}.Folders(ctx)
	if err != nil {
		return nil, err
	}
	worktree := text(k.task, "worktree")
	unmerged, err := k.makeWorktree(ctx, worktree, folders)
	if err != nil {
		return nil, fmt.Errorf("the worktree %s cannot be made: %w", worktree, err)
	}
	dir := filepath.Join(worktree, folders.Prefix)
	program, err := os.Executable()
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return nil, err
	}
	argv, env, err := headless.Launch{
		Host: k.host, Dir: dir, Arguments: k.settings.Arguments[string(k.host)], Patience: k.settings.gateLimit() + 5*time.Minute,
		Tools:     []string{program, "mcp", "--as", k.agent, "--store", k.Store, "--register", Tasks, "--register", Agents},
		AfterCall: []string{program, "fleet", "agent", "read", k.agent, "--hook", "--as", k.agent, "--store", k.Store},
	}.Command(ctx)
	if err := errors.Join(err, k.checkGuard(k.host, dir)); err != nil {
		return nil, err
	}
	command := k.command(append(k.filled(k.settings.Sandbox), argv...), dir)
	command.Env = append(command.Env, env...)
	command.Stdin = strings.NewReader(headless.Plain(k.host, k.briefing(unmerged)))
	return command, nil
}

// makeWorktree returns the blockers' work that it could not merge.
func (k *keeper) makeWorktree(ctx context.Context, worktree string, workspace git.Folders) (unmerged []earlier, err error) {
	if _, err := os.Stat(worktree); errors.Is(err, fs.ErrNotExist) {
		if err := (git.Repo{Dir: k.Workspace}).AddWorktree(ctx, worktree, text(k.task, "branch"), text(k.task, "base")); err != nil {
			return nil, err
		}
	}
	repo := git.Repo{Dir: worktree}
	if folders, err := repo.Folders(ctx); err != nil || !sameFile(folders.Top, worktree) || !sameFile(folders.Shared, workspace.Shared) {
		return nil, errors.New("that folder exists, and is no worktree of this repository")
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	left, err := repo.Uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	lacking, err := unmergedInto(ctx, repo, head, k.earlier)
	// The base moves only over what is merged here, never over what an agent has done.
	if err != nil || head != text(k.task, "base") || len(left) > 0 {
		return lacking, err
	}
	for _, work := range lacking {
		merged, err := repo.Merge(ctx, work.revision, "Merge the work on "+work.task)
		if err != nil {
			return nil, err
		}
		if !merged {
			unmerged = append(unmerged, work)
		}
	}
	base, err := repo.Resolve(ctx, "HEAD")
	if err != nil || base == head {
		return unmerged, err
	}
	return unmerged, k.submit(ctx, kernel.Transition{Register: Tasks, Key: k.task.Key, Action: "prepare", Body: value.Object{"base": base}})
}

func goalOf(task *facts.Record) string {
	return strings.TrimSpace(task.Key+": "+text(task, "title")+"\n\n"+text(task, "body")) + "\n"
}

// briefing is a hosted agent's prompt.
func (k *keeper) briefing(unmerged []earlier) string {
	var b strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	say("You are the agent %s. Nobody is at the keyboard. Your task is\n\n%s", k.agent, goalOf(k.task))
	for _, note := range k.notes {
		say("A note from %s: %s\n", note.From, note.Text)
	}
	say("How to work:")
	say("- This folder is your own git worktree, on the branch %s. Stay in it, and commit your work there.", text(k.task, "branch"))
	if k.agent != k.task.Key+".1" {
		say("- Another agent has been at this task. Look at `git status` and `git log` for what it left.")
	}
	for _, work := range unmerged {
		say("- First merge the commit %s, which is the work on the task %s, and resolve the conflicts.", work.revision, work.task)
	}
	say("- When all is committed, call the tool tasks_close of the MCP server writ, with the key %q. Only that finishes the task.", k.task.Key)
	if len(k.settings.Gate) > 0 {
		say("- Closing runs `%s` on a fresh checkout of your last commit. If that fails, mend your work, commit, and close again. "+
			"Do not change that command's own files.", strings.Join(k.settings.Gate, " "))
	}
	say("- tasks_comment leaves a note on the task, and show reads the board. If you need a person, call agents_notify with the key %q and a text.", k.agent)
	say("- Mail for you comes with the result of a tool call.")
	say("- Each call is judged before it runs. A refusal says why; do not try to get around it.")
	return b.String()
}
