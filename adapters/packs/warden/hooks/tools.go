package hooks

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/facts/value"
)

// enter is lernie's cd tool, which moves an agent for good.
const enter shell.How = "enter"

// howOf says what a host's own file tool does with the paths in its input. Any other tool may do anything.
func howOf(tool string) (how shell.How, needsPath bool) {
	switch tool {
	case "Read", "read_file", "view_image":
		return shell.Read, true
	case "Grep", "grep_search", "search_file_content", "read_many_files":
		return shell.Read, false
	case "Glob", "LS", "glob", "list_directory":
		return shell.Name, false
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace":
		return shell.Write, true
	case "Delete":
		return shell.Remove, true
	case "cd":
		return enter, true
	}
	if servedAs(tool, "write_file", "create_text_file", "edit_file", "edit_block", "move_file") {
		return shell.Write, false
	}
	return shell.Use, false
}

func isShell(tool string) bool {
	return slices.Contains([]string{"Bash", "bash", "Shell", "run_shell_command"}, tool)
}

// namesPath reports whether an input key holds paths. Cursor does not publish its keys, nor need an MCP server.
func namesPath(key string) bool {
	key = strings.TrimSuffix(strings.ToLower(key), "s")
	return slices.Contains([]string{"include", "include_pattern", "glob", "source", "destination"}, key) ||
		slices.ContainsFunc([]string{"path", "file", "filename", "dir", "directory"},
			func(end string) bool { return strings.HasSuffix(key, end) })
}

// material is the input without the members that a model rewords when it tries the same call again.
func (r *Request) material() any {
	input, isObject := r.Input.(value.Object)
	if !isObject || !isShell(r.Tool) && !slices.Contains([]string{"Monitor", "PowerShell", "Agent", "Task"}, r.Tool) {
		return r.Input
	}
	input = maps.Clone(input)
	delete(input, "description")
	delete(input, "timeout")
	return input
}

// observe reports what the call would do. A tool that is no shell counts as a run named tool:NAME.
func (r *Request) observe(place shell.Place) (shell.Report, error) {
	input, isObject := r.Input.(value.Object)
	command, isText := input["command"].(string)
	if isShell(r.Tool) {
		if !isObject || !isText && (input["command"] != nil || r.Host != Lernie) {
			return shell.Report{}, fmt.Errorf("the input of %s has no command as text", r.Tool)
		}
		return observeLine(command, within(place, input)), nil
	}
	report := shell.Report{Runs: []shell.Run{toolRun(r.Tool, input)}}
	if r.Tool == "apply_patch" {
		patch, _ := input["input"].(string)
		report.Touches = patched(command+"\n"+patch, place)
		return report, nil
	}
	for _, command := range linesIn(r.Tool, input) {
		observe := observeLine
		if r.Tool == "PowerShell" {
			observe = shell.ObserveWindows
		}
		line := observe(command, within(place, input))
		report.Runs, report.Touches = append(report.Runs, line.Runs...), append(report.Touches, line.Touches...)
		// Another tool's command need not be shell at all.
		if r.Tool == "Monitor" || r.Tool == "PowerShell" {
			report.Unread = line.Unread
		}
	}
	how, needsPath := howOf(r.Tool)
	names := pathsIn(input)
	if needsPath && len(names) == 0 {
		return report, fmt.Errorf("the input of %s names no path", r.Tool)
	}
	touch := shell.Touch{How: how, By: "tool:" + r.Tool,
		Replaces: r.Tool == "Write" || r.Tool == "write_file" || servedAs(r.Tool, "write_file", "create_text_file", "move_file")}
	touch.Alters = how == shell.Write && !touch.Replaces
	for _, name := range names {
		if servedAs(r.Tool, "move_file") && input["source"] == any(name) {
			report.Touches = append(report.Touches, shell.Touches(shell.Touch{How: shell.Move}, name, place)...)
		} else if !strings.HasPrefix(name, "!") {
			report.Touches = append(report.Touches, shell.Touches(touch, name, place)...)
		}
	}
	report.Touches = append(report.Touches, r.searched(input, place)...)
	return report, nil
}

