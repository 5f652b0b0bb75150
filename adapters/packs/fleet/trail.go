package fleet

import (
	"context"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/writ-policy/writ/adapters/git"
)

// A trail follows names from the gate's command through one commit's files. The pack's settings say which of the named
// files belong to the gate. The rest is what the gate tests.
type trail struct {
	settings settings
	// prefix is the folder that the gate runs in.
	prefix string
	files  []*trailFile
	// ends has the files under each ending of their paths, and folders under each ending of their folders' paths.
	ends, folders map[string][]*trailFile
	unread        []*trailFile
	runners       map[string]bool
	// targets has the paths that make would take for a target. phony has the names that it takes for no path.
	targets, phony map[string]bool
	// oddNames has the names of files and folders that hold a separator.
	oddNames map[string]bool
}

type trailFile struct {
	git.File
	// names has its path, and those that links give it.
	names []string
	// isNew is for a file that the work has added. It may be the gate's, but is not read.
	isNew, isGates, isListed bool
}

func newTrail(own settings, prefix string, old, added []git.File, links links) *trail {
	t := &trail{settings: own, prefix: prefix, ends: map[string][]*trailFile{}, folders: map[string][]*trailFile{},
		runners: map[string]bool{}, targets: map[string]bool{}, phony: map[string]bool{}, oddNames: map[string]bool{}}
	for i, file := range slices.Concat(old, added) {
		f := &trailFile{File: file, names: links.allNames([]string{file.Path}), isNew: i >= len(old)}
		t.files = append(t.files, f)
		for _, name := range f.names {
			for part := range strings.SplitSeq(name, "/") {
				if strings.ContainsAny(part, commandEnds+wordEnds) {
					t.oddNames[part] = true
				}
			}
			for rest, hasMore := name, true; hasMore; _, rest, hasMore = strings.Cut(rest, "/") {
				t.ends[rest] = append(t.ends[rest], f)
				for dir := path.Dir(rest); dir != "."; dir = path.Dir(dir) {
					t.folders[dir] = append(t.folders[dir], f)
				}
			}
		}
	}
	return t
}

// follow marks the gate's files.
func (t *trail) follow(ctx context.Context, repo git.Repo) error {
	t.takeListed(t.settings.GateFiles)
	t.read(nil, strings.Join(t.settings.Gate, " "))
	for i := 0; i < len(t.unread); i++ {
		f := t.unread[i]
		content, err := repo.Blob(ctx, f.ID)
		if err != nil {
			return err
		}
		if !slices.Contains(content, 0) {
			t.read(f, string(content))
		}
	}
	return nil
}

const linkMode, submoduleMode, executableMode = "120000", "160000", "100755"

func (t *trail) take(f *trailFile) {
	if !f.isGates && !f.isNew && f.Mode != submoduleMode {
		t.unread = append(t.unread, f)
	}
	f.isGates = true
}

func (t *trail) takeListed(list []string) {
	for _, f := range t.files {
		if f.isIn(list) {
			f.isListed = true
			t.take(f)
		}
	}
}

// isIn takes a list of files, folders and endings, each of which may stand anywhere.
func (f *trailFile) isIn(list []string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		part := strings.TrimPrefix(path.Clean("/"+item)+"/", "/*")
		return slices.ContainsFunc(f.names, func(name string) bool { return strings.Contains("/"+name+"/", part) })
	})
}

func (t *trail) matches(f *trailFile, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return slices.ContainsFunc(f.names, func(name string) bool {
			return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, t.prefix))
		})
	})
}

type syntax struct{ unread, variable, target *regexp.Regexp }

var gateSyntax = sync.OnceValue(func() syntax {
	return syntax{
		unread:   regexp.MustCompile(`(?m)^\s*(#([^!\n].*)?|// .*)$|"scripts"\s*:|\\\r?\n`),
		variable: regexp.MustCompile(`\$+(?:\((\w+)\)|\{(\w+)\}|(\w+))|%`),
		target:   regexp.MustCompile(`(?m)^([^\s:=#][^:=#\n]*):([^=\n].*)?$`),
	}
})

