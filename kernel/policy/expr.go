package policy

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// The variables of expressions. Those from Declared on are std's alone.
const (
	VarInput cel.Var = iota
	VarRecord
	VarFacts
	VarSettings
	VarData
	VarEvidence
	VarEntry
	VarBy
	VarDeclared
	VarObserved
	VarSender
	VarGate
	VarFindings
	VarDecrees
	// VarClaims is for an issuer's expressions.
	VarClaims
	// Named expressions follow: std's, then the register's.
	firstLet
)

var variableNames = []string{
	"input", "record", "facts", "settings", "data", "evidence", "entry", "by",
	"declared", "observed", "sender", "gate", "findings", "decrees", "claims",
}

// A scope is the names that an expression may use.
type scope struct {
	variables []cel.Var
	// lets lists named expressions in the order of their numbers, of which those before firstVisible are hidden.
	lets         *[]*Let
	firstVisible int
}

var (
	ruleVariables   = []cel.Var{VarInput, VarRecord, VarFacts, VarSettings, VarData}
	stdVariables    = append(slices.Clone(ruleVariables), VarDeclared, VarObserved, VarSender, VarGate, VarFindings, VarDecrees)
	recordVariables = []cel.Var{VarRecord, VarSettings, VarData}
)

func (s scope) with(v cel.Var) scope {
	s.variables = append(slices.Clone(s.variables), v)
	return s
}

func (s scope) resolve(name string) (cel.Var, bool) {
	if v := cel.Var(slices.Index(variableNames, name)); slices.Contains(s.variables, v) {
		return v, true
	}
	for n := s.firstVisible; s.lets != nil && n < len(*s.lets); n++ {
		if (*s.lets)[n].Name == name {
			return firstLet + cel.Var(n), true
		}
	}
	return 0, false
}

func (s scope) names() []string {
	var names []string
	for _, v := range s.variables {
		names = append(names, variableNames[v])
	}
	for n := s.firstVisible; s.lets != nil && n < len(*s.lets); n++ {
		names = append(names, (*s.lets)[n].Name)
	}
	return names
}

// An Expr is a CEL expression in a policy. It is compiled when it is first wanted.
type Expr struct {
	Text string
	Pos  Pos

	scope   scope
	once    sync.Once
	program *cel.Program
	err     error
}

// Program returns the compiled expression.
func (e *Expr) Program() (*cel.Program, error) {
	e.once.Do(func() {
		e.program, e.err = cel.Compile(e.Text, e.scope.resolve)
		e.err = e.fault(e.err)
	})
	return e.program, e.err
}

// Eval runs the expression. A fault of the trace ends it, even where CEL would pass over an error.
func (e *Expr) Eval(frame *cel.Frame, trace *facts.Trace) (cel.Result, error) {
	program, err := e.Program()
	if err != nil {
		return nil, err
	}
	result, err := program.Eval(frame)
	if trace.Fault != nil {
		return nil, trace.Fault
	}
	return result, err
}

// Plain is Eval with the result as JSON.
func (e *Expr) Plain(frame *cel.Frame, trace *facts.Trace) (any, error) {
	result, err := e.Eval(frame, trace)
	if err != nil {
		return nil, err
	}
	v, err := cel.Plain(result)
	return v, cmp.Or(trace.Fault, err)
}

// checkComments finds a comment that YAML has joined with the line after it, which would then be ignored.
func (e *Expr) checkComments(b Bundle) error {
	file := b[e.Pos.File]
	for _, comment := range cel.Comments(e.Text) {
		comment = strings.TrimSpace(comment)
		spellings := []string{comment, strings.ReplaceAll(comment, "'", "''"), strings.ReplaceAll(comment, `"`, `\"`)}
		if !slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(file, spelling) }) {
			return e.fault(shape.Laterf("YAML joins these lines, so the comment swallows what follows it: `%s`; "+
				"start the expression with | in place of >, or move the comment out", comment))
		}
	}
	return nil
}

