package page

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func patchOf(target, old, new string) Patch { return Patch{Fragments: []Fragment{{target, old, new}}} }

func names(sites []Site) string {
	var all []string
	for _, s := range sites {
		all = append(all, s.Name)
	}
	return strings.Join(all, ", ")
}

func TestApplyIsOneChange(t *testing.T) {
	result := Parse(lift(t)).Apply([]Patch{
		patchOf("Operation 1", "overloaded", "EXCEEDS"), patchOf("Operation 1", "EXCEEDS", "IS OVER"), patchOf("[Call]", "Summons the car.", ""),
	})
	want := strings.NewReplacer("answer overloaded", "answer EXCEEDS", "load EXCEEDS", "load IS OVER", "Summons the car.", "").Replace(lift(t))
	if result.Text() != want {
		t.Errorf("got\n%s", result.Text())
	}
}

func TestFragmentsWithNoOnePlace(t *testing.T) {
	text := strings.Replace(lift(t), "Summons", "aaa\n\n#### Scope\n\nSummons", 1)
	for _, c := range []struct {
		patch          Patch
		sites, matches int
	}{
		{patchOf("Scope", "One", "x"), 2, 0}, {patchOf("Operation 1", "load", "x"), 1, 3}, {patchOf("[Call]", "aa", "x"), 1, 2},
		{patchOf("Operation 1", "", "x"), 1, 0}, {patchOf("Structure", "rated load", "x"), 1, 0},
	} {
		result := Parse(text).Apply([]Patch{c.patch})
		if got := result.Effects[0].Placed[0]; got.Sites != c.sites || got.Matches != c.matches || result.Text() != text {
			t.Errorf("%v: got %+v", c.patch, got)
		}
	}
	result := Parse(text).Apply([]Patch{
		patchOf("Operation 1", "IF the load EXCEEDS", "x"), patchOf("Operation 1", "IF", "x"), patchOf("Operation 1", "EXCEEDS", "x"), patchOf("Operation 1", " the rated", "x"),
	})
	for i, want := range []bool{true, true, true, false} {
		if result.Effects[i].Placed[0].Overlaps != want {
			t.Errorf("fragment %d: overlaps is not %v", i, want)
		}
	}
}

func TestTermsAreNamedThroughTermsInBothTexts(t *testing.T) {
	p, dwell := Parse(lift(t)), patchOf("dwell time", "how long", "for how long")
	for want, patches := range map[string][]Patch{
		"Operation":           {dwell},
		"Invariant Operation": {patchOf("safety policy", "signs", "sees"), patchOf("Invariant 1.1", "Rated Loads", "limits")},
		"Check Operation":     {dwell, patchOf("Check 1.1", "open door", "unmet dwell time's end")},
	} {
		if got := p.Apply(patches).Effects[0].Placed[0].Site.NamedBy; strings.Join(got, " ") != want {
			t.Errorf("want %s, got %v", want, got)
		}
	}
	declares := p.Apply([]Patch{patchOf("[Call]", "Summons the car.", "Term moving car: none.\n\nCheck 7: x")}).Effects[0].Placed[0].Declares
	if names(declares) != "moving car, Check 7" || !slices.Equal(declares[0].NamedBy, []string{"Invariant"}) {
		t.Errorf("declares %+v", declares)
	}
}

func TestDisturbedSitesAreChargedToTheirPatch(t *testing.T) {
	ruled := patchOf("Invariant 1.1", "Invariant 1.1", "Invariant 1.3")
	for name, c := range map[string]struct {
		patch Patch
		want  string
	}{
		"a plain edit":       {patchOf("[Call]", "Summons", "Calls"), ""},
		"a new rule":         {patchOf("Operation 1", "overloaded.\n", "overloaded.\nOperation 4: x\n"), "Operation 4"},
		"a note in a fence":  {patchOf("Invariants", "overloaded.**\n  ```\n", "overloaded.**\n  ```\n  NOTE: gone\n"), "Invariant 1.3"},
		"a language":         {patchOf("Invariants", "**\n  ```", "**\n  ```text"), "Invariant 1.3"},
		"a comment":          {patchOf("[Call]", "Summons", "<!--"), "Invariants, Invariant 1.3, Check 1.1, Status"},
		"prose into Intent":  {patchOf("Composes", "## Composes", "Mostly.\n\n## Composes"), "Scope"},
		"a demoted heading":  {patchOf("Composes", "## Composes", "### Composes"), "Composes"},
		"a lifted tombstone": {patchOf("Structure", "Deleted: Operation 2.", "unless"), "Operation 1"},
	} {
		result := Parse(lift(t)).Apply([]Patch{ruled, c.patch})
		if got := names(result.Effects[1].Disturbs); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: disturbs %q", name, got)
		}
	}
	twice := Parse(lift(t)).Apply([]Patch{patchOf("[Call]", "Summons", "<!--"), patchOf("Invariants", "### Invariants", "<!--")})
	if got := names(twice.Effects[1].Disturbs); !strings.Contains(got, "Check 1.1") {
		t.Errorf("two patches that each hide the same sites: %q", got)
	}
}

