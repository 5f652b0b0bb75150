package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/internal/rego"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// A site is where an expression stands: the register and actions that it judges, and what else it is given.
type site struct {
	*loader
	checkers map[string]*cel.Checker
	register *Register
	lets     []*Let
	input    *shape.Shape
	// entry is the shape of `entry` or `evidence`.
	entry *shape.Shape
	// group is the shape of `by`.
	group *shape.Shape
	// results holds the shapes of the named expressions that were checked here, and open those being checked.
	results map[*Let]*shape.Shape
	open    []*Let
}

func (l *loader) checkRules() {
	compiled := make(chan error, 1)
	go func() { compiled <- l.policy.rego.CompileAll() }()
	checkers := map[string]*cel.Checker{}
	at := func(r *Register, actions []string) *site {
		s := &site{loader: l, checkers: checkers, register: r, lets: l.policy.std.lets, input: l.shapes.Input(r, actions), results: map[*Let]*shape.Shape{}}
		if r != nil {
			s.lets = r.numbered
		}
		return s
	}
	if slices.ContainsFunc(stdFiles, func(file string) bool { return !l.trusted(file) }) {
		s := at(nil, nil)
		for _, e := range l.policy.std.exprs() {
			s.check(e, "")
		}
		questions, err := l.policy.std.questions()
		l.report(err)
		for _, question := range questions {
			s.check(question, "")
		}
		for _, rule := range l.policy.std.rules() {
			s.checkRule(rule)
		}
	}
	for _, issuer := range l.policy.Issuers {
		at(nil, nil).checkIssuer(issuer)
	}
	for _, r := range l.registers {
		l.checkExprs(r, at)
	}
	if err := <-compiled; err != nil {
		l.report(err)
		return
	}
	l.checkRego()
}

func (l *loader) checkExprs(r *Register, at func(*Register, []string) *site) {
	everywhere := at(r, nil)
	for _, let := range r.Lets {
		_, err := everywhere.let(let)
		l.report(err)
	}
	for _, index := range r.Indexes {
		everywhere.check(index.Values, "an index", "string", "number", "boolean", "array", "null")
	}
	for _, a := range r.Actions {
		s := at(r, []string{a.Name})
		if a.Due != nil {
			s.check(a.Due.Expr, "due", "timestamp", "duration", "string", "null")
		}
		for _, gate := range a.Evidence {
			from, _ := l.policy.Register(gate.Register)
			s.entry = l.shapes.Entry(from, gate.Actions)
			s.checkRule(&gate.Rule)
			s.checkTemplate(gate.Role)
			s.check(gate.Match, "match", "boolean")
			s.check(gate.Count, "count", "number")
			s.check(gate.Key, "key", "string", "number")
			s.check(gate.Exclude, "exclude", "array")
		}
		for _, gate := range a.Canon {
			s.check(gate.Digest, "a canon's digest", "string")
		}
	}
	for _, rule := range r.Rules {
		at(r, rule.On).checkRule(rule)
	}
	for _, total := range r.Totals {
		s := at(r, total.On)
		s.entry = l.shapes.Entry(r, total.On)
		if total.By == nil {
			s.group = &shape.Shape{Texts: []string{""}}
		}
		s.checkRule(&total.Rule)
		s.check(total.By, "by", "string", "number", "boolean", "array", "null")
		s.check(total.Sum, "sum", "number", "array")
		s.check(total.Max, "max", "number")
		s.check(total.Min, "min", "number")
	}
}

func (s *site) checkRule(rule *Rule) {
	s.check(rule.When, "when", "boolean")
	s.check(rule.Require, "require", "boolean")
	s.checkTemplate(rule.Message)
}

func (s *site) checkTemplate(t *Template) {
	if t == nil {
		return
	}
	if strings.Contains(t.Literals[len(t.Exprs)], "{{") {
		s.report(&Fault{t.Pos, errors.New("a {{ is not closed with }}")})
	}
	for _, e := range t.Exprs {
		s.check(e, "")
	}
}

