package review

import (
	"slices"

	"github.com/writ-policy/writ/kernel/policy"
)

// namesakes gives, under each name of another declaration's indexes and totals, the name that the same expressions
// have in this one, where that name is gone.
func namesakes(r, other *policy.Register) map[string]string {
	names := map[string]string{}
	for _, theirs := range other.Indexes {
		at := slices.IndexFunc(r.Indexes, func(ours *policy.Index) bool { return ours.Values.Text == theirs.Values.Text })
		if at >= 0 && !slices.Contains(r.IndexNames(), theirs.Name) {
			names[theirs.Name] = r.Indexes[at].Name
		}
	}
	for _, theirs := range other.Totals {
		at := slices.IndexFunc(r.Totals, func(ours *policy.Total) bool {
			return slices.Equal(ours.On, theirs.On) && sameExpr(ours.By, theirs.By) && sameExpr(ours.Sum, theirs.Sum)
		})
		if at >= 0 && !slices.ContainsFunc(r.Totals, func(ours *policy.Total) bool { return ours.ID == theirs.ID }) {
			names[theirs.ID] = r.Totals[at].ID
		}
	}
	return names
}
