package council

import (
	"cmp"
	"slices"

	"github.com/writ-policy/writ/adapters/packs/council/page"
)

// A leftover is a foundational finding of a round that was given up, with what its open line says of its fix.
type leftover struct {
	*SortedFinding
	fix string
}

// leftovers lists the foundational findings of the page's rounds since its last repair and before this round. No
// commit has answered them. It leaves out those whose cure this round has too, since its repair answers for that.
func (s *session) leftovers(r *round) (left []leftover) {
	landed := func(nonce string) bool { return s.invocation(nonce).landed() }
	for ordinal := r.Ordinal - 1; ordinal > 0 && !s.olderPack(); ordinal-- {
		earlier := s.nth(r.Page, ordinal)
		if !earlier.readable() || slices.ContainsFunc(s.Facts().Keys(commits, "round", earlier.record.Key), landed) {
			break
		}
		ruled := s.rulingsInForce(earlier.record.Key)
		for _, f := range s.withHistory(earlier).findings {
			t := f.settled()
			if cmp.Or(t.Class, f.Class) != foundational || t.Disposition == "reject" || f.Pass == formal && f.Verdict == malformed || r.hasCure(t.Patch) {
				continue
			}
			fix := pageChanged
			if t.Patch != nil && declined(ruled, *t.Patch) != "" {
				fix = declinedBecause + declined(ruled, *t.Patch)
			}
			left = append(left, leftover{f, fix})
		}
	}
	return left
}

func (r *round) hasCure(patch *page.Patch) bool {
	return patch != nil && slices.ContainsFunc(r.findings, func(f *SortedFinding) bool {
		t := f.settled()
		return t.Disposition == "cure" && slices.Equal(t.Patch.Fragments, patch.Fragments)
	})
}