// read takes what a text names. from is nil for the gate's command.
func (t *trail) read(from *trailFile, text string) {
	syntax := gateSyntax()
	text = syntax.unread.ReplaceAllString(text, " ")
	if from != nil && from.isIn(t.settings.GateReads["make"]) {
		t.noteTargets(from, text)
	}
	text = syntax.variable.ReplaceAllString(text, "$$${1}${2}${3}")
	var words []string
	runsVariable := false
	for _, reading := range slices.Compact([]string{text, t.joinOddNames(text)}) {
		for _, command := range fieldsBetween(reading, commandEnds) {
			own := fieldsBetween(command, wordEnds)
			runsVariable = t.readCommand(from, own) || runsVariable
			words = append(words, own...)
		}
	}
	// The variable may hold any script that the text names.
	for _, word := range words {
		if runsVariable && slices.Contains(scriptEndings, path.Ext(word)) {
			t.name(from, word, true, false)
		}
	}
}

const commandEnds, wordEnds = "\n;&|", " \t\r()<>='\"`,:[]{}@!\\"

// joinOddNames encodes the odd names in a text, so that each stays one word.
func (t *trail) joinOddNames(text string) string {
	plain := strings.ReplaceAll(text, `\`, "")
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(t.oddNames), func(a, b string) int { return len(b) - len(a) }) {
		if strings.Contains(plain, name) {
			pairs = append(pairs, name, url.QueryEscape(name))
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(plain)
}

// readCommand reports whether an interpreter gets its file from a variable.
func (t *trail) readCommand(from *trailFile, words []string) (runsVariable bool) {
	// waiting counts the interpreters that have not got their file yet.
	waiting, previous, followsRunner := 0, "", false
	for _, word := range words {
		if module, isJoined := strings.CutPrefix(word, "-m"); isJoined && module != "" && followsRunner {
			previous, word = "-m", module
		}
		hasRun := t.name(from, word, waiting > 0, followsRunner || previous == "-m" || strings.Contains(word, "/"))
		runsVariable = runsVariable || followsRunner && word[0] == '$' && !hasRun
		// An option or a variable may stand before that file, and so may the option's value.
		mayLead := strings.IndexAny(word, "-$") == 0 || strings.IndexAny(previous, "-$") == 0 && previous != "-m" && previous != "-c"
		if waiting > 0 && (hasRun || !mayLead) {
			waiting--
		}
		program := strings.ToLower(strings.TrimPrefix(path.Base(word), "$"))
		isRunner := slices.ContainsFunc(t.settings.GateRuns, func(runner string) bool {
			return runner == program || runner == strings.TrimRight(program, "0123456789.") || runner == previous+" "+program
		})
		if isRunner {
			waiting++
		}
		runner := strings.TrimLeft(program, "-+$")
		if t.settings.GateReads[runner] != nil && !t.runners[runner] {
			t.runners[runner] = true
			t.takeListed(t.settings.GateReads[runner])
		}
		// What follows make is a target, and no module.
		previous, followsRunner = word, isRunner && runner != "make" && runner != "just"
	}
	return runsVariable
}

func fieldsBetween(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// name takes the gate's files among those that a word stands for, and reports whether an interpreter has got its file.
// Where a command runs is not known, so a word may stand for the end of any path.
func (t *trail) name(from *trailFile, word string, isRun, mayBeModule bool) (hasRun bool) {
	parts := fieldsBetween(strings.TrimLeft(word, "-+"), "/")
	for i, part := range parts {
		if odd, err := url.QueryUnescape(part); err == nil && t.oddNames[odd] {
			parts[i] = odd
		} else {
			parts[i] = gateSyntax().variable.ReplaceAllString(strings.ReplaceAll(part, "$.", "*."), "*")
		}
	}
	for len(parts) > 0 && strings.Trim(parts[0], ".*$") == "" {
		parts = parts[1:]
	}
	if len(parts) == 0 {
		return false
	}
	for i := range parts {
		for _, f := range t.ends[path.Join(parts[:i+1]...)] {
			if f.Mode == linkMode || f.Mode == submoduleMode {
				t.take(f)
			}
		}
	}
	name := path.Join(parts...)
	exact, modules := t.ends[name], t.modules(name)
	var run []*trailFile
	if isRun && word[0] != '-' {
		if run = t.nearest(from, name, exact); len(run) == 0 && mayBeModule {
			run = slices.Concat(modules, t.packages(modules))
		}
	}
	for _, f := range slices.Concat(exact, modules, run, t.folders[name], t.globbed(name)) {
		if f.isGates {
			continue
		}
		isProgram := f.Mode == executableMode && (path.Ext(f.Path) == "" || slices.Contains(exact, f))
		if from == nil && slices.Contains(exact, f) ||
			(isProgram || slices.Contains(run, f) || t.isHelper(from, f) || t.matches(f, t.settings.GateScripts)) && !t.matches(f, t.settings.GateFree) {
			t.take(f)
		}
	}
	return len(run) > 0
}

// isHelper reports whether a file lies beside a script of its kind. At the top, so does the code under test.
func (t *trail) isHelper(script, f *trailFile) bool {
	dir := path.Dir(f.Path)
	return script != nil && !script.isListed && dir == path.Dir(script.Path) && dir != "." && dir+"/" != t.prefix && path.Ext(f.Path) == path.Ext(script.Path)
}

var scriptEndings = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua"}

func (t *trail) modules(name string) (files []*trailFile) {
	name = strings.Trim(strings.ReplaceAll(name, ".", "/"), "/")
	for _, ending := range slices.Concat(scriptEndings, []string{"/__init__.py", "/__main__.py", "/index.js"}) {
		files = append(files, t.ends[name+ending]...)
	}
	return files
}

// packages gives the files that Python runs on its way to these modules.
func (t *trail) packages(modules []*trailFile) (files []*trailFile) {
	for _, module := range modules {
		for dir := path.Dir(module.Path); dir != "."; dir = path.Dir(dir) {
			files = append(files, t.ends[dir+"/__init__.py"]...)
		}
	}
	return files
}

func (t *trail) globbed(name string) (files []*trailFile) {
	if !strings.ContainsAny(name, "*?") {
		return nil
	}
	globs := []string{"**/" + name}
	for _, f := range t.files {
		if t.matches(f, globs) {
			files = append(files, f)
		}
	}
	return files
}

// nearest keeps the files that a name leads to from the gate's folder or the script's, if there are any.
func (t *trail) nearest(from *trailFile, name string, files []*trailFile) []*trailFile {
	near := slices.DeleteFunc(slices.Clone(files), func(f *trailFile) bool {
		return f.Path != t.prefix+name && (from == nil || f.Path != path.Join(path.Dir(from.Path), name))
	})
	if len(near) == 0 {
		return files
	}
	return near
}

func (t *trail) noteTargets(makefile *trailFile, text string) {
	for _, rule := range gateSyntax().target.FindAllStringSubmatch(text, -1) {
		for _, target := range strings.Fields(rule[1]) {
			t.targets[t.prefix+target], t.targets[path.Join(path.Dir(makefile.Path), target)] = true, true
		}
		if strings.TrimSpace(rule[1]) == ".PHONY" {
			for _, target := range strings.Fields(rule[2]) {
				t.phony[path.Join(path.Dir(makefile.Path), target)], t.phony[t.prefix+target] = true, true
			}
		}
	}
}

// madeTargets lists the targets that make would now find done, as the work has added a file or a folder of that name.
func (t *trail) madeTargets() (made []string) {
	for target := range t.targets {
		var isOld, isNew bool
		for _, f := range slices.Concat(t.ends[target], t.folders[target]) {
			if strings.HasPrefix(f.Path+"/", target+"/") {
				isOld, isNew = isOld || !f.isNew, isNew || f.isNew
			}
		}
		if isNew && !isOld && !t.phony[target] {
			made = append(made, target)
		}
	}
	return made
}
