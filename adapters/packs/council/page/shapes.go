package page

import (
	"cmp"
	"slices"
	"strings"
)

var (
	openLine = lazy(`^- \S+ · (foundational|refining|rhetorical) · .+ · .+ → .+$`)
	decision = lazy(`^(- (\*\*)?\d{4}-\d\d-\d\d — [^\r\n]+(\r?\n)+)+$`)
)

// readRecords fills in what the change does to the page's records.
func (p *Page) readRecords(result *Result, edits []edit) {
	before, after := p.OpenLines(), result.OpenLines()
	result.Opened = without(after, before)
	missing := without(before, after)
	result.Stated = statementOf(cmp.Or(result.record(lastGate), p.expectedRecord(lastGate, edits)))
	for _, effect := range result.Effects {
		for j, fragment := range effect.Patch.Fragments {
			placed := &effect.Placed[j]
			if placed.Site.Kind != Record {
				continue
			}
			if p.hasShape(placed, fragment, edits) {
				placed.Shape = placed.Site.Name
			}
			// A fragment that found no place is refused for that, not for the count of a line that it left as it was.
			if placed.Shape == lastGate && (placed.Matches != 1 || placed.Overlaps) {
				result.Stated = statementOf(fragment.New)
			}
		}
	}
	for _, e := range edits {
		if e.site.Kind == Record && e.site.Name == openList {
			e.placed.Removes = len(missing) > 0 && p.isToBlame(e, missing, edits)
		}
	}
}

// isToBlame reports whether an edit of the open list loses a line by itself, or no edit does.
func (p *Page) isToBlame(e edit, missing []string, edits []edit) bool {
	loses := func(e edit) bool {
		return len(without(missing, listedLines(p.expectedRecord(openList, []edit{e})))) > 0
	}
	return loses(e) || !slices.ContainsFunc(edits, loses)
}

func (p *Page) expectedRecord(name string, edits []edit) string {
	if found := p.resolve(Record + ":" + name); len(found) == 1 {
		return p.expected(found[0], edits)
	}
	return ""
}

// hasShape reports whether a fragment leaves its records site the sort of text that it was.
func (p *Page) hasShape(placed *Placement, fragment Fragment, edits []edit) bool {
	name := placed.Site.Name
	old, text := p.record(name), p.expectedRecord(name, edits)
	switch {
	case fragment.Old == fragment.New:
		return false
	case name == openList:
		added := without(listedLines(text), p.OpenLines())
		return strings.HasPrefix(text, "open:") && strings.HasSuffix(text, "\n") &&
			!slices.ContainsFunc(added, func(line string) bool { return !openLine().MatchString(line) })
	case name == endMarker:
		added, kept := strings.CutSuffix(text, old)
		return kept && (added == "" || decision().MatchString(added))
	}
	return !strings.ContainsAny(fragment.New, "\r\n") && strings.TrimSpace(text) != "" && ledgerField(text) == ledgerField(old)
}

// without returns the lines that are left when each of the others takes one equal line away.
func without(lines, others []string) []string {
	spare := map[string]int{}
	for _, line := range others {
		spare[line]++
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		spare[line]--
		return spare[line] >= 0
	})
}
