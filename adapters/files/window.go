package files

import (
	"bytes"
	"fmt"
	"io"
)

// maxRow bounds the text of one row. It leaves room for a body at its limit with every letter escaped.
const maxRow = 16 << 20

var errRowTooLong = fmt.Errorf("the row is longer than %d MiB, and a body's limit is 4 MiB; is a quote or bracket left open?", maxRow>>20)

// A window passes a text on to a parser, and keeps the part from the start of the current row.
type window struct {
	from io.Reader
	kept bytes.Buffer
	// offset and line are where the kept part starts.
	offset int64
	line   int
}

func (w *window) Read(p []byte) (int, error) {
	if w.kept.Len() > maxRow {
		return 0, errRowTooLong
	}
	n, err := w.from.Read(p[:min(len(p), sampleSize)])
	w.kept.Write(p[:n])
	return n, err
}

// upTo is the kept text before an offset.
func (w *window) upTo(offset int64) []byte {
	return w.kept.Bytes()[:min(max(offset-w.offset, 0), int64(w.kept.Len()))]
}

func (w *window) lineAt(offset int64) int { return w.line + bytes.Count(w.upTo(offset), []byte{'\n'}) }

// advance forgets the text before an offset.
func (w *window) advance(offset int64) {
	w.line = w.lineAt(offset)
	w.kept.Next(int(offset - w.offset))
	w.offset = offset
}
