package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// environment leaves out Writ's own variables, among them the key that signs.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "WRIT_") && !strings.HasPrefix(v, "WRIT_TOKEN=") })
}

// startKeeper starts `writ fleet keep`, which runs an agent. It holds a lock on the agent's log. The lock ends with
// its processes and, unlike a process id, is never reused by another program.
func (m Machine) startKeeper(agent string) (*os.Process, error) {
	program, err := os.Executable()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(m.logOf(agent)), 0o700)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(m.logOf(agent), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // the keeper has its own copy
	if taken, err := tryLock(log, false); !taken {
		return nil, errors.Join(err, errors.New("its log "+log.Name()+" cannot be locked"))
	}
	command := exec.Command(program, "fleet", "keep", agent)
	command.Dir, command.Env, command.Stdout, command.Stderr = m.Workspace, append(environment(), "WRIT_STORE="+m.Store), log, log
	detach(command)
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() { _ = command.Wait() }() // a later tick notes a keeper that ends without a word
	return command.Process, nil
}

func hostname() string {
	name, _ := os.Hostname() // all machines without a name count as one
	return name
}

// ended returns a spawned agent's log, if this machine can see that its process has ended.
func ended(agent *facts.Record) os.FileInfo {
	// The agent named the path, and opening a pipe or a device could wait for ever.
	if info, err := os.Stat(text(agent, "log")); err != nil || !info.Mode().IsRegular() || text(agent, "machine") != hostname() {
		return nil
	}
	log, err := os.Open(text(agent, "log"))
	if err != nil {
		return nil
	}
	defer func() { _ = log.Close() }() // it was only read
	if free, _ := tryLock(log, true); !free {
		return nil
	}
	info, _ := log.Stat()
	return info
}

// isRunning reports whether a spawned agent's process can be seen on this machine.
func isRunning(agent *facts.Record) bool {
	_, err := os.Stat(text(agent, "log"))
	return err == nil && text(agent, "machine") == hostname() && ended(agent) == nil
}

// asSpawned has the fields of an agent's first start, which it cannot change by starting again.
func asSpawned(set *facts.Set, agent string) *facts.Record {
	if r := set.Record(Agents, agent); r.Count > 0 {
		if first := set.Entry(r.First); first != nil {
			return &facts.Record{Fields: first.Body}
		}
	}
	return &facts.Record{}
}

// isKept reports whether a loop has started an agent, and its keeper may still be at work.
func isKept(set *facts.Set, agent string) bool {
	spawned := asSpawned(set, agent)
	return text(spawned, "log") != "" && seqOf(set.Record(Agents, agent), "exit") == 0 && ended(spawned) == nil
}

// noteExits submits an exit for each spawned agent whose keeper has ended without one.
// In a read-only session nothing is written, but the session shows those agents as stopped.
func noteExits(s *kernel.Session) error {
	for _, name := range s.Facts().Keys(Agents, "state", "live") {
		if log := ended(s.Facts().Record(Agents, name)); log != nil {
			lost := value.Object{"outcome": failed, "text": "ended with no keeper to see it, so its exit status is unknown"}
			if err := submitExit(s, name, lost, log.ModTime()); err != nil {
				return err
			}
		}
	}
	return s.Err()
}

// submitExit says how an agent ended, and that its descendants have stopped with it.
func submitExit(s *kernel.Session, name string, exit value.Object, lastWrote time.Time) error {
	if active := lastActive(s.Facts(), name); active.After(lastWrote) {
		lastWrote = active
	}
	exit["quiet_since"] = facts.FormatTime(lastWrote)
	for _, member := range s.Facts().Keys(Agents, "tree", name) {
		t := kernel.Transition{Register: Agents, Key: member, Action: "stop", Actor: adapter, Body: value.Object{"quiet_since": exit["quiet_since"]}}
		if keepsAgents(s.Policy()) {
			t.Via = adapter
			if member == name {
				t.Action, t.Body = "exit", exit
			}
		}
		if d := s.Judge(t); d.Err != nil {
			return d.Err
		} else if d.Passed() {
			s.Submit(t)
		}
	}
	return s.Err()
}

// An ending is how a program ended, or the Problem that kept it from running.
type ending struct {
	// Status is as a shell gives it: 128 and its number for a Signal.
	Status          int64
	Signal, Problem string
}

func (e *ending) String() string {
	if e.Signal != "" {
		return "signal: " + e.Signal
	}
	return fmt.Sprint("exit status ", e.Status)
}

// runGroup runs a program to its end, under a Tether. When ctx ends, it and its children are asked to stop, and then made to.
func runGroup(ctx context.Context, command *exec.Cmd, isLoose bool) (*ending, error) {
	own, ownErr := os.Executable()
	lifeline, stop, lifelineErr := os.Pipe()
	reported, report, reportErr := os.Pipe()
	defer func() { _, _ = stop.Close(), reported.Close() }() // they hold no data
	command.Path, command.Args = own, slices.Concat([]string{own, "fleet", "tether", fmt.Sprint("--loose=", isLoose), "--", command.Path}, command.Args[1:])
	command.ExtraFiles, command.WaitDelay = []*os.File{lifeline, report}, time.Second
	detach(command)
	err := cmp.Or(ownErr, lifelineErr, reportErr, context.Cause(ctx))
	if err == nil {
		err = command.Start()
	}
	_, _ = lifeline.Close(), report.Close() // the tether has its own copies
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _, _ = stop.Write([]byte{0}) })() // a tether that has ended needs no word
	var end ending
	if json.NewDecoder(reported).Decode(&end) != nil { // the tether itself was killed
		kill(command.Process)
		end = ending{Status: 137, Signal: "killed"}
	}
	_ = command.Wait() // it has said how the program ended
	if end.Problem != "" {
		return nil, errors.New(end.Problem)
	}
	return &end, nil
}
