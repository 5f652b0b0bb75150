package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// adapter is the actor of what a tick observes and does, and the name that the pack's `via` asks for.
const adapter = "fleet"

// noRoom is the code of the rules that would refuse a loop any task.
const noRoom = "no-room"

// A Loop is an armed loop as the board shows it.
type Loop struct {
	Name    string `json:"name"`
	Project string `json:"project,omitempty"`
	Host    string `json:"host,omitempty"`
	Held    int    `json:"held"`
	Cap     int64  `json:"cap"`
	Lease   int64  `json:"lease_seconds,omitzero"`
	// LastMove is absent until the loop has moved.
	LastMove time.Time `json:"last_move,omitzero"`
	// Waits is what would refuse its next spawn, in the rules' own words.
	Waits []string `json:"waits,omitempty"`

	// next is the spawn that would pass now.
	next *kernel.Transition
}

func armedLoops(s *kernel.Session, tasks []*Task) (loops []Loop) {
	for _, name := range s.Facts().Keys(Loops, "state", "armed") {
		r := s.Facts().Record(Loops, name)
		loop := Loop{Name: name, Project: text(r, "project"), Host: text(r, "host"), Held: len(s.Facts().Keys(Tasks, "held_by", name))}
		loop.Cap, _ = r.Fields["cap"].(int64)
		loop.Lease, _ = r.Fields["lease_seconds"].(int64)
		for _, last := range r.Last {
			if (last.Action == "spawn" || last.Action == "reap") && last.At.After(loop.LastMove) {
				loop.LastMove = last.At
			}
		}
		loop.plan(s, tasks)
		loops = append(loops, loop)
	}
	return loops
}

// plan offers the ready tasks to the policy, in the board's order.
func (l *Loop) plan(s *kernel.Session, tasks []*Task) {
	for _, task := range tasks {
		if task.Column != ready {
			continue
		}
		spawn := kernel.Transition{Register: Tasks, Key: task.ID, Action: "spawn", Actor: unusedName(s.Facts(), task.ID),
			Body: value.Object{"loop": l.Name}, Via: adapter}
		d := s.Judge(spawn)
		if d.Passed() {
			l.next, l.Waits = &spawn, nil
			return
		}
		if d.Err != nil {
			l.Waits = []string{d.Err.Error()}
			return
		}
		full := slices.DeleteFunc(slices.Clone(d.Findings), func(f facts.Finding) bool { return f.Code != noRoom })
		if len(full) > 0 {
			l.Waits = messages(full)
			return
		}
		if l.Waits == nil && task.Project == l.Project {
			l.Waits = messages(d.Findings)
		}
	}
}

func messages(findings []facts.Finding) (texts []string) {
	for _, f := range findings {
		texts = append(texts, f.Rule+": "+f.Message)
	}
	return texts
}

func unusedName(set *facts.Set, task string) string {
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s.%d", task, n); set.Record(Agents, name).Count == 0 {
			return name
		}
	}
}

// A Move is what one tick did.
type Move struct {
	// Kind is spawn, reap or none.
	Kind  string `json:"move"`
	Loop  string `json:"loop,omitempty"`
	Task  string `json:"task,omitempty"`
	Agent string `json:"agent,omitempty"`
	// Reason says why a task was reaped, or why there was no move.
	Reason string `json:"reason,omitempty"`
	Seq    int64  `json:"seq,omitzero"`
}

// Tick makes at most one move, across all loops. It reads and writes as the journal's only writer, so a second
// ticker sees this move before it plans its own. A move that fails leaves no entry.
func Tick(ctx context.Context, journal *kernel.Journal, machine Machine) (move Move, err error) {
	var started *os.Process
	err = journal.Update(ctx, func(s *kernel.Session) error {
		if err := InForce(s); err != nil {
			return err
		}
		move = (Move{Kind: "none", Reason: "no loop is armed"})
		if len(s.Facts().Keys(Loops, "state", "armed")) == 0 {
			return nil
		}
		if err := noteExits(s); err != nil {
			return err
		}
		loops := armedLoops(s, liveTasks(s.Facts()))
		for _, loop := range loops {
			if reaped, err := loop.reap(s, &move); reaped || err != nil {
				return err
			}
		}
		// The loop that has waited longest goes first, so that none starves another.
		slices.SortStableFunc(loops, func(a, b Loop) int { return a.LastMove.Compare(b.LastMove) })
		var waits []string
		for _, loop := range loops {
			if loop.next != nil {
				started, err = loop.spawn(ctx, s, machine, &move)
				return err
			}
			waits = append(waits, loop.Waits...)
		}
		move.Reason = cmp.Or(strings.Join(waits, "; "), "no task is ready")
		return nil
	})
	if err != nil && started != nil {
		kill(started)
	}
	return move, err
}

