package files

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/writ-policy/writ/facts/value"
)

// A table reads the rows below a header.
type table struct {
	*Options
	*header
	text    window
	records *csv.Reader
	// meant lists the members that have a column, in a fixed order.
	meant   []string
	layouts map[[2]string][]field
	numbers numberStyle
}

func readTable(text *bufio.Reader, opt *Options, yield func(Row) bool) error {
	sample, err := text.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t := &table{Options: opt, text: window{from: text}, layouts: map[[2]string][]field{}}
	if !bytes.Contains(sample, []byte("\n")) && bytes.Contains(sample, []byte("\r")) {
		sample, t.text.from = bytes.ReplaceAll(sample, []byte("\r"), []byte("\n")), returnsAsBreaks{text}
	}
	if t.header = opt.findHeader(sample); t.header == nil {
		return nil
	}
	if t.fault != nil {
		if !utf8.ValidString(strings.Join(t.names, "")) || bytes.Contains(sample, []byte{0}) {
			t.fault = errNotUTF8
		}
		return atLine(t.line, t.fault)
	}
	if t.titles > 0 && t.Titles != nil {
		t.Titles(t.file, t.line, t.titles)
	}
	t.text.line = 1 + bytes.Count(sample[:t.offset], []byte("\n"))
	if _, err := text.Discard(int(t.offset)); err != nil {
		return err
	}
	t.records = newCSVReader(&t.text, t.separator)
	t.records.ReuseRecord, t.numbers.commaLikely = true, t.separator == ';'
	return t.rows(yield)
}

// returnsAsBreaks reads a table that a spreadsheet saved as "CSV (Macintosh)".
type returnsAsBreaks struct{ io.Reader }

func (r returnsAsBreaks) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n"))), err
}

func (t *table) rows(yield func(Row) bool) error {
	for first := true; ; first = false {
		cells, line, err := t.next()
		row := Row{Line: line, Transition: t.blank()}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case first:
			err = t.readHeader(cells)
		case !isBlank(cells) && !slices.Equal(trimCells(cells), t.names): // joined files repeat their header
			if err = t.fill(&row, cells); err == nil && !yield(row) {
				return nil
			}
		}
		if err != nil {
			return atLine(line, err)
		}
	}
}

// readHeader reads the header again, since the sample may have ended inside it.
func (t *table) readHeader(cells []string) error {
	t.names = nil
	t.interpret(t.header, cells)
	t.meant = slices.Sorted(maps.Keys(t.meanings))
	seen := map[string]bool{}
	for _, name := range t.names {
		if seen[name] && !t.mayRepeat(name) {
			return fmt.Errorf("the column %.80q is repeated; rename or remove one", name)
		}
		seen[name] = name != ""
	}
	return t.fault
}

// next reads a record, without the spaces around cells that are not in quotes.
func (t *table) next() (cells []string, line int, err error) {
	t.text.advance(t.records.InputOffset())
	cells, err = t.records.Read()
	all := t.text.upTo(t.records.InputOffset())
	raw := bytes.TrimLeft(all, "\r\n")
	line = t.text.line + bytes.Count(all[:len(all)-len(raw)], []byte("\n"))
	if errors.Is(err, csv.ErrBareQuote) {
		// Where no cell is in quotes, one inside a cell can only be text, as in 5" or a list in JSON.
		cells = strings.Split(string(raw), string(t.separator))
		if !slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(strings.TrimSpace(cell), `"`) }) {
			err = nil
		}
	}
	switch {
	case t.text.kept.Len() > maxRow:
		return nil, line, errRowTooLong
	case errors.Is(err, csv.ErrQuote), errors.Is(err, csv.ErrBareQuote):
		return nil, line, errors.New(`a quote is left open or out of place; put the whole cell in quotes, and write "" for each one inside`)
	case err == nil && !utf8.Valid(raw):
		return nil, line, errNotUTF8
	}
	trimUnquoted(cells, raw, t.separator)
	return cells, line, err
}

// trimUnquoted walks a record's text beside its cells, since the parser does not say which were in quotes.
func trimUnquoted(cells []string, raw []byte, separator rune) {
	for i, cell := range cells {
		if separator != '\t' {
			raw = bytes.TrimLeftFunc(raw, unicode.IsSpace)
		}
		if bytes.HasPrefix(raw, []byte(`"`)) {
			for range 2 + 2*strings.Count(cell, `"`) {
				raw = raw[bytes.IndexByte(raw, '"')+1:]
			}
		} else {
			cells[i] = strings.TrimSpace(cell)
		}
		raw = raw[bytes.IndexRune(raw, separator)+1:]
	}
}

func (t *table) fill(row *Row, cells []string) error {
	if len(cells) < len(t.names) || len(trimCells(cells)) > len(t.names) {
		return fmt.Errorf("the row has %d cells and the header %d; give each column a cell, and put one that holds %q in quotes",
			len(cells), len(t.names), t.separator)
	}
	for _, meaning := range t.meant {
		if err := t.setMeaning(row, meaning, strings.TrimSpace(cells[t.meanings[meaning]])); err != nil {
			return err
		}
	}
	if err := t.numbers.noteDates(cells); err != nil {
		return err
	}
	layout := t.layout(row.Register, row.Action)
	for _, f := range layout {
		cell := cells[f.column]
		if cell == "" {
			continue
		}
		if f.stray {
			return t.strayError(row.Register, layout, &f)
		}
		if row.Body == nil {
			row.Body = value.Object{}
		}
		if err := t.put(row.Body, &f, cell); err != nil {
			return err
		}
	}
	return t.finish(&row.Transition)
}

func (t *table) setMeaning(row *Row, meaning, cell string) (err error) {
	var v any = cell
	switch {
	case meaning == stateMeaning && cell == "":
		return errors.New("the row has no state")
	case meaning == stateMeaning:
		row.State = cell
		return nil
	case cell == "":
		return nil
	case meaning == "after":
		v, err = Cell(cell, []string{"integer"})
	case meaning == "signed":
		v, err = Cell(cell, []string{"boolean"})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", meaning, err)
	}
	return t.set(&row.Transition, meaning, v)
}
