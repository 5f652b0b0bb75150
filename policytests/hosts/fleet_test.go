//go:build hosts && linux

package hosts

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/writ-policy/writ/adapters/packs/fleet"
)

// The price is the one that Claude Code works with for its default model, so that a reply costs the same under each host.
const (
	fleetSettings = `use: [fleet, warden]
settings:
  fleet:
    gate: [sh, check.sh]
    ceiling: %g
    prices: {%s: {input: 4, output: 20}}
    sandbox: [%s]
`
	replyCost = (4*InputTokens + 20*OutputTokens) / 1e6
)

// A crew is a workspace with an armed loop.
type crew struct {
	*Machine
	host Host
	dir  string
	// sandbox has the words of that setting, with commas between them.
	sandbox string
}

func newCrew(t *testing.T, host Host, prepare ...func(*crew)) *crew {
	c := &crew{Machine: NewMachine(t), host: host}
	c.dir = c.Repository("job", map[string]string{"check.sh": "! grep broken *.txt\n", "first.txt": "first\n"})
	for _, step := range prepare {
		step(c)
	}
	c.writ("init", "--pack", "fleet", "--pack", "warden")
	c.setCeiling(100)
	c.writ("fleet", "arm", "--host", string(host), "--cap", "2")
	t.Cleanup(func() { // a keeper outlives the tick that started it
		stop := exec.Command(c.Root+"/bin/writ", "fleet", "stop", "--all")
		stop.Dir, stop.Env = c.dir, c.Env
		if printed, err := stop.CombinedOutput(); err != nil {
			t.Errorf("the agents were not stopped: %v\n%s", err, printed)
		}
		logs, _ := filepath.Glob(c.dir + "/.writ/agents/*.log")
		for _, log := range logs {
			text, _ := os.ReadFile(log)
			if t.Failed() {
				t.Logf("%s:\n%s", filepath.Base(log), text)
			}
		}
	})
	return c
}

func (c *crew) writ(args ...string) string {
	c.t.Helper()
	return c.Run(c.dir, append([]string{"writ"}, args...)...)
}

func (c *crew) setCeiling(ceiling float64) {
	c.Write(c.dir+"/policies/writ.yaml", fmt.Sprintf(fleetSettings, ceiling, c.host, c.sandbox))
	c.writ("ratify")
}

func (c *crew) board() (board fleet.Board) {
	c.check(json.Unmarshal([]byte(c.writ("fleet", "board", "--format", "json")), &board))
	return board
}

func (c *crew) agent(name string) (agent fleet.Agent) {
	for line := range strings.Lines(c.writ("fleet", "agents", "--format", "json")) {
		if strings.Contains(line, `"agent":"`+name+`"`) {
			c.check(json.Unmarshal([]byte(line), &agent))
		}
	}
	return agent
}

// tickUntil fails the test if more than the cap is ever held.
func (c *crew) tickUntil(what string, isSo func() bool) {
	c.t.Helper()
	for end := time.Now().Add(2 * time.Minute); !isSo(); time.Sleep(400 * time.Millisecond) {
		c.writ("fleet", "tick")
		if c.board().Counts["claimed"] > 2 || time.Now().After(end) || c.t.Failed() {
			c.t.Fatalf("while waiting until %s:\n%s%s", what, c.writ("fleet", "board"), c.writ("fleet", "agents"))
		}
	}
}

func (c *crew) ends(name, outcome string) fleet.Agent {
	c.t.Helper()
	c.tickUntil(name+" ends", func() bool { return c.agent(name).Outcome != "" })
	agent := c.agent(name)
	if agent.Outcome != outcome {
		c.t.Fatalf("%s ended as %s (%s), want %s", name, agent.Outcome, agent.Said, outcome)
	}
	return agent
}

func (c *crew) processesOf(task string) []int { return c.processesIn(c.dir + ".trees/" + task) }

