package hooks

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

// FindSite finds Writ's own files, and returns the store's location with an absolute path. folder may be "".
func FindSite(store workspace.Location, folder string) (site Site, location string, err error) {
	if store == workspace.DefaultStore {
		store = workspace.Location(filepath.Join(folder, string(store)))
	} else if above, isUsual := strings.CutSuffix(string(store), workspace.DefaultStore); isUsual && folder == "" {
		folder = above
	}
	program, programErr := os.Executable()
	home, homeErr := os.UserHomeDir()
	folder, folderErr := filepath.Abs(folder)
	if err := errors.Join(programErr, homeErr, folderErr); err != nil {
		return site, "", err
	}
	site = Site{Home: home, Workspace: folder, Files: []string{program, filepath.Join(folder, workspace.Policies)}}
	if temp := os.Getenv("TMPDIR"); filepath.IsAbs(temp) {
		site.Temp = filepath.Clean(temp)
	}
	site.Keys, site.Login = workspace.KeyPlaces(), os.Getenv("WRIT_KEY") == "login"
	if key := os.Getenv("WRIT_KEY"); filepath.IsAbs(key) {
		site.Keys = append(site.Keys, key)
	}
	if !store.IsFile() {
		return site, string(store), nil
	}
	location, err = filepath.Abs(string(store))
	site.Files = append(site.Files, location, location+"-wal", location+"-shm")
	return site, location, err
}

// WorkspaceOver finds the workspace of a subfolder or a linked work tree that has no store of its own. It is empty if there is none.
func (s Site) WorkspaceOver() string {
	for dir := shell.Real(s.Workspace); dir != shell.Real(s.Home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, workspace.DefaultStore)) {
			return dir
		}
	}
	if shared := shell.RepositoryOf(s.Workspace).Shared; filepath.Base(shared) == ".git" && exists(filepath.Join(filepath.Dir(shared), workspace.DefaultStore)) {
		return filepath.Dir(shared)
	}
	return ""
}

// CheckStore keeps a password out of a host's settings, which are often shared.
func CheckStore(store workspace.Location) error {
	if address, err := url.Parse(string(store)); err == nil && !store.IsFile() {
		if _, hasPassword := address.User.Password(); hasPassword || address.Query().Has("password") {
			return errors.New("the store's URL holds a password, which would stand in the host's settings; keep it in ~/.pgpass")
		}
	}
	return nil
}

// rootOf widens the folder that a host was started in to its work tree, or to the workspace if that is nearer.
// A repository of the home folder widens nothing.
func (s Site) rootOf(start string) string {
	start = shell.Real(start)
	root, top := start, shell.RepositoryOf(start).Top
	if top != "" && !holds(top, shell.Real(s.Home)) {
		root = top
	}
	if folder := shell.Real(s.Workspace); holds(folder, start) && !holds(folder, shell.Real(s.Home)) && (top != root || holds(top, folder)) {
		return folder
	}
	return root
}

func holds(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

// Defaults is the warden's policy with no setting changed.
func Defaults() (*kernel.Policy, error) {
	bundle, err := policy.Bundle{}.WithPacks("warden")
	if err != nil {
		return nil, err
	}
	return policy.Load(bundle)
}
