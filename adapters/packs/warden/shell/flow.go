package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// What a program prints goes to the agent, unless the line sends it elsewhere. Each receiver is reported as a text:
// "| COMMAND" reads it, "$() COMMAND" has it among its arguments, "> FILE" stores it, and "=" is a variable.

// maxReceivers bounds a list of receivers. Output that has more counts as shown.
const maxReceivers = 8

// spelling gives the start of a simple command as it is written, without quotes.
func spelling(command syntax.Command) string {
	const maxWords = 24
	var words []string
	switch command := command.(type) {
	case *syntax.CallExpr:
		for _, word := range command.Args[:min(len(command.Args), maxWords)] {
			words = append(words, spellWord(word))
		}
	case *syntax.DeclClause:
		words = []string{command.Variant.Value}
	}
	return strings.Join(words, " ")
}

// spellWord leaves a long word out whole, since no mask would know a part of a secret.
func spellWord(word *syntax.Word) string {
	const longest = 120
	if word.End().Offset()-word.Pos().Offset() > longest {
		return "…"
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"'\\\n"+taint, r) {
			return -1
		}
		return r
	}, unexpanded(word))
}

// piped lists the receivers of a stage of a pipeline.
func piped(later []*syntax.BinaryCmd, outer []string) (into []string) {
	if len(later)+len(outer) > maxReceivers {
		return nil
	}
	for _, link := range later {
		into = append(into, "| "+spelling(link.Y.Cmd))
	}
	return append(into, outer...)
}

// noteUses finds the commands that are given each variable.
func (w *walker) noteUses(file *syntax.File) {
	var open []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			open = open[:len(open)-1]
			return true
		}
		if use, isUse := node.(*syntax.ParamExp); isUse && use.Param != nil && !use.Length {
			for _, above := range slices.Backward(open) {
				if statement, isStatement := above.(*syntax.Stmt); isStatement {
					w.uses[use.Param.Value] = append(w.uses[use.Param.Value], statement)
					break
				}
			}
		}
		open = append(open, node)
		return true
	})
}

// assigned lists the receivers of what is put in a variable.
func (w *walker) assigned(name string) []string {
	if len(w.uses[name]) > maxReceivers {
		return nil
	}
	into := []string{"="}
	for _, statement := range w.uses[name] {
		into = append(into, "$() "+spelling(statement.Cmd))
	}
	return into
}

// capturing says who receives the substitutions that are expanded until the returned function is called.
func (s *scope) capturing(receivers func() []string) (done func()) {
	before := s.captors
	s.captors = receivers
	return func() { s.captors = before }
}

// captured is the scope of a substitution.
func (s *scope) captured() *scope {
	inner := s.child()
	inner.into, inner.captors = nil, nil
	if s.captors != nil && !s.isTraced() {
		inner.into = s.captors()
	}
	return inner
}
