package shell

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// PowerShell and cmd are read alike, and only for their commands, pipes, blocks, redirections and plain variables.

// ObserveWindows follows a line of PowerShell or cmd.
func ObserveWindows(line string, place Place) Report {
	w := newWalker(place)
	w.windows(newScope(place), line, "")
	return w.report
}

// windowsStart matches a line that begins with an assignment or a variable of PowerShell, with one of these shells,
// or with a command that has a Windows path outside quotes.
var windowsStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\A\s*(\$[\w:]+ *= |\$env:|\(?[a-z]+-[a-z]+ .*\$_|(cmd|powershell|pwsh|rd|del|robocopy)(\.exe)? .*\\|[^'"\n]*\s"?([a-z]:|hk(lm|cu):|\.\.?|%\w+%|\$env:\w+)\\[\w*.])`)
})

func isWindows(line string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(line, "( "), " ")
	return isCmdlet(first) || (strings.Contains(line, `\`) || strings.HasPrefix(first, "$")) && windowsStart().MatchString(line)
}

func isSpaceOrBracket(r rune) bool { return unicode.IsSpace(r) || r == '(' || r == '{' }

// isCmdlet knows a name such as Remove-Item.
func isCmdlet(word string) bool {
	verb, noun, _ := strings.Cut(word, "-")
	return len(verb) > 1 && len(noun) > 1 && unicode.IsUpper(rune(verb[0])) && unicode.IsUpper(rune(noun[0])) && isTerm(word, false)
}

func hasDrive(name string) bool {
	return len(name) > 1 && name[1] == ':' && unicode.IsLetter(rune(name[0]))
}

// windowsArguments spells a cmdlet's options in lower case, and a switch such as /S as -s.
func (w *walker) windowsArguments(program string, args []string) (string, []string) {
	if program == "rmdir" && slices.ContainsFunc(args, func(arg string) bool { return strings.EqualFold(arg, "/s") }) {
		program = "rd"
	}
	u, _ := w.usageOf(program)
	if !u.forms[0].has("/windows") {
		return program, args
	}
	var spelled []string
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.ToLower(arg), ":")
		_, takesValue := u.options["-"+strings.TrimPrefix(name, "/")]
		switch {
		case strings.HasPrefix(arg, "-"):
			spelled = append(spelled, name)
		case strings.HasPrefix(arg, "/") && (len(name) == 2 || takesValue || !slices.Contains(u.forms[0].operands, role(Remove))),
			name == "/s/q", name == "/q/s":
			spelled = append(spelled, "-"+name[1:])
		default:
			spelled = append(spelled, arg)
		}
	}
	return program, spelled
}

func isWindowsShell(program string) bool {
	return program == "cmd" || program == "powershell" || program == "pwsh"
}

// windowsShell follows the script that cmd or PowerShell is given, and reports whether there is one.
func (w *walker) windowsShell(s *scope, program string, args []string, input string) (printed string, found bool) {
	for i, arg := range args {
		option := strings.ToLower(strings.TrimLeft(arg, "-/"))
		switch isOption := option != strings.ToLower(arg); {
		case isOption && (option == "file" || option == "f"):
			return "", false
		case isOption && program != "cmd" && (option == "e" || option == "ec" || strings.HasPrefix(option, "enc")):
			w.giveUp(errors.New("it holds an encoded command"))
			return "", false
		case isOption && slices.Contains([]string{"c", "k", "command"}, option):
			args = args[i+1:]
		case !isOption && (strings.Contains(arg, " ") || isCmdlet(arg)):
			args = args[i:]
		default:
			continue
		}
		w.addRun(s, Run{Names: []string{program}, Flags: []string{flagWraps}})
		words := slices.Clone(args)
		for i, word := range words {
			if i > 0 && strings.Contains(word, " ") {
				words[i] = `"` + word + `"`
			}
		}
		return w.windows(s.child(), strings.Join(words, " "), input), true
	}
	return "", false
}

// windows follows a script, and returns what its last command prints. In a block, $_ is the input.
func (w *walker) windows(s *scope, text, input string) (printed string) {
	defer w.leave()
	if len(text) > maxLine {
		w.giveUp(errTooMuch)
	}
	if !w.enter() || len(text) > maxLine {
		return ""
	}
	s.windows = true
	s.set("_", strings.TrimSpace(input))
	var argv []string
	fed, calls := input, false
	for text += "\n"; text != ""; {
		var word string
		switch c := text[0]; {
		case strings.IndexByte(" \t\r,)}", c) >= 0:
			text = text[1:]
		case strings.HasPrefix(text, "`\n"), strings.HasPrefix(text, ">&"):
			text = text[2:]
		case c == '#':
			text = text[strings.IndexByte(text, '\n'):]
		case strings.IndexByte(";\n|&", c) >= 0:
			// A line of Bash that holds a Windows path is read here too.
			if len(argv) > 0 && slices.Contains([]string{"then", "else", "do"}, argv[0]) {
				argv = argv[1:]
			}
			if len(argv) > 0 {
				printed, argv, fed = w.windowsCommand(s, argv, fed), nil, input
			}
			calls = c == '&'
			if c == '|' && text[1] != '|' {
				fed = printed
			}
			text = text[1:]
		case c == '(' || c == '{':
			end := closing(text)
			outer := s.Get("_").Str
			result := strings.TrimSpace(w.windows(s, text[1:end], fed))
			s.set("_", outer)
			text = text[end:]
			if c == '(' {
				argv = append(argv, result)
			}
		case c == '>':
			appends := text[1] == '>'
			word, text = windowsWord(s, strings.TrimLeft(text, "> "), true)
			if !strings.EqualFold(word, "nul") {
				w.touch(s, Touch{How: Write, Replaces: !appends}, word)
			}
		default:
			isName := c == '$' && len(argv) == 0 && isAssigned(text)
			if c == '$' && len(argv) == 0 && !isName && !calls {
				argv = []string{"echo"} // a value by itself is printed
			}
			word, text = windowsWord(s, text, !isName)
			if !strings.HasPrefix(text, ">") || word != "1" && word != "2" && word != "*" {
				argv = append(argv, word)
			}
		}
	}
	return printed
}

