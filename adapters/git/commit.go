package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// A Commit is what the log says of one commit.
type Commit struct {
	ID, Tree string
	Parents  []string
	// Committer is a name.
	Committer string
	// Trailers holds the values of each trailer, under its name in lower case.
	Trailers map[string][]string
}

// Log returns the commits that tip reaches and `since` does not, parents first. An empty `since` excludes none.
func (r Repo) Log(ctx context.Context, since, tip string) ([]Commit, error) {
	if since == "" {
		return r.revList(ctx, "--end-of-options", tip)
	}
	return r.revList(ctx, "--end-of-options", tip, "^"+since)
}

// FindTrailer returns the ids of the commits that tip reaches and that carry this trailer.
func (r Repo) FindTrailer(ctx context.Context, tip, name, value string) ([]string, error) {
	commits, err := r.revList(ctx, "--fixed-strings", "--grep="+value, "--end-of-options", tip)
	ids := []string{}
	for _, c := range commits {
		if slices.Contains(c.Trailers[strings.ToLower(name)], value) {
			ids = append(ids, c.ID)
		}
	}
	return ids, err
}

func (r Repo) revList(ctx context.Context, args ...string) ([]Commit, error) {
	out, err := r.run(ctx, command{args: slices.Concat([]string{
		"rev-list", "--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8",
		"--format=%H%x00%T%x00%P%x00%cn%x00%(trailers:only,unfold)%x00",
	}, args, []string{"--"})})
	var commits []Commit
	for f := range slices.Chunk(fields([]byte(strings.TrimSuffix(string(out), "\n"))), 5) {
		c := Commit{ID: strings.TrimSpace(f[0]), Tree: f[1], Parents: strings.Fields(f[2]), Committer: f[3]}
		c.Trailers = map[string][]string{}
		for line := range strings.Lines(f[4]) {
			name, value, _ := strings.Cut(line, ":")
			name = strings.ToLower(strings.TrimSpace(name))
			c.Trailers[name] = append(c.Trailers[name], strings.TrimSpace(value))
		}
		commits = append(commits, c)
	}
	return commits, err
}

// Descends reports whether a commit is the ancestor or comes after it.
func (r Repo) Descends(ctx context.Context, commit, ancestor string) (bool, error) {
	_, err := r.line(ctx, "merge-base", "--is-ancestor", "--end-of-options", ancestor, commit)
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Store writes a commit that no branch reaches yet, with one name as author and committer, and returns its id.
func (r Repo) Store(ctx context.Context, tree, parent, name, message string) (string, error) {
	out, err := r.run(ctx, command{
		args:  []string{"commit-tree", "--no-gpg-sign", "-p", parent, "--end-of-options", tree},
		input: []byte(message),
		env:   []string{"GIT_AUTHOR_NAME=" + name, "GIT_COMMITTER_NAME=" + name, "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_EMAIL="},
	})
	return strings.TrimSpace(string(out)), err
}

// A Refusal says that git declined to move a branch, and changed nothing.
type Refusal struct {
	// Code is lock-held, conflict or hook-rejected.
	Code string
	// Said is what git and the hook printed.
	Said string
}

func (r *Refusal) Error() string { return r.Code + ": " + r.Said }

// Advance moves a branch to a commit, only if it still stands at `from`. After an error that is not a *Refusal,
// the branch may or may not have moved.
func (r Repo) Advance(ctx context.Context, branch, from, to string) error {
	_, err := r.line(ctx, "update-ref", "-m", "writ", "--end-of-options", branchPrefix+branch, to, from)
	var f *failure
	if !errors.As(err, &f) {
		return err
	}
	// A hook prints first and may say anything, so only git's own last message counts.
	own := f.stderr[max(0, strings.LastIndex(f.stderr, "fatal: ")):]
	for _, known := range [][2]string{
		{"aborted by", "hook-rejected"}, {"but expected", "conflict"}, {"unable to resolve reference", "conflict"},
		{".lock': File exists", "lock-held"},
	} {
		if strings.Contains(own, known[0]) {
			return &Refusal{Code: known[1], Said: f.stderr}
		}
	}
	return err
}
