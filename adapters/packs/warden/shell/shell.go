// Package shell reports what a shell line would do: the programs that it would run and the paths that it would
// touch. It runs nothing of the line, and decides nothing.
package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on one line. A line past one is reported as unread.
const (
	maxLine    = 1 << 20
	maxSteps   = 20_000
	maxDepth   = 64
	maxResults = 2_000
	maxValue   = 2 * maxLine
)

// A Place is where a line would run.
type Place struct {
	// Dir and Home are absolute. Temp is $TMPDIR, which may be empty.
	Dir, Home, Temp string
	// Secrets are parts of the paths that may be secret, with ~ for Home and /$ for the end. Only such files are
	// opened, to see whether a search would print from them.
	Secrets []string
	// Usage says how further programs read their arguments, in the notation of usage.txt. It comes first.
	Usage map[string]string
	// Notable lists files that a removal at any depth, such as find's, is checked against: no folder is walked.
	Notable []string
	// Named lists the runs that the workspace has rows for. Another spelling of one is reported under that name too.
	Named []string
}

// A Report is what a line would do.
type Report struct {
	Runs    []Run
	Touches []Touch
	// Unread says why the line, or a script inside it, could not be followed to its end.
	Unread string
}

// A Run is one program with its arguments. A value that only running could tell stands as ‹$NAME›.
type Run struct {
	// Names lists what the run may be called, narrowest first: "git stash drop", "git stash", "git".
	Names []string `json:"names"`
	// Args leaves out a wrapped command, which is a run of its own.
	Args []string `json:"args"`
	// Flags holds each option, bundles taken apart, and NAME= for each variable that is set for the run. One that
	// names a stage is there with its value too, as RAILS_ENV=test.
	// It holds (wraps) when the run's command or script is reported too, (bare) when it has no operand,
	// (file) when an operand that might be any name is that of a file, (branch) when a branch that it would set exists,
	// (path) when the run is reported again under its program's own name, (cmdlet) when it is named as PowerShell's commands are,
	// and (clobbers) when its output is sent over a file that it reads. The flags of context.go say where the run is aimed.
	Flags []string `json:"flags"`
	// Input is the text on its standard input, for a program that may take orders there.
	Input string `json:"input,omitempty"`
	// Outline is given for code that writes a file. It is that code with each string of more than one word left empty.
	Outline string `json:"outline,omitempty"`
	// Words may say what the run does. They are its terms as they are written, until the function Words splits them.
	Words []string `json:"words,omitempty"`
	// Into lists what receives the run's output in the agent's place, as flow.go spells it.
	Into []string `json:"into,omitempty"`
	// Dirs holds each folder that it may run in.
	Dirs []string `json:"-"`
}

// How says what is done with a path.
type How string

// The ways to touch a path. A name is looked at and not opened; Use means that the program's usage is unknown.
const (
	Name   How = "name"
	Read   How = "read"
	Use    How = "use"
	Write  How = "write"
	Move   How = "move"
	Remove How = "remove"
)

// A Touch is one absolute path, or a pattern of paths, and what is done with it.
type Touch struct {
	How  How    `json:"how"`
	Path string `json:"path"`
	// Unsure says that the path rests on a value that only running could tell, or lies on another machine.
	Unsure bool `json:"unsure,omitzero"`
	// Replaces says that a write keeps nothing of the file.
	Replaces bool `json:"replaces,omitzero"`
	// Alters says that a write changes what the line takes to be there already.
	Alters bool `json:"alters,omitzero"`
	// Contained says that the path lies in a container.
	Contained bool `json:"contained,omitzero"`
	// Absent is the first part that does not exist yet, of a path that is written, used, or given to an option.
	Absent string `json:"absent,omitempty"`
	// Born is when the entry of the temporary folder that holds a changed path was made.
	Born string `json:"born,omitempty"`
	// By and Into are given for a path that may be secret. By is the program, with the option that takes the path or
	// else with all its options and its pattern. Into is as for a run.
	By   string   `json:"by,omitempty"`
	Into []string `json:"into,omitempty"`
	// These are given for such a file once it has been read. Holds says that a mask finds a credential in it, Clean that
	// none does, and Loose that it has lines other than NAME=VALUE.
	Holds bool `json:"holds,omitzero"`
	Clean bool `json:"clean,omitzero"`
	Loose bool `json:"loose,omitzero"`
}

