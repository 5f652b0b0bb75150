package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// HookPath returns where git looks for the hook with this name. It fails if that folder lies outside the
// repository, where other repositories may share it.
func (r Repo) HookPath(ctx context.Context, name string) (string, error) {
	common, err := r.commonDir(ctx)
	if err != nil {
		return "", err
	}
	path, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks/"+name)
	if err != nil {
		return "", err
	}
	if inside, err := filepath.Rel(strings.TrimSuffix(common, string(filepath.Separator)+".git"), path); err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("core.hooksPath names %s, which other repositories may share; set it to a folder of this one", filepath.Dir(path))
	}
	return path, nil
}

// Packed reports whether the packed-refs file holds a branch at this commit. When git packs a branch, it tells the
// reference-transaction hook that it deletes it.
func (r Repo) Packed(ctx context.Context, branch, commit string) (bool, error) {
	common, err := r.commonDir(ctx)
	if err != nil {
		return false, err
	}
	packed, err := os.ReadFile(filepath.Join(common, "packed-refs"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return strings.Contains(string(packed), commit+" "+branchPrefix+branch+"\n"), err
}

func (r Repo) commonDir(ctx context.Context) (string, error) {
	return r.line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
}