// processesIn lists the programs that run in one of this test's own folders.
func (c *crew) processesIn(own string) (ids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, folder := range folders {
		if dir, _ := os.Readlink(folder); dir == own {
			id, _ := strconv.Atoi(strings.Split(folder, "/")[2])
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *crew) crash(task string) {
	for _, id := range c.processesOf(task) {
		_ = syscall.Kill(id, syscall.SIGKILL) // it may have ended with its parent
	}
}

func commit(a *Agent, file, text string) string {
	return a.Shell(fmt.Sprintf("echo %s > %s && git add -A && git commit -qm Work && echo committed", text, file))
}

func closeTask(a *Agent, task string) string { return a.MCP("writ", "tasks_close", Input{"key": task}) }

func TestABoardIsWorkedToItsEnd(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		c := newCrew(t, host)
		for _, task := range [][]string{{"a"}, {"b"}, {"c"}, {"d", "--blocker", "a,b,c"}, {"e", "--blocker", "d"}} {
			c.writ(slices.Concat([]string{"fleet", "task", "add", task[0], "Write " + task[0], "--body", "See @first.txt.", "--as", "ann"}, task[1:])...)
		}
		on := func(agent string, script func(*Agent)) { c.Model.On("You are the agent "+agent, script) }
		deliver := func(a *Agent, task string) {
			expect(t, "a commit", commit(a, task+".txt", task), `(?m)^(Output: )?committed$`)
			expect(t, "a close", closeTask(a, task), "closed")
		}
		c.Write(c.Root+"/outside", "")

		on("a.1", func(a *Agent) {
			expect(t, "the prompt", a.Request, `Write a.*tasks_close.*sh check.sh`)
			expect(t, "a removal outside", a.Shell("rm "+c.Root+"/outside"), "classified destructive")
			c.writ("fleet", "agent", "mail", "a.1", "Mind the commas", "--as", "ann")
			a.Shell("true")
			expect(t, "the conversation", a.Request, "Mail from ann: Mind the commas")
			deliver(a, "a")
		})
		on("b.1", func(a *Agent) {
			commit(a, "b.txt", "broken")
			expect(t, "a close of broken work", closeTask(a, "b"), `(?s)failed on the commit.*b.txt:broken`)
			deliver(a, "b")
		})
		on("c.1", func(a *Agent) {
			commit(a, "begun.txt", "begun")
			a.Shell("true")
			c.crash("c")
		})
		on("c.2", func(a *Agent) {
			expect(t, "the last agent's work", a.Shell("cat begun.txt"), "begun")
			deliver(a, "c")
		})
		on("d.1", func(a *Agent) {
			expect(t, "the blockers' work", a.Shell("cat a.txt b.txt c.txt"), "a\nb\nc")
			for {
				a.Shell("sleep 1; echo " + strconv.FormatInt(time.Now().UnixNano(), 10))
			}
		})
		on("d.2", func(a *Agent) { deliver(a, "d") })
		on("e.1", func(a *Agent) { deliver(a, "e") })

		for name, replies := range map[string]float64{"a.1": 5, "b.1": 5} {
			if agent := c.ends(name, "done"); math.Abs(agent.Spend-replies*replyCost) > 1e-9 || agent.Tokens != int64(replies)*(InputTokens+OutputTokens) {
				t.Errorf("%s has spent %v for %d tokens, in %v replies", name, agent.Spend, agent.Tokens, replies)
			}
		}
		if crashed := c.ends("c.1", "failed"); *crashed.Status != 137 || crashed.Spend < 2*replyCost {
			t.Errorf("the crash has the status %d and the spend %v", *crashed.Status, crashed.Spend)
		}
		expect(t, "attention", c.writ("fleet", "attention"), `^AGENT.*\nc.1 +stopped +failed .* crashed \(signal: killed\)\n$`)
		expect(t, "the board", c.writ("fleet", "board"), `(?s)claimed \(1\)\n  c .*agent failed\nblocked \(2\)`)

		// The ceiling has room for the four replies of c.2, and for two of d.1, which would never end.
		ceiling := math.Round((c.board().Spend+6.5*replyCost)*1e4) / 1e4
		c.setCeiling(ceiling)
		c.writ("fleet", "unassign", "c")
		c.ends("c.2", "done")
		c.ends("d.1", "ceiling")
		expect(t, "a tick at the ceiling", c.writ("fleet", "tick"), "no move: ceiling")
		if spend := c.board().Spend; spend < ceiling || spend > ceiling+2*replyCost {
			t.Errorf("the spend is %v under a ceiling of %v", spend, ceiling)
		}

		c.setCeiling(100)
		c.ends("d.2", "done")
		c.ends("e.1", "done")
		expect(t, "the board", c.writ("fleet", "board"), "no task is live")
		expect(t, "the last branch", c.Run(c.dir, "git", "ls-tree", "-r", "--name-only", "writ/e"), `^a.txt\nb.txt\nbegun.txt\nc.txt\ncheck.sh\nd.txt\ne.txt\nfirst.txt\n$`)
		expect(t, "the task", c.writ("fleet", "task", "show", "e"), `(?s)^closed .*passed on .* 1 file changed.*\n\+e\n$`)
		expect(t, "the log", c.writ("fleet", "logs", "b"), `(?s)> .*echo broken.*tasks_close.*Done\.\s+writ: closed its task`)
		expect(t, "the calls", c.writ("show", "calls"), "e.1")
		expectFile(t, c.Root+"/outside", true)
		c.writ("verify")
	})
}

