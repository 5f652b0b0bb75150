package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// race runs the sides in turn, so that a busy moment falls on all alike, and returns each one's median time.
func race(rounds int, sides ...func()) []time.Duration {
	times := make([][]time.Duration, len(sides))
	for range rounds {
		for i, side := range sides {
			runtime.GC()
			began := time.Now()
			side()
			times[i] = append(times[i], time.Since(began))
		}
	}
	medians := make([]time.Duration, len(sides))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2]
	}
	return medians
}

// raceEach is race for quick work: it returns the time of one of n calls in a row.
func raceEach(rounds, n int, sides ...func(i int)) []time.Duration {
	loops := make([]func(), len(sides))
	for s, side := range sides {
		loops[s] = func() {
			for i := range n {
				side(i)
			}
		}
	}
	medians := race(rounds, loops...)
	for i := range medians {
		medians[i] /= time.Duration(n)
	}
	return medians
}

func shown(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.1f µs", float64(d)/1e3)
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", float64(d)/1e6)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// row prints one result.
func (*bench) row(work, measured, against, ratio, floor string, met bool) {
	if !met {
		floor += " **short**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, measured, against, ratio, floor)
}

// faster reports how many times faster than a peer Writ is, which must be at least floor.
func (b *bench) faster(work string, writ time.Duration, peer string, theirs time.Duration, floor float64) {
	ratio := float64(theirs) / float64(writ)
	b.row(work, shown(writ), peer+", "+shown(theirs), fmt.Sprintf("%.2fx as fast", ratio), fmt.Sprintf("%gx", floor), ratio >= floor)
}

// within reports how many times longer than a baseline of Writ's own some work takes, which must be at most limit.
func (b *bench) within(work string, writ time.Duration, baseline string, base time.Duration, limit float64) {
	ratio := float64(writ) / float64(base)
	b.row(work, shown(writ), baseline+", "+shown(base), fmt.Sprintf("%.2fx the time", ratio), fmt.Sprintf("at most %gx", limit), ratio <= limit)
}
