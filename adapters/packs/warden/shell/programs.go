package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) call(s *scope, call *syntax.CallExpr, input string) string {
	done := s.capturing(func() []string { return []string{"$() " + spelling(call)} })
	argv := w.fields(s, call.Args)
	done()
	var set []string
	if len(argv) > 0 && len(call.Assigns) > 0 && argv[0] != "read" {
		s = s.child()
	}
	for _, a := range call.Assigns {
		if a.Name.Value != "IFS" || len(argv) == 0 {
			w.assign(s, a)
		}
		set = append(set, a.Name.Value+"=")
		if strings.HasSuffix(a.Name.Value, "_ENV") && a.Value != nil && isTerm(a.Value.Lit(), false) {
			set = append(set, a.Name.Value+"="+a.Value.Lit())
		}
		s.aim(a.Name.Value)
	}
	if len(argv) == 0 {
		return ""
	}
	if f := w.functions[argv[0]]; f != nil {
		return w.callFunction(s, f, argv[1:], input)
	}
	return w.command(s, argv, set, input)
}

// command follows one program. The variables in set are set for it.
func (w *walker) command(s *scope, argv, set []string, input string) string {
	defer w.leave()
	if !w.enter() {
		return ""
	}
	program, args := w.windowsArguments(w.programOf(s, argv[0]), argv[1:])
	term := program
	if dir := path.Dir(argv[0]); strings.Contains(argv[0], "/") && !slices.Contains(systemFolders, dir) {
		// ./test is not test(1), yet ./rm may well be rm(1): both readings are reported.
		w.addRun(s, Run{Names: []string{argv[0]}, Flags: []string{flagPath}, Args: args})
		term = scriptName(argv[0])
	}
	if isWindowsShell(program) {
		if printed, found := w.windowsShell(s, program, args, input); found {
			return printed
		}
	}
	if program == "find" {
		return w.find(s, args)
	}
	in := w.readArguments(program, args)
	if program == "xargs" || program == "parallel" {
		in.rest = fillIn(in, input)
		input = ""
	} else if len(in.rest) > 0 && in.usage.forms[0].has(">names") {
		listed := listing(program, in.texts(role(Name)))
		if kinds := in.texts(roleKind); len(kinds) == 1 && !in.has(rolePattern) {
			listed = strings.ReplaceAll(listed, someNames, "**/*."+kinds[0])
		}
		in.rest = fillIn(in, listed)
	}
	if folders := in.texts(roleFolder); len(folders) > 0 {
		s = s.child()
		for _, folder := range folders {
			s.dirs = s.resolve(folder)
		}
	}
	form := in.usage.formFor(in.flags)
	run := Run{Names: in.names(program), Args: ownArgs(args, in), Flags: slices.Concat(in.flags, set, s.aims), Words: in.terms(term, form)}
	if spelled := path.Base(argv[0]); spelled != program {
		run.Names = append(in.names(spelled), run.Names...)
	}
	if form.has("<paths") && len(in.texts(role(Remove))) == 0 {
		for name := range strings.Lines(cmp.Or(input, unknown("$(stdin)"))) {
			in.values = append(in.values, argument{role: role(Remove), text: strings.TrimSpace(name)})
		}
	}
	if form.has("<orders") || !in.isKnown && len(input) <= maxOrders {
		run.Input = input
	} else if form.has(">input") && len(s.into) == 0 && !s.fed && !in.has(role(Read)) {
		run.Input = unknownsIn(input)
	}
	if code := in.codeOf(form, input); code != "" {
		run.Outline = w.code(s, code)
	}
	scripts := in.scripts(s, form, input)
	if len(scripts) > 0 || len(in.rest) > 0 {
		run.Flags = append(run.Flags, flagWraps)
	} else if len(in.operands) == 0 {
		run.Flags = append(run.Flags, flagBare)
	}
	if slices.ContainsFunc(in.texts(role(Name)), s.isFile) {
		run.Flags = append(run.Flags, flagFile)
	}
	if slices.ContainsFunc(in.texts(roleBranch), s.isBranch) || w.renamesOverBranch(s, in) {
		run.Flags = append(run.Flags, flagBranch)
	}
	if isCmdlet(argv[0]) {
		run.Flags = append(run.Flags, flagCmdlet)
	}
	if s.clobbers(in) {
		run.Flags = append(run.Flags, flagClobbers)
	}
	w.addRun(s, run)
	w.addSpellings(s, run, in, form, argv[0])
	w.touchArguments(s, in, form)
	if form.has("<sed") {
		w.touchSedFiles(s, in)
	}
	if form.has(">config") && !s.elsewhere {
		if shared := RepositoryOf(only(s.dirs, "$PWD")).Shared; shared != "" {
			w.touch(s, Touch{How: Read, By: in.by("")}, shared+"/config")
		}
	}
	if form.has("@edits") && !slices.Equal(s.dirs, []string{w.place.Dir}) {
		w.touch(s, Touch{How: Write, Alters: true}, ".")
	}
	if program == "git" {
		w.followGitSettings(s, in, args)
	}
	w.searchArguments(s, in, form)
	if inner := w.guessCommand(s, args); (!in.isKnown || form.has("?launcher")) && inner != nil && len(in.rest) == 0 {
		w.command(s.child(), inner, set, input)
	}
	if len(scripts) == 0 && len(in.rest) == 0 {
		return w.builtin(s, in, form, args, input)
	}
	return w.wrapped(s, in, form, scripts, set, input)
}

