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
	var decision Decision
	var ahead []*Transition
	origin, current := s.head.Origin, s.policy
	return pipeline[item]{
		weigh: func(it *item) (size int, signed bool) {
			it.Transition = *transition(&it.row)
			size, _ = value.Measure(it.Body)
			return size, it.Signature != ""
		},
		prepare: func(it *item) {
			it.prepare(origin)
			it.validate(current)
		},
		finish: func(chunk []item) error {
			if ahead = ahead[:0]; s.reader != nil {
				for i := range chunk {
					if chunk[i].err == nil {
						ahead = append(ahead, &chunk[i].Transition)
					}
				}
				s.facts.Prefetch(ahead)
			}
			for i := range chunk {
				if decision = s.decide(&chunk[i].pending, true); s.Err() != nil {
					return s.Err()
				}
				if err := each(&chunk[i].row, &decision); err != nil {
					return err
				}
			}
			return nil
		},
	}.run(func(yield func(item, error) bool) {
		for row, err := range rows {
			if !yield(item{row: row}, err) {
				return
			}
		}
	})
}

const (
	chunkItems = 256
	chunkBytes = 512 << 10
)

// A pipeline reads items and prepares them on another goroutine, or on all cores where they are costly, and
// finishes them in order, a chunk at a time, on the caller's.
type pipeline[T any] struct {
	weigh   func(*T) (size int, costly bool)
	prepare func(*T)
	finish  func([]T) error
}

func (p pipeline[T]) run(items iter.Seq2[T, error]) error {
	chunks, spare, stop := make(chan []T, 4), make(chan []T, 8), make(chan struct{})
	var readErr error
	go func() {
		defer close(chunks)
		var chunk []T
		var bytes int
		var anyCostly bool
		send := func() bool {
			inParallel(chunk, anyCostly, p.prepare)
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
			size, costly := p.weigh(&chunk[len(chunk)-1])
			bytes, anyCostly = bytes+size, anyCostly || costly
			if (len(chunk) == chunkItems || bytes > chunkBytes) && !send() {
				return
			}
		}
		send()
	}()
	for chunk := range chunks {
		if err := p.finish(chunk); err != nil {
			close(stop)
			for range chunks { // the reader may be using what the caller is about to close
			}
			return err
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
