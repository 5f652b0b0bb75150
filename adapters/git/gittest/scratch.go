// Package gittest makes scratch repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Scratch is a checkout of the branch main in a temporary folder, worked on by a person.
type Scratch struct {
	Dir string
	t   testing.TB
}

// New makes an empty repository.
func New(t testing.TB) *Scratch {
	t.Helper()
	s := &Scratch{Dir: t.TempDir(), t: t}
	s.Git("init", "--quiet", "--initial-branch=main", "--template=")
	return s
}

// Try runs git, apart from the user's own configuration, and returns all that it printed.
func (s *Scratch) Try(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=person", "-c", "user.email=person@example.com"}, args...)...)
	cmd.Dir = s.Dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	return strings.TrimRight(string(out), "\n"), err
}

// Git is Try for a command that must succeed.
func (s *Scratch) Git(args ...string) string {
	s.t.Helper()
	out, err := s.Try(args...)
	if err != nil {
		s.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Write puts a file in the checkout. It is executable if it starts with #!.
func (s *Scratch) Write(path, text string) {
	s.t.Helper()
	path, mode := filepath.Join(s.Dir, path), os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		s.t.Fatal(err)
	}
}

// Read returns a file of the checkout.
func (s *Scratch) Read(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.Dir, path))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

// Commit writes and commits one file, and returns the commit's id.
func (s *Scratch) Commit(path, text string) string {
	s.t.Helper()
	s.Write(path, text)
	s.Git("--literal-pathspecs", "add", "--", path)
	s.Git("commit", "--quiet", "--allow-empty", "--message", "Edit "+path)
	return s.Git("rev-parse", "HEAD")
}
