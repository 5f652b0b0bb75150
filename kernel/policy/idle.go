package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/policy/shape"
	"github.com/writ-policy/writ/kernel/policy/syntax"
	"github.com/writ-policy/writ/schemas/nearmiss"
)

// checkIdle finds the parts of a policy that are well formed, and yet would not do their work.
func (l *loader) checkIdle() {
	if l.isBase {
		return
	}
	for _, r := range l.registers {
		for _, a := range r.Actions {
			for _, gate := range a.Evidence {
				l.checkStaleReads(r, a, gate)
				l.checkObjects(r, &gate.Rule, []string{a.Name})
			}
		}
		for _, rule := range r.Rules {
			l.checkObjects(r, rule, rule.On)
		}
		for _, total := range r.Totals {
			l.checkVaries(r, total.Sum, "the total "+total.ID+" adds nothing", l.after(r, total.On), func(s *Situation) bool {
				return s.CEL(total.Sum, nil).Nothing || s.CEL(total.By, nil).Nothing && s.CEL(total.By, nil).MayBeNull
			})
		}
		for _, index := range r.Indexes {
			l.checkVaries(r, index.Values, "the index "+index.Name+" finds nothing", l.after(r, nil), func(s *Situation) bool {
				values := s.CEL(index.Values, nil)
				return values.Never || values.Nothing && !values.Shape.Is("number")
			})
		}
	}
	all, _ := l.policy.Registers() // they have been read
	l.checkUnreached(all)
	l.checkCanonSettings(all)
}

// checkStaleReads finds a gate that goes by a field's old value, though the gated transition may bring another.
func (l *loader) checkStaleReads(r *Register, a *Action, gate *Evidence) {
	reads := func(exprs ...*Expr) Known {
		paths := Known{}
		s := Situation{Shapes: l.shapes, Register: r, Action: a, Unguarded: func(Pos, string) {}, named: func(path string) { paths[path] = true }}
		s.Whole = func(_ Pos, path string) { s.named(path) }
		for _, e := range exprs {
			s.CEL(e, nil)
		}
		return paths
	}
	terms := []*Expr{gate.When, gate.Count, gate.Exclude}
	if gate.Role != nil {
		terms = append(terms, gate.Role.Exprs...)
	}
	// Who must approve may well go by the old value, as in a handover, if the gate shows that it knows of the new one.
	anywhere := reads(append(terms, gate.Match, gate.Key)...)
	for _, e := range terms {
		old, sent := reads(e), anywhere
		if e == gate.When {
			sent = old
		}
		for _, field := range a.Sets {
			isConstant := len(a.Body.Members[field].Known()) == 1
			if old["record.fields."+field] && !sent["input.body."+field] && !sent["input.body"] && !isConstant {
				l.report(e.fault(fmt.Errorf("this reads %s as it was before %s, which can set it, so the sender could get round the gate; "+
					"write input.body.?%[1]s.orValue(record.fields.%[1]s), or leave %[1]s out of the action's `sets`", field, a.Name)))
			}
		}
	}
}

// before lists the situations in which some actions, or all for nil, are judged.
func (l *loader) before(r *Register, actions []string) (all []*Situation) {
	for _, a := range r.Actions {
		for _, state := range r.Live() {
			if (actions == nil || slices.Contains(actions, a.Name)) && (a.From == nil || slices.Contains(a.From, state)) {
				all = append(all, &Situation{Shapes: l.shapes, Register: r, Action: a, State: state})
			}
		}
	}
	return all
}

// after lists the situations that some actions leave. For nil, those are all in which a record may stand.
func (l *loader) after(r *Register, actions []string) []*Situation {
	all := l.before(r, actions)
	for _, s := range all {
		s.State = cmp.Or(s.Action.To, s.State)
	}
	for _, state := range r.States {
		if actions == nil && state != facts.NewState {
			all = append(all, &Situation{Shapes: l.shapes, Register: r, Action: &Action{}, State: state})
		}
	}
	return all
}

