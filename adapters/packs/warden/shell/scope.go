package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// taint stands on both sides of text that only running could tell. It is a private-use character, so it passes
// through every expansion, and through a nested script, as part of a word.
const taint = "\uE000"

func unknown(label string) string { return taint + label + taint }
func isUnknown(text string) bool  { return strings.Contains(text, taint) }

// plain is text as the report shows it, where ‹$NAME› differs from a quoted '$NAME'.
func plain(text string) string {
	pieces := strings.Split(text, taint)
	for i := 1; i < len(pieces); i += 2 {
		if strings.HasPrefix(pieces[i], "$") {
			pieces[i] = "‹" + pieces[i] + "›"
		}
	}
	return strings.ToValidUTF8(strings.Join(pieces, ""), "?")
}

// unknownsIn lists the variables in a text whose values only running could tell.
func unknownsIn(text string) string {
	var found []string
	for i, piece := range strings.Split(text, taint) {
		if i%2 == 1 && len(found) < maxMatches {
			found = append(found, unknown(piece))
		}
	}
	return strings.Join(found, " ")
}

func plainAll(texts []string) []string {
	result := make([]string, len(texts))
	for i, text := range texts {
		result[i] = plain(text)
	}
	return result
}

// A scope is the state of one shell: an expand.WriteEnviron in which a variable that the line did not set is unknown.
type scope struct {
	// dirs holds each folder that the shell may be in, as after `a || cd b` there are two.
	dirs, previous []string
	pushed         [][]string
	vars           map[string]expand.Variable
	params         []string
	// piped is what the latest process substitution printed.
	piped string
	// elsewhere says that the shell runs on another machine or in a container, and contained that it is the latter.
	elsewhere, contained bool
	// aims holds the flags that say where its commands are aimed, and missing a path that a test has found absent.
	aims    []string
	missing string
	// windows says that a backslash parts folders, and fed that standard input is a pipe.
	windows, fed bool
	// truncates says that the latest file that output was sent to is emptied first.
	truncates bool
	// emptied lists the files that later stages of the pipeline empty as they start.
	emptied []string
	// into lists the receivers of what is printed now, and captors gives those of a substitution.
	into    []string
	captors func() []string
}

func newScope(place Place) *scope {
	s := &scope{dirs: []string{place.Dir}, vars: map[string]expand.Variable{}, params: []string{unknown("$1")}}
	s.set("HOME", place.Home)
	s.set("TMPDIR", place.tempFolder())
	s.set("IFS", " \t\n")
	return s
}

// child is a copy, whose changes do not reach s.
func (s *scope) child() *scope {
	c := *s
	c.vars, c.pushed = maps.Clone(s.vars), slices.Clone(s.pushed)
	return &c
}

// merge makes s cover a branch that may have run instead.
func (s *scope) merge(branch *scope) {
	s.dirs = union(s.dirs, branch.dirs)
	for name, v := range branch.vars {
		if own, isSet := s.vars[name]; !isSet || own.Str != v.Str || !slices.Equal(own.List, v.List) {
			s.set(name, unknown("")+v.String())
		}
	}
	for name, own := range s.vars {
		if _, isSet := branch.vars[name]; !isSet {
			s.set(name, unknown("")+own.String())
		}
	}
}

func union(a, b []string) []string {
	const maxDirs = 16
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	if len(all) > maxDirs {
		return []string{unknown("$PWD")}
	}
	return all
}

func (s *scope) set(name, text string) { s.vars[name] = textVariable(text) }

func textVariable(text string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

// Get gives a variable's value.
func (s *scope) Get(name string) expand.Variable {
	if v, isSet := s.vars[name]; isSet {
		return v
	}
	switch name {
	case "PWD":
		return textVariable(only(s.dirs, "$PWD"))
	case "OLDPWD":
		return textVariable(only(s.previous, "$OLDPWD"))
	case "@", "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, s.params...)}
	case "$", "?", "#", "!", "RANDOM", "PPID", "UID":
		// Any number serves: none can lead a path out of its folder.
		return textVariable("0")
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(s.params) {
		return textVariable(s.params[n-1])
	}
	if user, isHome := strings.CutPrefix(name, "HOME "); isHome {
		return textVariable(unknown("/~" + user))
	}
	return textVariable(unknown("$" + name))
}

func only(dirs []string, label string) string {
	if len(dirs) == 1 {
		return dirs[0]
	}
	return unknown(label)
}

// Set serves expansions that assign, such as ${x:=1}.
func (s *scope) Set(name string, v expand.Variable) error {
	s.vars[name] = v
	return nil
}

// Each serves ${!prefix*}.
func (s *scope) Each(visit func(string, expand.Variable) bool) {
	for name, v := range s.vars {
		if !visit(name, v) {
			return
		}
	}
}
