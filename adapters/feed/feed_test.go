package feed

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

func register(name, actions string) string {
	return "{register: " + name + ", actions: {" + actions + "}}"
}

func selected(t *testing.T, j *kt.Journal, f Filter, q facts.Query) (seqs []int64, err error) {
	err = j.View(t.Context(), func(s *kernel.Session) error {
		selection, err := Select(s, f, nil)
		if err != nil {
			return err
		}
		for stored, err := range selection.Entries(q) {
			kt.Must(t, err)
			seqs = append(seqs, stored.Seq)
		}
		return nil
	})
	return seqs, err
}

// Imports keep times of their own, in any order, between entries whose stamps only go forward.
func TestARangeOfTimeHoldsWhatAScanFinds(t *testing.T) {
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().UTC().Add(time.Hour).Truncate(time.Hour)
	j := kt.New(t, nil, policy.Bundle{"a.yaml": register("a", "add: {}"), "b.yaml": register("b", "add: {}"), "c.yaml": register("c", "add: {}"), "d.yaml": register("d", "add: {}")})
	now := start
	j.Clock = func() time.Time { return now }
	for _, imported := range []string{"", "b", "cd", ""} {
		j.Act("owner", func(s *kernel.Session, owner kernel.Signer) (kernel.Decision, error) {
			for i := range 15 * len(imported) {
				past := kt.Parse(t, fmt.Sprintf("%c k add ann", imported[i%len(imported)]))
				past.At = now.Add(-time.Duration(random.IntN(200)) * time.Hour)
				_, err := s.Import(owner, past)
				kt.Must(t, err)
			}
			_, err := s.FinishImport(owner)
			return kernel.Decision{}, err
		})
		for range 20 {
			now = now.Add(time.Duration(random.IntN(5)) * time.Hour)
			j.Expect("a k add ann", "pass")
		}
	}
	j.MustVerify()
	var times []time.Time
	kt.Must(t, j.View(t.Context(), func(s *kernel.Session) error {
		for seq := range s.Head().Size {
			times = append(times, s.Facts().Entry(seq+1).At)
		}
		return nil
	}))
	for range 300 {
		bounds := []time.Time{{}, times[random.IntN(len(times))], start.Add(time.Duration(random.IntN(400)-200) * time.Hour)}
		f, q := Filter{Since: bounds[random.IntN(3)], Until: bounds[random.IntN(3)]}, facts.Query{After: random.Int64N(40), Reverse: random.IntN(2) == 0}
		var want []int64
		for i, at := range times {
			if int64(i) >= q.After && !at.Before(f.Since) && (f.Until.IsZero() || at.Before(f.Until)) {
				want = append(want, int64(i+1))
			}
		}
		if q.Reverse {
			slices.Reverse(want)
		}
		if got, err := selected(t, j, f, q); err != nil || !slices.Equal(got, want) {
			t.Fatalf("from %v to %v: got %v, %v\nwant %v", f.Since, f.Until, got, err, want)
		}
	}
}

func TestAFilterKnowsEveryNameThatAPolicyHasHad(t *testing.T) {
	j := kt.New(t, nil, policy.Bundle{"a.yaml": register("a", "place: {}, drop: {evidence: [{id: seen, action: place}]}"), "b.yaml": register("b", "create: {}")})
	j.Expect("a k place ann", "pass")
	j.Expect("a k drop ann", "refuse seen")
	j.Expect("b k create ann", "pass")
	kt.Expect(t, j.Ratify("owner", policy.Bundle{"a.yaml": register("a", "create: {was: [place]}")}), "pass")
	j.Expect("a k create ann", "pass")
	for filter, want := range map[facts.Filter]string{
		{Action: "create"}: "[3 5 7]", {Action: "place"}: "[3 7]", {Register: "a", Action: "create"}: "[3 7]", {Register: "b"}: "[5]", {Action: "drop"}: "[4]",
		{Rule: "seen"}: "[4]", {Rule: "transition"}: "[]", {Register: "c"}: "unknown", {Register: "b", Action: "place"}: "unknown", {Rule: "sen"}: "unknown",
	} {
		seqs, err := selected(t, j, Filter{Filter: filter}, facts.Query{})
		got := fmt.Sprint(seqs)
		if errors.As(err, new(*UnknownError)) {
			got = "unknown"
		}
		if got != want {
			t.Errorf("%+v selects %s, with %v; want %s", filter, got, err, want)
		}
	}
}

