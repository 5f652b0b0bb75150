package fleet

import (
	"errors"
	"math"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/packs/fleet/headless"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// settings is the adapter's part of the setting fleet.
type settings struct {
	Spawn       []string            `json:"spawn"`
	Sandbox     []string            `json:"sandbox"`
	Worktree    string              `json:"worktree"`
	Gate        []string            `json:"gate"`
	GateSeconds int64               `json:"gate_seconds"`
	GateFiles   []string            `json:"gate_files"`
	GateReads   map[string][]string `json:"gate_reads"`
	GateRuns    []string            `json:"gate_runs"`
	GateScripts []string            `json:"gate_scripts"`
	GateFree    []string            `json:"gate_free"`
	Ceiling     *float64            `json:"ceiling"`
	Operators   []string            `json:"operators"`
	Prices      map[string]*price   `json:"prices"`
	Arguments   map[string][]string `json:"arguments"`
}

func settingsOf(s *kernel.Session) (own settings, err error) {
	return own, value.Into(s.Policy().Settings["fleet"], &own)
}

func (s settings) gateLimit() time.Duration { return time.Duration(s.GateSeconds) * time.Second }

// A price is that of a million tokens.
type price struct {
	Input  float64  `json:"input"`
	Cached *float64 `json:"cached"`
	Output float64  `json:"output"`
}

// of is 0 without a price.
func (p *price) of(t headless.Tokens) float64 {
	if p == nil {
		return 0
	}
	cached := p.Input
	if p.Cached != nil {
		cached = *p.Cached
	}
	return (float64(t.Input)*p.Input + float64(t.Cached)*cached + float64(t.Output)*p.Output) / 1e6
}

// rounded drops what arithmetic in binary has added to an amount.
func rounded(amount float64) float64 { return math.Round(amount*1e9) / 1e9 }

// filled puts an agent's names into a command. A task's text is never put in an argument, where a shell might read it.
// The pack restricts its id.
func filled(argv []string, task, agent, worktree string) (words []string) {
	fill := strings.NewReplacer("{task}", task, "{agent}", agent, "{worktree}", worktree)
	for _, word := range argv {
		words = append(words, fill.Replace(word))
	}
	return words
}

// A Machine is where a tick starts agents.
type Machine struct {
	// Workspace is the absolute folder that holds the policy, and Store the journal that agents report to.
	Workspace, Store string
}

// file names one of the files that the fleet keeps about an agent or a task.
func (m Machine) file(name, suffix string) string {
	return filepath.Join(m.Workspace, ".writ", "agents", url.PathEscape(name)+suffix)
}

func (m Machine) logOf(agent string) string    { return m.file(agent, ".log") }
func (m Machine) gateLogOf(task string) string { return m.file(task, ".gate") }

func (m Machine) worktree(pattern, task, agent string) string {
	folder := filled([]string{pattern}, task, agent, "")[0]
	if filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(m.Workspace, folder)
}

// IsUsedBy reports whether a policy uses the pack.
func IsUsedBy(p *kernel.Policy) bool {
	_, uses := p.Bundle["fleet/pack.yaml"]
	return uses
}

// keepsAgents is false for the first release's pack, which stays in force until it is ratified again.
func keepsAgents(p *kernel.Policy) bool {
	r, _ := p.Register(Agents)
	return r != nil && r.Action("exit") != nil
}

// NeedKeeping fails unless the pack in force knows hosts, exits and gates.
func NeedKeeping(s *kernel.Session) error {
	if err := InForce(s); err != nil || keepsAgents(s.Policy()) {
		return err
	}
	return errors.New("the fleet pack in force is too old for this; run `writ ratify`")
}
