package council

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/packs/council/page"
)

// Draft returns the patches that a settled round owes: each cure that its triage settled on the page's side, and
// the records, with an open line for each finding that is routed or left out. `omit` names more to leave out.
func (c *Council) Draft(ctx context.Context, id string, omit []string) ([]page.Patch, error) {
	var r *round
	var ruled []recordedRuling
	var left []leftover
	clean, room := false, 0
	err := c.view(ctx, func(s *session) {
		r = s.withHistory(s.round(id))
		clean, room = s.unblocked(r), s.settings.PatchCap-1
		ruled, left = s.rulingsInForce(keyOf(id)), s.leftovers(r)
		c.warm(s)
	})
	if err != nil {
		return nil, err
	}
	for _, name := range omit {
		if r.finding(name) == nil {
			return nil, fmt.Errorf("round %s has no finding %q to omit", id, name)
		}
	}
	snapshot, _ := c.snapshot(ctx, r) // Repair gives the refusal for a round or a repository that cannot be read
	patches, leftOut := r.cures(snapshot, ruled, omit, room)
	date := time.Now().UTC().Format(time.DateOnly)
	var open []string
	for _, f := range r.findings {
		if why, out := leftOut[f.ID]; out {
			fix := cmp.Or(why, strings.TrimSpace(f.settled().Reason), "to be decided")
			open = append(open, snapshot.OpenLine(date, len(open), f.settled().Class, f.Site, f.Trace+" ("+f.ID+")", fix))
		}
	}
	for _, f := range left {
		open = append(open, snapshot.OpenLine(date, len(open), foundational, f.Site, f.Trace+" ("+f.ID+")", f.fix))
	}
	closing := "not clean"
	if clean {
		closing = "clean, one sample"
	}
	entry := fmt.Sprintf("%s — round %s — foundational count %d, %s", date, keyOf(id), r.foundational(), closing)
	return append(patches, page.Patch{ID: "records", Fragments: snapshot.Records(entry, open)}), nil
}

// cures picks the patches that one repair can make together, those of foundational findings first. It also returns
// the findings that need an open line, each with the reason if that is not the triager's.
func (r *round) cures(snapshot *page.Page, ruled []recordedRuling, omit []string, room int) (patches []page.Patch, leftOut map[string]string) {
	leftOut = map[string]string{}
	var wanted, omitted []*SortedFinding
	for _, f := range r.findings {
		switch t := f.settled(); {
		case t.Disposition == "route" || t.Disposition == "cure" && t.Side == "model":
			leftOut[f.ID] = ""
		case t.Disposition != "cure":
		case declined(ruled, *t.Patch) != "":
			leftOut[f.ID] = declinedBecause + declined(ruled, *t.Patch)
		case slices.Contains(omit, f.ID):
			omitted = append(omitted, f)
		default:
			wanted = append(wanted, f)
		}
	}
	slices.SortStableFunc(wanted, func(a, b *SortedFinding) int { return rank(b.settled().Class) - rank(a.settled().Class) })
	for _, f := range slices.Concat(wanted, omitted) {
		more := append(slices.Clone(patches), *f.settled().Patch)
		switch {
		// A line would say that the defect stands, where another finding's cure has mended it.
		case slices.Contains(omit, f.ID) && snapshot.Splice(more) != snapshot.Splice(patches):
			leftOut[f.ID] = ""
		case len(more) > room && snapshot.Fault == "":
			leftOut[f.ID] = repairWasFull
		case len(more) > 1 && snapshot.Clash(more):
			leftOut[f.ID] = curesClashed
		default:
			patches = more
		}
	}
	return patches, leftOut
}

const declinedBecause = "the maintainer declined its cure: "

// declined returns the maintainer's reason for declining a patch, if they have.
func declined(ruled []recordedRuling, patch page.Patch) string {
	if word := lastWord(ruled, patch); word != nil && word.declines && word.Reason != nil {
		return *word.Reason
	}
	return ""
}

func rank(class string) int {
	return slices.Index([]string{"rhetorical", "refining", foundational}, class)
}
