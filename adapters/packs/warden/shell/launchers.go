package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// programOf gives a program's name without its folder, its version or a Windows ending.
func (w *walker) programOf(s *scope, word string) string {
	if s.windows || isCmdlet(word) {
		word = strings.ToLower(strings.ReplaceAll(word, `\`, "/"))
	}
	name := path.Base(word)
	if at := strings.IndexAny(name, "@="); at > 0 {
		name = name[:at]
	}
	if ending := strings.ToLower(path.Ext(name)); ending == ".exe" || ending == ".cmd" {
		name = strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	}
	if bare := strings.TrimRight(name, "0123456789.-"); !w.knows(name) && w.knows(bare) {
		return bare
	}
	return name
}

// guessCommand finds what looks like a command among the arguments of a program that may be a launcher.
func (w *walker) guessCommand(s *scope, args []string) []string {
	launched := false
	for i, arg := range args {
		if launched && w.knows(w.programOf(s, arg)) {
			return args[i:]
		}
		launched = arg == "--" || i < 3 && (arg == "run" || arg == "exec")
		if i+1 == len(args) {
			break
		}
		// As the first argument, rm is more often a subcommand, as in `gem rm -D x`.
		hasOption := strings.HasPrefix(args[i+1], "-")
		if arg == "git" || hasOption && (arg == "sh" || arg == "bash" || arg == "rm" && (i > 0 || strings.HasPrefix(args[1], "-r"))) {
			return args[i:]
		}
	}
	return nil
}

// terms lists the arguments that may say what a run does: its program, its script and its subcommands. Those that
// follow an unknown option may be that option's value, and come last.
func (in *invocation) terms(program string, form form) []string {
	const maxTerms = 8
	var doubtful []string
	terms := []string{program}
	for i, word := range in.words {
		isScript := i == len(in.words)-len(in.operands) && form.has("<file")
		switch {
		case isScript && !strings.ContainsAny(word, " \n"):
			terms = append(terms, scriptName(word))
		case !isTerm(word, form.has(".tasks")):
		case slices.Contains(in.titles, word) && !slices.Contains(in.unclaimed, word):
		case slices.Contains(in.unclaimed, word):
			terms = append(terms, word)
		default:
			doubtful = append(doubtful, word)
		}
	}
	return slices.Concat(terms[:min(len(terms), maxTerms)], doubtful[:min(len(doubtful), maxTerms)])
}

// scriptName keeps a script's own folder, which often names what it acts on, as in db/reset.sh.
func scriptName(file string) string {
	folder, name := path.Split(file)
	return path.Join(path.Base(folder), name)
}

func isTerm(word string, dotted bool) bool {
	const longest = 60
	return len(word) <= longest && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(":_-", r) && (!dotted || r != '.' && r != ',')
	})
}

// Words takes terms apart: db:dropAll gives db, drop and all.
func Words(terms []string) []string {
	var text strings.Builder
	for _, term := range terms {
		previous := ' '
		for _, r := range term {
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				text.WriteByte(' ')
			}
			text.WriteRune(unicode.ToLower(r))
			previous = r
		}
		text.WriteByte(' ')
	}
	return strings.FieldsFunc(text.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
