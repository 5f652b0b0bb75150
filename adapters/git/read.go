package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Resolve returns the full id of the commit that a revision names, or ErrNotFound.
func (r Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if exitedWith(err, 1) || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("commit %q: %w", revision, ErrNotFound)
	}
	return id, err
}

// Branch returns the name of the branch that is checked out.
func (r Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if exitedWith(err, 1) {
		return "", errors.New("no branch is checked out")
	}
	return strings.TrimPrefix(ref, branchPrefix), err
}

const branchPrefix = "refs/heads/"

// Head returns the commit at the tip of a branch, or ErrNotFound.
func (r Repo) Head(ctx context.Context, branch string) (string, error) {
	return r.Resolve(ctx, branchPrefix+branch)
}

// A File is one entry of a tree.
type File struct {
	// Path is from the top of the repository, with slashes.
	Path string
	// Mode is in octal, as git spells it, and ID names the object.
	Mode, ID string
}

// regular reports whether it is a file of bytes, not a folder, a link or a submodule.
func (f File) regular() bool { return strings.HasPrefix(f.Mode, "100") }

// Stat returns the entry at a path of a commit or tree, or ErrNotFound.
func (r Repo) Stat(ctx context.Context, tree, path string) (File, error) {
	if fs.ValidPath(path) && !strings.Contains(path, "\x00") {
		files, err := r.list(ctx, "--end-of-options", tree, path)
		if err != nil {
			return File{}, err
		}
		if len(files) == 1 && files[0].Path == path {
			return files[0], nil
		}
	}
	return File{}, fmt.Errorf("%q at %.12s: %w", path, tree, ErrNotFound)
}

// list runs ls-tree.
func (r Repo) list(ctx context.Context, args ...string) ([]File, error) {
	out, err := r.run(ctx, command{args: append([]string{"ls-tree", "-z", "--full-tree"}, args...)})
	var files []File
	for _, entry := range fields(out) {
		head, path, _ := strings.Cut(entry, "\t")
		mode, _, _ := strings.Cut(head, " ")
		files = append(files, File{Path: path, Mode: mode, ID: head[strings.LastIndexByte(head, ' ')+1:]})
	}
	return files, err
}

// Blob returns a file's bytes as they were committed, through no filter.
func (r Repo) Blob(ctx context.Context, id string) ([]byte, error) {
	return r.run(ctx, command{args: []string{"cat-file", "blob", "--end-of-options", id}})
}

// ReadFile returns the bytes of the regular file at a path of a commit or tree, or ErrNotFound.
func (r Repo) ReadFile(ctx context.Context, tree, path string) ([]byte, error) {
	file, err := r.Stat(ctx, tree, path)
	if err != nil {
		return nil, err
	}
	if !file.regular() {
		return nil, fmt.Errorf("%q at %.12s is not a regular file: %w", path, tree, ErrNotFound)
	}
	return r.Blob(ctx, file.ID)
}
