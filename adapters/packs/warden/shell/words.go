package shell

import (
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// substitute follows every command inside a node, whether or not its expansion would need it, and returns an
// expander that knows what each printed.
func (w *walker) substitute(s *scope, node syntax.Node) *expand.Config {
	printed := map[*syntax.CmdSubst]string{}
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			printed[n] = w.statements(s.captured(), n.Stmts, unknown("$(stdin)"))
			return false
		case *syntax.ProcSubst:
			s.piped = w.statements(s.captured(), n.Stmts, unknown("$(stdin)"))
			return false
		}
		return true
	})
	return &expand.Config{
		Env: s, ExtGlob: true,
		CmdSubst: func(out io.Writer, n *syntax.CmdSubst) error {
			_, err := io.WriteString(out, printed[n])
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return pipeFile, nil },
	}
}

// pipeFile is the path that a process substitution expands to.
const pipeFile = "/dev/fd/63"

// fields expands words as the arguments of a command. Patterns stay as they are.
func (w *walker) fields(s *scope, words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		expanded, err := expand.Fields(w.substitute(s, word), word)
		if err != nil {
			expanded = []string{unexpanded(word)}
		}
		for _, field := range expanded {
			fields = append(fields, w.bounded(field))
		}
		if len(fields) > maxSteps {
			w.giveUp(errTooMuch)
			return fields[:maxResults]
		}
	}
	return fields
}

// literal expands a word that is not split, such as an assigned value.
func (w *walker) literal(s *scope, word *syntax.Word) string {
	if word == nil {
		return ""
	}
	// expand.Literal keeps a backslash outside quotes, which a shell drops, so what it escapes is quoted instead.
	unescaped := &syntax.Word{}
	for _, part := range word.Parts {
		if lit, isLit := part.(*syntax.Lit); isLit {
			rest := lit.Value
			for at := strings.IndexByte(rest, '\\'); at >= 0 && at+1 < len(rest); at = strings.IndexByte(rest, '\\') {
				unescaped.Parts = append(unescaped.Parts, &syntax.Lit{Value: rest[:at]}, &syntax.SglQuoted{Value: rest[at+1 : at+2]})
				rest = rest[at+2:]
			}
			part = &syntax.Lit{Value: rest}
		}
		unescaped.Parts = append(unescaped.Parts, part)
	}
	return w.single(s, unescaped, expand.Literal)
}

func (w *walker) single(s *scope, word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	text, err := how(w.substitute(s, word), word)
	if err != nil {
		return unexpanded(word)
	}
	return w.bounded(text)
}

// bounded stops a value that doubles at each step.
func (w *walker) bounded(text string) string {
	if len(text) > maxValue {
		w.steps = maxSteps
		w.giveUp(errTooMuch)
		return unknown("$(long)")
	}
	return text
}

func unexpanded(word *syntax.Word) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, word) // a Builder does not fail
	return unknown(text.String())
}

// assign sets a variable as `name=value`, `name+=value` or `name=(values)` does.
func (w *walker) assign(s *scope, a *syntax.Assign) {
	name := a.Name.Value
	defer s.capturing(func() []string { return w.assigned(name) })()
	switch {
	case a.Array != nil:
		list := []string{}
		if a.Append {
			list = append(list, s.vars[name].List...)
		}
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				list = append(list, w.fields(s, []*syntax.Word{element.Value})...)
			}
		}
		s.vars[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: list}
	case a.Index != nil:
		w.substitute(s, a)
		s.set(name, unknown("$"+name))
	case a.Append:
		s.set(name, s.Get(name).String()+w.literal(s, a.Value))
	default:
		s.set(name, w.literal(s, a.Value))
	}
}

// redirect reports what a redirection touches, and returns the statement's standard input after it.
func (w *walker) redirect(s *scope, r *syntax.Redirect, command syntax.Command, input string) string {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
			return r.Hdoc.Lit()
		}
		return w.single(s, r.Hdoc, expand.Document)
	case syntax.WordHdoc:
		return w.literal(s, r.Word)
	}
	isOutput := r.N == nil || r.N.Value == "1"
	for _, target := range w.fields(s, []*syntax.Word{r.Word}) {
		switch {
		case (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(target, "0123456789-") == "":
			if r.Op == syntax.DplOut && isOutput {
				s.into = nil
			}
		case r.Op == syntax.RdrIn && target == pipeFile:
			input = s.piped
		case r.Op == syntax.RdrIn:
			reader := s.child()
			reader.into = append([]string{"| " + spelling(command)}, s.into...)
			w.touch(reader, Touch{How: Read, By: "cat"}, target)
			input = unknown("$(<" + plain(target) + ")")
		case r.Op == syntax.RdrInOut:
			w.touch(s, Touch{How: Write}, target)
		default:
			appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll
			w.touch(s, Touch{How: Write, Replaces: !appends, By: r.Op.String()}, target)
			if isOutput {
				s.into, s.truncates = []string{"> " + target}, !appends
			}
		}
	}
	return input
}
