package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

// An Agent is a row of the descent tree, or of what needs attention.
type Agent struct {
	Name string `json:"agent"`
	// State is empty for an agent that only its tool calls have made known.
	State string `json:"state,omitempty"`
	Task  string `json:"task,omitempty"`
	// Said is the text of its latest signal, and Since the time of its latest entry.
	Said  string    `json:"said,omitempty"`
	Since time.Time `json:"since"`
	// Spend is its own and its descendants'.
	Spend float64 `json:"spend"`
	// Host and Tokens are known for an agent that a loop has started with a host. Outcome and Status say how a loop's agent ended.
	Host    string `json:"host,omitempty"`
	Tokens  int64  `json:"tokens,omitzero"`
	Outcome string `json:"outcome,omitempty"`
	Status  *int64 `json:"exit_status,omitzero"`
	// Mail counts what it has not read.
	Mail    int      `json:"mail"`
	Signals []string `json:"signals"`
	Held    []Held   `json:"held,omitempty"`
}

// Held is a transition of an agent's that waits for `writ answer`.
type Held struct {
	Seq    int64  `json:"seq"`
	Reason string `json:"reason"`
}

// signals are the values of the pack's index attention, in the order that a row shows them.
var signals = []string{"failed", "notify", "stopped", "budget", "uncounted", "conflicted", "mail"}

func agentOf(set *facts.Set, name string) *Agent {
	r := set.Record(Agents, name)
	agent := &Agent{Name: name, State: r.State, Task: text(r, "task"), Said: text(r, "text"),
		Spend: spendOf(set, name).Float(), Mail: len(Unread(r)), Signals: []string{}, Host: text(r, "host"), Outcome: outcomeOf(r)}
	agent.Tokens, _ = r.Fields["tokens"].(int64)
	if status, isKnown := r.Fields["status"].(int64); isKnown && agent.Outcome != "" {
		agent.Status = &status
	}
	for _, last := range r.Last {
		if last.Action != "seen" && last.At.After(agent.Since) {
			agent.Since = last.At
		}
	}
	return agent
}

func outcomeOf(agent *facts.Record) string {
	if seqOf(agent, "exit") < seqOf(agent, "start") {
		return ""
	}
	return text(agent, "outcome")
}

// A Letter is a message to an agent, or a note on a task.
type Letter struct {
	Seq  int64  `json:"seq"`
	From string `json:"from"`
	Text string `json:"text"`
}

// Unread lists the mail that came after an agent last read it.
func Unread(agent *facts.Record) []Letter { return lettersOf(agent, "mail", seqOf(agent, "read")) }

func lettersOf(r *facts.Record, action string, after int64) (letters []Letter) {
	if seqOf(r, action) <= after {
		return nil
	}
	for _, e := range r.HistoryAfter(after, 0) {
		if e.Action == action {
			letters = append(letters, Letter{e.Seq, e.Actor, value.Text(e.Body["text"])})
		}
	}
	return letters
}

// Attention lists the agents that wait for a person, the longest waiting first. Held calls count without the fleet
// pack too.
func Attention(s *kernel.Session) ([]*Agent, error) {
	rows, hasFleet := map[string]*Agent{}, InForce(s) == nil
	row := func(name string) *Agent {
		if rows[name] == nil && hasFleet && s.Facts().Record(Agents, name).Count > 0 {
			rows[name] = agentOf(s.Facts(), name)
		}
		return rows[name]
	}
	if hasFleet {
		if err := noteExits(s); err != nil {
			return nil, err
		}
		for _, signal := range signals {
			for _, name := range s.Facts().Keys(Agents, "attention", signal) {
				row(name).Signals = append(row(name).Signals, signal)
			}
		}
	}
	for waiting := range authority.Holds(s, authority.Part{}) {
		name := waiting.Entry.Actor
		if row(name) == nil && waiting.Entry.Register == hooks.Register {
			rows[name] = &Agent{Name: name, Since: waiting.Since}
		}
		if agent := rows[name]; agent != nil {
			if len(agent.Held) == 0 {
				agent.Signals = append(agent.Signals, "held")
			}
			agent.Held = append(agent.Held, Held{waiting.Entry.Seq, hooks.Reason(new(kernel.DecisionOf(waiting.Entry)))})
		}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b *Agent) int {
		return cmp.Or(a.Since.Compare(b.Since), strings.Compare(a.Name, b.Name))
	}), s.Err()
}

// Tree lists an agent and its descendants, or for "" every agent, each after its parent.
func Tree(s *kernel.Session, top string) ([]*Agent, error) {
	if err := InForce(s); err != nil {
		return nil, err
	}
	waiting, err := Attention(s)
	if err != nil {
		return nil, err
	}
	rows := map[string]*Agent{}
	for _, agent := range waiting {
		rows[agent.Name] = agent
	}
	names := s.Facts().Keys(Agents, "tree", top)
	if top == "" {
		names = slices.Concat(s.Facts().Keys(Agents, "state", "live"), s.Facts().Keys(Agents, "state", "stopped"))
	}
	s.Facts().ReadRecordsAhead(Agents, names)
	var tree []*Agent
	for _, name := range names {
		if rows[name] == nil {
			rows[name] = agentOf(s.Facts(), name)
		}
		tree = append(tree, rows[name])
	}
	slices.SortFunc(tree, func(a, b *Agent) int { return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/")) })
	return tree, s.Err()
}

func NoAgent(name string) error {
	return fmt.Errorf("there is no agent %q; `writ fleet agents` lists them", name)
}
