package page

import (
	"cmp"
	"slices"
	"strings"
)

// A Fragment replaces one text, in the site that its target names, with another.
type Fragment struct {
	Target string `json:"target"`
	Old    string `json:"old"`
	New    string `json:"new"`
}

// A Patch answers one finding, or none if it carries the round's records.
type Patch struct {
	ID        string     `json:"id"`
	Finding   string     `json:"finding"`
	Fragments []Fragment `json:"fragments"`
}

// A Placement says where a fragment falls on a page.
type Placement struct {
	// Sites counts the sites that its target names; Site is the one, if there is one.
	Sites int  `json:"sites"`
	Site  Site `json:"site"`
	// Matches counts the places in that site where its old text starts.
	Matches int `json:"matches"`
	// Overlaps says that its old text shares a byte with that of a fragment which makes another change.
	Overlaps bool `json:"overlaps"`
	// Shape names the records site that it changes in one of the ways that records take, if it does.
	Shape string `json:"shape"`
	// Removes says that an open line which it touches is no longer there.
	Removes bool `json:"removes"`
	// Unseen says that it changes text that readers are not shown and that is no record, such as an old Decision.
	Unseen bool `json:"unseen,omitzero"`
	// Declares lists the labels and Terms that start a line of its new text.
	Declares []Site `json:"declares"`
}

// An Effect is what one patch does to a page.
type Effect struct {
	Patch  Patch       `json:"patch"`
	Placed []Placement `json:"placed"`
	// Disturbs lists the sites, other than its targets, that it changes, hides or brings about: one of each sort.
	Disturbs []Site `json:"disturbs"`
}

// A Result is a page with every fragment applied that has one place, and shares it with no other.
type Result struct {
	*Page
	Effects []Effect
	// Stated is what the new last gate line says, and Opened lists the new open lines.
	Stated Statement
	Opened []string
}

// An edit is a fragment that has found its place.
type edit struct {
	span
	new    string
	patch  int
	site   *site
	placed *Placement
}

// Splice returns the text that Apply would give, without reading it.
func (p *Page) Splice(patches []Patch) string {
	_, edits := p.placeAll(patches)
	return splice(p.text, span{0, len(p.text)}, edits)
}

func (p *Page) placeAll(patches []Patch) (effects []Effect, edits []edit) {
	for i, patch := range patches {
		placed := make([]Placement, len(patch.Fragments))
		effects = append(effects, Effect{Patch: patch, Placed: placed})
		for j, fragment := range patch.Fragments {
			e := p.place(fragment, &placed[j])
			if placed[j].Matches == 1 {
				e.patch = i
				edits = append(edits, e)
			}
		}
	}
	return effects, p.withoutOverlaps(edits)
}

// Try is Apply for one patch, without working out what its sites are named by, or what else it disturbs.
func (p *Page) Try(patch Patch) (placed []Placement, patched *Page) {
	effects, edits := p.placeAll([]Patch{patch})
	return effects[0].Placed, p.edited(edits)
}

// Apply makes the patches one change to the page.
func (p *Page) Apply(patches []Patch) *Result {
	effects, edits := p.placeAll(patches)
	result := &Result{Page: p.edited(edits), Effects: effects}
	names := &naming{pages: []*Page{p, result.Page}}
	for _, effect := range result.Effects {
		for j, fragment := range effect.Patch.Fragments {
			placed := &effect.Placed[j]
			placed.Site = names.describe(placed.Site)
			placed.Declares = declared(fragment.New, names)
		}
	}
	shown := p.shown()
	for _, e := range edits {
		e.placed.Unseen = e.site.Kind != Record && !slices.ContainsFunc(shown, func(in span) bool { return in.start <= e.start && e.end <= in.end })
	}
	p.readRecords(result, edits)
	p.findDisturbed(result, edits, names)
	p.findEnclosed(result, edits, names)
	p.findRedefined(result, edits, names)
	return result
}

// Text is the whole page.
func (p *Page) Text() string { return p.text }

func (p *Page) place(fragment Fragment, placed *Placement) edit {
	found := p.resolve(fragment.Target)
	placed.Sites = len(found)
	if len(found) != 1 {
		return edit{}
	}
	e := edit{new: fragment.New, site: found[0], placed: placed}
	placed.Site = e.site.Site
	for _, part := range e.site.spans {
		for from := part.start; fragment.Old != "" && placed.Matches < maxMatches; from = e.start + 1 {
			at := strings.Index(p.text[from:part.end], fragment.Old)
			if at < 0 {
				break
			}
			e.span = span{from + at, from + at + len(fragment.Old)}
			placed.Matches++
		}
	}
	return e
}

// maxMatches ends a count that can only be refused.
const maxMatches = 100

// withoutOverlaps sorts the edits, keeps one of those that make the same change, and marks and drops the others
// that share a byte.
func (p *Page) withoutOverlaps(edits []edit) (kept []edit) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var furthest edit
	for _, e := range edits {
		// Two patches may also make one insertion, from either side of it.
		meets := e.start < furthest.end || len(kept) > 0 && e.start == furthest.end && e.patch != furthest.patch
		both := span{furthest.start, max(e.end, furthest.end)}
		if meets && splice(p.text, both, []edit{e}) == splice(p.text, both, []edit{furthest}) {
			continue
		}
		if e.start < furthest.end {
			e.placed.Overlaps, furthest.placed.Overlaps = true, true
		}
		if e.end > furthest.end {
			furthest = e
		}
		kept = append(kept, e)
	}
	return slices.DeleteFunc(kept, func(e edit) bool { return e.placed.Overlaps })
}

// Clash reports whether two of the patches' fragments would change the same text in different ways.
func (p *Page) Clash(patches []Patch) bool {
	effects, _ := p.placeAll(patches)
	return slices.ContainsFunc(effects, func(effect Effect) bool {
		return slices.ContainsFunc(effect.Placed, func(placed Placement) bool { return placed.Overlaps })
	})
}

// SameChange reports whether two patches change the page, and to the same text.
func (p *Page) SameChange(a, b Patch) bool {
	text := p.Splice([]Patch{a})
	return text != p.text && text == p.Splice([]Patch{b})
}

// splice returns a part of the text with the sorted edits inside it made.
func splice(text string, part span, edits []edit) string {
	var out strings.Builder
	at := part.start
	for _, e := range edits {
		if e.start >= part.start && e.end <= part.end {
			out.Grow(part.end - at + len(e.new))
			out.WriteString(text[at:e.start])
			out.WriteString(e.new)
			at = e.end
		}
	}
	if at == part.start {
		return part.of(text)
	}
	out.WriteString(text[at:part.end])
	return out.String()
}

func declared(text string, names *naming) []Site {
	var sites []Site
	for line := range strings.Lines(text) {
		if term, ok := termOf(line); ok {
			sites = append(sites, names.describe(term))
		} else if rule, ok := ruleOf(line); ok {
			sites = append(sites, rule)
		}
	}
	return sites
}

// Outdates reports whether the text that a patch would change is gone from the page, or what it would insert is there.
func (p *Page) Outdates(patch Patch) bool {
	placed, _ := p.Try(patch)
	for i, f := range patch.Fragments {
		isGone := placed[i].Sites == 1 && placed[i].Matches == 0 || !strings.Contains(p.Body(), f.Old)
		if !isGone && (!strings.Contains(f.New, f.Old) || !strings.Contains(p.Body(), f.New)) {
			return false
		}
	}
	return true
}
