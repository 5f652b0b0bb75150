package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// someNames ends a pattern for some of what lies under a folder, where the line does not show which.
const someNames = "**/?*"

// builtin applies a program's effect on the shell, and returns what it prints.
func (w *walker) builtin(s *scope, in *invocation, form form, args []string, input string) string {
	switch in.name {
	case "mktemp":
		return w.mktemp(s, in) + "\n"
	case "cd", "pushd", "popd", "set-location":
		s.changeDir(in)
	case "read", "mapfile", "readarray":
		s.read(in, input)
	case "unset":
		for _, name := range in.operands {
			s.set(name, "")
		}
	case "shift", "set":
		s.trace(in.flagged("-x") || in.flagged("-o") && slices.Contains(in.operands, "xtrace"))
		if slices.ContainsFunc(in.operands, func(o string) bool { return strings.HasPrefix(o, "+") && strings.Contains(o, "x") }) ||
			slices.Equal(in.operands, []string{"+o", "xtrace"}) {
			s.aims = slices.DeleteFunc(slices.Clone(s.aims), func(flag string) bool { return flag == flagTraced })
		}
		if len(in.operands) > 0 || in.name == "shift" {
			s.params = []string{unknown("$1")}
		}
	case "true", "false", ":", "test", "[", "exit":
	default:
		return prints(s, in, form, args, input)
	}
	return ""
}

// mktemp gives the template for the name, which is as new as the name will be.
func (w *walker) mktemp(s *scope, in *invocation) string {
	folder, template := s.Get("TMPDIR").Str, "tmp.XXXXXXXXXX"
	if len(in.operands) > 0 {
		template = in.operands[0]
		if !in.flagged("-t", "--tmpdir") {
			folder = "."
		}
	}
	if given := in.texts(role(Name)); len(given) > 0 {
		folder = given[0]
	}
	if !path.IsAbs(template) {
		template = folder + "/" + template
	}
	if !strings.Contains(template, "XXX") {
		template += ".XXXXXXXXXX"
	}
	w.touch(s, Touch{How: Write}, template)
	return template
}

func (s *scope) changeDir(in *invocation) {
	from := s.dirs
	switch {
	case in.name == "popd" && len(s.pushed) > 0:
		s.dirs, s.pushed = s.pushed[len(s.pushed)-1], s.pushed[:len(s.pushed)-1]
	case in.name == "cd" && len(in.operands) == 0:
		s.dirs = []string{s.Get("HOME").Str}
	case len(in.operands) == 0 || in.name == "popd" || in.operands[0] == "-" && s.previous == nil:
		s.dirs = []string{unknown("$OLDPWD")}
	case in.operands[0] == "-":
		s.dirs = s.previous
	default:
		s.dirs = s.resolve(in.operands[0])
		for i, dir := range s.dirs {
			if !isUnknown(dir) {
				s.dirs[i] = path.Clean(dir)
			}
		}
	}
	if in.name == "pushd" {
		s.pushed = append(s.pushed, from)
	}
	s.previous = from
}

// read gives its variable the input's one line. Of several lines it cannot tell which.
func (s *scope) read(in *invocation, input string) {
	for _, name := range in.operands {
		s.set(name, unknown("$"+name))
	}
	line := strings.TrimSpace(input)
	if in.name == "read" && len(in.operands) == 1 && line != "" && !strings.Contains(line, "\n") {
		s.set(in.operands[0], line)
	}
}

// prints gives a program's output where the line shows it, or the shape of the paths in it.
func prints(s *scope, in *invocation, form form, args []string, input string) string {
	files := in.texts(role(Read), role(Name))
	switch {
	case in.name == "join-path":
		return strings.Join(in.operands, "/") + "\n"
	case in.name == "echo":
		for len(args) > 0 && slices.Contains([]string{"-n", "-e", "-E"}, args[0]) {
			args = args[1:]
		}
		return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n") + "\n"
	case in.name == "printf" && len(args) > 0:
		return printf(args[0], args[1:])
	case in.name == "pwd":
		return only(s.dirs, "$PWD") + "\n"
	case in.name == "git rev-parse" && slices.Contains(in.flags, "--show-toplevel"):
		return cmp.Or(RepositoryOf(only(s.dirs, "$PWD")).Top, only(s.dirs, "$PWD")) + "\n"
	case in.name == "date" || in.name == "seq" || in.name == "nproc":
		return "0\n"
	case in.name == "basename" && len(files) > 0:
		return path.Base(files[0]) + "\n"
	case in.name == "dirname" && len(files) > 0 && !isUnknown(files[0]):
		return path.Dir(files[0]) + "\n"
	case (in.name == "realpath" || in.name == "readlink") && len(files) == 1:
		return only(s.resolve(files[0]), "$PWD") + "\n"
	case in.name == "which" && len(in.operands) == 1:
		return "/usr/bin/" + in.operands[0] + "\n"
	case form.has(">names"):
		return listing(in.name, files)
	case form.has(">input") && len(files) == 0:
		return input
	case in.name == "cat" && len(files) == 1:
		return unknown("$(<"+plain(files[0])+")") + "\n"
	case form.has(">some") && len(files) == 0:
		return strings.ReplaceAll("\n"+strings.ReplaceAll(input, "/*\n", "/"+someNames+"\n"), "\n*\n", someNames+"\n")
	}
	return unknown("$"+strings.ReplaceAll(in.name, " ", "-")) + "\n"
}

func printf(format string, args []string) string {
	var printed strings.Builder
	for {
		text, used, err := expand.Format(nil, format, args)
		if err != nil || printed.Len() > maxValue {
			return unknown("$printf")
		}
		printed.WriteString(text)
		if args = args[used:]; used == 0 || len(args) == 0 {
			return printed.String()
		}
	}
}

func listing(program string, folders []string) string {
	if len(folders) == 0 && program == "ls" {
		return "*\n"
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var lines strings.Builder
	for _, folder := range folders {
		lines.WriteString(folder)
		if !strings.ContainsAny(path.Base(folder), "*?[") {
			lines.WriteString("/" + someNames)
		}
		lines.WriteString("\n")
	}
	return lines.String()
}
