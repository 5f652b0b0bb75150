// Package handbook writes a policy as a page of Markdown, for those who review it.
package handbook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/policy/syntax"
	"github.com/writ-policy/writ/policytests/tools/explore"
)

type page struct {
	strings.Builder
	*policy.Policy
}

// Write is the page of some registers of a policy.
func Write(p *policy.Policy, registers []*policy.Register, survey *explore.Survey) string {
	w := &page{Policy: p}
	w.line("# Policy\n\nIts digest is %s. The ladder, highest first, is %s.", reports.Code(p.Digest()), list(p.Ladder))
	for _, r := range registers {
		w.register(r)
	}
	w.routes(registers, survey)
	var settings [][]string
	var flatten func(prefix string, object value.Object)
	flatten = func(prefix string, object value.Object) {
		for _, name := range value.AppendNames(nil, object) {
			if inner, _ := object[name].(value.Object); len(inner) > 0 {
				flatten(prefix+name+".", inner)
			} else {
				settings = append(settings, []string{code(prefix + name), code(string(value.Append(nil, object[name])))})
			}
		}
	}
	flatten("", p.Settings)
	w.table("## Settings", []string{"Setting", "Value"}, settings)
	return w.String()
}

func (w *page) routes(registers []*policy.Register, survey *explore.Survey) {
	var rows [][]string
	for _, route := range survey.Routes {
		actors := strconv.Itoa(route.Actors)
		if route.Actors == 0 {
			actors = "no way was found"
		}
		if slices.ContainsFunc(registers, func(r *policy.Register) bool { return r.Name == route.Register }) {
			rows = append(rows, []string{code(route.Register), code(route.State), actors, prose(route.Steps)})
		}
	}
	title := "## How few actors it takes\n\nThese are the fewest that a short search found, with no decree, where one actor may hold every role."
	w.table(title, []string{"Register", "Terminal state", "Actors", "Steps"}, rows)
}

func (w *page) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *page) table(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	w.line("\n%s\n\n| %s |\n|%s", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	// A table ends a cell at any bar that has no backslash before it, even in a code span.
	bars := strings.NewReplacer(`\|`, `\|`, "|", `\|`)
	for _, row := range rows {
		for i := range row {
			row[i] = bars.Replace(row[i])
		}
		w.line("| %s |", strings.Join(row, " | "))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
func code(text string) string    { return reports.Code(oneLine(text)) }
func prose(text string) string   { return reports.Markdown(oneLine(text)) }

func list(names []string) string {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = code(name)
	}
	return strings.Join(spans, ", ")
}

// phrases joins the parts that have something to say, each after its label.
func phrases(labelsAndParts ...string) string {
	var said []string
	for pair := range slices.Chunk(labelsAndParts, 2) {
		if pair[1] != "" {
			said = append(said, pair[0]+pair[1])
		}
	}
	return strings.Join(said, "; ")
}

func expr(e *policy.Expr) string {
	if e == nil {
		return ""
	}
	return code(e.Text)
}

func template(t *policy.Template) string {
	if t == nil {
		return ""
	}
	return t.Text
}

func (w *page) register(r *policy.Register) {
	w.line("\n## %s\n\n%s\n", prose(r.Name), strings.TrimSpace(prose(r.Description)+"\n\nDeclared in "+code(r.Pos.File)+"."))
	w.diagram(r)
	var actions, terms [][]string
	for _, a := range r.Actions {
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(a.Body.Members)) {
			fields = append(fields, code(name))
			if !a.Body.Members[name].Optional {
				fields[len(fields)-1] += " (required)"
			}
		}
		sender := cmp.Or(phrases("the role ", code(a.Role), "the adapter ", code(a.Via)), "anyone")
		if a.Due != nil {
			sender = "Writ, when due: " + code(a.Due.Text)
		}
		actions = append(actions, []string{
			phrases("", code(a.Name), "once ", list(a.Was), "", prose(a.Description)), cmp.Or(list(a.From), "any"), cmp.Or(code(a.To), "stays"),
			sender, strings.Join(fields, ", "),
		})
	}
	w.table("### Actions", []string{"Action", "From", "To", "Sent by", "Body"}, actions)
	w.table("### Rules", []string{"Rule", "On", "Requires", "Otherwise", "Message", "Source"}, w.rules(r))
	for _, let := range r.Lets {
		terms = append(terms, []string{code(let.Name), expr(let.Expr)})
	}
	for _, index := range r.Indexes {
		terms = append(terms, []string{"index " + code(index.Name), expr(index.Values)})
	}
	for _, t := range r.Totals {
		terms = append(terms, []string{"total " + code(t.ID), phrases("the sum of ", expr(t.Sum), "by ", expr(t.By), "over ", list(t.On), "within ", reports.Span(t.Within))})
	}
	w.table("### Terms", []string{"Name", "Meaning"}, terms)
	w.rego(r)
}

func (w *page) rules(r *policy.Register) (rows [][]string) {
	add := func(rule *policy.Rule, on []string, requires string) {
		rows = append(rows, []string{
			code(rule.ID), cmp.Or(list(on), "all"), phrases("", prose(rule.Description), "when ", expr(rule.When), "", requires),
			phrases("", string(rule.Effect), "waivable by ", code(rule.Waivable), "admitting ", list(rule.Admit), "code ", code(rule.Code)),
			prose(template(rule.Message)), phrases("", code(rule.Pos.String()), "", prose(rule.Ref)),
		})
	}
	for _, a := range r.Actions {
		for _, e := range a.Evidence {
			var elsewhere, unsigned string
			if e.Register != r.Name {
				elsewhere = code(e.Register)
			}
			if !e.Signed {
				unsigned = "signed or not"
			}
			actors := "1 actor"
			if count := expr(e.Count); count != "" {
				actors = count + " distinct actors"
			}
			add(&e.Rule, []string{a.Name}, phrases("", list(e.Actions)+" from "+actors,
				"in ", elsewhere, "of the key ", expr(e.Key), "role ", code(template(e.Role)),
				"within ", reports.Span(e.Within), "matching ", expr(e.Match), "", unsigned, "excluding ", expr(e.Exclude),
				"reset by ", list(e.ResetBy), "withdrawn by ", code(e.WithdrawnBy)))
		}
		for _, c := range a.Canon {
			add(&c.Rule, []string{a.Name}, expr(c.Digest)+" is the ratified "+code(c.Name))
		}
	}
	for _, rule := range r.Rules {
		add(rule, rule.On, phrases("", expr(rule.Require), "no message in ", code(rule.Deny)))
	}
	for _, t := range r.Totals {
		if t.Bounded() {
			add(&t.Rule, t.On, phrases("the total stays at least ", expr(t.Min), "the total stays at most ", expr(t.Max)))
		}
	}
	return rows
}

// rego shows the text of the Rego rules that the register's rules lead to.
func (w *page) rego(r *policy.Register) {
	reached := w.RegoReached(r)
	_, files := w.Bundle.RuleFiles()
	for _, file := range files {
		module, _ := syntax.Rego(file, w.Bundle[file]) // it has loaded
		var texts []string
		for _, rule := range module.Rules {
			if reached[policy.Pos{File: file, Line: rule.Location.Row}] {
				texts = append(texts, strings.ReplaceAll(string(rule.Location.Text), "\t", "    "))
			}
		}
		if len(texts) > 0 {
			w.line("\n### Rego in %s\n\n%s", code(file), strings.TrimSuffix(reports.Fenced("", "rego", strings.Join(texts, "\n\n")), "\n"))
		}
	}
}
