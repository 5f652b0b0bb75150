package review

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/policy"
)

// A gate is one of an action's rules, evidence gates or bounds.
type gate struct {
	*policy.Rule
	evidence *policy.Evidence
	total    *policy.Total
}

func gatesOf(r *policy.Register, a *policy.Action) []*gate {
	var gates []*gate
	if a.Due != nil {
		return nil
	}
	for _, e := range a.Evidence {
		gates = append(gates, &gate{Rule: &e.Rule, evidence: e})
	}
	for _, rule := range r.Rules {
		if rule.Judges(a.Name) {
			gates = append(gates, &gate{Rule: rule})
		}
	}
	for _, total := range r.Totals {
		if total.Bounded() && total.Judges(a.Name) {
			gates = append(gates, &gate{Rule: &total.Rule, total: total})
		}
	}
	return gates
}

func (g *gate) name() string {
	switch {
	case g.evidence != nil:
		return "the evidence " + g.ID
	case g.total != nil:
		return "the bound " + g.ID
	}
	return "the rule " + g.ID
}

// gist says what the gate asks for.
func (g *gate) gist() string {
	switch {
	case g.Description != "":
		return strings.TrimSuffix(strings.TrimSpace(g.Description), ".")
	case g.evidence != nil:
		return fmt.Sprintf("%s from %s", strings.Join(g.evidence.Actions, " or "), quorum(g.evidence))
	case g.total != nil:
		var bounds []string
		if g.total.Min != nil {
			bounds = append(bounds, "at least "+quoted(g.total.Min))
		}
		if g.total.Max != nil {
			bounds = append(bounds, "at most "+quoted(g.total.Max))
		}
		return strings.Join(bounds, ", ")
	case g.Require != nil:
		return quoted(g.Require)
	}
	return g.Deny
}

func quorum(e *policy.Evidence) string {
	if e.Count == nil {
		return "1"
	}
	return strings.TrimSpace(e.Count.Text)
}

func (p place) gates(wasAction, isAction *policy.Action, old, new *policy.Register) {
	olds, news := gatesOf(old, wasAction), gatesOf(new, isAction)
	for was, is := range pairs(olds, news, (*gate).name) {
		about := p.at(cmp.Or(is, was).Pos)
		switch about.rule = cmp.Or(is, was).ID; {
		case was == nil:
			about.say(tightens, "now needs %s: %s", is.name(), is.gist())
		case is == nil:
			about.say(loosens, "no longer needs %s: %s", was.name(), was.gist())
		default:
			about.action = ""
			about.sameGate(was, is)
		}
	}
	switch {
	case wasAction.First && !isAction.First:
		p.say(tightens, "now runs all its rules")
	case !wasAction.First && isAction.First:
		p.say(unproven, "now stops at the first rule that fires")
	case isAction.First && hidesRefusal(olds, news):
		p.say(unproven, "stops at the first rule that fires, and a hold now comes before a refusal that it did not")
	}
}

// hidesRefusal reports whether, under `order: first`, a rule that holds has got ahead of an old one that refuses.
func hidesRefusal(olds, news []*gate) bool {
	ahead := func(gates []*gate, holder, refuser *gate) bool {
		h := slices.IndexFunc(gates, func(g *gate) bool { return g.ID == holder.ID && g.Effect == facts.Holds })
		return h >= 0 && slices.ContainsFunc(gates[h:], func(g *gate) bool { return g.ID == refuser.ID })
	}
	return slices.ContainsFunc(olds, func(refuser *gate) bool {
		return refuser.Effect == facts.Refuses && slices.ContainsFunc(news, func(holder *gate) bool {
			return ahead(news, holder, refuser) && !ahead(olds, holder, refuser)
		})
	})
}

// by is the direction of a change from one strictness to another.
func by[N cmp.Ordered](was, is N) direction {
	return []direction{tightens, neutral, loosens}[cmp.Compare(was, is)+1]
}

func strictness(e facts.Effect) int {
	return slices.Index([]facts.Effect{facts.Holds, facts.Refuses}, e)
}

// lifters counts the rungs that may lift a rule.
func lifters(r *policy.Rule, ladder []string) int {
	if r.Waivable == "" && r.Effect == facts.Holds {
		return len(ladder)
	}
	return slices.Index(ladder, r.Waivable) + 1
}

