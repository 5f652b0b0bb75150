package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Flags that Writ adds itself, and that no command line holds.
const (
	flagWraps  = "(wraps)"
	flagBare   = "(bare)"
	flagFile   = "(file)"
	flagPath   = "(path)"
	flagBranch = "(branch)"

	flagClobbers = "(clobbers)"
	flagCmdlet   = "(cmdlet)"
)

// An argument is an operand, or an option's value.
type argument struct {
	role role
	text string
	// option is the one whose value this is, or may be.
	option string
}

// An invocation is a command line, read by its program's usage.
type invocation struct {
	usage   usage
	isKnown bool
	// name is the program, with the subcommands that have a usage of their own.
	name string
	// words holds the subcommands and the operands.
	words []string
	// unclaimed leaves out the words that follow an option, as they may be its value.
	unclaimed []string
	// titles holds the words that an option gives as a name or a message.
	titles   []string
	operands []string
	flags    []string
	// options holds the options as they are written, with their values.
	options []string
	values  []argument
	// rest is the wrapped command or line, and restRole says which.
	rest     []string
	restRole role
}

var titleOptions = []string{"--name", "--message", "--title", "--description"}

func (w *walker) readArguments(program string, args []string) *invocation {
	in := &invocation{name: program}
	in.usage, in.isKnown = w.usageOf(program)
	options, follows := true, map[int]string{}
	for i := 0; i < len(args) && in.rest == nil; i++ {
		arg := args[i]
		key, assigned, isAssignment := strings.Cut(arg, "=")
		switch {
		case options && arg == "--":
			options = false
			in.flags = append(in.flags, arg)
		case options && len(arg) > 1 && arg[0] == '-':
			took := in.readOption(args[i:])
			in.options = append(in.options, args[i:i+took+1]...)
			i += took
		case isAssignment && in.usage.options[key] != "":
			in.values = append(in.values, argument{in.usage.options[key], assigned, key})
		default:
			w.readOperand(in, args[i:])
			if i > 0 && slices.Contains(titleOptions, args[i-1]) {
				in.titles = append(in.titles, arg)
			}
			if i == 0 || !options || !strings.HasPrefix(args[i-1], "-") || strings.Contains(args[i-1], "=") {
				in.unclaimed = append(in.unclaimed, arg)
			} else if !in.isKnown && len(in.operands) > 0 {
				follows[len(in.operands)-1] = args[i-1]
			}
		}
	}
	form := in.usage.formFor(in.flags)
	for i, operand := range in.operands {
		in.values = append(in.values, argument{form.roleAt(i, len(in.operands), in.has), operand, follows[i]})
	}
	return in
}

func (w *walker) readOperand(in *invocation, args []string) {
	operand := args[0]
	if len(in.operands) == 0 {
		if sub, found := w.usageOf(in.name + " " + operand); found {
			maps.Copy(in.usage.options, sub.options)
			in.usage.forms, in.name = sub.forms, in.name+" "+operand
			in.words = append(in.words, operand)
			return
		}
	}
	next := in.usage.formFor(in.flags).roleAt(len(in.operands), -1, in.has)
	name, _, isAssignment := strings.Cut(operand, "=")
	switch {
	case next == roleCommand && (isAssignment && !strings.Contains(name, "/") || operand == "-"):
		in.flags = append(in.flags, name+"=")
	case next == roleCommand || next == roleLine:
		in.rest, in.restRole = args, next
	default:
		in.operands = append(in.operands, operand)
		in.words = append(in.words, operand)
	}
}

// readOption reads args[0], and returns how many more arguments it took.
func (in *invocation) readOption(args []string) int {
	name, value, hasValue := strings.Cut(args[0], "=")
	// --dry-run=none and --help=false say that the flag is off.
	if isOn, err := strconv.ParseBool(value); !in.usage.options[name].isFile() && (value == "none" || err == nil && !isOn) {
		in.takeBack(name)
		in.flags = append(in.flags, args[0])
		return 0
	}
	if opposite, found := strings.CutPrefix(name, "--no-"); found && !hasValue {
		in.takeBack("--" + opposite)
	}
	in.flags = append(in.flags, name)
	if _, known := in.usage.options[name]; known || strings.HasPrefix(name, "--") {
		return in.readValue(name, value, hasValue, args[1:])
	}
	for i, letter := range args[0] {
		if i == 0 {
			continue
		}
		if letter < '0' || letter > 'z' || letter == '=' {
			break
		}
		flag := "-" + string(letter)
		if !slices.Contains(in.flags, flag) {
			in.flags = append(in.flags, flag)
		}
		if _, takesValue := in.usage.options[flag]; takesValue {
			return in.readValue(flag, args[0][i+1:], i+1 < len(args[0]), args[1:])
		}
	}
	return in.readValue(name, value, hasValue, nil)
}

// takeBack forgets a dry run that a later flag turns off. Other flags stay, since what looks like their
// opposite may be an option's value.
func (in *invocation) takeBack(flag string) {
	if flag == "--dry-run" {
		in.flags = slices.DeleteFunc(in.flags, func(earlier string) bool { return earlier == flag || earlier == "-n" })
	}
}

func (in *invocation) readValue(option, value string, hasValue bool, following []string) (took int) {
	r, takesValue := in.usage.options[option]
	switch {
	case hasValue && !takesValue && strings.Contains(value, "/"):
		r = role(Read)
	case hasValue && !takesValue && len(in.usage.forms[0].operands) == 0:
		r = role(Use)
	case !takesValue, !hasValue && len(following) == 0:
		return 0
	case !hasValue:
		value, took = following[0], 1
	}
	if r == roleCommand {
		in.rest, in.restRole = append([]string{value}, following[took:]...), r
	} else {
		in.values = append(in.values, argument{r, value, option})
	}
	return took
}

func (in *invocation) has(r role) bool {
	return slices.ContainsFunc(in.values, func(a argument) bool { return a.role == r })
}

func (in *invocation) flagged(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(in.flags, flag) })
}

// by says who touches a path: see Touch.
func (in *invocation) by(option string) string {
	const maxOptions, maxPattern = 16, 40
	if option != "" {
		return in.name + " " + option + "="
	}
	words := slices.Concat([]string{in.name}, in.options[:min(len(in.options), maxOptions)])
	if patterns := in.texts(rolePattern); len(patterns) == 1 && len(patterns[0]) <= maxPattern {
		words = append(words, "/"+strings.ReplaceAll(patterns[0], " ", ""))
	}
	for _, target := range in.texts(roleTarget) {
		words = append(words, ">", target)
	}
	return strings.Join(words, " ")
}

// texts returns the arguments that have one of these roles.
func (in *invocation) texts(roles ...role) []string {
	var texts []string
	for _, a := range in.values {
		if slices.Contains(roles, a.role) {
			texts = append(texts, a.text)
		}
	}
	return texts
}

// names lists what a run may be called, narrowest first. The last is for a family such as mkfs.ext4.
func (in *invocation) names(program string) []string {
	all := subcommands(program, in.words)
	for _, name := range subcommands(program, in.unclaimed) {
		if !in.isKnown && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	all = append(all, program)
	if family, _, found := strings.Cut(program, "."); found && family != "" {
		all = append(all, family+".*")
	}
	return all
}

func subcommands(name string, words []string) (names []string) {
	const maxWord = 40
	for _, word := range words[:min(len(words), 2)] {
		if len(word) > maxWord || strings.ContainsAny(word, " \n") {
			break
		}
		name += " " + word
		names = slices.Insert(names, 0, name)
	}
	return names
}
