package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/git/gittest"
)

// proposal stores a commit that rewrites docs/page.md, and moves no branch.
func proposal(t *testing.T) (s *gittest.Scratch, repo git.Repo, head, next string) {
	t.Helper()
	s = gittest.New(t)
	s.Commit("run.sh", "#!/bin/sh\n")
	s.Commit("docs/other.md", "other\n")
	head, repo = s.Commit("docs/page.md", "old\n"), git.Repo{Dir: filepath.Join(s.Dir, "docs")}
	tree, err := repo.Replace(t.Context(), head, "docs/page.md", []byte("new\n"))
	if err != nil {
		t.Fatal(err)
	}
	if next, err = repo.Store(t.Context(), tree, head, "scribe", "Mend\n\nMark: m1\n"); err != nil {
		t.Fatal(err)
	}
	return s, repo, head, next
}

func TestReplaceChangesOneFileAndNoCheckout(t *testing.T) {
	s, repo, head, next := proposal(t)
	changes, err := repo.Diff(t.Context(), head, next)
	if err != nil || len(changes) != 1 || changes[0].After.Path != "docs/page.md" || changes[0].After.Mode != "100644" {
		t.Fatalf("got %+v, %v", changes, err)
	}
	dir := filepath.Join(t.TempDir(), "tree")
	if err := repo.Export(t.Context(), next, dir); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(dir, "docs/page.md"))
	if script, err := os.Stat(filepath.Join(dir, "run.sh")); err != nil || script.Mode()&0o100 == 0 || string(text) != "new\n" {
		t.Errorf("exported %q, %v", text, err)
	}
	if status := s.Git("status", "--porcelain"); status != "" || s.Read("docs/page.md") != "old\n" {
		t.Errorf("the checkout changed: %s", status)
	}
}

func TestBlobIDIsGits(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		s := gittest.New(t)
		s.Git("init", "--quiet", "--object-format="+format, "inner")
		s.Write("inner/a.md", "text\n")
		if want := s.Git("-C", "inner", "hash-object", "a.md"); git.BlobID([]byte("text\n"), want) != want {
			t.Errorf("%s: it is not %s", format, want)
		}
	}
}

func TestLogReadsTrailers(t *testing.T) {
	s, repo, head, next := proposal(t)
	s.Git("merge", "--quiet", "--ff-only", next)
	s.Git("commit", "--allow-empty", "--message", "Mark: m1 is only quoted\n\nin prose")
	tip := s.Git("rev-parse", "HEAD")
	log, err := repo.Log(t.Context(), head, tip)
	if err != nil || len(log) != 2 || log[1].ID != tip || log[0].Committer != "scribe" || !slices.Equal(log[0].Parents, []string{head}) {
		t.Fatalf("got %+v, %v", log, err)
	}
	for value, want := range map[string][]string{"m1": {next}, "m": {}} {
		if got, err := repo.FindTrailer(t.Context(), tip, "Mark", value); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", value, got, err)
		}
	}
}

func TestAdvanceNamesItsRefusal(t *testing.T) {
	for code, arrange := range map[string]func(*gittest.Scratch){
		"conflict":  func(s *gittest.Scratch) { s.Commit("b.md", "b") },
		"lock-held": func(s *gittest.Scratch) { s.Write(".git/refs/heads/main.lock", "") },
		"hook-rejected": func(s *gittest.Scratch) {
			s.Write(".git/hooks/reference-transaction", "#!/bin/sh\necho 'fatal: x but expected y' >&2\nexit 1\n")
		},
	} {
		s, repo, head, next := proposal(t)
		arrange(s)
		var refusal *git.Refusal
		if err := repo.Advance(t.Context(), "main", head, next); !errors.As(err, &refusal) || refusal.Code != code {
			t.Errorf("want %s, got %v", code, err)
		}
		if s.Git("rev-parse", "main") == next {
			t.Errorf("%s: the branch moved", code)
		}
	}
}

func TestFollowKeepsUncommittedWork(t *testing.T) {
	for name, c := range map[string]struct {
		arrange      func(*gittest.Scratch)
		page, status string
	}{
		"other files": {func(s *gittest.Scratch) {
			s.Write("docs/other.md", "staged\n")
			s.Git("add", "docs/other.md")
			s.Write("docs/other.md", "edited\n")
			s.Write("new.md", "untracked\n")
		}, "new\n", "MM docs/other.md\n?? new.md"},
		"touched": {func(s *gittest.Scratch) {
			if err := os.Chtimes(filepath.Join(s.Dir, "docs/page.md"), time.Time{}, time.Unix(1, 0)); err != nil {
				t.Fatal(err)
			}
		}, "new\n", ""},
		"edited": {func(s *gittest.Scratch) { s.Write("docs/page.md", "mine\n") }, "mine\n", " M docs/page.md"},
		"staged": {func(s *gittest.Scratch) {
			s.Write("docs/page.md", "mine\n")
			s.Git("add", "docs/page.md")
		}, "mine\n", "M  docs/page.md"},
		"on another branch": {func(s *gittest.Scratch) { s.Git("switch", "--quiet", "--create", "side") }, "old\n", ""},
	} {
		s, repo, head, next := proposal(t)
		c.arrange(s)
		if err := repo.Advance(t.Context(), "main", head, next); err != nil {
			t.Fatal(err)
		}
		err := repo.Follow(t.Context(), "main", head, next, "docs/page.md")
		if warned := err != nil && strings.Contains(err.Error(), "uncommitted work"); warned != (c.page == "mine\n") || !warned && err != nil {
			t.Errorf("%s: got %v", name, err)
		}
		if page, status := s.Read("docs/page.md"), s.Git("status", "--porcelain"); page != c.page || status != c.status {
			t.Errorf("%s: page %q, status %q", name, page, status)
		}
	}
}

func TestHookPathStaysInTheRepository(t *testing.T) {
	s := gittest.New(t)
	repo := git.Repo{Dir: s.Dir}
	s.Git("config", "core.hooksPath", ".githooks")
	if path, err := repo.HookPath(t.Context(), "x"); err != nil || !strings.HasSuffix(path, "/.githooks/x") {
		t.Errorf("got %q, %v", path, err)
	}
	s.Git("config", "core.hooksPath", t.TempDir())
	if path, err := repo.HookPath(t.Context(), "x"); err == nil {
		t.Errorf("got %q for a shared folder", path)
	}
}