func TestAStoppedAgentHasPaidForItsSubagent(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		c := newCrew(t, host)
		c.Write(c.dir+"/notes.txt", "throw-away-value\n")
		c.Run(c.dir, "sh", "-c", "git add . && git commit -m 'Commit the settings of the hook'")
		c.writ("fleet", "task", "add", "a", "Read @notes.txt and wait", "--as", "ann")
		c.Model.On("You are the agent a.1", func(a *Agent) {
			if strings.Contains(a.Request, "throw-away-value") {
				t.Error("the host has pasted a file that the task names")
			}
			expect(t, "the worktree", a.Shell("git status --short | wc -l | sed 's/^/changes=/'"), "changes=0")
			switch host {
			case Claude:
				a.Call("Agent", Input{"description": "Help", "prompt": "Help.", "run_in_background": false})
			case Codex:
				a.Call("multi_agent_v1.spawn_agent", Input{"message": "Help."})
			case Gemini:
				a.Call("invoke_agent", Input{"agent_name": "generalist", "prompt": "Help."})
			}
			a.Shell("setsid sleep 200 >/dev/null 2>&1 & sleep 3; touch waiting; sleep 100")
		})
		c.tickUntil("it waits", func() bool {
			_, err := os.Stat(c.dir + ".trees/a/waiting")
			return err == nil
		})
		expect(t, "a stop", c.writ("fleet", "stop", "a"), "stopped a.1")
		// The agent has had three replies, and its subagent at least one.
		if agent := c.agent("a.1"); agent.Outcome != "halted" || agent.Tokens < 4*(InputTokens+OutputTokens) {
			t.Errorf("the agent is %+v", agent)
		}
		c.tickUntil("nothing runs in its worktree", func() bool { return len(c.processesOf("a")) == 0 })
	})
}

func TestAHostDoesNotGoOnWithoutItsKeeper(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		c := newCrew(t, host)
		c.writ("fleet", "task", "add", "a", "Go on", "--as", "ann")
		c.Model.On("You are the agent a.1", func(a *Agent) {
			for _, keeper := range c.processesIn(c.dir) {
				if words, _ := os.ReadFile(fmt.Sprint("/proc/", keeper, "/cmdline")); strings.Contains(string(words), "fleet\x00keep") {
					c.check(syscall.Kill(keeper, syscall.SIGKILL))
				}
			}
			for step := 0; ; step++ {
				a.Shell(fmt.Sprint("sleep 0.5; echo ", step))
				if step == 2 {
					t.Error("the host goes on, and nobody counts its spend")
				}
			}
		})
		expect(t, "the agent's end", c.ends("a.1", "failed").Said, "no keeper")
		c.tickUntil("nothing runs in its worktree", func() bool { return len(c.processesOf("a")) == 0 })
	})
}

func TestAModelsErrorIsAFailure(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		c := newCrew(t, host)
		refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"type":"error","error":{"type":"invalid_request_error","code":400,"message":"No such model."}}`, http.StatusBadRequest)
		}))
		defer refusing.Close()
		c.Env = append(c.Env, "ANTHROPIC_BASE_URL="+refusing.URL, "GOOGLE_GEMINI_BASE_URL="+refusing.URL)
		c.Write(c.Home+"/.codex/config.toml", fmt.Sprintf(codexSettings, refusing.URL))
		c.writ("fleet", "task", "add", "a", "Fail", "--as", "ann")
		agent := c.ends("a.1", "failed")
		expect(t, "its last words", agent.Said, "No such model")
		if agent.Spend != 0 || !slices.Equal(agent.Signals, []string{"failed"}) {
			t.Errorf("the agent is %+v", agent)
		}
	})
}