// maxOrders bounds the input that is reported with a program whose usage is unknown.
const maxOrders = 4096

var systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"}

func ownArgs(args []string, in *invocation) []string {
	if len(in.rest) > 0 {
		if start := slices.Index(args, in.rest[0]); start >= 0 {
			return args[:start]
		}
	}
	return args
}

// scripts returns the shell text that an invocation would run.
func (in *invocation) scripts(s *scope, form form, input string) []string {
	scripts := in.texts(roleScript)
	switch {
	case in.name == "alias":
		for _, operand := range in.operands {
			_, script, _ := strings.Cut(operand, "=")
			scripts = append(scripts, script)
		}
		return scripts
	case in.restRole == roleLine:
		return append(scripts, strings.Join(in.rest, " "))
	case len(scripts) > 0 || len(in.rest) > 0 || !form.has("<script"):
		return scripts
	case slices.Contains(in.operands, pipeFile):
		return []string{s.piped}
	case input != "" && (!in.has(role(Read)) || slices.Contains(in.flags, "-s") || in.operands[0] == "-" ||
		in.operands[0] == "/dev/stdin"):
		return []string{input}
	}
	return nil
}

func (w *walker) wrapped(s *scope, in *invocation, form form, scripts, set []string, input string) (printed string) {
	if !slices.Contains([]string{"eval", "command", "builtin"}, in.name) {
		s = s.child()
	}
	if form.has("@elsewhere") || form.has("@container") {
		s.leaveFor(in, form)
	}
	if form.has("<file") || in.has(roleScript) && in.flagged("-c") {
		s.trace(in.flagged("-x"))
	}
	if slices.Contains(in.flags, "-c") && len(in.operands) > 2 {
		s.params = in.operands[2:]
	}
	for _, script := range scripts {
		if script == input {
			input = ""
		}
		s.windows = false
		printed += w.script(s, script, input)
	}
	if in.restRole == roleCommand && len(in.rest) > 0 {
		assigned := slices.DeleteFunc(slices.Clone(in.flags), func(f string) bool { return !strings.HasSuffix(f, "=") })
		printed += w.command(s, in.rest, slices.Concat(set, assigned), input)
	}
	return printed
}

