// Package fleet derives the fleet pack's views from the journal, and makes its loops' moves. Whether a move is
// allowed is the pack's to say.
package fleet

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// The pack's registers.
const (
	Tasks  = "tasks"
	Agents = "agents"
	Loops  = "loops"
)

// ErrNoFleet says that the policy in force does not use the pack.
var ErrNoFleet = errors.New("the fleet pack is not in force; add fleet to `use:` in policies/writ.yaml and run `writ ratify`")

// InForce returns ErrNoFleet unless the session's policy uses the pack.
func InForce(s *kernel.Session) error {
	if !IsUsedBy(s.Policy()) {
		return ErrNoFleet
	}
	return nil
}

// The columns of the board.
const (
	ready   = "ready"
	gated   = "gated"
	claimed = "claimed"
	blocked = "blocked"
	// closed is on no board.
	closed = "closed"
)

// Columns lists them from left to right.
func Columns() []string { return []string{ready, gated, claimed, blocked} }

// A Board is the live tasks, by priority and then id, with the armed loops.
type Board struct {
	Counts map[string]int `json:"counts"`
	Tasks  []*Task        `json:"tasks"`
	Loops  []Loop         `json:"loops,omitempty"`
	// Spend is that of all agents, ever.
	Spend   float64  `json:"spend,omitzero"`
	Ceiling *float64 `json:"ceiling,omitzero"`
}

// A Task is a row of the board.
type Task struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Column   string `json:"column"`
	Priority *int64 `json:"priority,omitzero"`
	Project  string `json:"project,omitempty"`
	Parent   string `json:"parent,omitempty"`
	Claimant string `json:"claimant,omitempty"`
	// Reaped says that no loop takes it until it is updated.
	Reaped bool `json:"reaped,omitzero"`
	// Blockers are those that still stand.
	Blockers []Blocker `json:"blockers,omitempty"`
	// Agents are the claimant and its descendants, and Spend is theirs.
	Agents []string `json:"agents,omitempty"`
	Spend  *float64 `json:"spend,omitzero"`
	// Outcome is how its claimant's run ended, if it has.
	Outcome string `json:"outcome,omitempty"`
	Check   *Check `json:"check,omitempty"`
	// Rollup is the spend on a parent and the live tasks under it, with each agent counted once.
	Rollup *float64 `json:"rollup,omitzero"`
}

// A Blocker is a task that must close before another is claimed, or closed.
type Blocker struct {
	ID    string `json:"id"`
	On    string `json:"on"`
	Title string `json:"title,omitempty"`
}

// ReadBoard derives the board. It reads no closed task.
func ReadBoard(s *kernel.Session) (*Board, error) {
	if err := InForce(s); err != nil {
		return nil, err
	}
	own, settingsErr := settingsOf(s)
	if err := errors.Join(settingsErr, noteExits(s)); err != nil {
		return nil, err
	}
	board := &Board{Counts: map[string]int{ready: 0, gated: 0, claimed: 0, blocked: 0}, Tasks: liveTasks(s.Facts()),
		Spend: s.Facts().Total(Agents, "workspace", "spend").Float(), Ceiling: own.Ceiling}
	for _, task := range board.Tasks {
		board.Counts[task.Column]++
		if task.Claimant != "" {
			if task.Agents = s.Facts().Keys(Agents, "tree", task.Claimant); len(task.Agents) > 0 {
				task.Spend = new(spendOf(s.Facts(), task.Claimant).Float())
				task.Outcome = outcomeOf(s.Facts().Record(Agents, task.Claimant))
			}
		}
	}
	rollUp(s.Facts(), board.Tasks)
	board.Loops = armedLoops(s, board.Tasks)
	return board, s.Err()
}

