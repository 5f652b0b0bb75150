// Package files reads transitions from JSON Lines, JSON, YAML and tables, one row at a time.
package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
)

// A Row is one transition, normalized, with the place where it starts.
type Row struct {
	Source string
	Line   int
	facts.Transition
	// Entry is set if the row is a line of an export.
	Entry *facts.Entry
	// State is set if the row is a record in its state, as Options.Records allows.
	State string
}

// Options say how to read rows.
type Options struct {
	// Defaults fills in what a row leaves out, body fields too.
	Defaults facts.Transition
	// Map gives a table's column a meaning, such as "key", or a field.
	Map map[string]string
	// Fixture lets rows say `signed` and `via`, or be lines of an export.
	Fixture bool
	// Unpassed also yields the lines of an export that did not pass.
	Unpassed bool
	// Records lets Map name a column for the state.
	Records bool
	// Unjudged says that no schema will check the rows. A table's column that gives no field is then an error, unless
	// Extra names it.
	Unjudged bool
	Extra    []string
	// Format overrides the extension: jsonl, json, yaml, csv or tsv.
	Format string
	// Types gives the JSON Schema types of a body field, or nil if it has none. It may be nil.
	Types func(register, action, field string) []string
	// Fields gives the body fields that an action's schema lists, which a header may spell in another case. It may be nil.
	// For the action "" it gives those of the whole register.
	Fields func(register, action string) []string
	// Closed reports whether an action's fields are just those that are listed. It may be nil.
	Closed func(register, action string) bool
	// Details tells more of a field. It may be nil.
	Details func(register, action, field string) Detail
	// Titles is told how many rows were left out above a table's header, and on which line that is. It may be nil.
	Titles func(file string, header, count int)

	file string
}

// A reader yields the rows of one format. Its errors are of type *value.LineError.
type reader func(text *bufio.Reader, opt *Options, yield func(Row) bool) error

// sampleSize is how far a reader may look ahead.
const sampleSize = 64 << 10

// Read yields a file's rows in order. An error, "name:line: cause", is the last thing that it yields.
// The name's extension gives the format; if it gives none, the first bytes do.
func Read(name string, r io.Reader, opt Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		decoded := transform.NewReader(bufio.NewReaderSize(r, sampleSize), unicode.BOMOverride(transform.Nop))
		text := bufio.NewReaderSize(decoded, sampleSize)
		read := readerOf(cmp.Or(opt.Format, filepath.Ext(name)))
		if read == nil && opt.Format != "" {
			yield(Row{}, fmt.Errorf("%s: %q is not a format; use jsonl, json, yaml, csv or tsv", name, opt.Format))
			return
		}
		if read == nil {
			read = recognize(text)
		}
		opt.file = name
		err := read(text, &opt, func(row Row) bool {
			row.Source = name
			return yield(row, nil)
		})
		if err != nil {
			fault := &value.LineError{Line: 1, Err: err}
			errors.As(err, &fault)
			yield(Row{Source: name, Line: fault.Line}, fmt.Errorf("%s:%d: %w", name, fault.Line, fault.Err))
		}
	}
}

func atLine(line int, err error) error { return &value.LineError{Line: line, Err: err} }

var errNotUTF8 = errors.New("the text is not valid UTF-8; save the file as UTF-8 (from a spreadsheet, as CSV UTF-8)")

// HasFormat reports whether a file's extension is that of a format of transitions.
func HasFormat(name string) bool { return readerOf(filepath.Ext(name)) != nil }

func readerOf(format string) reader {
	switch strings.ToLower(strings.TrimPrefix(format, ".")) {
	case "jsonl", "ndjson", "json":
		return readJSON
	case "yaml", "yml":
		return readYAML
	case "csv", "tsv":
		return readTable
	}
	return nil
}

// recognize looks no further than it must, so that the first row of a pipe is answered before the second is sent.
func recognize(text *bufio.Reader) reader {
	for size := 1; ; size = text.Buffered() + 1 {
		_, err := text.Peek(size)
		sample, _ := text.Peek(text.Buffered())
		start := bytes.TrimLeft(sample, " \t\r\n")
		word := bytes.TrimLeft(start, " \t\r\n[{")
		name, _, isPair := bytes.Cut(word, []byte(":"))
		isMember := isPair && slices.Contains(members, string(name))
		switch bracketed := len(word) < len(start); {
		case isMember, len(start) > 0 && strings.IndexByte("-#%", start[0]) >= 0:
			return readYAML
		case bracketed && (isPair || err != nil), len(start) == 0 && err != nil:
			return readJSON
		case !bracketed && (bytes.IndexByte(word, '\n') >= 0 || err != nil):
			return readTable
		}
	}
}

// ReadBody reads a file that holds one object, in JSON or, if its name says so, in YAML. The name "-" is standard input.
func ReadBody(name string) (value.Object, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxRow+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxRow {
		return nil, fmt.Errorf("the body is larger than the limit of %d MiB", facts.MaxBody>>20)
	}
	if extension := strings.ToLower(filepath.Ext(name)); extension == ".yaml" || extension == ".yml" {
		return bodyInYAML(text)
	}
	return value.ParseObject(text)
}
