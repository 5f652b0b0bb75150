package commit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy"
)

// checkRatification is CheckCountable for a transition that would put a policy in force now.
func (l *Ledger) checkRatification(t *facts.Transition) error {
	if !RatifiesPolicy(t) || l.Mode == Scratch || l.Mode == Replaying {
		return nil
	}
	incoming, err := l.proposed(t)
	if err != nil {
		return err
	}
	return l.CheckCountable(incoming)
}

// CheckCountable fails if a policy's indexes or totals would lose or miscount purged records.
func (l *Ledger) CheckCountable(incoming *policy.Policy) error {
	names, err := l.uncountable(incoming)
	if err != nil || len(names) == 0 {
		return err
	}
	return fmt.Errorf("a purge erased what it takes to count these indexes or totals afresh: %s; they would lose or miscount the purged records, "+
		"so keep their expressions and settings as they were, or go on with `writ ratify --accept-purged`", strings.Join(names, ", "))
}

// uncountable lists, as REGISTER/NAME, the indexes and totals of an incoming policy that would need what a purge has
// erased. Each would keep what the old expressions gave, or leave the purged records out.
func (l *Ledger) uncountable(incoming *policy.Policy) (names []string, err error) {
	for _, register := range incoming.RegisterNames() {
		seen := map[string]bool{}
		for _, purge := range l.Facts.Record(policy.Purges, register).History() {
			if seen[purge.Policy] {
				continue
			}
			seen[purge.Policy] = true
			then, err := l.policyOf(purge)
			if err != nil {
				return nil, err
			}
			// What stays as the outgoing policy has it was accepted then.
			changed := unknownTo(l.Policy, incoming, register, false)
			for _, name := range unknownTo(then, incoming, register, true) {
				if slices.Contains(changed, name) && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names, nil
}

// unknownTo lists a register's indexes and totals that read what a purge erases, and that an earlier policy did not have
// alike. With renames, either its own name or those of its actions may differ, as facts.Remains allows.
func unknownTo(earlier, p *policy.Policy, register string, renames bool) (names []string) {
	is, _ := p.Register(register) // both have loaded
	was, _ := earlier.Register(register)
	was = cmp.Or(was, &policy.Register{})
	for _, index := range is.Indexes {
		known := slices.ContainsFunc(was.Indexes, func(old *policy.Index) bool {
			return (renames || old.Name == index.Name) && sameValue(earlier, p, old.Values, index.Values)
		})
		if !known && index.Values.ReadsErasable() {
			names = append(names, register+"/"+index.Name)
		}
	}
	isRenamed := func(was, now string) bool { return is.ActionToday(was) == now }
	for _, total := range is.Totals {
		known := slices.ContainsFunc(was.Totals, func(old *policy.Total) bool {
			sameName, sameActions := old.ID == total.ID, slices.Equal(old.On, total.On)
			found := sameName && sameActions || renames && (sameActions || sameName && slices.EqualFunc(old.On, total.On, isRenamed))
			return found && sameValue(earlier, p, old.By, total.By) && sameValue(earlier, p, old.Sum, total.Sum)
		})
		if !known && (total.By.ReadsErasable() || total.Sum.ReadsErasable()) {
			names = append(names, register+"/"+total.ID)
		}
	}
	return names
}

func sameValue(outgoing, incoming *policy.Policy, was, is *policy.Expr) bool {
	if was == nil || is == nil {
		return was == is
	}
	return was.Text == is.Text && value.Equal(is.Constants(outgoing), is.Constants(incoming))
}
