package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// What a run does also depends on the line around it. These flags say where it is aimed:
//
//	(remote)     it runs on another machine
//	(sealed)     it runs in a new container that is given no file, device or variable
//	(traced)     the shell prints it, with its values, before it runs
//	@NAME        the machine, container or namespace that it runs in
//	VAR@NAME     the host of the URL that the line has put in a variable, or the variable that it took the value from

// maxAims bounds the flags that each run inherits.
const maxAims = 16

const flagSealed, flagTraced = "(sealed)", "(traced)"

func (s *scope) trace(starts bool) {
	if starts {
		s.addAim(flagTraced)
	}
}

func (s *scope) isTraced() bool { return slices.Contains(s.aims, flagTraced) }

func (s *scope) addAim(flag string) {
	const longest = 120
	if len(s.aims) < maxAims && len(flag) <= longest && !slices.Contains(s.aims, flag) {
		s.aims = append(slices.Clip(s.aims), flag)
	}
}

// aim notes where a variable that has just been set points. It leaves out a URL's user and password.
func (s *scope) aim(name string) {
	text := s.Get(name).Str
	_, address, isURL := strings.Cut(text, "://")
	switch {
	case isURL:
		address, _, _ = strings.Cut(address[strings.LastIndexByte(address, '@')+1:], "?")
		host, _, _ := strings.Cut(address, "/")
		s.addAim(name + "@" + host)
	case strings.HasPrefix(text, taint+"$") && strings.HasSuffix(text, taint) && strings.Count(text, taint) == 2:
		s.addAim(name + "@" + text)
	case (strings.HasSuffix(name, "PROFILE") || strings.HasSuffix(name, "HOST")) && text != "":
		s.addAim(name + "@" + text)
	}
}

// leaveFor moves the shell to where a program such as ssh runs its command.
func (s *scope) leaveFor(in *invocation, form form) {
	s.elsewhere, s.contained, s.dirs = true, form.has("@container"), []string{unknown("$PWD")}
	isNew := in.name == "docker run" || in.name == "podman run"
	if isNew && !in.has(role(Read)) && !in.has(roleHanded) && !in.flagged("--mount", "--volumes-from", "--privileged", "--device", "--pid", "-e", "--env", "--secret") {
		s.addAim(flagSealed)
	}
	if !s.contained {
		s.aims = slices.DeleteFunc(slices.Clone(s.aims), func(flag string) bool { return flag == flagSealed })
		s.addAim("(remote)")
	}
	for _, a := range in.values {
		if slices.Contains([]string{"", "-n", "--namespace", "--context", "--app"}, a.option) && a.role != roleScript {
			s.addAim("@" + a.text)
		}
	}
}

// clobbers reports whether a run's output goes over a file that it reads, or that it reads another revision of.
func (s *scope) clobbers(in *invocation) bool {
	emptied := s.emptied
	if len(s.into) == 1 && strings.HasPrefix(s.into[0], "> ") && s.truncates {
		emptied = []string{path.Clean(s.into[0][2:])}
	}
	return slices.ContainsFunc(in.texts(role(Read)), func(name string) bool {
		return name != "/dev/null" && slices.Contains(emptied, path.Clean(name[strings.LastIndexByte(name, ':')+1:]))
	})
}

// emptiedBy lists the files, as they are written, that a stage of a pipeline empties before it has read anything.
func emptiedBy(stage *syntax.Stmt) (files []string) {
	for _, r := range stage.Redirs {
		if r.Op == syntax.RdrOut {
			files = append(files, path.Clean(spellWord(r.Word)))
		}
	}
	words := strings.Fields(strings.TrimPrefix(spelling(stage.Cmd), "sudo "))
	if len(words) > 1 && words[0] == "tee" && !strings.HasPrefix(words[1], "-") {
		files = append(files, path.Clean(words[1]))
	}
	return files
}

// missingAfter gives the path that is absent once a test, such as `[ -f PATH ]`, has held or has failed.
func (s *scope) missingAfter(test *syntax.Stmt, held bool) string {
	words := strings.Fields(spelling(test.Cmd))
	if clause, isClause := test.Cmd.(*syntax.TestClause); isClause {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, clause) // a Builder does not fail
		words = strings.Fields(strings.ReplaceAll(text.String(), `"`, ""))
	}
	if len(words) < 3 || !slices.Contains([]string{"test", "[", "[["}, words[0]) {
		return ""
	}
	if words[0] != "test" {
		words = words[:len(words)-1]
	}
	words, negated := words[1:], test.Negated
	if words[0] == "!" {
		words, negated = words[1:], !negated
	}
	if negated != held || len(words) != 2 || words[0] != "-f" && words[0] != "-e" || len(s.dirs) != 1 {
		return ""
	}
	return path.Clean(s.resolve(words[1])[0])
}
