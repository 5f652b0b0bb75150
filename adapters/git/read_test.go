package git_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/git/gittest"
)

func TestReadFileGivesCommittedBytes(t *testing.T) {
	s := gittest.New(t)
	for _, path := range []string{"docs/a.md", "docs/*.md", "--help", ":(top)x", "sp ace/é.md"} {
		commit := s.Commit(path, "committed "+path+"\r\n")
		s.Write(path, "edited")
		got, err := git.Repo{Dir: s.Dir + "/docs"}.ReadFile(t.Context(), commit, path)
		if err != nil || string(got) != "committed "+path+"\r\n" {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
}

func TestAbsentIsNotAFailure(t *testing.T) {
	s := gittest.New(t)
	commit, repo := s.Commit("docs/a.md", "a"), git.Repo{Dir: s.Dir}
	for _, path := range []string{"b.md", "docs", "docs/", "docs/*", "../a.md", "/docs/a.md", ".", "", "a\x00"} {
		if _, err := repo.ReadFile(t.Context(), commit, path); !errors.Is(err, git.ErrNotFound) {
			t.Errorf("path %q: got %v", path, err)
		}
	}
	for _, revision := range []string{"nowhere", "--all", "^main", "", strings.Repeat("1", 40)} {
		if id, err := repo.Resolve(t.Context(), revision); !errors.Is(err, git.ErrNotFound) {
			t.Errorf("revision %q: got %q, %v", revision, id, err)
		}
	}
	_, err := git.Repo{Dir: t.TempDir()}.Resolve(t.Context(), "HEAD")
	if err == nil || errors.Is(err, git.ErrNotFound) || !strings.Contains(err.Error(), "not a git repository") {
		t.Errorf("outside a repository: got %v", err)
	}
}

func TestEnvironmentNamesNoOtherRepository(t *testing.T) {
	s, other := gittest.New(t), gittest.New(t)
	want := s.Commit("a.md", "a")
	other.Commit("b.md", "b")
	t.Setenv("GIT_DIR", other.Dir+"/.git")
	if got, err := (git.Repo{Dir: s.Dir}).Head(t.Context(), "main"); got != want {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}
