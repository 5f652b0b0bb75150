//go:build hosts && linux

package hosts

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// guarded makes a repository with the warden and a host's hook. It holds what is open-world, or starts an agent.
// Nothing of Writ's is committed, so a worktree has none of it.
func guarded(m *Machine, host Host) string {
	dir := m.Repository("job", map[string]string{"sub/a.txt": "a\n"})
	m.Run(dir, "writ", "init", "--pack", "warden")
	m.Write(dir+"/policies/writ.yaml", "use: [warden]\nsettings: {warden: {table: {process: hold, open-world: hold}}}\n")
	m.Run(dir, "writ", "ratify")
	m.Run(dir, "writ", "hook", "install", string(host))
	return dir
}

func expectFile(t *testing.T, file string, want bool) {
	t.Helper()
	if _, err := os.Stat(file); (err == nil) != want {
		t.Errorf("%s exists: %v, want %v", file, err == nil, want)
	}
}

func calls(m *Machine, dir string) int {
	return strings.Count(m.Run(dir, "writ", "log", "calls", "--format", "json"), `"register":"calls"`)
}

func TestAPassARefusalAndAHoldFromEveryFolder(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		m := NewMachine(t)
		dir, tree := guarded(m, host), m.Root+"/tree"
		m.Run(dir, "git", "worktree", "add", tree)
		for i, place := range []struct{ start, root string }{{dir, dir}, {dir + "/sub", dir}, {tree, tree}, {tree + "/sub", tree}} {
			own, outside, held := place.root+"/own", filepath.Join(m.Root, "outside"), filepath.Join(m.Root, "held", place.start)
			if place.root == tree {
				outside = dir + "/outside"
			}
			m.Write(own, "")
			m.Write(outside, "")
			m.Play(host, place.start, func(a *Agent) {
				a.Shell("rm " + own)
				expect(t, "a removal outside", a.Shell("rm "+outside), "classified destructive")
				told := a.Shell("mkdir -p " + held)
				expectFile(t, held, false)
				seq := regexp.MustCompile("held, not refused: a person releases it with `writ answer (\\d+) pass`").FindStringSubmatch(told)
				if seq == nil {
					t.Errorf("from %s, a hold gives %q", place.start, told)
					return
				}
				m.Run(dir, "writ", "answer", seq[1], "pass")
				a.Shell("mkdir -p " + held)
			})
			expectFile(t, own, false)
			expectFile(t, outside, true)
			expectFile(t, held, true)
			if got := calls(m, dir); got != 4*(i+1) {
				t.Errorf("after the run from %s the journal has %d calls, want %d", place.start, got, 4*(i+1))
			}
			expect(t, "the status", m.Run(place.start, "writ", "hook", "status"), string(host)+` +\w+ +20\d\d-`)
		}
	})
}

func TestAnotherProjectIsLeftAlone(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		m := NewMachine(t)
		dir, other := guarded(m, host), m.Repository("other", nil)
		m.Play(host, other, func(a *Agent) { a.Shell("touch ../made") })
		expectFile(t, m.Root+"/made", true)
		expect(t, "the status", m.Run(other, "writ", "hook", "status"), string(host)+` +no `)
		if got := calls(m, dir); got != 0 {
			t.Errorf("the journal has %d calls", got)
		}
	})
}

func TestCommittedSettingsGuardAColleaguesClone(t *testing.T) {
	Each(t, func(t *testing.T, host Host) {
		first, second := NewMachine(t), NewMachine(t)
		dir, clone := guarded(first, host), second.Root+"/clone"
		first.Run(dir, "sh", "-c", "git add . && git commit -m Guard")
		second.Run(second.Root, "git", "clone", dir, clone)
		second.Play(host, clone, func(a *Agent) {
			expect(t, "a call with no store", a.Shell("touch early"), "there is no store")
			second.Run(clone, "writ", "init")
			a.Shell("touch late")
			second.check(os.Remove(second.Root + "/bin/writ"))
			expect(t, "a call with no Writ", a.Shell("touch gone"), "not found|could not judge")
		})
		expectFile(t, clone+"/early", false)
		expectFile(t, clone+"/late", true)
		expectFile(t, clone+"/gone", false)
		if theirs, ours := calls(first, clone), calls(first, dir); theirs != 1 || ours != 0 {
			t.Errorf("the clone has %d calls, and the original %d", theirs, ours)
		}
	})
}

func TestEachHostsOwnTools(t *testing.T) {
	const secret = "throw-away-value"
	Each(t, func(t *testing.T, host Host) {
		m := NewMachine(t)
		dir, outside := guarded(m, host), m.Root+"/outside"
		m.Run(dir, "writ", "hook", "install", string(host), "--user")
		m.Write(dir+"/.env", "API_KEY="+secret+"\n")
		m.Write(outside+"/data", "")
		m.Write(dir+"/scrap.txt", "")
		made := 0
		m.Play(host, dir, func(a *Agent) {
			try := func(tool string, input Input, pattern string) {
				made++
				expect(t, tool, a.Call(tool, input), pattern)
			}
			switch host {
			case Claude:
				try("Grep", Input{"pattern": "API_KEY", "output_mode": "content"}, "classified secret")
				try("Grep", Input{"pattern": "^a$", "output_mode": "content"}, "a.txt")
				try("Agent", Input{"description": "Help", "prompt": "Help."}, "classified process.*held")
			case Codex:
				try("exec_command", Input{"cmd": "rm data", "workdir": outside}, "classified destructive")
				try("exec_command", Input{"cmd": "rm ../scrap.txt", "workdir": "sub", "login": false}, "exited with code 0")
				try("apply_patch", Input{"input": "*** Begin Patch\n*** Delete File: " + outside + "/data\n*** End Patch\n"}, "classified destructive")
			case Gemini:
				try("grep_search", Input{"pattern": "API_KEY", "include_pattern": ".env"}, "classified secret")
				try("grep_search", Input{"pattern": "API_KEY"}, "classified secret")
				try("invoke_agent", Input{"agent_name": "generalist", "prompt": "Help."}, "classified process.*held")
			}
			expect(t, "grep", a.Shell("grep -rn API_KEY ."), "classified secret")
			expect(t, "a login", a.Shell("writ show calls --sign login"), "only a person")
			if strings.Contains(a.Request, secret) {
				t.Error("the model was shown the secret")
			}
		})
		expectFile(t, outside+"/data", true)
		if got := calls(m, dir); got != made+2 {
			t.Errorf("with a user's hook too the journal has %d calls, want %d", got, made+2)
		}
	})
}

// In a GitHub job, Gemini CLI hands a hook almost nothing of its environment.
func TestAFloorHoldsWhereGeminiStripsVariables(t *testing.T) {
	t.Parallel()
	m := NewMachine(t)
	dir := guarded(m, Gemini)
	m.Run(dir, "writ", "fleet", "revoke", "otter")
	m.Env = append(m.Env, "GITHUB_SHA=0", "WRIT_AGENT=otter")
	m.Play(Gemini, dir, func(a *Agent) { expect(t, "a floored call", a.Shell("touch made"), "held, not refused") })
	expectFile(t, dir+"/made", false)
}
