package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Replace stores a tree that is a commit's with new bytes in one existing file, and returns its id.
// It takes the commit's full id. It reads and writes no index and no checkout.
func (r Repo) Replace(ctx context.Context, commit, path string, content []byte) (string, error) {
	// Compressing the blob takes longer than making the trees, which need only its id.
	stored := make(chan error)
	id := BlobID(content, commit)
	go func() {
		out, err := r.run(ctx, command{args: []string{"hash-object", "-w", "--no-filters", "--stdin"}, input: content})
		if err == nil && strings.TrimSpace(string(out)) != id {
			err = fmt.Errorf("git stored %s under another id than %s", path, id)
		}
		stored <- err
	}()
	tree, err := r.graft(ctx, commit, path, id)
	return tree, errors.Join(err, <-stored)
}

func (r Repo) graft(ctx context.Context, tree, path, id string) (string, error) {
	name, rest, nested := strings.Cut(path, "/")
	files, err := r.list(ctx, "--end-of-options", tree)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(files, func(f File) bool { return f.Path == name })
	if at < 0 {
		return "", fmt.Errorf("%q in %.12s: %w", name, tree, ErrNotFound)
	}
	if nested {
		if id, err = r.graft(ctx, files[at].ID, rest, id); err != nil {
			return "", err
		}
	}
	files[at].ID = id
	var listing []byte
	for _, f := range files {
		listing = fmt.Appendf(listing, "%s %s %s\t%s\x00", f.Mode, f.objectType(), f.ID, f.Path)
	}
	out, err := r.run(ctx, command{args: []string{"mktree", "-z", "--missing"}, input: listing})
	return strings.TrimSpace(string(out)), err
}

func (f File) objectType() string {
	switch f.Mode {
	case "040000":
		return "tree"
	case "160000":
		return "commit"
	}
	return "blob"
}

// BlobID works out, without git, the id that these bytes have in the repository of another id.
func BlobID(content []byte, other string) string {
	hash := sha1.New()
	if len(other) == 2*sha256.Size {
		hash = sha256.New()
	}
	hash.Write(fmt.Appendf(nil, "blob %d\x00", len(content)))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

// A Change is one file that differs between two trees. The mode of an absent side is all zeros.
type Change struct{ Before, After File }

// Diff lists the files that differ between two commits or trees.
func (r Repo) Diff(ctx context.Context, from, to string) ([]Change, error) {
	out, err := r.run(ctx, command{args: []string{
		"diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", "--end-of-options", from, to, "--",
	}})
	var changes []Change
	for pair := range slices.Chunk(fields(out), 2) {
		raw := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		changes = append(changes, Change{File{pair[1], raw[0], raw[2]}, File{pair[1], raw[1], raw[3]}})
	}
	return changes, err
}

// Export writes the files of a commit or tree into dir, an absolute path that does not exist yet.
func (r Repo) Export(ctx context.Context, tree, dir string) error {
	gitDir, err := r.line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	index := filepath.Clean(dir) + ".index"
	_, err = Repo{Dir: dir}.run(ctx, command{
		args: []string{"read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules", "--end-of-options", tree},
		env:  []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + index},
	})
	return errors.Join(err, os.RemoveAll(index))
}
