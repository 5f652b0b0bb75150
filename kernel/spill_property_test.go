package kernel_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/writ-policy/writ/adapters/memory"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

func someJournal(t *rapid.T) *kt.Journal {
	j := kt.New(t, nil, ledger(derivations))
	j.Clock = func() time.Time { return epoch }
	_, err := j.Append(context.Background(), rapid.SliceOfN(rapid.Custom(ledgerTransition), 1, 40).Draw(t, "stored")...)
	kt.Must(t, err)
	return j
}

func TestASessionThatSpillsJudgesLikeOneThatDoesNot(t *testing.T) {
	first, other, spills := kt.Load(t, ledger(derivations)), kt.Load(t, ledger(otherDerivations)), 0
	rapid.Check(t, func(t *rapid.T) {
		j, overStore := someJournal(t), rapid.Bool().Draw(t, "over a store")
		pending := rapid.SliceOfN(rapid.Custom(ledgerTransition), 20, 50).Draw(t, "pending")
		adoptsAt := rapid.IntRange(0, 60).Draw(t, "adopts at")
		story := func(cache int) string {
			defer kernel.LimitCache(cache)()
			var told bytes.Buffer
			tell := func(s *kernel.Session) error {
				defer s.Spill(func() (facts.Store, error) { spills++; return memory.New(), nil })()
				for i, transition := range pending {
					if i == adoptsAt {
						kt.Must(t, s.Adopt(other))
						kt.Must(t, s.Adopt(first))
					}
					transition.At = epoch.Add(time.Duration(i) * 20 * time.Minute)
					d := s.Submit(transition)
					told.Write(append(d.AppendJSON(nil, "", 0), '\n'))
				}
				fmt.Fprintln(&told, s.Facts().Counts("ledger"))
				return s.WriteFacts(&told)
			}
			if overStore {
				kt.Must(t, reopen(t, j).View(context.Background(), tell))
			} else {
				kt.Must(t, tell(kernel.NewSession(first)))
			}
			return told.String()
		}
		if got, want := story(rapid.SampledFrom([]int{0, 3, 6}).Draw(t, "cache")), story(1<<20); got != want {
			t.Fatalf("spilling:\n%s\nin memory:\n%s", got, want)
		}
	})
	if spills == 0 {
		t.Error("nothing was spilt")
	}
}

func TestCountsTimelinesAndTheQueueAgreeWithASearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := someJournal(t)
		if rapid.Bool().Draw(t, "purge") {
			j.Send("ledger a pay ann")
			kt.Expect(t, j.Purge("ledger", "a"), "pass")
		}
		kt.Must(t, reopen(t, j).View(context.Background(), func(s *kernel.Session) error {
			counts := map[string]int64{}
			for r := range s.Facts().Records("ledger") {
				counts[r.State]++
			}
			if got := s.Facts().Counts("ledger"); !maps.Equal(got, counts) {
				t.Fatalf("the counts are %v, and the records %v", got, counts)
			}
			s.Facts().Record("ledger", "b") // so that one is cached
			for state, count := range counts {
				found := slices.Collect(s.Facts().RecordsIn("ledger", "", state))
				if int64(len(found)) != count || slices.ContainsFunc(found, func(r *facts.Record) bool { return r.State != state }) {
					t.Fatalf("%d records are %s, and %d are listed", count, state, len(found))
				}
			}
			queue := slices.Collect(authority.Holds(s, authority.Part{}))
			for _, key := range []string{"a", "a/b", "é"} {
				q := facts.Query{Through: s.Head().Size, Reverse: true, Containing: facts.Filter{Register: "ledger", Key: key}.Containing()}
				if got, want := seqsOf(t, s.Facts().Timeline("ledger", key, q)), seqsOf(t, s.Entries(q)); !slices.Equal(got, want) {
					t.Fatalf("the timeline of %s is %v, and a search finds %v", key, got, want)
				}
				want := slices.DeleteFunc(slices.Clone(queue), func(w authority.Waiting) bool { return w.Entry.Key != key })
				if got := slices.Collect(authority.Holds(s, authority.Part{Key: key})); !slices.EqualFunc(got, want, sameHold) {
					t.Fatalf("the holds of %s are %v, and the whole queue has %v", key, got, want)
				}
			}
			for i, w := range queue {
				if rest := slices.Collect(authority.Holds(s, authority.Part{After: w.First})); !slices.EqualFunc(rest, queue[i+1:], sameHold) {
					t.Fatalf("after %d come %v, of %v", w.First, rest, queue)
				}
			}
			return nil
		}))
	})
}

func TestWorkOnEveryRecordReportsItsSteps(t *testing.T) {
	j, other := kt.New(t, nil, ledger(derivations)), kt.Load(t, ledger(otherDerivations))
	_, err := j.Append(context.Background(), rapid.SliceOfN(rapid.Custom(ledgerTransition), 40, 40).Example(1)...)
	kt.Must(t, err)
	kt.Must(t, j.View(context.Background(), func(s *kernel.Session) error {
		records := len(slices.Collect(s.Facts().Records("ledger")))
		for name, work := range map[string]func() error{
			"adopting": func() error { return s.Adopt(other) }, "writing the facts": func() error { return s.WriteFacts(io.Discard) },
		} {
			steps := 0
			s.OnStep(func() { steps++ })
			if err := work(); err != nil || records == 0 || steps < records {
				t.Errorf("%s reported %d steps for %d records: %v", name, steps, records, err)
			}
		}
		return nil
	}))
}

func sameHold(a, b authority.Waiting) bool { return a.First == b.First && a.Entry.Seq == b.Entry.Seq }

func seqsOf(t kt.T, entries iter.Seq2[facts.Stored, error]) (seqs []int64) {
	for stored, err := range entries {
		kt.Must(t, err)
		seqs = append(seqs, stored.Seq)
	}
	return seqs
}
