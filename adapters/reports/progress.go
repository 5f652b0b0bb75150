package reports

import (
	"fmt"
	"io"
	"time"
)

// A Progress keeps one line up to date on a terminal while long work goes on. Anywhere else it is silent.
type Progress struct {
	w     io.Writer
	what  string
	count int
	due   time.Time
	shown bool
}

const progressInterval = 200 * time.Millisecond

// NewProgress counts things, such as "transitions judged".
func NewProgress(w io.Writer, what string) *Progress {
	if !isTerminal(w) {
		return &Progress{}
	}
	return &Progress{w: w, what: what, due: time.Now().Add(2 * progressInterval)}
}

// NewProgressBeside is NewProgress for work that prints to out meanwhile. Where that is a terminal too, it is silent.
func NewProgressBeside(out, w io.Writer, what string) *Progress {
	if isTerminal(out) {
		return &Progress{}
	}
	return NewProgress(w, what)
}

// Step counts one.
func (p *Progress) Step() {
	p.count++
	if p.w != nil && p.count%64 == 0 && time.Now().After(p.due) {
		p.due, p.shown = time.Now().Add(progressInterval), true
		fmt.Fprintf(p.w, "\r%d %s…", p.count, p.what)
	}
}

// Clear takes the line away, so that results can be printed.
func (p *Progress) Clear() {
	if p.shown {
		p.shown = false
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}
