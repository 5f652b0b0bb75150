package authority

import (
	"errors"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

const mayTell = "it may tell of a register that you do not read"

// Preview takes from a verdict that is not journaled whatever may quote a closed register.
func (v *Sight) Preview(d *kernel.Decision) { v.withhold(d, false) }

// Verdict is Preview for the sender of a row that has been appended. If that is journaled, they keep what was meant for
// them: the reasons of the decrees that bore on it, and the state that they have moved the record to.
func (v *Sight) Verdict(d *kernel.Decision) { v.withhold(d, d.Seq != 0) }

func (v *Sight) withhold(d *kernel.Decision, isJournaled bool) {
	if v.ReadsAll() {
		return
	}
	p := v.s.Policy()
	r, _ := p.Register(d.Register) // a policy in force has loaded
	if r == nil {
		return
	}
	record, closed := v.s.Facts().Record(d.Register, v.s.Facts().Spell(d.Register, d.Key)), v.closedIn(p)
	isOpen := v.Record(d.Register, record)
	// A closed register's rules also read its totals and its record, which is as secret when there is none.
	quotes := func(f facts.Finding) bool {
		return v.mayQuote(p, r, d.Action, f, closed) || !isOpen && f.Decree == "" && p.ReadsRecord(r, d.Action, f.Rule)
	}
	for _, findings := range [][]facts.Finding{d.Findings, d.Lifted, d.Marks} {
		for i, f := range findings {
			if quotes(f) && (f.Decree == "" || !isJournaled) {
				findings[i].Message, findings[i].Cites = "its message is left out, since "+mayTell, nil
			}
		}
	}
	if action := r.Action(d.Action); !isOpen && (!isJournaled || !d.Passed() || action == nil || action.To == "") {
		d.State = ""
	}
	// An index, a total or a deadline that fails quotes the record too.
	if d.Err != nil && (!isOpen || slices.ContainsFunc(r.RuleIDs(), func(rule string) bool { return quotes(facts.Finding{Rule: rule}) })) {
		d.Err = errors.New("no verdict was reached; the cause is left out, since " + mayTell)
	}
}