func (w *walker) touchArguments(s *scope, in *invocation, form form) {
	plainly := in.by("")
	if (in.name == "source" || in.name == ".") && s.isTraced() {
		plainly = "traced " + plainly
	}
	for _, a := range in.values {
		by := plainly
		if a.option != "" {
			by = in.by(a.option)
		}
		read, replace := Touch{How: Read, By: by}, Touch{How: Write, Replaces: true, By: by}
		switch {
		case a.role.isPath():
			w.touch(s, Touch{How: How(a.role), By: by}, a.text)
		case a.role == roleReplace:
			w.touch(s, replace, a.text)
		case a.role == roleHanded:
			w.touch(s, Touch{How: Read, By: plainly}, w.place.withHome(handedPath(a.text)))
		case a.role == roleOutput:
			w.touch(s, Touch{How: Write, By: by}, a.text)
			if form.has("@empties") && exist(s.resolve(a.text)) {
				w.touch(s, Touch{How: Remove}, a.text)
			}
		case a.role == roleEdit:
			w.touch(s, Touch{How: Write, Alters: true, By: by}, a.text)
		case a.role == rolePatterns, a.role == roleOnly && !strings.HasPrefix(a.text, "!"):
			w.touch(s, read, a.text)
		case a.role == roleData:
			before, file, found := strings.Cut(a.text, "@")
			file, _, _ = strings.Cut(file, ";")
			if strings.HasPrefix(a.text, "file:") {
				w.touch(s, read, a.text)
			} else if found && !strings.ContainsAny(before, `:"`) {
				w.touch(s, read, file)
			}
		case a.role == roleMirror && strings.Contains(a.text, ":"):
			w.touch(s, Touch{How: Remove}, unknown("")+a.text)
		case a.role == roleMirror:
			w.touch(s, Touch{How: Remove}, a.text)
		case a.role == roleTarget:
			w.touchTarget(s, in, replace, a.text)
		}
	}
}

// handedPath takes the path out of NAME=PATH, and out of a list such as id=a,src=PATH.
func handedPath(text string) string {
	for field := range strings.SplitSeq(text, ",") {
		if name, file, _ := strings.Cut(field, "="); name == "src" || name == "source" {
			return file
		}
	}
	return text[strings.IndexByte(text, '=')+1:]
}

// fillIn gives the command of xargs or parallel, with the items that it reads.
func fillIn(in *invocation, input string) []string {
	command, items := in.rest, strings.Fields(strings.ReplaceAll(input, "\x00", " "))
	if at := slices.Index(command, ":::"); at >= 0 {
		command, items = command[:at], command[at+1:]
	}
	if len(command) == 0 {
		return nil
	}
	if len(items) == 0 || in.has(role(Read)) {
		items = []string{unknown("$(stdin)")}
	}
	placeholder := "{}"
	if given := in.texts(rolePattern); len(given) > 0 && in.name != "fd" {
		placeholder = given[0]
	}
	// parallel hands its command to a shell, so that may be one quoted line.
	if in.name == "parallel" && strings.Contains(command[0], " ") {
		line := strings.Join(command, " ")
		if !strings.Contains(line, placeholder) {
			line += " " + placeholder
		}
		command = []string{"sh", "-c", line}
	}
	if filled, found := replace(command, placeholder, items); found {
		return filled
	}
	return slices.Concat(command, items)
}

// replace substitutes items for a placeholder. An argument that holds it appears once for each item, and a script
// runs once for each.
func replace(command []string, placeholder string, items []string) (filled []string, found bool) {
	for _, arg := range command {
		if !strings.Contains(arg, placeholder) {
			filled = append(filled, arg)
			continue
		}
		found = true
		var each []string
		for _, item := range items {
			each = append(each, strings.ReplaceAll(arg, placeholder, item))
		}
		if strings.Contains(arg, " ") && slices.Contains(command, "-c") {
			each = []string{strings.Join(each, "\n")}
		}
		filled = append(filled, each...)
	}
	return filled, found
}
