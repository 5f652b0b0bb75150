package page

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The names of the records sites.
const (
	statusLine = "status line"
	lastGate   = "last gate"
	openList   = "open"
	endMarker  = "end marker"
)

const endMarkerStart = "NOTE: End of "

const noLedger = "it has no Ledger; `writ council adopt` adds one"

func ledgerFields() []string { return []string{"status", "formal", lastGate, openList} }

// ledgerField returns the name of the field that a line of the Ledger starts, if any.
func ledgerField(line string) string {
	if name, _, found := strings.Cut(line, ":"); found && slices.Contains(ledgerFields(), name) {
		return name
	}
	return ""
}

// records says where a page keeps its records.
type records struct {
	// start is where the first of their sections begins.
	start   int
	ledgers []span
	// lines names the status line and the end marker, by where they start.
	lines map[int]string
}

// findRecords takes for the page's Status only the section just ahead of the Ledger, as prose may have a Status too.
// A page with no Ledger ends its body at its last Status.
func findRecords(text string, blocks []block) records {
	found := records{start: len(text), lines: map[int]string{}}
	var headings []block
	for _, b := range blocks {
		if b.kind == heading {
			headings = append(headings, b)
			if b.name == "Status" && found.ledgers == nil {
				found.start = b.start
			}
		} else if b.kind == bareFence && len(headings) > 0 && headings[len(headings)-1].name == "Ledger" &&
			ledgerField(strings.TrimSpace(b.of(text))) != "" {
			if found.ledgers = append(found.ledgers, b.span); len(found.ledgers) == 1 {
				found.findStatus(text, headings)
			}
		}
	}
	last := strings.LastIndexByte(strings.TrimRight(text, " \t\r\n"), '\n') + 1
	if strings.HasPrefix(text[last:], endMarkerStart) {
		found.lines[last] = endMarker
	}
	return found
}

// findStatus is given the headings up to the Ledger's.
func (r *records) findStatus(text string, headings []block) {
	ledger := headings[len(headings)-1]
	r.start = ledger.start
	for _, h := range slices.Backward(headings[:len(headings)-1]) {
		if h.name == "Status" {
			r.start = h.start
			for line := range (span{h.end, ledger.start}).lines(text) {
				if strings.Trim(line.of(text), " \t\r\n-=") != "" {
					r.lines[line.start] = statusLine
					break
				}
			}
		}
		if h.name == "Status" || h.level <= ledger.level {
			return
		}
	}
}

func (p *Page) ledgerFault(blocks []block) string {
	if !slices.ContainsFunc(p.records, func(s *site) bool { return ledgerField(s.Name+":") != "" }) {
		for _, b := range blocks {
			if b.kind >= bareFence && b.start > 0 && b.end == len(p.text) && !strings.HasSuffix(strings.TrimSpace(p.text), "-->") {
				return fmt.Sprintf("the fence or comment near line %d is never closed", strings.Count(p.text[:b.start], "\n"))
			}
		}
		return noLedger
	}
	for _, field := range ledgerFields() {
		if n := len(p.resolve(Record + ":" + field)); n != 1 {
			return fmt.Sprintf("its Ledger has %d lines that start with `%s:`, and needs one", n, field)
		}
	}
	return ""
}

// record returns the text of a records site, or nothing unless the page has exactly one.
func (p *Page) record(name string) string {
	if found := p.resolve(Record + ":" + name); len(found) == 1 {
		return p.textOf(found[0])
	}
	return ""
}

// OpenLines lists the Ledger's open lines.
func (p *Page) OpenLines() []string { return listedLines(p.record(openList)) }

// OpenFoundational counts the open lines of foundational findings.
func (p *Page) OpenFoundational() int {
	return strings.Count(p.record(openList), " · foundational · ")
}

// listedLines returns what an open list holds after its first word.
func listedLines(list string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(list, "open:")) {
		if line = strings.TrimSpace(line); line != "" && line != "none" {
			lines = append(lines, line)
		}
	}
	return lines
}

// A Statement is what the leading entry of a last gate line says.
type Statement struct {
	// Count is the numeral after the words "foundational count", or empty.
	Count string `json:"count"`
	Clean bool   `json:"clean"`
}

var (
	nextEntry   = lazy(`; \d{4}-\d\d-\d\d — `)
	statedCount = lazy(`foundational count 0*(\d+)\b`)
	cleanWord   = lazy(`(?i)(\bnot )?\bclean\b`)
)

func statementOf(line string) Statement {
	var said Statement
	entry := nextEntry().Split(line, 2)[0]
	if m := statedCount().FindStringSubmatch(entry); m != nil {
		said.Count = m[1]
	}
	// An entry's closing words come last, after whatever it says of earlier rounds.
	if words := cleanWord().FindAllStringSubmatch(entry, -1); words != nil {
		said.Clean = words[len(words)-1][1] == ""
	}
	return said
}

func (p *Page) newline() string {
	if strings.Contains(p.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Records returns the fragments that put an entry at the head of the last gate line and add open lines.
func (p *Page) Records(entry string, open []string) []Fragment {
	line := p.record(lastGate)
	gate := Fragment{Target: Record + ":" + lastGate, Old: line, New: "last gate: " + entry}
	if earlier := strings.TrimSpace(strings.TrimPrefix(line, "last gate:")); earlier != "" && earlier != "none" {
		gate.New += "; " + earlier
	}
	if len(open) == 0 {
		return []Fragment{gate}
	}
	old := strings.TrimSpace(p.record(openList))
	list := old
	if len(p.OpenLines()) == 0 {
		list = "open:"
	}
	list = strings.Join(append([]string{list}, open...), p.newline())
	return []Fragment{gate, {Target: Record + ":" + openList, Old: old, New: list}}
}

// OpenLine formats one line of the open list. Its id is a date and the first letters that the page has not used.
func (p *Page) OpenLine(date string, nth int, class, where, defect, fix string) string {
	id := ""
	for n := 1; nth >= 0; n++ {
		id = ""
		for rest := n; rest > 0; rest = (rest - 1) / 26 {
			id = string(rune('a'+(rest-1)%26)) + id
		}
		if id = date + "-" + id; !strings.Contains(p.record(openList), id+" ") {
			nth--
		}
	}
	line := fmt.Sprintf("- %s · %s · %s · %s → %s", id, class, where, defect, fix)
	return strings.Join(strings.FieldsFunc(line, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " ")
}
