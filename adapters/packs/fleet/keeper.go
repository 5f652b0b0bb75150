package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/secrets"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// How an agent's run ended.
const (
	done       = "done"
	unfinished = "unfinished"
	failed     = "failed"
	halted     = "halted"
	outOfMoney = "ceiling"
)

const (
	// pollEvery is how often the journal is read by those who wait for an entry.
	pollEvery = 200 * time.Millisecond
	// grace is how long a program has to end once it is asked to.
	grace = 5 * time.Second
)

// An interruption is why a keeper ends its agent.
type interruption struct{ outcome, text string }

func (i *interruption) Error() string { return i.text }

// A keeper runs one agent, and journals what it sees. It stands outside the agent's sandbox and environment.
type keeper struct {
	Machine
	journal *kernel.Journal
	agent   string
	log     *os.File

	// These are as they stood at the spawn.
	host     hooks.Host
	settings settings
	task     *facts.Record
	earlier  []earlier
	notes    []Letter

	meter *meter
}

// Keep runs an agent that a tick has spawned, to its end. log is the file that the tick has locked.
func Keep(ctx context.Context, journal *kernel.Journal, machine Machine, agent string, log *os.File) error {
	given, _ := log.Stat() // what is missing is the same as nothing
	named, _ := os.Stat(machine.logOf(agent))
	if taken, _ := tryLock(log, false); !taken || !os.SameFile(given, named) {
		return errors.New("only `writ fleet tick` starts a keeper")
	}
	k := &keeper{Machine: machine, journal: journal, agent: agent, log: log}
	// The writer's turn comes only once the tick has committed the spawn.
	if err := journal.Update(ctx, k.read); err != nil {
		return err
	}
	running, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		k.watch(running, interrupt)
	}()
	state, err := k.run(running)
	cause := context.Cause(running)
	interrupt(nil)
	<-watched
	return k.finish(context.WithoutCancel(ctx), state, cmp.Or(cause, err))
}

func (k *keeper) read(s *kernel.Session) (err error) {
	agent := s.Facts().Record(Agents, k.agent)
	k.task = s.Facts().Record(Tasks, text(agent, "task"))
	if agent.Count == 0 || seqOf(agent, "exit") > 0 {
		return fmt.Errorf("%s is not waiting to start", k.agent)
	}
	k.host, k.earlier, k.notes = hooks.Host(text(agent, "host")), earlierWork(s.Facts(), k.task), lettersOf(k.task, "comment", 0)
	if k.host != "" {
		k.meter = newMeter(k.host, k.log)
	}
	k.settings, err = settingsOf(s)
	return errors.Join(err, s.Err())
}

// run returns how the agent's program ended, or why it did not start.
func (k *keeper) run(ctx context.Context) (*ending, error) {
	launch := k.launchCommand
	if k.host != "" {
		turn, err := k.awaitWorktree(ctx)
		if err != nil {
			return nil, err
		}
		defer func() { _ = turn.Close() }() // it holds no data
		launch = k.launchHost
	}
	command, err := launch(ctx)
	if err != nil {
		return nil, err
	}
	command.Stdout, command.Stderr = k.log, k.log
	if k.meter != nil {
		// A host gets pipes, so that the lock on the log is its keeper's alone.
		command.Stdout, command.Stderr = k.meter, struct{ io.Writer }{k.log}
	}
	return runGroup(ctx, command, k.host == "")
}

// awaitWorktree waits until the task's last agent has ended.
func (k *keeper) awaitWorktree(ctx context.Context) (*os.File, error) {
	turn, err := os.Create(k.file(k.task.Key, ".lock"))
	if err != nil {
		return nil, err
	}
	return turn, poll(ctx, func() (bool, error) { return tryLock(turn, false) })
}

// poll asks until the answer is yes or an error.
func poll(ctx context.Context, ask func() (bool, error)) error {
	for {
		if yes, err := ask(); yes || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
}

func (k *keeper) worktree() string {
	return cmp.Or(text(k.task, "worktree"), k.Machine.worktree(k.settings.Worktree, k.task.Key, k.agent))
}

func (k *keeper) filled(argv []string) []string {
	return k.fromWorkspace(filled(argv, k.task.Key, k.agent, k.worktree()))
}

// fromWorkspace finds a command's program in the workspace, wherever it is to run.
func (m Machine) fromWorkspace(argv []string) []string {
	if len(argv) > 0 && strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) {
		argv[0] = filepath.Join(m.Workspace, argv[0])
	}
	return argv
}