// searched lists the files that may be secret and that a host's own search would print from.
func (r *Request) searched(input value.Object, place shell.Place) []shell.Touch {
	text := func(key string) string {
		member, _ := input[key].(string)
		return member
	}
	search := shell.Search{Patterns: []string{text("pattern")}, IgnoreCase: true, Context: true, SkipsIgnored: input["no_ignore"] != true}
	switch r.Tool {
	case "Grep":
		if r.Host == Claude && text("output_mode") != "content" {
			return nil
		}
		search.IgnoreCase = input["-i"] == true
	case "grep_search", "search_file_content":
		if input["names_only"] == true {
			return nil
		}
	case "read_many_files":
		return readMany(input, place)
	default:
		return nil
	}
	if input["fixed_strings"] == true || input["multiline"] == true {
		search.Patterns = nil
	}
	for glob := range strings.FieldsSeq(text("glob") + " " + text("include_pattern") + " " + text("include")) {
		if skipped, negated := strings.CutPrefix(glob, "!"); negated {
			search.Skip = append(search.Skip, skipped)
		} else {
			search.Only = append(search.Only, glob)
		}
	}
	if kind := text("type"); kind != "" {
		search.Only = append(search.Only, "*."+kind)
	}
	return search.Touches(cmp.Or(text("path"), text("dir_path"), "."), place)
}

// readMany follows Gemini CLI's tool that prints whole folders, and all that a pattern names at any depth.
func readMany(input value.Object, place shell.Place) (touches []shell.Touch) {
	for _, name := range pathsIn(input) {
		search := shell.Search{SkipsIgnored: true}
		if folder, _, isDeep := strings.Cut(name, "**"); isDeep {
			name, search.Only = cmp.Or(folder, "."), []string{name}
		}
		touches = append(touches, search.Touches(name, place)...)
	}
	return touches
}

func pathsIn(input value.Object) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(input)) {
		for _, name := range memberTexts(input[key]) {
			if file, isFile := strings.CutPrefix(name, "file://"); isFile && slices.Contains([]string{"url", "urls", "uri"}, key) {
				names = append(names, file)
			} else if name != "" && namesPath(key) && !strings.Contains(name, "\n") {
				names = append(names, name)
			}
		}
	}
	return names
}

// toolNames lists a tool's names, narrowest first: an MCP tool also goes by its server's.
func toolNames(tool string) []string {
	names := []string{"tool:" + tool}
	if parts := strings.SplitN(tool, "__", 3); len(parts) == 3 {
		names = append(names, "tool:"+parts[0]+"__"+parts[1])
	} else if parts := strings.SplitN(tool, "_", 3); len(parts) == 3 && parts[0] == "mcp" { // as Gemini CLI spells it
		names = append(names, "tool:mcp__"+parts[1])
	}
	return names
}

// within moves to the folder that a shell tool's input names.
func within(place shell.Place, input value.Object) shell.Place {
	for _, key := range []string{"dir_path", "working_directory", "workdir", "cwd"} {
		if dir, _ := input[key].(string); filepath.IsAbs(dir) {
			place.Dir = dir
		} else if dir != "" {
			place.Dir = filepath.Join(place.Dir, dir)
		}
	}
	return place
}

func observeLine(line string, place shell.Place) shell.Report {
	report := shell.Observe(line, place)
	for i, run := range report.Runs {
		if slices.Contains(run.Names, "apply_patch") {
			for _, place.Dir = range run.Dirs {
				report.Touches = append(report.Touches, patched(strings.Join(append(run.Args, run.Input), "\n"), place)...)
			}
			report.Runs[i].Input = ""
		}
	}
	return report
}

// patched lists the files that a patch of Codex or lernie would change.
func patched(patch string, place shell.Place) (touches []shell.Touch) {
	updated := ""
	add := func(t shell.Touch, name string) {
		t.By = "tool:apply_patch"
		touches = append(touches, shell.Touches(t, name, place)...)
	}
	for line := range strings.Lines(patch) {
		marker, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch name = strings.TrimSpace(name); marker {
		case "*** Add File":
			add(shell.Touch{How: shell.Write, Replaces: true}, name)
		case "*** Delete File":
			add(shell.Touch{How: shell.Remove}, name)
		case "*** Update File":
			updated = name
			add(shell.Touch{How: shell.Write, Alters: true}, name)
		case "*** Move to":
			add(shell.Touch{How: shell.Move}, updated)
			add(shell.Touch{How: shell.Write, Replaces: true}, name)
		}
	}
	return touches
}
