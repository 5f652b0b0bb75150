package main

import (
	"os"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/git/gittest"
)

func TestTheManualsPreCommitHookJudgesWhatIsStaged(t *testing.T) {
	t.Parallel()
	hook, err := os.ReadFile("../../docs/examples/ci/pre-commit")
	if err != nil {
		t.Fatal(err)
	}
	const file, row = "registers/r.jsonl", `{"register":"r","key":"k","action":"open","actor":"ann"}` + "\n"
	repo := gittest.New(t)
	repo.Write(".git/hooks/pre-commit", string(hook))
	repo.Write("policies/r.yaml", "register: r\nactions: {open: {from: [new], to: done}}\nterminal: [done]")
	repo.Write("policytests/r.yaml", "tests: [{name: opens, steps: [{register: r, key: k, action: open, actor: ann}]}]")
	repo.Git("add", ".")
	repo.Commit(file, row)
	repo.Write(file, row+row)
	repo.Git("add", ".")
	legal := row + strings.Replace(row, `"k"`, `"k2"`, 1)
	repo.Write(file, legal)
	if out, err := repo.Try("commit", "-m", "Open it again"); err == nil || !strings.Contains(out, "terminal: k is done") {
		t.Fatalf("an illegal row that is staged gets: %v\n%s", err, out)
	}
	repo.Commit(file, legal)
}
