package kernel

import (
	"iter"
	"runtime"
	"sync"

	"github.com/writ-policy/writ/facts/value"
)

// SubmitAll submits a stream of rows in order, and hands each decision to `each`. It reads the rows and checks
// their signatures on other cores meanwhile. The session keeps the bodies, which the caller must not change.
// An error of the stream, of `each` or of the store ends it.
func SubmitAll[T any](s *Session, rows iter.Seq2[T, error], transition func(*T) *Transition, each func(*T, *Decision) error) error {
	type item struct {
		row T
		pending
	}
	origin := s.head.Origin
	items := func(yield func(item, error) bool) {
		for row, err := range rows {
			if !yield(item{row: row}, err) {
				return
			}
		}
	}
	weigh := func(it *item) (size int, signed bool) {
		it.Transition = *transition(&it.row)
		size, _ = value.Measure(it.Body)
		return size, it.Signature != ""
	}
	var decision Decision
	return pipeline(items, weigh, func(it *item) { it.prepare(origin) }, func(it *item) error {
		if decision = s.decide(&it.pending, true); s.Err() != nil {
			return s.Err()
		}
		return each(&it.row, &decision)
	})
}

const (
	chunkItems = 256
	chunkBytes = 4 << 20
)

// pipeline reads items and prepares them on another goroutine, or on all cores where they are costly, and
// finishes them in order on this one.
func pipeline[T any](items iter.Seq2[T, error], weigh func(*T) (size int, costly bool), prepare func(*T), finish func(*T) error) error {
	chunks, spare, stop := make(chan []T, 4), make(chan []T, 8), make(chan struct{})
	var readErr error
	go func() {
		defer close(chunks)
		var chunk []T
		var bytes int
		var anyCostly bool
		send := func() bool {
			inParallel(chunk, anyCostly, prepare)
			select {
			case chunks <- chunk:
			case <-stop:
				return false
			}
			select {
			case chunk = <-spare:
			default:
				chunk = make([]T, 0, len(chunk))
			}
			bytes, anyCostly = 0, false
			return true
		}
		for item, err := range items {
			if readErr = err; err != nil {
				break
			}
			chunk = append(chunk, item)
			size, costly := weigh(&chunk[len(chunk)-1])
			bytes, anyCostly = bytes+size, anyCostly || costly
			if (len(chunk) == chunkItems || bytes > chunkBytes) && !send() {
				return
			}
		}
		send()
	}()
	for chunk := range chunks {
		for i := range chunk {
			if err := finish(&chunk[i]); err != nil {
				close(stop)
				for range chunks { // the reader may be using what the caller is about to close
				}
				return err
			}
		}
		select {
		case spare <- chunk[:0]:
		default:
		}
	}
	return readErr
}

// inParallel does some work on each item: on all cores if it is costly.
func inParallel[T any](items []T, costly bool, work func(*T)) {
	workers := 1
	if costly {
		workers = min(len(items), runtime.GOMAXPROCS(0))
	}
	share := func(first int) {
		for i := first; i < len(items); i += workers {
			work(&items[i])
		}
	}
	var others sync.WaitGroup
	for first := 1; first < workers; first++ {
		others.Go(func() { share(first) })
	}
	share(0)
	others.Wait()
}
