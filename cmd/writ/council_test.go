//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/model/modeltest"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

const councilExample = "../../docs/examples/council/"

func TestCouncilDemo(t *testing.T) {
	t.Parallel()
	playCouncilDemo(t, "")
}

func TestCouncilRunIsKilledAtEveryStep(t *testing.T) {
	t.Parallel()
	killCouncilAtEveryStep(t, filepath.Join(t.TempDir(), "journal.db"))
}

func scriptedCouncil(t *testing.T) *modeltest.Server {
	server := modeltest.Start(modeltest.Running("sh", councilExample+"member.sh"))
	t.Cleanup(server.Close)
	return server
}

func playCouncilDemo(t *testing.T, store string) {
	demo := exec.Command("sh", councilExample+"demo.sh")
	demo.Env = append(os.Environ(), "MODEL_URL="+scriptedCouncil(t).URL, "DEMO_STORE="+store)
	out, err := demo.CombinedOutput()
	for want, times := range map[string]int{
		"froze refunds.md": 2, "answer sent back": 1, "admit this patch": 1, "refunds.md is clean": 1,
		"\n+The refunds of an order never exceed": 1, "\n open: none": 1, " passed, 0 failed, 0 unverifiable": 1,
	} {
		if err != nil || strings.Count(string(out), want) != times {
			t.Fatalf("want %q %d times, got %v:\n%s", want, times, err, out)
		}
	}
}

// Each step begins by asking git for the head. This git kills the run once for each length that the journal then
// has, and for each commit once between its intent and git, and once between git and its closing.
const killingGit = `#!/bin/sh
once() { mkdir "$KILLS/$1" 2>/dev/null && kill -9 $PPID && exit 1; }
case "$*" in
*commit-tree*) once "intended-$("$REAL_GIT" rev-parse main)" ;;
*update-ref*) "$REAL_GIT" "$@" || exit; once "moved-$("$REAL_GIT" rev-parse main)"; exit 0 ;;
*refs/heads/main*) once "after-$(writ log --format json | wc -l | xargs)" ;;
esac
exec "$REAL_GIT" "$@"
`

// This reader notes that it was asked. The first linus kills the run as soon as the other two are journaled.
const killingReader = `brief=$(cat) seat=$(echo "$brief" | sed -n 's/^Brief for: //p')
echo "$seat" >>"$KILLS/asked"
if [ "$seat" = linus ] && mkdir "$KILLS/reading" 2>/dev/null; then
	for wait in $(seq 300); do
		[ "$(writ log --store "$STORE" --format json | grep -cE '"actor":"council-(grid|eos)"')" -ge 2 ] && break
		sleep 0.1
	done
	kill -9 $PPID
fi
printf '%s\n' "$brief" | sh "$1"
`

func killCouncilAtEveryStep(t *testing.T, store string) {
	dir, home, kills, model := t.TempDir(), t.TempDir(), t.TempDir(), scriptedCouncil(t)
	git, err := exec.LookPath("git")
	kt.Must(t, err)
	kt.Must(t, os.CopyFS(dir, os.DirFS(councilExample)))
	kt.Must(t, os.WriteFile(dir+"/git", []byte(killingGit), 0o600))
	kt.Must(t, os.WriteFile(dir+"/reader.sh", []byte(killingReader), 0o600))
	kt.Must(t, os.WriteFile(dir+"/policies/writ.yaml", fmt.Appendf(nil, `use: [council]
settings: {council: {gate: {command: [sh, gate.sh]}, claims: {headings: [Guarantees]}, completion_bound: 3s, clock_allowance: 1ms, members: {
  default: {command: [sh, ./reader.sh, ./member.sh], env: [KILLS, STORE]}, first: &model {url: %q, model: m}, second: *model}}}
`, model.URL), 0o600))
	run := func(line string) (int, string) {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home, "TMPDIR="+home, "WRIT_KEY=", "WRIT_STORE="+store, "STORE="+store, "KILLS="+kills, "REAL_GIT="+git)
		out, _ := cmd.CombinedOutput()
		return cmd.ProcessState.ExitCode(), string(out)
	}
	must := func(line string) string {
		t.Helper()
		code, out := run(line)
		if code != 0 {
			t.Fatalf("%s exits %d: %s", line, code, out)
		}
		return out
	}
	must(`install git "$KILLS/git" && git init -q -b main && git add . && git -c user.name=p -c user.email=p@example.com commit -q -m Start && writ init && writ council setup`)
	killed, rulings, toldOfAWait := 0, 0, false
	for code, out := -1, ""; code != 0; {
		code, out = run(`PATH="$KILLS:$PATH" exec writ council run refunds.md`)
		toldOfAWait = toldOfAWait || strings.Contains(out, "waits out a repair that was cut short")
		switch {
		case code == -1 && killed < 50:
			killed++
		case code == 3 && rulings == 0:
			rulings++
			must(regexp.MustCompile(`writ council rule --entry \d+`).FindString(out))
		case code != 0:
			t.Fatalf("after %d kills it exits %d: %s", killed, code, out)
		}
	}
	// Beyond two rounds, eos has its answer sent back, and linus was killed before it could answer.
	if asked := slices.Sorted(strings.FieldsSeq(must(`cat "$KILLS/asked"`))); strings.Join(asked, " ") != "eos eos eos grid grid linus linus linus" || len(model.Calls()) != 3 {
		t.Errorf("it asked %v, and the model %d times", asked, len(model.Calls()))
	}
	said := must("writ verify && writ council audit && writ council status && echo $(git status --porcelain) commits $(git rev-list --count main)")
	if killed < 18 || rulings != 1 || !toldOfAWait || !strings.Contains(said, " 0 failed, 0 unverifiable") || !strings.HasSuffix(said, "\ncommits 3\n") || !strings.Contains(said, "clean (round 2 of 3") {
		t.Errorf("after %d kills and %d rulings:\n%s", killed, rulings, said)
	}
	t.Log(killed, "kills")
}