func TestEditedPageReadsAsAWhole(t *testing.T) {
	p, random := Parse(lift(t)), rand.New(rand.NewPCG(1, 2))
	marks := []string{"", "x", "\n", "```", "\n```\n", "\n<!--", "-->\n", "\n## h\n", "\n---\n", "\n- ", "  ", "#"}
	for range 2000 {
		var edits []edit
		for at := random.IntN(600); at < len(p.text)-9; at += 9 + random.IntN(900) {
			if part := (span{at, at + 1 + random.IntN(8)}); utf8.ValidString(part.of(p.text)) {
				edits = append(edits, edit{span: part, new: marks[random.IntN(len(marks))]})
			}
		}
		if got := p.edited(edits); !reflect.DeepEqual(got.sites, Parse(got.text).sites) {
			t.Fatalf("it reads otherwise as a whole:\n%s", got.text)
		}
	}
}

func TestShapes(t *testing.T) {
	const line, marker = "- 2026-03-01-a · refining · Operation 3 · idle is vague → define it", "NOTE: End of Lift."
	for _, c := range []struct {
		patch   Patch
		shape   string
		removes bool
	}{
		{patchOf("last gate", "count 1", "count 2"), "last gate", false},
		{patchOf("last gate", "count 1", "count 1"), "", false},
		{patchOf("last gate", "not clean", "not clean\nstatus: done"), "", false},
		{patchOf("last gate", "last gate:", "status:"), "", false},
		{patchOf("status line", "`draft`", "`done`"), "status line", false},
		{patchOf("open", line, line+"\n- 2026-03-02-a · refining · x · y → z"), "open", false},
		{patchOf("open", line, line+"\nanything"), "", false},
		{patchOf("open", "vague", "fine"), "open", true},
		{patchOf("open", "open:\n"+line, "open: none"), "open", true},
		{patchOf("open", "open:\n", "open:\n```\n"), "", true},
		{patchOf("end marker", marker, "- **2026-03-02 — So.** Why.\n\n"+marker), "end marker", false},
		{patchOf("end marker", marker, "## More\n\n"+marker), "", false},
		{patchOf("end marker", "Lift", "all"), "", false},
		{patchOf("[Call]", "Summons", "Calls"), "", false},
	} {
		if got := Parse(lift(t)).Apply([]Patch{c.patch}).Effects[0].Placed[0]; got.Shape != c.shape || got.Removes != c.removes || got.Matches != 1 {
			t.Errorf("%q: got %+v", c.patch.Fragments, got)
		}
	}
}

func TestRecordsKeepWhatWasThere(t *testing.T) {
	fresh, _ := Adopt("# Notes\r\n", "")
	for text, id := range map[string]string{lift(t): "2026-03-01-b", fresh: "2026-03-01-a"} {
		p := Parse(text)
		line := p.OpenLine("2026-03-01", 0, "refining", "Operation 1", "two\n\x00lines", "mend")
		result := p.Apply([]Patch{{Fragments: p.Records("2026-03-02 — foundational count 0, clean", []string{line})}})
		placed := result.Effects[0].Placed
		if placed[0].Shape != lastGate || placed[1].Shape != openList || placed[1].Removes || result.Stated != (Statement{"0", true}) {
			t.Errorf("got %+v, %+v", placed, result.Stated)
		}
		if want := "- " + id + " · refining · Operation 1 · two lines → mend"; !slices.Equal(result.Opened, []string{want}) {
			t.Errorf("opened %q", result.Opened)
		}
		if strings.Contains(text, "count 1") != strings.Contains(result.record(lastGate), "clean; 2026-03-01") {
			t.Errorf("the line is %q", result.record(lastGate))
		}
	}
}