func (e *Expr) fault(err error) error {
	if err == nil || errors.As(err, new(*Fault)) {
		return err
	}
	at := e.Pos
	if fault := new(cel.Fault); errors.As(err, &fault) {
		at.Line += fault.Line - 1
	}
	if dashed := regexp.MustCompile(`\.([A-Za-z_]\w*(-[A-Za-z]\w*)+)([^\w.(]|$|\.actor|\.at|\.seq)`).FindStringSubmatch(e.Text); dashed != nil {
		err = fmt.Errorf("%w; CEL reads a dash as a minus, so for a name write ['%s'] in place of .%[2]s", err, dashed[1])
	}
	return &Fault{at, err}
}

func (i item) expr(s scope) *Expr {
	if !i.given() {
		return nil
	}
	return &Expr{Text: i.source(), Pos: i.textPos(), scope: s}
}

func (i item) source() string {
	if !i.given() {
		return "null"
	}
	if i.node.Kind != yaml.SequenceNode {
		return i.node.Value
	}
	var parts []string
	for _, part := range i.items() {
		parts = append(parts, part.source())
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (i item) textPos() Pos {
	if i.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return Pos{i.file, i.node.Line + 1}
	}
	return Pos{i.file, i.node.Line}
}

// A Let is a named expression.
type Let struct {
	Name string
	*Expr
}

// A Template is text with CEL between {{ and }}.
type Template struct {
	Text string
	Pos  Pos
	// Literals has one more item than Exprs: they alternate.
	Literals []string
	Exprs    []*Expr
}

func (i item) template(s scope) *Template {
	if !i.given() {
		return nil
	}
	t := &Template{Text: i.text(), Pos: i.textPos()}
	rest := strings.TrimSpace(t.Text)
	for {
		literal, after, _ := strings.Cut(rest, "{{")
		source, after, closed := strings.Cut(after, "}}")
		if !closed {
			t.Literals = append(t.Literals, rest)
			return t
		}
		t.Literals, t.Exprs, rest = append(t.Literals, literal), append(t.Exprs, &Expr{Text: source, Pos: t.Pos, scope: s}), after
	}
}

const longestDuration = 50 * 366 * 24 * time.Hour

// ParseDuration reads a positive span of time, such as 90m, 24h, 3d, 2w or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	var total time.Duration
	rest := text
	for _, unit := range []struct {
		suffix string
		span   time.Duration
	}{{"w", 7 * 24 * time.Hour}, {"d", 24 * time.Hour}} {
		digits, after, found := strings.Cut(rest, unit.suffix)
		if n, err := strconv.ParseUint(digits, 10, 16); found && err == nil && time.Duration(n) <= longestDuration/unit.span {
			total, rest = total+time.Duration(n)*unit.span, after
		}
	}
	span, err := time.ParseDuration(rest)
	if err != nil && rest != "" || span < 0 || span > longestDuration || total+span <= 0 {
		return 0, fmt.Errorf("%q is not a span of time, above zero and of at most 50 years, such as 90m, 24h, 3d or 2w", text)
	}
	return total + span, nil
}

// reads reports whether an expression, which may be nil, reads a path in a variable, or a whole that it lies in.
func (e *Expr) reads(variable cel.Var, members ...string) bool {
	if e == nil {
		return false
	}
	program, err := e.Program()
	return err == nil && !program.ReadsOnly(func(v cel.Var, path []string) bool {
		shared := min(len(path), len(members))
		return v != variable || !slices.Equal(path[:shared], members[:shared])
	})
}

// ReadsErasable reports whether an expression of a total, which may be nil, reads what a purge erases.
func (e *Expr) ReadsErasable() bool {
	return e.reads(VarRecord, "fields") || e.reads(VarRecord, "last") || e.reads(VarEntry, "body")
}

// Constants returns the settings and the data that an expression reads, as a policy has them.
func (e *Expr) Constants(p *Policy) (read []any) {
	program, err := e.Program()
	if err != nil {
		return nil
	}
	data, _ := p.Data() // the policy has loaded
	program.ReadsOnly(func(v cel.Var, path []string) bool {
		constant, isConstant := map[cel.Var]any{VarSettings: p.Settings, VarData: data}[v]
		for _, name := range path {
			if object, isObject := constant.(value.Object); isObject {
				constant = object[name]
			}
		}
		if isConstant {
			read = append(read, constant)
		}
		return true
	})
	return read
}