func liveTasks(set *facts.Set) []*Task {
	ids := set.Keys(Tasks, "live", "true")
	set.ReadRecordsAhead(Tasks, ids)
	tasks, byID := make([]*Task, len(ids)), make(map[string]*Task, len(ids))
	for i, id := range ids {
		tasks[i] = taskOf(set.Record(Tasks, id))
		byID[id] = tasks[i]
	}
	for _, task := range tasks {
		task.Blockers = slices.DeleteFunc(task.Blockers, func(b Blocker) bool { return byID[b.ID] == nil })
		for i, blocker := range task.Blockers {
			task.Blockers[i].Title = byID[blocker.ID].Title
		}
		task.Column = task.column()
	}
	slices.SortStableFunc(tasks, func(a, b *Task) int { return cmp.Compare(a.rank(), b.rank()) })
	return tasks
}

func taskOf(r *facts.Record) *Task {
	task := &Task{ID: r.Key, Title: text(r, "title"), Project: text(r, "project"), Parent: text(r, "parent"), Claimant: Claimant(r), Check: checkOf(r)}
	if priority, isSet := r.Fields["priority"].(int64); isSet {
		task.Priority = &priority
	}
	blockers, _ := r.Fields["blockers"].([]any)
	for _, item := range blockers {
		blocker, _ := item.(value.Object)
		task.Blockers = append(task.Blockers, Blocker{ID: value.Text(blocker["id"]), On: value.Text(blocker["on"])})
	}
	task.Reaped = task.Claimant == "" && seqOf(r, "reap") > seqOf(r, "update")
	return task
}

// Claimant names who holds a task, or closed it. It is empty for an open one.
func Claimant(r *facts.Record) string {
	action := map[string]string{"claimed": "claim", "spawned": "spawn", "closed": "close"}[r.State]
	if last := r.LastOf(action); last != nil {
		return last.Actor
	}
	return ""
}

func (t *Task) column() string {
	switch {
	case t.Claimant != "":
		return claimed
	case slices.ContainsFunc(t.Blockers, func(b Blocker) bool { return b.On == "claim" }):
		return blocked
	case len(t.Blockers) > 0:
		return gated
	}
	return ready
}

// rank puts a task without a priority last.
func (t *Task) rank() int64 {
	if t.Priority == nil {
		return math.MaxInt64
	}
	return *t.Priority
}

// rollUp gives each parent the spend of the claimants on it and under it.
func rollUp(set *facts.Set, tasks []*Task) {
	byID, claimants := make(map[string]*Task, len(tasks)), map[*Task]map[string]bool{}
	for _, task := range tasks {
		byID[task.ID] = task
	}
	for _, task := range tasks {
		if parent := byID[task.Parent]; parent != nil {
			claimants[parent] = map[string]bool{}
		}
	}
	for _, task := range tasks {
		if task.Spend == nil {
			continue
		}
		if claimants[task] != nil {
			claimants[task][task.Claimant] = true
		}
		for above := byID[task.Parent]; above != nil && !claimants[above][task.Claimant]; above = byID[above.Parent] {
			claimants[above][task.Claimant] = true
		}
	}
	for parent, names := range claimants {
		var sum value.Decimal
		for name := range names {
			// An ancestor's spend already holds its descendants'.
			if !slices.ContainsFunc(ancestors(name), func(above string) bool { return names[above] }) {
				sum = sum.Add(spendOf(set, name))
			}
		}
		if len(names) > 0 {
			parent.Rollup = new(sum.Float())
		}
	}
}

// ancestors lists the names above an agent's.
func ancestors(agent string) (names []string) {
	for end := strings.LastIndexByte(agent, '/'); end > 0; end = strings.LastIndexByte(agent[:end], '/') {
		names = append(names, agent[:end])
	}
	return names
}

func spendOf(set *facts.Set, agent string) value.Decimal { return set.Total(Agents, "spend", agent) }

func text(r *facts.Record, field string) string {
	text, _ := r.Fields[field].(string)
	return text
}

func seqOf(r *facts.Record, action string) int64 {
	if last := r.LastOf(action); last != nil {
		return last.Seq
	}
	return 0
}
