// Package budget limits the time that the rules of one transition may take.
package budget

import (
	"errors"
	"time"
)

// Default is the time for one transition.
const Default = time.Second

// ErrSpent is the error of an evaluation that ran out of time.
var ErrSpent = errors.New("evaluation passed the limit of one second; read an index or a total in place of the loop")

// The clock is read on every so many ticks, so that a rule that does not loop never reads it.
const ticksPerReading = 8

// A Budget is started by the first loop that ticks it. With a zero Limit it never runs out.
type Budget struct {
	Limit time.Duration

	start time.Time
	ticks int
	spent bool
}

// Reset makes the whole limit available again.
func (b *Budget) Reset() { b.ticks, b.spent = 0, false }

// Tick counts one step, and reports whether the time has run out.
func (b *Budget) Tick() bool {
	if b.ticks++; b.ticks%ticksPerReading == 0 && b.Limit > 0 {
		if b.ticks == ticksPerReading {
			b.start = time.Now()
		}
		b.spent = b.spent || time.Since(b.start) > b.Limit
	}
	return b.spent
}

// Spent reports whether a tick has found that the time ran out.
func (b *Budget) Spent() bool { return b.spent }

// Excuse runs work that is Writ's own, such as compiling, without counting its time.
func (b *Budget) Excuse(work func()) {
	began := time.Now()
	work()
	b.start = b.start.Add(time.Since(began))
}
