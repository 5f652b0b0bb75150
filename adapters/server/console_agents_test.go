package server

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/git/gittest"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

// serveWork has a task whose first agent has crashed, and whose second has failed the gate.
func serveWork(t *testing.T) *served {
	repo := gittest.New(t)
	repo.Commit(".gitignore", ".writ\n")
	base, commit := repo.Commit("index.html", "old\n"), repo.Commit("index.html", "<b>new</b>\n")
	repo.Write(".writ/agents/index.2.log", strings.Repeat("I will look at the index.\n", 30)+"> make test\n  FAIL\n")
	repo.Write(".writ/agents/index.gate", "FAIL index_test\n")
	s := serve(t, nil, policy.Bundle{"writ.yaml": "{use: [fleet], settings: {fleet: {ceiling: 20, gate: [make, test]}}}"}, func(o *Options) { o.Workspace = repo.Dir })
	observe := func(register, key, action, actor string, body value.Object) {
		decisions, err := s.Append(t.Context(), kernel.Transition{Register: register, Key: key, Action: action, Actor: actor, Via: "fleet", Body: body})
		kt.Must(t, err)
		kt.Expect(t, decisions[0], "pass")
	}
	s.Expect(`tasks index create ann {"title":"Build the index","body":"Keep it small."}`, "pass")
	s.Expect(`loops main arm owner {"cap":2,"project":null,"lease_seconds":null,"host":"claude"}`, "pass")
	for _, agent := range []string{"index.1", "index.2"} {
		observe("tasks", "index", "spawn", agent, value.Object{"loop": "main", "worktree": repo.Dir, "base": base, "branch": "writ/index"})
		observe("agents", agent, "start", agent, value.Object{"task": "index", "host": "claude"})
		observe("agents", agent, "meter", "fleet", value.Object{"amount": 0.625, "tokens": 48000, "uncounted": false})
		if agent == "index.1" {
			observe("agents", agent, "exit", "fleet", value.Object{"outcome": "failed", "status": 137, "text": "crashed (signal: killed)"})
			s.Expect("tasks index release owner", "pass")
		}
	}
	observe("tasks", "index", "check", "fleet", value.Object{"check": value.Object{
		"commit": commit, "command": []string{"make", "test"}, "status": 2, "changed": []string{}, "by_keeper": true}})
	return s
}

func TestOnlyAnOperatorIsShownATasksWorkAndLog(t *testing.T) {
	s := serveWork(t)
	const line = "GET /v1/console/task?key=index"
	s.expect(s.token("owner", ""), line, "", http.StatusOK, "+<b>new</b>", "I will look", "FAIL index_test")
	answer, err := io.ReadAll(s.open(s.ann, line, nil).Body)
	kt.Must(t, err)
	if text := string(answer); !strings.Contains(text, "Keep it small") || strings.Contains(text, "new</b>") || strings.Contains(text, "FAIL") {
		t.Errorf("a mere reader gets %s", text)
	}
}