func (k *keeper) command(argv []string, dir string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = dir
	command.Env = append(environment(), "PWD="+dir, hooks.AgentVariable+"="+k.agent, hooks.TaskVariable+"="+k.task.Key, "WRIT_STORE="+k.Store)
	if k.host != "" || k.settings.Worktree != "" {
		command.Env = append(command.Env, hooks.WorktreeVariable+"="+k.worktree())
	}
	return command
}

// launchCommand gives the command of the setting spawn.
func (k *keeper) launchCommand(context.Context) (*exec.Cmd, error) {
	goalFile := k.file(k.agent, ".md")
	if err := os.WriteFile(goalFile, []byte(goalOf(k.task)), 0o600); err != nil {
		return nil, err
	}
	goal, err := os.Open(goalFile)
	command := k.command(k.filled(slices.Concat(k.settings.Sandbox, k.settings.Spawn)), k.Workspace)
	command.Stdin = goal
	return command, err
}

// submit journals an observation.
func (k *keeper) submit(ctx context.Context, t kernel.Transition) error {
	_, err := k.observe(ctx, t)
	return err
}

func (k *keeper) observe(ctx context.Context, t kernel.Transition) (*kernel.Decision, error) {
	t.Actor, t.Via = adapter, adapter
	decisions, err := k.journal.Append(ctx, t)
	if err != nil {
		return nil, err
	}
	return &decisions[0], objection(&decisions[0])
}

// finish journals the last of the spend, and the exit.
func (k *keeper) finish(ctx context.Context, state *ending, cause error) error {
	if k.meter != nil {
		var own settings
		err := k.journal.View(ctx, func(s *kernel.Session) (err error) {
			own, err = settingsOf(s)
			return err
		})
		if err == nil {
			err = k.meter.report(ctx, k, own, true)
		}
		if stop := new(*interruption); err != nil && !errors.As(err, stop) {
			cause = fmt.Errorf("its spend could not be journaled: %w", err)
		}
	}
	return k.journal.Update(ctx, func(s *kernel.Session) error {
		wrote, err := k.log.Stat()
		if err != nil {
			return err
		}
		task := s.Facts().Record(Tasks, k.task.Key)
		outcome, said := k.outcome(state, cause, task.State == "closed" && Claimant(task) == k.agent)
		said = reports.Clip(secrets.Hide(said), 500)
		exit := value.Object{"outcome": outcome, "text": said}
		if state != nil {
			exit["status"] = state.Status
		}
		if outcome == outOfMoney && task.State == "spawned" && Claimant(task) == k.agent {
			// Once there is money again, another agent takes the worktree over.
			s.Submit(kernel.Transition{Register: Tasks, Key: task.Key, Action: "release", Actor: k.agent, Via: adapter})
		}
		if k.host != "" || state == nil {
			_, _ = fmt.Fprintln(k.log, "writ:", said) // the journal has it too
		}
		return submitExit(s, k.agent, exit, wrote.ModTime())
	})
}

func (k *keeper) outcome(state *ending, cause error, isClosed bool) (outcome, said string) {
	var stop *interruption
	failure, finished := k.meter.ending()
	switch {
	case errors.As(cause, &stop) && stop.outcome == outOfMoney && isClosed:
		return done, "closed its task; then " + stop.text
	case stop != nil:
		return stop.outcome, stop.text
	case state == nil:
		return failed, "did not start: " + cause.Error()
	case cause != nil:
		return failed, "was ended: " + cause.Error()
	case failure != "":
		return failed, fmt.Sprintf("failed (%s): %s", state, failure)
	case state.Status != 0:
		return failed, fmt.Sprintf("crashed (%s)", state)
	case !finished:
		return failed, "ended without a last report (exit status 0)"
	case !isClosed:
		return unfinished, "ended without closing its task"
	}
	return done, "closed its task"
}
