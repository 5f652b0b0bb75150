package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/writ-policy/writ/facts/value"
)

// A board is the history of a task board on which about 500 tasks are open at a time, and one transition in
// fifty is refused.
type board struct {
	lines []string
	// tasks is what the passed transitions fold to.
	tasks value.Object
	// claimed is a task that is still claimed at the end.
	claimed string
}

func newBoard(transitions int) board {
	b, random := board{tasks: value.Object{}}, rand.New(rand.NewPCG(3, 4))
	add := func(key, action, actor, body string) {
		b.lines = append(b.lines, fmt.Sprintf(`{"register":"tasks","key":%q,"action":%q,"actor":%q%s}`, key, action, actor, body))
	}
	open := make([]string, min(500, transitions/10))
	for len(b.lines) < transitions {
		slot, agent := random.IntN(len(open)), fmt.Sprintf("agent-%d", random.IntN(200))
		key := open[slot]
		task, _ := b.tasks[key].(value.Object)
		switch roll := random.IntN(100); {
		case key == "" || task["state"] == "closed" && roll >= 4:
			open[slot] = fmt.Sprintf("t-%012x", random.Uint64()>>16)
			b.tasks[open[slot]] = value.Object{"state": "open"}
			add(open[slot], "create", agent, fmt.Sprintf(`,"body":{"priority":%d,"title":"Task %d"}`, 1+roll%4, len(b.tasks)))
		case task["state"] == "closed" || task["state"] == "claimed" && roll >= 50:
			add(key, "comment", agent, `,"body":{"text":"Looked into it."}`)
		case task["state"] == "open":
			task["state"], task["claimant"] = "claimed", agent
			add(key, "claim", agent, "")
		case roll < 2:
			add(key, "close", "stranger", "")
		default:
			task["state"] = "closed"
			add(key, "close", task["claimant"].(string), "")
		}
	}
	for _, key := range open {
		if task, _ := b.tasks[key].(value.Object); task["state"] == "claimed" {
			b.claimed = key
		}
	}
	return b
}

func (b board) jsonLines() string { return strings.Join(b.lines, "\n") + "\n" }

// workspace starts a journal under the board's policy, in a folder with these files.
func (b *bench) workspace(files map[string]string) string {
	files["policies/tasks.yaml"] = rule("tasks.yaml")
	dir := b.folder(files)
	b.run(dir, b.writ, "init")
	return dir
}

// journalOf returns a workspace whose journal has a board of so many entries, with the same facts in data.json
// for a peer, and in pending.json a transition that is refused.
func (b *bench) journalOf(entries int) string {
	if b.boards[entries] == "" {
		board := newBoard(entries)
		b.boards[entries] = b.workspace(map[string]string{
			"board.jsonl": board.jsonLines(), "data.json": value.Text(value.Object{"tasks": board.tasks}), "peer/one.rego": rule("peer-one.rego"),
			"pending.json": fmt.Sprintf(`{"register":"tasks","key":%q,"action":"close","actor":"stranger"}`, board.claimed),
		})
		b.run(b.boards[entries], b.writ, "append", "board.jsonl")
	}
	return b.boards[entries]
}