func (l *Loop) reap(s *kernel.Session, move *Move) (bool, error) {
	for _, id := range s.Facts().Keys(Tasks, "held_by", l.Name) {
		agent := Claimant(s.Facts().Record(Tasks, id))
		reap := kernel.Transition{Register: Tasks, Key: id, Action: "reap", Actor: adapter, Via: adapter}
		d := s.Judge(reap)
		if d.Err != nil {
			return false, d.Err
		}
		// An agent may say that it has stopped and still be running.
		if !d.Passed() || isRunning(s.Facts().Record(Agents, agent)) {
			continue
		}
		overdue := s.Facts().Now.Sub(lastActive(s.Facts(), agent)) - time.Duration(l.Lease)*time.Second
		*move = Move{Kind: "reap", Loop: l.Name, Task: id, Agent: agent, Reason: "lease expired " + Span(overdue) + " ago"}
		return true, move.land(s, reap)
	}
	return false, nil
}

func lastActive(set *facts.Set, agent string) (latest time.Time) {
	for _, name := range set.Keys(Agents, "tree", agent) {
		r := set.Record(Agents, name)
		for _, last := range r.Last {
			if since, err := time.Parse(time.RFC3339, text(r, "quiet_since")); err == nil && (last.Action == "stop" || last.Action == "exit") {
				last.At = since
			}
			if last.Action != "mail" && last.Action != "seen" && last.At.After(latest) {
				latest = last.At
			}
		}
	}
	return latest
}

// Span formats a duration in its largest whole unit.
func Span(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	case d >= 2*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}

// spawn claims the task before it starts the agent's keeper, and the claim counts only if that starts.
func (l *Loop) spawn(ctx context.Context, s *kernel.Session, machine Machine, move *Move) (*os.Process, error) {
	*move = Move{Kind: "spawn", Loop: l.Name, Task: l.next.Key, Agent: l.next.Actor}
	notStarted := func(err error) error {
		return fmt.Errorf("the agent for %s did not start, so the task stays ready: %w", move.Task, err)
	}
	task := s.Facts().Record(Tasks, move.Task)
	place, err := l.place(ctx, s, machine, task, move.Agent)
	if err != nil {
		return nil, notStarted(err)
	}
	if keepsAgents(s.Policy()) {
		maps.Copy(l.next.Body, place)
	}
	start := kernel.Transition{Register: Agents, Key: move.Agent, Action: "start", Actor: move.Agent, Body: value.Object{
		"goal": text(task, "title"), "task": move.Task, "machine": hostname(), "log": machine.logOf(move.Agent),
	}}
	if l.Host != "" {
		start.Body["host"] = l.Host
	}
	if err := move.land(s, *l.next, start); err != nil {
		return nil, err
	}
	keeper, err := machine.startKeeper(move.Agent)
	if err != nil {
		return nil, notStarted(err)
	}
	return keeper, nil
}

// place checks that an agent could start, and says where it is to work. A task keeps the commit that it first began at.
func (l *Loop) place(ctx context.Context, s *kernel.Session, m Machine, task *facts.Record, agent string) (value.Object, error) {
	own, err := settingsOf(s)
	if err != nil {
		return nil, err
	}
	repo, worktree := git.Repo{Dir: m.Workspace}, m.worktree(own.Worktree, task.Key, agent)
	place := value.Object{"worktree": worktree, "branch": nil}
	if head, err := repo.Resolve(ctx, "HEAD"); err == nil { // the setting spawn needs no repository
		place["base"] = cmp.Or(text(task, "base"), head)
	}
	if l.Host == "" {
		if len(own.Spawn) == 0 {
			return nil, errors.New("nothing is set to start it; arm the loop with --host, or set fleet.spawn in policies/writ.yaml and run `writ ratify`")
		}
		return place, m.checkProgram(filled(slices.Concat(own.Sandbox, own.Spawn), task.Key, agent, worktree)[0])
	}
	if err := cmp.Or(m.CheckHost(ctx, s, hooks.Host(l.Host)), m.checkGuard(hooks.Host(l.Host), m.Workspace)); err != nil {
		return nil, err
	}
	folders, err := repo.Folders(ctx)
	switch place["branch"] = branchOf(task.Key); {
	case text(task, "branch") != "":
		place["worktree"] = text(task, "worktree")
	case own.Worktree == "":
		place["worktree"] = filepath.Join(folders.Top+".trees", task.Key)
	}
	return place, err
}

// land submits a move's transitions and then the loop's own row.
func (m *Move) land(s *kernel.Session, transitions ...kernel.Transition) error {
	row := kernel.Transition{Register: Loops, Key: m.Loop, Action: m.Kind, Actor: adapter, Via: adapter,
		Body: value.Object{"task": m.Task, "agent": m.Agent}}
	if m.Reason != "" {
		row.Body["reason"] = m.Reason
	}
	for _, t := range append(transitions, row) {
		d := s.Submit(t)
		m.Seq = d.Seq
		if !d.Passed() {
			return objection(&d)
		}
	}
	return nil
}

// objection turns a decision that did not pass into an error.
func objection(d *kernel.Decision) error {
	if d.Passed() || d.Err != nil {
		return d.Err
	}
	return fmt.Errorf("%s %s of %s did not pass, so nothing was written: %s", d.Action, d.Key, d.Register,
		strings.Join(messages(d.Findings), "; "))
}
