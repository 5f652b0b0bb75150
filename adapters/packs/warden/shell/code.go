package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Code in a line is read alike for all languages, and only for the calls that usage.txt lists. An argument counts if it
// is written out: a string, a variable that was given one, or a path that is joined from these.

// codeToken matches a string, a comment, a name or a sign.
var codeToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[rbf]?(?:"""(?s:\\.|.)*?"""|'''(?s:\\.|.)*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|` +
		"`(?s:\\\\.|[^`\\\\])*`" + `|(?m:(?:^|[ \t])(?:#|// ).*$)|[\w$]+|::|[=!<>+]=|\S|\n`)
})

// byCode stands for the program in a touch that code makes.
const byCode = "(code)"

// A snippet is code that is being read.
type snippet struct {
	tokens []string
	// values holds the variables whose text is known.
	values map[string]string
	home   string
	// picks says that it has a condition, so a loop may spare some files, and moves that a command may get a folder of its own.
	picks, moves bool
	// captures says that it asks for the output of a command.
	captures bool
}

// code follows a program's text. For one that writes a file, it returns the outline: see Run.
func (w *walker) code(s *scope, text string) (outline string) {
	s = s.child()
	c := &snippet{tokens: codeToken().FindAllString(text, -1), values: map[string]string{}, home: s.Get("HOME").Str}
	c.picks, c.moves = slices.Contains(c.tokens, "if"), slices.Contains(c.tokens, "cwd")
	c.captures = slices.Contains(c.tokens, "capture_output") || slices.Contains(c.tokens, "stdout")
	writes, binds := false, false
	for i, token := range c.tokens {
		binds = slices.Contains([]string{"def", "function", "lambda", "for"}, token) || c.at(i-1) == "\n" && c.at(i+1) == "," ||
			binds && !slices.Contains([]string{")", ":", "=", "in", "of", "\n"}, token)
		if !isName(token) {
			continue
		}
		if c.at(i+1) == "=" && c.at(i-1) != "," && c.at(i-1) != "(" || c.at(i+1) == "in" && c.at(i-1) == "for" {
			c.values[token], _ = c.expression(i+2, 0)
		} else if binds || c.at(i+1) == "+=" || c.at(i-1) == "as" {
			delete(c.values, token)
		}
		writes = w.codeCall(s, c, i) || writes
	}
	if !writes || slices.Contains(c.tokens, `"`) || slices.Contains(c.tokens, "'") {
		return ""
	}
	return codeToken().ReplaceAllStringFunc(text, func(token string) string {
		if inner, isString := unquote(token); isString && strings.ContainsAny(inner, " \n()") {
			return `""`
		}
		return token
	})
}

// codeCall follows the call whose name is token i, if it is one. It reports whether that writes a file.
func (w *walker) codeCall(s *scope, c *snippet, i int) (writes bool) {
	if _, isString := unquote(c.at(i + 1)); c.at(i+1) != "(" && !isString {
		return false
	}
	name := c.tokens[i] + "()"
	if !w.knows(name) && !w.knows("."+name) && !w.knows(c.at(i-2)+"."+name) {
		return false
	}
	args := c.arguments(i + 1)
	if c.at(i-1) == "." || c.at(i-1) == "::" {
		receiver := c.receiver(i - 1)
		if w.knows(c.at(i-2) + "." + name) {
			name = c.at(i-2) + "." + name
		} else if w.knows("."+name) && (receiver != "" || !w.knows(name)) {
			name, args = "."+name, append([]string{receiver}, args...)
		}
	}
	u, _ := w.usageOf(name)
	var modes []string
	if len(args) > 1 && args[1] != "" {
		modes = []string{args[1][:1]}
	}
	form := u.formFor(modes)
	if slices.Contains(form.operands, roleScript) && (!form.has(">output") || c.captures) {
		s = s.child()
		s.into = []string{"="}
	}
	for at, r := range form.operands {
		writes = writes || r == roleReplace || r == role(Write)
		if at < len(args) && (r != roleScript || !c.moves) {
			w.codeArgument(s, r, args[at])
		}
	}
	return writes
}

func (w *walker) codeArgument(s *scope, r role, text string) {
	switch name := w.place.withHome(text); {
	case r == roleFolder && text == "":
		s.dirs = nil
	case text == "":
	case r == roleFolder:
		s.dirs = s.resolve(name)
	case r == roleScript && len(s.dirs) > 0:
		// The string may be meant for another shell, so one that cannot be parsed holds nothing up.
		unread := w.report.Unread
		w.script(s.child(), text, "")
		if w.report.Unread != errTooMuch.Error() && w.steps < maxSteps {
			w.report.Unread = unread
		}
	case r == roleReplace:
		w.touchPath(s, Touch{How: Write, Replaces: true, By: byCode}, name)
	case r == role(Remove) && !s.elsewhere && strings.HasPrefix(name, w.place.tempFolder()+"/") && firstAbsent(name) != "":
		// Code often clears its scratch folder before it makes it. Nothing is there to remove.
	case r == role(Remove), r == role(Move):
		w.touchPath(s, Touch{How: How(r)}, name)
	case r.isPath():
		w.touchPath(s, Touch{How: How(r), By: byCode}, name)
	}
}

func (c *snippet) at(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.tokens[i]
}

// maxCall bounds the tokens of one call's arguments that are looked at, and maxNesting the calls within them.
const maxCall, maxNesting = 200, 6

// arguments gives the first two arguments of the call that opens at token i. One that is not known is empty.
func (c *snippet) arguments(i int) (args []string) {
	if c.at(i) != "(" {
		first, _ := c.expression(i, 0)
		return []string{first}
	}
	for depth, end := 0, min(i+maxCall, len(c.tokens)); i < end && len(args) < 2; i++ {
		depth += bracket(c.tokens[i])
		if depth == 0 {
			break
		}
		if depth == 1 && (c.tokens[i] == "," || args == nil) {
			start := i + 1
			if c.at(start+1) == "=" && (args == nil || c.at(start) == "mode") {
				start += 2
			}
			text, _ := c.expression(start, 0)
			args = append(args, text)
		}
	}
	return args
}

func bracket(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// receiver gives the value before the dot at token i.
func (c *snippet) receiver(dot int) string {
	start := dot - 1
	for depth := 0; start > max(0, dot-maxCall); start-- {
		depth += bracket(c.tokens[start])
		isJoined := c.at(start-1) == "." || c.at(start) == "." || c.at(start) == "(" && isName(c.at(start-1))
		if depth == 0 && !isJoined {
			break
		}
	}
	outer := c.tokens
	defer func() { c.tokens = outer }()
	c.tokens = outer[:dot]
	text, _ := c.expression(start, 0)
	return text
}

// expression gives the text that starts at token i, which is empty if any part is unknown, and the token after it.
func (c *snippet) expression(i, depth int) (text string, next int) {
	for c.at(i) == "\n" {
		i++
	}
	text, i = c.term(i, depth)
	for text != "" && (c.at(i) == "/" || c.at(i) == "+") && len(text) < maxOrders {
		more, after := c.term(i+1, depth)
		if more == "" {
			return "", after
		}
		text, i = text+strings.Trim(c.at(i), "+")+more, after
	}
	if len(text) > maxOrders {
		return "", i
	}
	if !slices.Contains([]string{"", ",", ")", "]", "}", ";", ":", "\n"}, c.at(i)) && !strings.HasPrefix(strings.TrimSpace(c.at(i)), "#") {
		return "", i
	}
	return text, i
}

func (c *snippet) term(i, depth int) (text string, next int) {
	inner, isString := unquote(c.at(i))
	switch token := c.at(i); {
	case depth > maxNesting:
		return "", i
	case isString && strings.Contains(inner, "{") && (token[0] == 'f' || strings.Contains(inner, "${") || strings.Contains(inner, "#{")):
		return "", i
	case isString:
		text, i = inner, i+1
	case token == "[":
		// A list is a command with its arguments.
		words, after := c.list(i, depth)
		return Quote(words), after
	case token == "(":
		parts, after := c.list(i, depth)
		text, i = strings.Join(parts, "/"), after
	case c.values[token] != "":
		text, i = c.values[token], i+1
	default:
		for isName(c.at(i)) && c.at(i+1) == "." {
			i += 2
		}
		text, i = c.pathCall("", i, depth)
	}
	for text != "" && c.at(i) == "." {
		text, i = c.pathCall(text, i+1, depth)
	}
	return text, i
}

// pathCall gives the path that the call at token i makes, such as Path('a', 'b'), or p.glob('*') of a known p.
func (c *snippet) pathCall(receiver string, i, depth int) (text string, next int) {
	switch name := c.at(i); {
	case (name == "home" || name == "homedir") && c.at(i+1) == "(" && c.at(i+2) == ")":
		return c.home, i + 3
	case c.at(i+1) != "(" || name == "join" && receiver != "":
	case slices.Contains([]string{"Path", "str", "join", "joinpath", "expanduser", "expand_path", "abspath", "resolve", "glob"}, name):
		if c.at(i+2) == ")" {
			return receiver, i + 3
		}
		if parts, after := c.list(i+1, depth); parts != nil {
			if name == "glob" && c.picks && path.Base(parts[0]) == "*" {
				parts[0] = path.Join(path.Dir(parts[0]), someNames)
			}
			return path.Join(receiver, path.Join(parts...)), after
		}
	}
	return "", i
}

// list gives the items between the brackets that open at token i, or nothing if one is unknown.
func (c *snippet) list(i, depth int) (items []string, next int) {
	for len(items) < maxCall {
		item, after := c.expression(i+1, depth+1)
		if item == "" {
			break
		}
		items, i = append(items, item), after
		if c.at(i) != "," {
			return items, i + 1
		}
	}
	return nil, i
}

func isName(token string) bool {
	return token != "" && !strings.ContainsFunc(token, func(r rune) bool {
		return r != '_' && r != '$' && (r < '0' || r > '9') && (r|' ' < 'a' || r|' ' > 'z')
	})
}

func unquote(token string) (inner string, isString bool) {
	token = strings.TrimLeft(token, "rbf")
	if len(token) < 2 || !strings.Contains("\"'`", token[:1]) {
		return "", false
	}
	if len(token) >= 6 && token[1] == token[0] {
		return token[3 : len(token)-3], true
	}
	return token[1 : len(token)-1], true
}

// Quote writes a program and its arguments as a shell line.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// codeOf gives the code that an interpreter would run, as far as the line shows it.
func (in *invocation) codeOf(form form, input string) string {
	switch {
	case !form.has("<code"):
		return ""
	case in.has(roleCode):
		return strings.Join(in.texts(roleCode), "\n")
	case len(in.rest) == 0 && (len(in.operands) == 0 || in.operands[0] == "-"):
		return input
	}
	return ""
}
