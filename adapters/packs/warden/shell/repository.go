package shell

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/writ-policy/writ/adapters/git"
)

// A Repository is a git work tree, read from its files alone. Both members are empty outside one.
type Repository struct {
	// Top is the work tree's own folder. Shared is the git folder that it has in common with all linked work trees.
	Top, Shared string
}

// RepositoryOf finds the nearest work tree that holds a folder.
func RepositoryOf(dir string) Repository {
	top := git.Top(dir)
	if top == "" {
		return Repository{}
	}
	own := gitFolderOf(top)
	return Repository{Top: top, Shared: Real(pointedAt(filepath.Join(own, "commondir"), "", own, own))}
}

func gitFolderOf(top string) string {
	own := filepath.Join(top, ".git")
	return pointedAt(own, "gitdir: ", top, own)
}

func (r Repository) isOn(ref string) bool {
	head, _ := os.ReadFile(filepath.Join(gitFolderOf(r.Top), "HEAD")) // then it is on none
	return strings.TrimSpace(string(head)) == "ref: "+ref
}

// pointedAt gives the path that a file holds after a prefix, or else the default.
func pointedAt(file, prefix, base, otherwise string) string {
	text, err := os.ReadFile(file)
	target, found := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	switch {
	case err != nil || !found:
		return otherwise
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(base, target)
}

func (r Repository) hasRef(name string) bool {
	return !strings.HasSuffix(name, "/") && filepath.IsLocal(name) && r.has("refs/heads/"+name, "refs/tags/"+name, "refs/remotes/origin/"+name)
}

// has reports whether any of these refs exists.
func (r Repository) has(refs ...string) bool {
	if r.Shared == "" {
		return false
	}
	packed, _ := os.ReadFile(filepath.Join(r.Shared, "packed-refs")) // a new repository has none
	for _, ref := range refs {
		info, err := os.Stat(filepath.Join(r.Shared, ref))
		if err == nil && !info.IsDir() || strings.Contains(string(packed), " "+ref+"\n") {
			return true
		}
	}
	return false
}