func TestBatchesHoldEachSelectedEntryOnceAtItsPosition(t *testing.T) {
	j := kt.New(t, nil, policy.Bundle{"a.yaml": register("a", "add: {}")})
	for i := range 2 * batchEntries {
		j.Expect(fmt.Sprintf("a k%d add ann", i%100), "pass")
	}
	defer func(usual int64) { batchSpan = usual }(batchSpan)
	for _, batchSpan = range []int64{7, batchSpan} {
		for _, f := range []facts.Filter{{}, {Key: "k3"}, {Register: "a", Key: "k99"}, {Verdict: facts.Hold}} {
			want, err := selected(t, j, Filter{Filter: f}, facts.Query{})
			kt.Must(t, err)
			var got []int64
			kt.Must(t, j.View(t.Context(), func(s *kernel.Session) error {
				positionAt := func(seq int64) remote.Position {
					tree, err := s.Prefix(seq)
					kt.Must(t, err)
					return remote.PositionOf(&tree)
				}
				for from := positionAt(0); from.Seq < s.Head().Size; {
					batch, err := journalSource{j.Journal, Filter{Filter: f}}.batch(s, from)
					kt.Must(t, err)
					for _, item := range batch.Items {
						got = append(got, item.Seq)
						if item.Position != positionAt(item.Seq) {
							t.Fatalf("%+v: entry %d comes at %v", f, item.Seq, item.Position)
						}
					}
					if batch.End.Seq <= from.Seq || batch.End.Seq > from.Seq+batchSpan || batch.End != positionAt(batch.End.Seq) {
						t.Fatalf("%+v: the batch after %v ends at %v", f, from, batch.End)
					}
					from = batch.End
				}
				return nil
			}))
			if !slices.Equal(got, want) {
				t.Errorf("%+v, %d at a time: got %v, want %v", f, batchSpan, got, want)
			}
		}
	}
}

func TestAFollowerDoesNotGoOnInAnotherHistory(t *testing.T) {
	j := kt.New(t, nil, policy.Bundle{"a.yaml": register("a", "add: {}")})
	for _, at := range []remote.Position{{Seq: 3}, {Seq: 2, Root: [32]byte{1}}} {
		follower := Follower{Source: InJournal(j.Journal, Filter{}), Deliver: func(context.Context, remote.Item) error { return errors.New("it was delivered") }}
		if err := follower.Run(t.Context(), at); !errors.Is(err, remote.ErrHistoryChanged) {
			t.Errorf("from %v: %v", at, err)
		}
	}
}

func TestAPayloadHoldsNoMarkupAndTheBodyOnlyIfAsked(t *testing.T) {
	e := &facts.Entry{
		Transition: facts.Transition{Register: "r", Key: "` <!channel> @here [a](https://b)", Action: "add", Actor: "ann@example.com", Body: value.Object{"card": "hush"}},
		Seq:        7, Verdict: facts.Hold, Findings: []facts.Finding{{Rule: "large", Effect: facts.Holds, Message: "hush\nis large"}},
	}
	plain, err := value.ParseObject(Payload{Console: "https://writ.example/"}.Of(e))
	kt.Must(t, err)
	const want = "hold: `r/' ‹!channel› ＠here [a](https://b)` `add` by `ann@example.com`\n`large`\nhttps://writ.example/#/entry?seq=7"
	if plain["text"] != want || strings.Contains(value.Text(plain), "hush") {
		t.Errorf("the payload is %s", value.Text(plain))
	}
	if whole := string(Payload{WithBody: true}.Of(e)); !strings.Contains(whole, `"body":{"card":"hush"}`) || !strings.Contains(whole, "`large`: `hush") {
		t.Errorf("with the body it is %s", whole)
	}
}