// Observe follows a line of Bash, or one that is plainly for a Windows shell.
func Observe(line string, place Place) Report {
	if isWindows(line) {
		return ObserveWindows(line, place)
	}
	w := newWalker(place)
	s := newScope(place)
	w.script(s, line, "")
	if w.report.Unread != "" && len(w.report.Runs) == 0 && slices.ContainsFunc(strings.FieldsFunc(line, isSpaceOrBracket), isCmdlet) {
		return ObserveWindows(line, place)
	}
	// A host's shell may outlive the call, so a function that is only defined here can be called by a later line.
	for i := 0; i < len(w.defined); i++ {
		if f := w.defined[i]; !f.called {
			w.callFunction(s.child(), f, []string{unknown("$1")}, "")
		}
	}
	return w.report
}

// A walker gathers the report of one line.
type walker struct {
	place     Place
	report    Report
	seen      map[string]bool
	functions map[string]*function
	defined   []*function
	// uses holds the statements that read each variable, and found the folder of each pattern that find has given.
	uses  map[string][]*syntax.Stmt
	found map[string]string
	// moved holds where each path was, that the line has moved from within its own folder.
	moved map[string]string

	steps, depth, searched int
}

func newWalker(place Place) *walker {
	return &walker{place: place, seen: map[string]bool{}, functions: map[string]*function{},
		uses: map[string][]*syntax.Stmt{}, found: map[string]string{}, moved: map[string]string{}}
}

// script follows shell text and returns what it prints.
func (w *walker) script(s *scope, text, input string) string {
	if len(text) > maxLine {
		w.giveUp(fmt.Errorf("it is longer than the limit of %d MiB", maxLine>>20))
		return ""
	}
	if nesting(text) > maxResults {
		w.giveUp(errTooMuch)
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		w.giveUp(err)
	}
	if file == nil {
		return ""
	}
	w.noteUses(file)
	// A shell runs the statements before a fault, so they are reported too.
	return w.statements(s, file.Stmts, input)
}

// nesting bounds the depth of brackets, since the parser recurses on them.
func nesting(text string) (deepest int) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

var errTooMuch = errors.New("it holds too many commands, or nests them too deeply, to follow")

func (w *walker) giveUp(cause error) {
	if w.report.Unread == "" {
		w.report.Unread = plain(cause.Error())
	}
}

// enter counts one step, and reports whether the limits allow it. Its caller defers leave.
func (w *walker) enter() bool {
	w.steps++
	w.depth++
	if w.steps > maxSteps || w.depth > maxDepth {
		w.steps = maxSteps
		w.giveUp(errTooMuch)
		return false
	}
	return true
}

func (w *walker) leave() { w.depth-- }

// isNew reports whether a result is not yet in the report, and has room there.
func (w *walker) isNew(parts ...string) bool {
	key := strings.Join(parts, "\x00")
	if w.seen[key] {
		return false
	}
	if len(w.seen) >= maxResults {
		w.giveUp(errTooMuch)
		return false
	}
	w.seen[key] = true
	return true
}

func (w *walker) addRun(s *scope, run Run) {
	run = Run{Names: plainAll(run.Names), Args: plainAll(run.Args), Flags: plainAll(run.Flags), Input: plain(run.Input), Outline: plain(run.Outline),
		Words: plainAll(run.Words), Into: plainAll(s.into), Dirs: s.dirs}
	identity := slices.Concat(run.Names, run.Args, run.Flags, run.Into, []string{run.Input})
	if run.Input != "" {
		identity = append(identity, run.Dirs...) // its orders may name paths
	}
	if w.isNew(identity...) {
		w.report.Runs = append(w.report.Runs, run)
	}
}
