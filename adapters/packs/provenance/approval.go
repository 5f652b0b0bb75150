package provenance

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// A Proposal is an effect that waits for approval, or for the renewal of one that has lapsed.
type Proposal struct {
	Register string `json:"register"`
	Effect   `json:",inline"`
	// Seq is the entry that proposed it.
	Seq       int64             `json:"seq"`
	Params    map[string]string `json:"params"`
	Rationale string            `json:"rationale,omitempty"`
	// Approvers are the actors whose approval the policy would take.
	Approvers []string `json:"approvers"`
}

// Waiting lists the proposals that fit a filter of the queue, oldest first. Without the pack there are none.
func Waiting(s *kernel.Session, filter url.Values) (proposals []Proposal, err error) {
	fits := func(name, is string) bool { return cmp.Or(filter.Get(name), is) == is }
	if !InForce(s.Policy()) || !fits("register", Effects) || !fits("action", "propose") || !fits("rule", "approval") {
		return nil, nil
	}
	err = Read(s, func(r *Reader) error {
		proposals = r.proposals(func(e Effect) bool { return fits("key", e.Key) && fits("actor", e.Actor) })
		return nil
	})
	return proposals, err
}

func (r *Reader) proposals(keep func(Effect) bool) (proposals []Proposal) {
	for _, key := range slices.Concat(r.facts.Keys(Effects, "state", "proposed"), r.facts.Keys(Effects, "state", "approved")) {
		record := r.facts.Record(Effects, key)
		last := record.LastOf("propose")
		if last == nil || record.Erased {
			continue
		}
		p := Proposal{Register: Effects, Effect: r.effect(key, last.Actor, last.At), Seq: last.Seq}
		if !keep(p.Effect) {
			continue
		}
		if p.Lapsed = p.State == "approved"; p.Lapsed && !r.hasLapsed(p.Effect) {
			continue
		}
		r.decode(record, &p)
		approval := r.Approval(key)
		for _, name := range r.facts.Keys(kernel.Actors, "role", r.settings.Effects.Approvers[r.settings.Effects.Actuators[p.Actuator].Class]) {
			approval.Actor = name
			if d := r.judgeSigned(approval); d.Passed() {
				p.Approvers = append(p.Approvers, name)
			}
		}
		proposals = append(proposals, p)
	}
	slices.SortFunc(proposals, func(a, b Proposal) int { return cmp.Compare(a.Seq, b.Seq) })
	return proposals
}

func (r *Reader) judgeSigned(t kernel.Transition) kernel.Decision {
	defer func(was bool) { r.session.AssumeSigned = was }(r.session.AssumeSigned)
	r.session.AssumeSigned = true
	return r.session.Judge(t)
}

// Approval approves an effect with the strength that its class needs. For one that is approved already, it renews
// the capability.
func (r *Reader) Approval(key string) kernel.Transition {
	record := r.facts.Record(Effects, key)
	actuator := r.settings.Effects.Actuators[value.Text(record.Fields["actuator"])]
	t := kernel.Transition{Register: Effects, Key: key, Action: "approve"}
	if proposed := record.LastOf("propose"); record.State == "approved" && proposed != nil {
		lasts, _ := time.ParseDuration(r.settings.Effects.ApprovalLasts) // the pack's schema has checked it
		t.Action, t.Body = "grant", value.Object{
			"holder": cmp.Or[any](record.Fields["holder"], proposed.Actor), "scope": actuator.Scope, "expires": time.Now().Add(lasts).UTC().Format(time.RFC3339),
		}
		return t
	}
	t.Body = value.Object{"strength": cmp.Or(map[string]string{"sensing": "none", "reversible": "light"}[actuator.Class], "full")}
	return t
}

// ProposalLines shows every parameter whole, the short ones first, since this is what a person approves.
func ProposalLines(p *Proposal) []string {
	lines := []string{fmt.Sprintf("%s/%s %s by %s (entry %d) waits for approval since %s", Effects, p.Key, p.Actuator, p.Actor, p.Seq, p.At.UTC().Format(time.RFC3339))}
	if p.Lapsed {
		lines[0] = fmt.Sprintf("%s/%s %s by %s (entry %d) has an approval that has lapsed", Effects, p.Key, p.Actuator, p.Actor, p.Seq)
	}
	lines = append(lines, paramLines(p.Params)...)
	if p.Rationale != "" {
		lines = append(lines, fieldLines("rationale", p.Rationale)...)
	}
	lines = append(lines, fmt.Sprintf("  %s may approve: writ provenance approve|deny %s", cmp.Or(strings.Join(p.Approvers, ", "), "nobody enrolled"), p.Key))
	for i := range lines {
		lines[i] = reports.Line(lines[i])
	}
	return lines
}

func paramLines(params map[string]string) (lines []string) {
	for _, name := range slices.SortedFunc(maps.Keys(params), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(params[a]), len(params[b])), cmp.Compare(a, b))
	}) {
		lines = append(lines, fieldLines(name, params[name])...)
	}
	return lines
}

func fieldLines(name, text string) []string {
	return strings.Split("  "+name+": "+strings.ReplaceAll(text, "\n", "\n    | "), "\n")
}

// An Order is what was approved, as the journal has it.
type Order struct {
	Actuator string            `json:"actuator"`
	Params   map[string]string `json:"params"`
}

// Lines shows every parameter whole.
func (o Order) Lines() []string {
	lines := append(fieldLines("actuator", o.Actuator), paramLines(o.Params)...)
	for i := range lines {
		lines[i] = reports.Line(lines[i])
	}
	return lines
}

// Beside is a verdict's JSON, with the order's fields added.
func (o Order) Beside(d kernel.Decision) (value.Object, error) {
	verdict, err := value.ObjectOf(d)
	if err != nil {
		return nil, err
	}
	order, err := value.ObjectOf(o)
	maps.Copy(verdict, order)
	return verdict, err
}
