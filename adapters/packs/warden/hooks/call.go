package hooks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
)

// The names that the warden pack gives to a tool call, and to the mark on the calls that a floor holds.
const (
	Register  = "calls"
	AboveRead = "above-read"
	via       = "hooks"
)

// Settings is the adapter's part of the setting warden.
type Settings struct {
	Masks map[string]Mask   `json:"masks"`
	Usage map[string]string `json:"usage"`
	// Ask lets a host that can ask a person do so, where a call is held.
	Ask bool `json:"ask"`
	// The adapter reads these only to know which files it must say more about.
	Secrets       []string `json:"secrets"`
	SecretFiles   []string `json:"secret_files"`
	SecretFolders []string `json:"secret_folders"`
	MixedFiles    []string `json:"mixed_files"`
	ConfigFiles   []string `json:"config_files"`
	// StandIns are values that a file may give a password, and still hold no credential.
	StandIns []string `json:"stand_ins"`
	// Programs is read only for its names, whose other spellings are reported.
	Programs value.Object `json:"programs"`
}

func (s Settings) secretParts(site Site) []string {
	parts := slices.Concat(s.SecretFiles, s.SecretFolders, s.MixedFiles, s.ConfigFiles)
	for _, name := range s.Secrets {
		parts = append(parts, "/"+strings.TrimPrefix(name, "/")+"/")
	}
	for _, key := range realAll(site.Keys) {
		parts = append(parts, key+"/")
	}
	return parts
}

// A Site says where Writ's own files are on this machine. Every path is absolute.
type Site struct {
	Home string
	// Temp is the host's TMPDIR, which may be empty.
	Temp string
	// Workspace is the project of a host that names none.
	Workspace string
	// Files are the store, the policy folder and the program. Keys are the files and folders of private keys.
	Files, Keys []string
	// Login says that WRIT_KEY names a login in the host's environment, which every run of writ inherits.
	Login bool
}

// call is the body of a transition. It holds nothing that differs when a host tries the same call again, so an
// answer, which names a digest, fits the retry.
type call struct {
	Host Host   `json:"host"`
	Tool string `json:"tool"`
	// Input is the start of the input's JSON, and SHA256 the digest of all of it. Both are of the masked input.
	Input     string        `json:"input"`
	SHA256    string        `json:"sha256"`
	Dir       string        `json:"dir"`
	Home      string        `json:"home"`
	Temp      string        `json:"temp,omitempty"`
	Workspace string        `json:"workspace"`
	Projects  []string      `json:"projects"`
	Own       []string      `json:"own"`
	Keys      []string      `json:"keys"`
	Runs      []shell.Run   `json:"runs"`
	Touches   []shell.Touch `json:"touches"`
	Unread    string        `json:"unread,omitempty"`
	// Task is that of an agent that a loop has started.
	Task string `json:"task,omitempty"`
}

// Transition reports a request to the warden, with its secrets masked.
func (r *Request) Transition(settings Settings, site Site) (facts.Transition, error) {
	own := realAll(site.Files)
	if file := r.Host.SettingsFile(site.Workspace); exists(file) {
		own = append(own, shell.Real(file))
	}
	report, err := r.observe(shell.Place{Dir: r.Dir, Home: site.Home, Temp: site.Temp,
		Usage: settings.Usage, Secrets: settings.secretParts(site), Notable: own, Named: slices.Collect(maps.Keys(settings.Programs))})
	if err != nil {
		return facts.Transition{}, err
	}
	if err := noteContents(report.Touches, settings); err != nil {
		return facts.Transition{}, err
	}
	for i, run := range report.Runs {
		if site.Login && slices.Contains(run.Names, "writ") {
			report.Runs[i].Flags = append(run.Flags, "WRIT_KEY=")
		}
	}
	projects, temp := r.Projects, ""
	if r.Start != "" || len(projects) == 0 {
		projects = append([]string{site.rootOf(cmp.Or(r.Start, site.Workspace))}, projects...)
	}
	if site.Temp != "" {
		temp = shell.Real(site.Temp)
	}
	input := r.material()
	m, err := newMasker(settings.Masks, append(textsOf(input), r.Dir, site.Home, site.Workspace), unquoted(report))
	if err != nil {
		return facts.Transition{}, err
	}
	report = m.report(report)
	input = m.input(input)
	sum := sha256.Sum256(value.Append(nil, input))
	body, err := value.ObjectOf(call{
		Host: r.Host, Tool: r.Tool, Input: r.summary(input), SHA256: hex.EncodeToString(sum[:]),
		Dir: shell.Real(r.Dir), Home: shell.Real(site.Home), Temp: temp, Workspace: shell.Real(site.Workspace),
		Projects: realAll(projects), Own: own, Keys: realAll(site.Keys),
		Runs: report.Runs, Touches: report.Touches, Unread: report.Unread, Task: r.Task,
	})
	if err != nil {
		return facts.Transition{}, fmt.Errorf("the call cannot be recorded: %w", err)
	}
	t := facts.Transition{Register: Register, Key: r.Agent, Action: "call", Actor: r.Agent, Body: body, Via: via}
	if r.ID != "" {
		t.ID = clip(r.ID, 200) + idEnding(t)
	}
	return t, nil
}

// idEnding makes the digest part of a call's id, so a host that gives two calls one id gets two verdicts.
func idEnding(t facts.Transition) string { return "~" + t.Digest()[:12] }

// unquoted writes each command as its program would get it, so that a split or escaped secret can be found.
func unquoted(report shell.Report) string {
	var text strings.Builder
	for _, run := range report.Runs {
		text.WriteString(run.Names[len(run.Names)-1])
		for _, arg := range run.Args {
			if strings.Contains(arg, " ") && !strings.ContainsAny(arg, `"=:`) {
				arg = `"` + arg + `"`
			}
			text.WriteString(" " + arg)
		}
		text.WriteString("\n" + run.Input + "\n")
	}
	return text.String()
}

// summary keeps a shell line for the audit, and nothing of what a file tool writes: that file may be a secret one.
func (r *Request) summary(input any) string {
	limit := 160
	members, _ := input.(value.Object)
	if how, _ := howOf(r.Tool); how == shell.Write || r.Tool == "apply_patch" {
		members = maps.Clone(members)
		maps.DeleteFunc(members, func(key string, _ any) bool { return !namesPath(key) })
		input = members
	} else if isShell(r.Tool) {
		limit = 4096
	}
	return clip(string(value.Append(nil, input)), limit)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}

func realAll(paths []string) []string {
	result := []string{}
	for _, path := range paths {
		if filepath.IsAbs(path) {
			result = append(result, shell.Real(path))
		}
	}
	return result
}
