package server

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/kernel"
)

// hasAgents is true with the warden too, whose held calls are those of agents that wait for a person.
func hasAgents(session *kernel.Session) bool {
	return fleet.InForce(session) == nil || slices.Contains(session.Policy().RegisterNames(), hooks.Register)
}

// agents answers with what `writ fleet attention` and `writ fleet agents` list.
func agents(c *call, session *kernel.Session) (any, error) {
	var answer struct {
		Attention []*fleet.Agent `json:"attention"`
		Tree      []*fleet.Agent `json:"tree"`
	}
	if fleet.InForce(session) == nil && !c.sight.Reads(fleet.Agents) {
		return answer, nil
	}
	attention, err := fleet.Attention(session)
	if err != nil {
		return nil, err
	}
	if answer.Tree, err = fleet.Tree(session, ""); err != nil && !errors.Is(err, fleet.ErrNoFleet) {
		return nil, err
	}
	for _, agent := range slices.Concat(attention, answer.Tree) {
		agent.Held = slices.DeleteFunc(agent.Held, func(held fleet.Held) bool {
			e := session.Facts().Entry(held.Seq)
			return c.sight.Entry(e) != e // its reason is made of its messages
		})
		if len(agent.Held) == 0 {
			agent.Signals = slices.DeleteFunc(agent.Signals, func(signal string) bool { return signal == "held" })
		}
	}
	isQuiet := func(agent *fleet.Agent) bool { return len(agent.Signals) == 0 }
	answer.Attention = slices.DeleteFunc(attention, isQuiet)
	return answer, nil
}

// task answers with what `writ fleet task show` and `writ fleet logs` print. The work and the log are not in the
// journal, so reading that is not enough to be shown them.
func (s *server) task(c *call) error {
	const longestPatch, longestLog = 256 << 10, 64 << 10
	var answer struct {
		Task *fleet.Detail `json:"task"`
		Log  string        `json:"log,omitempty"`
	}
	var isOperator bool
	if err := s.view(c, func(session *kernel.Session) error {
		err := c.look(session)
		if err == nil && fleet.InForce(session) == nil && c.sight.Reads(fleet.Tasks) && c.sight.Reads(fleet.Agents) {
			answer.Task, err = fleet.ReadDetail(session, c.query.Get("key"))
			isOperator = fleet.IsOperator(session.Policy(), c.sight.Roles)
		}
		return err
	}); err != nil {
		return err
	}
	if task, machine := answer.Task, (fleet.Machine{Workspace: s.Workspace}); task != nil && isOperator && s.Workspace != "" {
		task.ReadWork(c.ctx(), machine)
		if len(task.Work.Patch) > longestPatch {
			task.Work.Patch = strings.ToValidUTF8(task.Work.Patch[:longestPatch], "?") + "\n… `writ fleet task show` prints the rest."
		}
		if len(task.Runs) > 0 {
			answer.Log, _ = machine.LogTail(task.Runs[len(task.Runs)-1].Name, longestLog) // another machine may have run it
		}
	}
	text, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	return c.sendJSON(text)
}
