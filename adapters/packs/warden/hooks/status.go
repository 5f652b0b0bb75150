package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"mvdan.cc/sh/v3/shell"

	observer "github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// errNotInstalled is the reason why most hosts' calls are not judged.
var errNotInstalled = errors.New("no hook covers this folder; run `writ hook install` in the workspace")

// ErrUntrusted is wrapped by a reason that a host's own flags can lift.
var ErrUntrusted = errors.New("not trusted")

// ErrBlocks is wrapped by a reason for which a host runs the hook, and the hook blocks every call.
var ErrBlocks = errors.New("every call is blocked")

// GuardFrom reads a host's settings as it would if it were started in a folder. It gives the workspace that would
// judge its calls, or says why none would.
func (h Host) GuardFrom(dir, home string) (Guard, error) {
	if h == Lernie {
		return lernieGuard(dir)
	}
	var all []hostSettings
	files := h.filesRead(dir, home)
	for _, file := range files {
		var settings hostSettings
		if err := readJSON(file, &settings); err != nil {
			return Guard{}, err
		}
		all = append(all, settings)
	}
	known, reason := Guard{}, errNotInstalled
	for i, settings := range slices.Backward(all) {
		for _, hook := range h.hooksIn(settings) {
			guard, err := h.guardOfCommand(hook.command, dir, home)
			if errors.Is(err, errNotInstalled) {
				continue
			}
			if known, reason = guard, h.whySkipped(hook, files[i], all, dir, home); reason == nil {
				return guard, err
			}
		}
	}
	return known, reason
}

// filesRead lists the settings files that a host reads, the weakest first.
func (h Host) filesRead(dir, home string) []string {
	files := []string{h.UserFile(home), h.SettingsFile(dir)}
	if top := observer.RepositoryOf(dir).Top; h == Codex && top != "" {
		files = append(files, h.SettingsFile(top))
	} else if h == Claude {
		files = append(files, filepath.Join(dir, ".claude", "settings.local.json"))
	}
	return files
}

func (h Host) guardOfCommand(command, dir, home string) (Guard, error) {
	if finds(command) {
		guard, isGuarded, err := h.guardOf(dir, home)
		if err != nil || !isGuarded {
			return guard, cmp.Or(err, errNotInstalled)
		}
		if exists(filepath.Join(home, machineFolder, "writ")) {
			return guard, nil
		}
		return guard, checkProgram("writ")
	}
	command, _, _ = strings.Cut(command, " || ")
	words, err := shell.Fields(command, nil)
	if err != nil || len(words) == 0 {
		return Guard{}, fmt.Errorf("the hook's command cannot be read: %s", command)
	}
	option := func(name string) string {
		if at := slices.Index(words, name); at >= 0 && at+1 < len(words) {
			return words[at+1]
		}
		return ""
	}
	return Guard{Host: h, Workspace: cmp.Or(option("--workspace"), dir), Store: option("--store")}, checkProgram(words[0])
}

func checkProgram(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%w, as %s is not there; run `writ hook install` again", ErrBlocks, program)
	}
	return nil
}

func lernieGuard(dir string) (Guard, error) {
	text, _ := os.ReadFile(Lernie.SettingsFile(dir)) // no file names no hook
	shim, _, _, _ := toolControl(string(text))
	script, _ := os.ReadFile(shim)
	if _, command, found := strings.Cut(string(script), "exec "); found && Lernie.isHook(command) {
		return Lernie.guardOfCommand(command, dir, "")
	}
	return Guard{}, errNotInstalled
}

// whySkipped says why a host would not run a hook that it has read.
func (h Host) whySkipped(hook installedHook, file string, all []hostSettings, dir, home string) error {
	isOff, needsTrust := false, true
	for _, s := range all {
		if s.AllOff != nil {
			isOff = *s.AllOff
		}
		if s.HooksConfig.Enabled != nil {
			isOff = !*s.HooksConfig.Enabled
		}
		if s.Security.FolderTrust.Enabled != nil {
			needsTrust = *s.Security.FolderTrust.Enabled
		}
	}
	switch {
	case isOff, slices.ContainsFunc(all, func(s hostSettings) bool { return slices.Contains(s.HooksConfig.Disabled, hook.command) }):
		return errors.New("the host's settings switch the hook off")
	case !slices.Contains([]string{"", "*", ".*"}, hook.matcher):
		return fmt.Errorf("the hook in %s sees only the tools that match %q; run `writ hook install` again", file, hook.matcher)
	case hook.isAsync:
		return fmt.Errorf("the hook in %s is async, so no call waits for it; run `writ hook install` again", file)
	case h == Codex:
		return codexSkips(filepath.Join(filepath.Dir(h.UserFile(home)), "config.toml"), file+":pre_tool_use:"+hook.place)
	case h == Gemini && needsTrust:
		return geminiSkips(filepath.Join(filepath.Dir(h.UserFile(home)), "trustedFolders.json"), dir)
	}
	return nil
}

func codexSkips(file, hook string) error {
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct {
			State map[string]struct {
				Hash    string `toml:"trusted_hash"`
				Enabled *bool
			}
		}
	}
	text, err := os.ReadFile(file)
	if err = cmp.Or(err, toml.Unmarshal(text, &config)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s cannot be read: %w", file, err)
	}
	switch state := config.Hooks.State[hook]; {
	case config.Features.Hooks != nil && !*config.Features.Hooks, state.Enabled != nil && !*state.Enabled:
		return errors.New("the host's settings switch the hook off")
	case state.Hash == "":
		return fmt.Errorf("the hook is %w yet; open /hooks in Codex", ErrUntrusted)
	}
	return nil
}

// geminiSkips goes by the rule for the nearest folder.
func geminiSkips(file, dir string) error {
	var rules map[string]string
	if err := readJSON(file, &rules); err != nil {
		return err
	}
	nearest := ""
	for folder, rule := range rules {
		if (holds(folder, dir) || rule == "TRUST_PARENT" && holds(filepath.Dir(folder), dir)) && len(folder) > len(nearest) {
			nearest = folder
		}
	}
	if told := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); told == "true" || told != "false" && strings.HasPrefix(rules[nearest], "TRUST_") {
		return nil
	}
	return fmt.Errorf("this folder is %w, so no hook runs in it; trust it in Gemini CLI", ErrUntrusted)
}

// LastCall is the time of a host's latest call from the work tree of a folder, among a journal's recent calls.
func (h Host) LastCall(s *kernel.Session, site Site, dir string) (time.Time, error) {
	const recent = 10_000
	root := site.rootOf(dir)
	for stored, err := range s.Entries(facts.Query{Containing: facts.Filter{Register: Register}.Containing(), Reverse: true, Limit: recent}) {
		if err != nil {
			return time.Time{}, err
		}
		body, _ := value.ParseObject(stored.Body) // a purged call has none
		if projects, _ := body["projects"].([]any); body["host"] == string(h) && (h == Lernie || slices.Contains(projects, any(root))) {
			entry, err := facts.Decode(stored)
			if err != nil {
				return time.Time{}, err
			}
			return entry.At, nil
		}
	}
	return time.Time{}, nil
}