// check reports an expression's faults. It must be able to have one of the types, if any are given.
func (s *site) check(e *Expr, role string, types ...string) {
	if e == nil {
		return
	}
	result, err := s.infer(e)
	if err == nil && len(types) > 0 && !slices.ContainsFunc(types, result.May) {
		err = e.fault(fmt.Errorf("%s must be of type %s, and `%s` is of type %s", role, strings.Join(types, " or "), strings.TrimSpace(e.Text), result.Describe()))
	}
	s.report(err)
}

func (s *site) infer(e *Expr) (*shape.Shape, error) {
	program, err := e.Program()
	if err != nil {
		return nil, err
	}
	if err := e.checkComments(s.policy.Bundle); err != nil {
		return nil, err
	}
	names := e.scope.names()
	key := strings.Join(names, " ")
	if s.checkers[key] == nil {
		s.checkers[key] = cel.NewChecker(names)
	}
	result, err := s.checkers[key].Check(program, func(name string) (*shape.Shape, error) {
		if v, known := e.scope.resolve(name); known {
			return s.variable(v)
		}
		return nil, nil
	})
	if inner := new(Fault); errors.As(err, &inner) {
		return nil, inner
	}
	return result, e.fault(err)
}

func (s *site) variable(v cel.Var) (*shape.Shape, error) {
	switch v {
	case VarInput:
		return s.input, nil
	case VarRecord:
		return s.shapes.Record(s.register), nil
	case VarFacts:
		return s.shapes.Facts, nil
	case VarSettings:
		return s.shapes.Settings, nil
	case VarData:
		return s.shapes.Data, nil
	case VarEvidence, VarEntry:
		return s.entry, nil
	case VarBy:
		return s.group, nil
	}
	if v < firstLet || s.register != nil && int(v-firstLet) < len(s.policy.std.lets) {
		return nil, nil
	}
	return s.let(s.lets[v-firstLet])
}

func (s *site) let(let *Let) (*shape.Shape, error) {
	if result, done := s.results[let]; done {
		return result, nil
	}
	if slices.Contains(s.open, let) {
		return nil, &Fault{let.Pos, fmt.Errorf("%s is defined in terms of itself", let.Name)}
	}
	// It is held against all the register's actions, since a rule may read it only for some of its own.
	input := s.input
	s.open, s.input = append(s.open, let), s.shapes.Input(s.register, nil)
	result, err := s.infer(let.Expr)
	s.open, s.input, s.results[let] = s.open[:len(s.open)-1], input, result
	return result, err
}

func (l *loader) checkRego() {
	type use struct {
		register *Register
		rule     *Rule
	}
	var uses []use
	var denies, onBody []string
	all, _ := l.policy.Registers()
	for _, r := range all {
		for _, rule := range r.Rules {
			if rule.Deny == "" {
				continue
			}
			if err := l.policy.rego.CheckDeny(rule.Deny); err != nil {
				l.report(rule.source.get("deny").fault(err))
				continue
			}
			uses, denies = append(uses, use{r, rule}), append(denies, rule.Deny)
			if rule.OnBody {
				onBody = append(onBody, rule.Deny)
			}
		}
	}
	l.checkConftest(all, onBody)
	l.report(l.policy.rego.CheckReads(denies, func(reachedFrom []int) rego.Scope {
		input, record := l.shapes.Input(nil, nil), (*shape.Shape)(nil)
		if len(onBody) > 0 {
			input = nil // a rule that nothing reaches may have been written for a body
		}
		for n, i := range reachedFrom {
			oneInput, oneRecord := l.shapes.Input(uses[i].register, uses[i].rule.On), l.shapes.Record(uses[i].register)
			if uses[i].rule.OnBody {
				oneInput = oneInput.Members["body"]
			}
			if n > 0 {
				oneInput, oneRecord = shape.Union(input, oneInput), shape.Union(record, oneRecord)
			}
			input, record = oneInput, oneRecord
		}
		return rego.Scope{Input: input, Data: l.shapes.regoData(l.shapes.Facts, record)}
	}))
}
