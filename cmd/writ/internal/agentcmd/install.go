package agentcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
)

func hookInstallCommand(a *cli.App, install bool) *cobra.Command {
	var file string
	var user bool
	cmd := &cobra.Command{Use: "uninstall HOST", Short: "Take the hook out of a host's settings", Args: cli.Arguments(1, 1)}
	if install {
		cmd.Use, cmd.Short = "install HOST", "Add the hook to the settings of claude, codex, gemini, cursor or lernie"
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		host, hostErr := hooks.ParseHost(args[0])
		site, siteErr := findSite(a, "")
		named, fileErr := filepath.Abs(file)
		if err := cmp.Or(hostErr, siteErr, fileErr); err != nil {
			return err
		}
		in := hooks.Installation{
			Host: host, File: host.SettingsFile(site.Workspace), Program: site.Files[0],
			Args: []string{"--workspace", site.Workspace, "--store", a.Store},
			Shim: filepath.Join(site.Workspace, filepath.Dir(workspace.DefaultStore), "lernie-hook"),
		}
		var hook interface {
			Install() (bool, error)
			Uninstall() (bool, error)
		}
		also := ""
		switch {
		case user:
			in.File, in.Beside = host.UserFile(site.Home), true
			hook = in
		case file != "":
			in.File, in.Args = named, append(in.Args, "--protect", named)
			hook = in
		case host == hooks.Lernie:
			hook = in
		default:
			hook, also = hooks.Project{Host: host, Site: site, Store: a.Store}, host.UserFile(site.Home)
		}
		change := hook.Uninstall
		if install {
			err := checkInstallable(a)
			if over := site.WorkspaceOver(); errors.Is(err, fs.ErrNotExist) && over != "" && over != shell.Real(site.Workspace) {
				return fmt.Errorf("this folder belongs to the workspace %s; run `writ hook install %s` there, which guards this folder too", over, host)
			}
			if err != nil {
				return err
			}
			change = hook.Install
		}
		changed, err := change()
		if err != nil {
			return err
		}
		return printInstallation(a, in, also, install, changed)
	}
	cmd.Flags().BoolVar(&user, "user", false, "the user's settings, for every project, and not this project's")
	cmd.Flags().StringVar(&file, "file", "", "this settings file")
	cmd.MarkFlagsMutuallyExclusive("user", "file")
	return cmd
}

// checkInstallable keeps out a hook that would block every call, or put a password in a file that is often shared.
func checkInstallable(a *cli.App) error {
	if err := hooks.CheckStore(a.Location()); err != nil {
		return err
	}
	return a.View(func(s *kernel.Session) error {
		_, err := hooks.SettingsOf(s.Policy().Settings)
		return err
	})
}

func printInstallation(a *cli.App, in hooks.Installation, also string, installed, changed bool) error {
	switch {
	case installed && changed && in.Host == hooks.Codex:
		defer a.Note("Codex skips a new hook until you trust it: open /hooks there.")
	case installed && changed && in.Host == hooks.Gemini:
		defer a.Note("Gemini CLI runs no hook in a folder that you have not trusted.")
	case changed && in.Host == hooks.Lernie:
		defer a.Note("lernie reads its workflow from the branch config/default: commit this file there with `lernie config`.")
	}
	if a.IsJSON() {
		return a.Emit(struct {
			Host      hooks.Host `json:"host"`
			File      string     `json:"file"`
			Installed bool       `json:"installed"`
			Changed   bool       `json:"changed"`
		}{in.Host, in.File, installed, changed})
	}
	switch file := reports.Line(in.File); {
	case installed && changed:
		a.Say("installed the hook in %s", file)
		if also != "" && also != in.File {
			a.Say("and in %s, for this project's subfolders and worktrees; other projects are not judged", reports.Line(also))
		}
	case installed:
		a.Say("the hook is already in %s", file)
	case changed:
		a.Say("removed the hook from %s", file)
	default:
		a.Say("there is no hook of Writ's in %s", file)
	}
	return nil
}