func (p place) sameGate(was, is *gate) {
	name := is.name()
	if was.Effect != is.Effect {
		p.say(by(strictness(was.Effect), strictness(is.Effect)), "the effect of %s changes from %s to %s", name, was.Effect, is.Effect)
	}
	if was.Waivable != is.Waivable {
		p.say(by(-lifters(was.Rule, p.old.Ladder), -lifters(is.Rule, p.new.Ladder)), "the lowest rung that may lift %s changes from %s to %s",
			name, cmp.Or(was.Waivable, "the default"), cmp.Or(is.Waivable, "the default"))
	}
	p.admits(name, admitted(p.old, was), admitted(p.new, is))
	p.expr("the guard of "+name, was.When, is.When)
	p.expr(name, was.Require, is.Require)
	if was.OnBody != is.OnBody {
		p.say(unproven, "the Rego of %s has another input", name)
	}
	if was.Deny != is.Deny {
		p.say(unproven, "the Rego of %s changes from %s to %s", name, cmp.Or(was.Deny, "nothing"), cmp.Or(is.Deny, "nothing"))
	} else if is.Deny != "" {
		p.regoOf(name, is.Deny)
	}
	if textOf(was.Message) != textOf(is.Message) || was.Code != is.Code || was.Ref != is.Ref {
		p.say(neutral, "%s has another message, code or ref", name)
	}
	if is.evidence != nil {
		p.sameEvidence(name, was.evidence, is.evidence)
	}
}

// admitted is whom a gate admits. Under std's interface 1, `exclude` took the place of the authors and the sender.
func admitted(of *policy.Policy, g *gate) []string {
	if of.Interface() != 1 || g.evidence == nil {
		return g.Admit
	}
	admit := []string{policy.AdmitNamesakes}
	if g.evidence.Exclude != nil {
		admit = append(admit, policy.AdmitAuthors, policy.AdmitSender)
	}
	if g.evidence.Elsewhere {
		admit = append(admit, policy.AdmitLaterEdits, policy.AdmitLaterStates)
	}
	return admit
}

func (p place) admits(name string, was, is []string) {
	for _, who := range [][2]string{
		{policy.AdmitAuthors, "the record's authors"}, {policy.AdmitSender, "the sender"}, {policy.AdmitNamesakes, "names with one first part as several actors"},
		{policy.AdmitLaterEdits, "evidence on a record that was edited since"}, {policy.AdmitLaterStates, "evidence on a record that has changed its state since"},
	} {
		switch before, now := slices.Contains(was, who[0]), slices.Contains(is, who[0]); {
		case now && !before:
			p.say(loosens, "%s now admits %s", name, who[1])
		case before && !now:
			p.say(tightens, "%s no longer admits %s", name, who[1])
		}
	}
}

func textOf(t *policy.Template) string {
	if t == nil {
		return ""
	}
	return t.Text
}

func span(d time.Duration) string { return cmp.Or(reports.Span(d), "any time") }

func (p place) sameEvidence(name string, was, is *policy.Evidence) {
	wasCount, wasErr := strconv.Atoi(quorum(was))
	isCount, isErr := strconv.Atoi(quorum(is))
	if wasErr != nil || isErr != nil {
		p.expr("the quorum of "+name, was.Count, is.Count)
	} else if wasCount != isCount {
		p.say(by(wasCount, isCount), "%s now takes %s, not %d", name, reports.Count(isCount, "actor"), wasCount)
	}
	if was.Within != is.Within {
		p.say(by(-cmp.Or(was.Within, math.MaxInt64), -cmp.Or(is.Within, math.MaxInt64)), "%s now counts for %s, not for %s", name, span(is.Within), span(was.Within))
	}
	if was.Signed && !is.Signed {
		p.say(loosens, "%s now counts unsigned entries", name)
	} else if is.Signed && !was.Signed {
		p.say(tightens, "%s now counts only signed entries", name)
	}
	if was.Register != is.Register || !sameNames(was.Actions, is.Actions) {
		p.say(unproven, "%s is now %s in %s", name, strings.Join(is.Actions, " or "), is.Register)
	}
	if !sameNames(was.ResetBy, is.ResetBy) || was.WithdrawnBy != is.WithdrawnBy {
		p.say(unproven, "%s is reset or withdrawn by other actions", name)
	}
	p.expr("the match of "+name, was.Match, is.Match)
	p.expr("the key of "+name, was.Key, is.Key)
	p.expr("who is excluded from "+name, was.Exclude, is.Exclude)
	p.action = name
	p.demand("the role", textOf(was.Role), textOf(is.Role))
}