func isAssigned(text string) bool {
	end := strings.IndexAny(text, " =\n")
	rest := strings.TrimLeft(text[end:], " ")
	return strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "in ")
}

// closing finds the bracket that ends the one at the start of a text, or else the text's last line break.
func closing(text string) int {
	depth, quote := 0, byte(0)
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return len(text) - 1
}

var windowsVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\A(?:%(\w+)%|\$\{(?:env:)?(\w+)\}|\$(_)(?:\.\w+)?|\$(?:env:)?(\w+))`)
})

// windowsWord reads one word of a text that ends in a line break. The name in an assignment is not expanded.
func windowsWord(s *scope, text string, expands bool) (word, rest string) {
	var read strings.Builder
	quote, i := byte(0), 0
	for ; i < len(text)-1 && read.Len() <= maxValue; i++ {
		c := text[i]
		switch {
		case quote == 0 && (strings.IndexByte(" \t\r\n,;|&(){}>", c) >= 0 || c == '=' && !expands):
			return read.String(), text[i:]
		case quote == '"' && strings.HasPrefix(text[i:], `\"`) && !unicode.IsSpace(rune(text[i+2])):
			read.WriteByte('"')
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case expands && quote != '\'' && (c == '$' || c == '%') && windowsVariable().MatchString(text[i:]):
			match := windowsVariable().FindStringSubmatch(text[i:])
			read.WriteString(s.windowsValue(strings.ToUpper(strings.Join(match[1:], "")), match[0]))
			i += len(match[0]) - 1
		case c == '$' && text[i+1] == '(':
			read.WriteString(unknown("$()"))
		default:
			read.WriteByte(c)
		}
	}
	return read.String(), text[i:]
}

func (s *scope) windowsValue(name, spelled string) string {
	switch name {
	case "USERPROFILE":
		name = "HOME"
	case "CD":
		name = "PWD"
	case "NULL":
		return "/dev/null"
	case "TRUE", "FALSE":
		return spelled
	}
	if text := s.Get(name).String(); text != "" {
		return text
	}
	return unknown("$" + name)
}

func (w *walker) windowsCommand(s *scope, argv []string, input string) string {
	switch first := strings.ToLower(argv[0]); {
	case len(argv) > 1 && strings.HasPrefix(first, "$") && (strings.HasPrefix(argv[1], "=") || argv[1] == "in"):
		name, value := strings.ToUpper(strings.TrimPrefix(first[1:], "env:")), argv[2:]
		if argv[1] != "=" && argv[1] != "in" {
			value = slices.Insert(value, 0, argv[1][1:])
		}
		w.addRun(s, Run{Names: []string{"set"}, Args: []string{name}, Flags: []string{name + "="}})
		if len(value) > 1 || len(value) == 1 && isCmdlet(value[0]) {
			value = []string{strings.TrimSpace(w.windowsCommand(s, value, input))}
		}
		s.set(name, w.bounded(strings.Join(value, "")))
		return ""
	case first == "if" && len(argv) > 3 && strings.EqualFold(argv[1], "exist"):
		argv = argv[3:]
	case first == "rm" || first == "rmdir" && !slices.Contains(argv, "/s"):
		argv[0] = "remove-item"
	case first == "type":
		argv[0] = "cat"
	}
	return w.command(s, argv, nil, input)
}
