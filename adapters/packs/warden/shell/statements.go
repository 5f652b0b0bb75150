package shell

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Each function here takes the text on standard input and returns the text that is printed, as far as the line
// itself shows them.

func (w *walker) statements(s *scope, list []*syntax.Stmt, input string) string {
	var printed strings.Builder
	for _, statement := range list {
		before := s.dirs
		touched := slices.ContainsFunc(w.report.Touches, func(t Touch) bool { return t.How == Write || t.How == Use })
		if printed.Len() <= maxValue {
			printed.WriteString(w.statement(s, statement, input))
		} else {
			w.giveUp(errTooMuch)
		}
		// When a lone cd fails, the next statement runs where the shell was.
		if _, alone := statement.Cmd.(*syntax.CallExpr); alone && !touched && exist(before) && !exist(s.dirs) {
			s.dirs = union(before, s.dirs)
		}
	}
	return printed.String()
}

func exist(dirs []string) bool {
	return !slices.ContainsFunc(dirs, func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	})
}

func (w *walker) statement(s *scope, statement *syntax.Stmt, input string) string {
	defer w.leave()
	if !w.enter() {
		return ""
	}
	if statement.Background {
		s = s.child()
	}
	defer func(into []string) { s.into = into }(s.into)
	for _, r := range statement.Redirs {
		input = w.redirect(s, r, statement.Cmd, input)
	}
	switch command := statement.Cmd.(type) {
	case nil:
		return input
	case *syntax.CallExpr:
		return w.call(s, command, input)
	case *syntax.BinaryCmd:
		return w.chain(s, command, input)
	case *syntax.Block:
		return w.statements(s, command.Stmts, input)
	case *syntax.Subshell:
		return w.statements(s.child(), command.Stmts, input)
	case *syntax.IfClause:
		return w.conditional(s, command, input)
	case *syntax.CaseClause:
		return w.cases(s, command, input)
	case *syntax.WhileClause:
		return w.statements(s, command.Cond, input) + w.repeat(s, command.Do, input)
	case *syntax.ForClause:
		return w.loop(s, command, input)
	case *syntax.FuncDecl:
		w.define(command)
	case *syntax.DeclClause:
		w.declare(s, command)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return w.statement(s, command.Stmt, input)
		}
	case *syntax.CoprocClause:
		w.statement(s.child(), command.Stmt, input)
	default:
		w.substitute(s, command)
	}
	return ""
}

// chain follows commands that are joined by &&, || or a pipe. The parser nests them to the left.
func (w *walker) chain(s *scope, last *syntax.BinaryCmd, input string) string {
	links := []*syntax.BinaryCmd{last}
	for {
		first := links[len(links)-1].X
		inner, isChain := first.Cmd.(*syntax.BinaryCmd)
		if !isChain || len(first.Redirs) > 0 || isPipe(inner) != isPipe(last) {
			break
		}
		links = append(links, inner)
	}
	slices.Reverse(links)
	if isPipe(last) {
		stage := s.child()
		stage.into, stage.emptied = piped(links, s.into), emptiedBy(links[len(links)-1].Y)
		printed := w.statement(stage, links[0].X, input)
		for i, link := range links {
			stage = s.child()
			stage.into, stage.fed = piped(links[i+1:], s.into), true
			printed = w.statement(stage, link.Y, printed)
		}
		return printed
	}
	start := s.dirs
	printed := w.statement(s, links[0].X, input)
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			before := s.missing
			s.missing = cmp.Or(s.missingAfter(link.X, true), before)
			printed = w.bounded(printed + w.statement(s, link.Y, input))
			s.missing = before
			continue
		}
		fallback := s.child()
		fallback.missing = s.missingAfter(link.X, false)
		fallback.dirs = union(start, s.dirs)
		printed = w.bounded(printed + w.statement(fallback, link.Y, input))
		if !exits(link.Y) {
			s.merge(fallback)
		}
	}
	return printed
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// exits reports whether a statement ends in exit, or the like, so that nothing after it sees its state.
func exits(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return len(command.Args) > 0 && slices.Contains([]string{"exit", "return", "continue"}, command.Args[0].Lit())
	case *syntax.Block:
		return len(command.Stmts) > 0 && exits(command.Stmts[len(command.Stmts)-1])
	}
	return false
}