func (l *loader) checkObjects(r *Register, rule *Rule, actions []string) {
	l.checkVaries(r, cmp.Or(rule.When, rule.Require), rule.ID+" never objects", l.before(r, actions), func(s *Situation) bool {
		return s.CEL(rule.When, nil).Never || s.CEL(rule.Require, nil).Always
	})
}

// checkVaries reports a part that is idle in all its situations, unless it says so outright, as `when: false` does.
func (l *loader) checkVaries(r *Register, e *Expr, fault string, situations []*Situation, isIdle func(*Situation) bool) {
	var actions, states []string
	for _, s := range situations {
		if !isIdle(s) {
			return
		}
		actions, states = append(actions, s.Action.Name), append(states, s.State)
	}
	if len(situations) == 0 || isIdle(&Situation{Shapes: l.shapes, Register: r, Action: &Action{}}) {
		return
	}
	either := func(names []string) string {
		slices.Sort(names)
		return strings.Join(slices.Compact(names), " or ")
	}
	known := "record.state is " + either(states)
	if !slices.Contains(actions, "") {
		known = "the action is " + either(actions) + " and " + known
	}
	l.report(e.fault(fmt.Errorf("%s, since here %s; "+
		"a rule or a gate sees the state before the action, and a total or an index the state after it", fault, known)))
}

// ErrUnreached is the fault of a set of messages in Rego that nothing asks for.
var ErrUnreached = errors.New("no rule leads to it, so it judges nothing")

// refusingName matches the rules by which Conftest refuses.
const refusingName = `^(deny|violation)(_\w+)?$`

// checkUnreached goes by names, since any other set may be there for a test or for another program.
func (l *loader) checkUnreached(registers []*Register) {
	var denies []string
	for _, r := range registers {
		for _, rule := range r.Rules {
			denies = append(denies, rule.Deny)
		}
	}
	refuses, reached := regexp.MustCompile(refusingName), l.policy.RegoReached(registers...)
	for _, file := range slices.DeleteFunc(l.policy.Bundle.files(regoKind), l.trusted) {
		module, _ := syntax.Rego(file, l.policy.Bundle[file]) // it has compiled
		for _, rule := range module.Rules {
			at, name := Pos{file, rule.Location.Row}, rule.Head.Ref().StringPrefix().String()
			if reached[at] || rule.Head.Key == nil || rule.Head.Value != nil {
				continue
			}
			path := module.Package.Path.String() + "." + name
			if meant := slices.IndexFunc(denies, func(deny string) bool { return isSlipFor(path, deny) }); meant >= 0 {
				l.report(&Fault{at, fmt.Errorf("%s: %w; did you mean %q?", path, ErrUnreached, denies[meant])})
			} else if refuses.MatchString(name) {
				l.report(&Fault{at, fmt.Errorf("%s: %w; add a rule with `deny: %[1]s` to a register, or take it out", path, ErrUnreached)})
			}
		}
	}
}

// isSlipFor reports whether each part of a path is that of another, or a near miss of it.
func isSlipFor(path, meant string) bool {
	return slices.EqualFunc(strings.Split(path, "."), strings.Split(meant, "."), func(a, b string) bool {
		return a == b || nearmiss.Nearest(a, []string{b}) != ""
	})
}

// checkCanonSettings looks only for near misses, since a canon needs no gate that names it.
func (l *loader) checkCanonSettings(registers []*Register) {
	workspace, _ := l.policy.Bundle.document(l.policy.Bundle.SettingsFile())
	given, named := workspace.get("settings").get("canon"), map[string]bool{PolicyCanon: true}
	for _, r := range registers {
		for _, a := range r.Actions {
			for _, gate := range a.Canon {
				named[gate.Name] = true
			}
		}
	}
	unset := slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool { return given.get(name).given() })
	for name, setting := range given.members() {
		if !named[name] && nearmiss.Nearest(name, unset) != "" {
			l.report(setting.fault(shape.Unknown(name, "a canon that this policy names", unset)))
		}
	}
}
