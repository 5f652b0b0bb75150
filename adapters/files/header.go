package files

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/writ-policy/writ/schemas/nearmiss"
)

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 20

// ownColumns are the column names that need no --map. Every row needs the first four.
var ownColumns = []string{"register", "key", "action", "actor", "at", "id"}

// stateMeaning is the one meaning of a column that is no member of a transition.
const stateMeaning = "state"

// A header is one reading of a row as a table's header.
type header struct {
	separator rune
	// offset is where its text starts.
	offset int64
	line   int
	// names has no empty name at its end.
	names []string
	// meanings gives the column that holds each member of a transition, such as its key.
	meanings map[string]int
	// fields gives the field of each column that Map ties to one.
	fields map[int]string
	// listed counts the schema's fields among the names, and width the cells with the empty ones.
	listed, width int
	// titles counts the rows above it that are not empty.
	titles int
	// block counts the empty rows above it.
	block int
	// fault says why this row cannot be the header.
	fault error
}

func newCSVReader(r *window, separator rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace = separator, -1, separator != '\t'
	return records
}

func isBlank(cells []string) bool { return len(trimCells(cells)) == 0 }

// trimCells drops the empty cells at the end.
func trimCells(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// findHeader tries each separator on the start of a table. It returns nil if there is no row.
func (opt *Options) findHeader(sample []byte) *header {
	separators, start := ",;\t|", 0
	first, _, _ := bytes.Cut(sample, []byte("\n"))
	if named, ok := strings.CutPrefix(strings.Trim(string(first), "\"\r"), "sep="); ok && len(named) == 1 {
		separators, start = named, len(first)
	}
	var best *header
	for _, separator := range separators {
		h, blank := opt.headerUnder(sample, start, separator)
		if blank {
			return nil
		}
		if best == nil || slices.Compare(h.rank(), best.rank()) > 0 {
			best = h
		}
	}
	return best
}

// rank orders the readings of a table: by the columns that have a meaning, then by those that the schema lists.
func (h *header) rank() []int {
	sound := 0
	if h.fault == nil {
		sound = 1
	}
	return []int{len(h.meanings), h.listed, sound, len(h.names)}
}

// beats reports whether a row is a better header than one above it. Where no schema speaks, the upper one stays.
func (h *header) beats(above *header) bool {
	switch {
	case (h.fault == nil) != (above.fault == nil):
		return h.fault == nil
	case h.listed == 0:
		return len(h.meanings) > len(above.meanings)
	}
	return slices.Compare(h.rank(), above.rank()) > 0
}

// headerUnder finds the row that fits best as the header.
func (opt *Options) headerUnder(sample []byte, start int, separator rune) (best *header, blank bool) {
	rows := opt.firstRows(sample, start, separator)
	if len(rows) == 0 {
		blank = len(sample) < sampleSize && len(bytes.Trim(sample[start:], "\", \t\r\n;|")) == 0
		return &header{line: 1, fault: fmt.Errorf("no header is in the first %d KiB", sampleSize>>10)}, blank
	}
	place := 0
	for i, h := range rows {
		if h.beats(rows[place]) {
			place = i
		}
	}
	best = rows[place]
	best.titles = place
	if best.fault != nil {
		return best, false
	}
	// The rows of an earlier table must not pass for titles.
	for i, h := range rows[:place] {
		hasRows := i+1 < place && rows[i+1].block == h.block && rows[i+1].width == h.width
		isPart := !slices.ContainsFunc(h.names, func(name string) bool { return matches(best.names, name) == nil })
		if h.fault == nil && h.listed > 1 || hasRows && (len(h.meanings) > 0 || h.listed == len(h.names) || isPart) {
			best.line, best.fault = h.line, fmt.Errorf("this row and line %d both look like a header; put each table in a file of its own", best.line)
			return best, false
		}
	}
	if i := slices.IndexFunc(rows[:place], best.fits); i >= 0 {
		best.line, best.fault = rows[i].line, fmt.Errorf("this row looks like data, but the header is on line %d; put the header first", best.line)
	}
	return best, false
}

// firstRows reads each row that could be the header as one.
func (opt *Options) firstRows(sample []byte, start int, separator rune) (rows []*header) {
	records := newCSVReader(&window{from: bytes.NewReader(sample[start:]), line: 1}, separator)
	records.LazyQuotes = true
	for block := 0; len(rows) <= maxTitleRows; {
		offset := int64(start) + records.InputOffset()
		cells, err := records.Read()
		if err != nil {
			break
		}
		if isBlank(cells) || bytes.IndexByte([]byte("\r\n"), sample[offset]) >= 0 {
			block++
		}
		if !isBlank(cells) {
			h := &header{separator: separator, offset: offset, block: block}
			h.line, _ = records.FieldPos(0)
			opt.interpret(h, cells)
			rows = append(rows, h)
		}
	}
	return rows
}

// defaultAction is that of all the rows under a header, or "" if each names its own.
func (opt *Options) defaultAction(h *header) string {
	if _, named := h.meanings["action"]; named {
		return ""
	}
	return opt.Defaults.Action
}

// fieldsOf lists the fields of all a register's actions.
func (opt *Options) fieldsOf(register string) []string {
	if opt.Fields == nil {
		return nil
	}
	return opt.Fields(register, "")
}

// countListed counts the fields of the schema that a header names.
func (opt *Options) countListed(h *header) (count int) {
	if opt.Fields == nil {
		return 0
	}
	for _, field := range opt.Fields(opt.Defaults.Register, opt.defaultAction(h)) {
		if len(matches(h.names, field)) > 0 {
			count++
		}
	}
	return count
}

// fits reports whether a row above the header would be a transition below it, and so is no title.
func (h *header) fits(row *header) bool {
	for _, meaning := range ownColumns[:3] {
		if column, ok := h.meanings[meaning]; ok && (column >= len(row.names) || row.names[column] == "") {
			return false
		}
	}
	if row.block == h.block && row.width >= len(h.names) {
		return len(row.names) >= min(2, len(h.names))
	}
	_, keyed := h.meanings["key"]
	return keyed && len(row.names) > min(2, len(h.names)-1) && len(h.names) > 1
}

// interpret reads cells as the names of columns.
func (opt *Options) interpret(h *header, cells []string) {
	for _, cell := range trimCells(cells) {
		h.names = append(h.names, strings.TrimSpace(cell))
	}
	h.meanings, h.fields, h.width = map[string]int{}, map[int]string{}, len(cells)
	fail := func(format string, args ...any) {
		if h.fault == nil {
			h.fault = fmt.Errorf(format, args...)
		}
	}
	for _, meaning := range slices.Sorted(maps.Keys(opt.Map)) {
		name := opt.Map[meaning]
		isMember := meaning == stateMeaning || meaning != "body" && slices.Contains(members, meaning)
		switch columns := matches(h.names, name); {
		case meaning == stateMeaning && !opt.Records:
			fail("--map state: only `writ import` loads records in their states")
		case !isMember && !slices.Contains(opt.fieldsOf(opt.Defaults.Register), meaning):
			fail("--map %s: a column cannot mean that%s", meaning, nearmiss.Suggest(meaning, slices.Concat(ownColumns, opt.fieldsOf(opt.Defaults.Register))))
		case len(columns) == 0:
			fail("--map %s: the header has no column %q%s", meaning, name, nearmiss.Suggest(name, h.names))
		case isMember:
			h.meanings[meaning] = columns[0]
		default:
			for _, column := range columns {
				if other := h.fields[column]; other != "" {
					fail("--map: %s and %s both name the column %q; a column gives one field", other, meaning, name)
				}
				h.fields[column] = meaning
			}
		}
	}
	mapped := slices.AppendSeq(slices.Collect(maps.Values(h.meanings)), maps.Keys(h.fields))
	for i, meaning := range ownColumns {
		if _, ok := opt.Map[meaning]; ok {
			continue
		}
		columns := slices.DeleteFunc(matches(h.names, meaning), func(column int) bool { return slices.Contains(mapped, column) })
		switch {
		case len(columns) > 1:
			fail("the column %q is repeated; rename or remove one", meaning)
			fallthrough
		case len(columns) == 1:
			h.meanings[meaning] = columns[0]
		case i < 4 && *textMember(&opt.Defaults, meaning) == "":
			flag := strings.Replace(meaning, "actor", "as", 1)
			fail("the header has no column %q; name one with --map %[1]s=COLUMN, or give every row one with --%s", meaning, flag)
		}
	}
	h.listed = opt.countListed(h) + len(h.fields)
}

// matches lists the places of a name, or if there are none, of the names that differ from it only in style.
func matches(names []string, name string) (places []int) {
	for _, spell := range []func(string) string{strings.TrimSpace, unstyled} {
		wanted := spell(name)
		for i, other := range names {
			if other != "" && spell(other) == wanted {
				places = append(places, i)
			}
		}
		if places != nil {
			break
		}
	}
	return places
}

// Among returns the one of some names that differs from a text only in style, or else the text.
func Among(names []string, text string) string {
	if places := matches(names, text); len(places) == 1 {
		return names[places[0]]
	}
	return text
}

// unstyled makes `Unit Price`, `unit_price` and `unitPrice` one, and keeps `_id` apart from `id`.
func unstyled(name string) string {
	inner := strings.Trim(name, "_-")
	if inner != name {
		return strings.ToLower(name)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
