package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/writ-policy/writ/adapters/keys"
)

// The test binary is also the real program: scripts, and tests that start processes, find it on PATH as writ.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"writ": main}) }

func TestScripts(t *testing.T) {
	folders, err := filepath.Glob("testdata/script/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, scriptParams(folder))
		})
	}
}

func scriptParams(folder string) testscript.Params {
	return testscript.Params{
		Dir: folder, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, ".home", ".config"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "edit": edit, "keygen": keygen, "agent": startAgent, "await": await},
	}
}

// exits CODE PROGRAM ARGS… runs a program, which must exit with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("it exited with %d, not %s", code, args[0])
	}
}

// await SEQ waits until the journal has that entry.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for began := time.Now(); ts.Exec("writ", "explain", args[0]) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			ts.Fatalf("entry %s does not come", args[0])
		}
	}
}

// edit OLD NEW writes the folder `edited`: the files of `policies`, with a text replaced.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	files, err := os.ReadDir(ts.MkAbs("policies"))
	ts.Check(errors.Join(err, os.MkdirAll(ts.MkAbs("edited"), 0o700)))
	for _, file := range files {
		text := strings.ReplaceAll(ts.ReadFile("policies/"+file.Name()), args[0], args[1])
		ts.Check(os.WriteFile(ts.MkAbs("edited/"+file.Name()), []byte(text), 0o600))
	}
}

// keygen NAME… makes the key files NAME and NAME.pub.
func keygen(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		_, err := keys.Generate(ts.MkAbs(name))
		ts.Check(err)
	}
}