func (w *walker) conditional(s *scope, clause *syntax.IfClause, input string) string {
	start := s.dirs
	printed := w.statements(s, clause.Cond, input)
	if len(clause.Cond) == 0 {
		return w.statements(s, clause.Then, input)
	}
	taken := s.child()
	taken.missing = s.missingAfter(clause.Cond[len(clause.Cond)-1], true)
	printed += w.statements(taken, clause.Then, input)
	s.dirs = union(start, s.dirs)
	if clause.Else != nil {
		printed += w.conditional(s, clause.Else, input)
	}
	s.merge(taken)
	return printed
}

func (w *walker) cases(s *scope, clause *syntax.CaseClause, input string) (printed string) {
	w.substitute(s, clause.Word)
	start := s.child()
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			w.substitute(s, pattern)
		}
		branch := start.child()
		printed = w.bounded(printed + w.statements(branch, item.Stmts, input))
		s.merge(branch)
	}
	return printed
}

// repeat follows a body that runs any number of times. What one round changes is unknown to the next.
func (w *walker) repeat(s *scope, body []*syntax.Stmt, input string) string {
	round := s.child()
	printed := w.statements(round, body, input)
	if !slices.Equal(round.dirs, s.dirs) {
		s.merge(round)
		round = s.child()
		w.statements(round, body, input)
	}
	s.merge(round)
	return printed
}

func (w *walker) loop(s *scope, clause *syntax.ForClause, input string) (printed string) {
	over, isList := clause.Loop.(*syntax.WordIter)
	if !isList {
		w.substitute(s, clause.Loop)
		if counter, isSet := clause.Loop.(*syntax.CStyleLoop).Init.(*syntax.BinaryArithm); isSet && counter.Op == syntax.Assgn {
			if name, isWord := counter.X.(*syntax.Word); isWord {
				s.set(name.Lit(), "0")
			}
		}
		return w.repeat(s, clause.Do, input)
	}
	items := s.params
	if over.InPos.IsValid() {
		items = w.fields(s, over.Items)
	}
	numbers := 0
	for _, item := range items {
		// Rounds that differ only in a number do the same, so `for i in {1..5000}` needs few.
		if strings.Trim(item, "0123456789") == "" {
			numbers++
			if numbers > 3 {
				continue
			}
		}
		s.set(over.Name.Value, item)
		printed = w.bounded(printed + w.statements(s, clause.Do, input))
	}
	return printed
}

// A function is one that the line defines.
type function struct {
	body   *syntax.Stmt
	called bool
}

func (w *walker) define(declaration *syntax.FuncDecl) {
	f := &function{body: declaration.Body}
	w.defined = append(w.defined, f)
	if declaration.Name != nil {
		w.functions[declaration.Name.Value] = f
	}
}

func (w *walker) callFunction(s *scope, f *function, args []string, input string) string {
	f.called = true
	outer := s.params
	s.params = args
	defer func() { s.params = outer }()
	return w.statement(s, f.body, input)
}

// declare follows export, local and their kin.
func (w *walker) declare(s *scope, clause *syntax.DeclClause) {
	run := Run{Names: []string{clause.Variant.Value}}
	named := false
	defer s.capturing(func() []string { return []string{"$() " + spelling(clause)} })()
	for _, a := range clause.Args {
		if a.Name == nil {
			run.Flags = append(run.Flags, w.literal(s, a.Value))
			named = named || !strings.HasPrefix(run.Flags[len(run.Flags)-1], "-")
			continue
		}
		named = true
		run.Args = append(run.Args, a.Name.Value)
		if !a.Naked {
			w.assign(s, a)
			s.aim(a.Name.Value)
			run.Flags = append(run.Flags, a.Name.Value+"=")
		}
	}
	if !named {
		run.Flags = append(run.Flags, flagBare)
	}
	w.addRun(s, run)
}
