package council

import (
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/council/page"
)

// What the open line of a finding says if the council has put it off, and nobody has decided that it may stand.
const (
	repairWasFull = "its cure waits, since the repair was full"
	curesClashed  = "its cure waits, since another changed the same text"
	pageChanged   = "the page changed before it was answered"
)

func putOff(p *page.Page) []string {
	return slices.DeleteFunc(p.OpenLines(), func(line string) bool {
		return !slices.ContainsFunc([]string{repairWasFull, curesClashed, pageChanged}, func(fix string) bool { return strings.HasSuffix(line, ") → "+fix) })
	})
}

// overtaken lists the open lines of findings that were put off, and whose text had changed by the time that this round read it.
// They stay on the page, since only a maintainer's ruling lets a repair take an open line out.
func (s *session) overtaken(r *round, snapshot *page.Page) (lines []string) {
	waiting := putOff(snapshot)
	for ordinal := r.Ordinal - 1; ordinal > 0 && len(lines) < len(waiting) && !s.olderPack(); ordinal-- {
		earlier := s.nth(r.Page, ordinal)
		if !earlier.readable() {
			continue
		}
		for _, f := range s.withHistory(earlier).findings {
			at := slices.IndexFunc(waiting, func(line string) bool { return strings.Contains(line, "("+f.ID+") → ") })
			if cure := f.settled().Patch; at >= 0 && cure != nil && (strings.HasSuffix(waiting[at], curesClashed) || snapshot.Outdates(*cure)) {
				lines = append(lines, waiting[at])
			}
		}
	}
	return lines
}

// stillPutOff asks about the foundational findings that were put off, and that no later round has overtaken.
func (s *session) stillPutOff(r *round, repaired *page.Page) (questions []*Question) {
	overtaken := s.overtaken(r, repaired)
	for _, line := range putOff(repaired) {
		if strings.Contains(line, " · "+foundational+" · ") && !slices.Contains(overtaken, line) {
			questions = append(questions, &Question{
				Seq: r.record.Head, Times: 1, Cause: "unanswered", Page: r.Page, Round: r.record.Key, Detail: line,
				Asks: "mend the page if this still holds; then take the line out of its Ledger, commit, and run again",
			})
		}
	}
	return questions
}
