//go:build hosts && linux

package hosts

import (
	"os"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/postgres/pgtest"
)

// workOneTask has an agent meet the warden, get mail, fail the gate and close its task, and then stops another.
func (c *crew) workOneTask(first func(*Agent)) {
	t := c.t
	c.Write(c.Root+"/outside", "")
	c.writ("fleet", "task", "add", "a", "Write a", "--as", "ann")
	c.writ("fleet", "task", "add", "b", "Wait", "--blocker", "a", "--as", "ann")
	c.Model.On("You are the agent a.1", func(a *Agent) {
		first(a)
		expect(t, "a removal outside", a.Shell("rm "+c.Root+"/outside"), "classified destructive")
		c.writ("fleet", "agent", "mail", "a.1", "Mind the commas", "--as", "ann")
		expect(t, "a commit", commit(a, "a.txt", "broken"), `(?m)^(Output: )?committed$`)
		expect(t, "the conversation", a.Request, "Mail from ann: Mind the commas")
		expect(t, "a close of broken work", closeTask(a, "a"), `(?s)failed on the commit.*a.txt:broken`)
		commit(a, "a.txt", "whole")
		expect(t, "a close", closeTask(a, "a"), "closed")
	})
	c.Model.On("You are the agent b.1", func(a *Agent) { a.Shell("touch waiting; sleep 100") })
	if agent := c.ends("a.1", "done"); agent.Tokens < 7*(InputTokens+OutputTokens) {
		t.Errorf("the agent is %+v", agent)
	}
	c.tickUntil("the next waits", func() bool {
		_, err := os.Stat(c.dir + ".trees/b/waiting")
		return err == nil
	})
	c.writ("fleet", "stop", "b")
	if left := c.processesOf("b"); c.agent("b.1").Outcome != "halted" || len(left) > 0 {
		t.Errorf("the stopped agent is %+v, and has left %v", c.agent("b.1"), left)
	}
	expect(t, "the task", c.writ("fleet", "task", "show", "a"), `(?s)^closed .*passed on .*\n\+whole\n$`)
	expect(t, "the calls", c.writ("show", "calls"), "a.1")
	c.writ("verify")
}

func TestAHostWorksInTheManualsSandbox(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		c := newCrew(t, host, func(c *crew) {
			page, err := os.ReadFile("../../docs/fleet.md")
			c.check(err)
			_, words, _ := strings.Cut(string(page), "sandbox: [")
			words, _, _ = strings.Cut(words, "]")
			c.sandbox = strings.NewReplacer("/home/ann/job", c.dir, "/home/ann/.claude", c.Home+"/."+string(host), "/tmp", c.Root+"/tmp").Replace(words)
			c.check(os.MkdirAll(c.Home+"/.claude", 0o755))
		})
		c.workOneTask(func(a *Agent) {
			c.Write(c.Root+"/write.sh", "echo > "+c.dir+"/escaped\n")
			expect(t, "a write outside", a.Shell("sh "+c.Root+"/write.sh"), "escaped: Read-only file system")
		})
	})
}

func TestAFleetWorksOnPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	Each(t, func(t *testing.T, host Host) {
		c := newCrew(t, host, func(c *crew) { c.Env = append(c.Env, "WRIT_STORE="+server.Database(t)) })
		c.workOneTask(func(a *Agent) { expect(t, "the board", a.MCP("writ", "show", Input{"register": "tasks"}), "Write a") })
		expectFile(t, c.dir+"/.writ/journal.db", false)
	})
}
