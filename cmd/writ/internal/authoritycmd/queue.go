package authoritycmd

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/feed"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

// A queueList is one run of `writ queue`.
type queueList struct {
	*cli.App
	filter feed.Filter
	after  int64
	limit  int
}

func queueCommand(a *cli.App) *cobra.Command {
	q := &queueList{App: a}
	cmd := &cobra.Command{
		Use: "queue [REGISTER [KEY]]", Short: "List what is held: since when, why, and who may answer", Args: cli.Arguments(0, 2),
		Example: "  writ queue\n  writ queue expenses --actor ann --limit 20",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if q.after < 0 || q.limit < 1 && cmd.Flags().Changed("limit") {
				return errors.New("--limit must be at least 1, and --after cannot be negative")
			}
			if q.filter, err = cli.FilterOf(cmd, args); err != nil {
				return err
			}
			return a.OrOutline(a.View(q.print), q.print)
		},
	}
	cli.AddFilter(cmd, "holds", feed.QueueParameters)
	cmd.Flags().IntVarP(&q.limit, "limit", "n", 0, "only the oldest so many holds")
	cmd.Flags().Int64Var(&q.after, "after", 0, "only the holds that began after this `seq`")
	return cmd
}

func (q *queueList) read(s *kernel.Session) (iter.Seq[authority.Waiting], []authority.Stuck, error) {
	if client := q.Outlined(); client != nil {
		query := q.filter.Query()
		query.Set("after", strconv.FormatInt(q.after, 10))
		if q.limit > 0 {
			query.Set("limit", strconv.Itoa(q.limit+1)) // one more tells whether there are more
		}
		holds, stuck, err := client.Queue(q.Ctx, query)
		return slices.Values(holds), stuck, err
	}
	selection, err := feed.Select(s, q.filter, nil)
	if err != nil {
		return nil, nil, err
	}
	if q.after > 0 {
		return selection.Holds(q.after), nil, nil
	}
	return selection.Holds(0), selection.Stuck(), nil
}

func (q *queueList) print(s *kernel.Session) error {
	holds, stuck, err := q.read(s)
	if err != nil {
		return err
	}
	shown, last := 0, q.after
	for w := range holds {
		if shown == q.limit && shown > 0 {
			q.NoteAfter("more are held; add --after %d for the next", last)
			break
		}
		if q.Outlined() == nil {
			w.FindAnswerers(s)
		}
		if !q.IsJSON() {
			printWaiting(q.App, &w)
		} else if err := q.Emit(&w); err != nil {
			return err
		}
		shown, last = shown+1, w.First
	}
	effects, err := q.printEffects(s)
	if err != nil {
		return err
	}
	whole, unfinished := q.filter == feed.Filter{} && q.after == 0, []*facts.Entry(nil)
	if whole {
		unfinished = authority.Unfinished(s)
	}
	switch {
	case s.Err() != nil:
		return s.Err()
	case shown+effects+len(unfinished)+len(stuck) > 0 || q.IsJSON():
	case whole:
		q.Say("nothing is held")
	default:
		q.Say("no hold matches")
	}
	for i, e := range unfinished {
		if i == q.limit && i > 0 {
			q.NoteAfter("and %s; leave out --limit to see all", reports.Count(len(unfinished)-i, "more change"))
			break
		}
		q.NoteAfter("%s", reports.Line(fmt.Sprintf("a change to %s/%s waits for more approvals since entry %d, by %s; `writ show %[1]s %[2]s` has it",
			e.Register, e.Key, e.Seq, e.Actor)))
	}
	return printStuck(q.App, stuck)
}

func printWaiting(a *cli.App, w *authority.Waiting) {
	d := kernel.DecisionOf(w.Entry)
	since := cli.ShownTime(w.Since)
	if w.First != d.Seq {
		since += fmt.Sprintf(", first in entry %d", w.First)
	}
	a.Say("%s  held since %s", a.Palette.Decision(&d), since)
	for _, mark := range d.Marks {
		a.Say("  %s: %s", mark.Rule, reports.Line(mark.Message))
	}
	if len(w.Entry.Body) > 0 {
		a.Say("  body: %s", reports.Clip(value.Text(w.Entry.Body), 20*cli.ShownWidth))
	}
	a.Say("  %s may answer: writ answer %d pass|hold|refuse", reports.Line(cmp.Or(strings.Join(w.Answerers, ", "), "nobody enrolled")), d.Seq)
}

func printStuck(a *cli.App, stuck []authority.Stuck) error {
	if a.IsJSON() {
		return cli.EmitAll(a, stuck)
	}
	for _, move := range stuck {
		a.Say("%s\n  %s\n  ratify a policy under which it runs", reports.Line(fmt.Sprintf("stuck %s/%s %s, due since %s", move.Register, move.Key, move.Action, cli.ShownTime(move.Since))), reports.Line(move.Error))
	}
	return nil
}

func answerCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var reason, until string
	cmd := &cobra.Command{
		Use:   "answer SEQ pass|hold|refuse",
		Short: "Answer one verdict",
		Long: `Answer one verdict with a decree on that very transition. A pass admits it once, when its sender
sends it again, as "writ append --wait" does. It lifts only the findings that it was shown: if a
rule says something else by then, it is held again. The answer lapses if the record changes first,
or at --until.`,
		Args: cli.Arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			seq, err := cli.ParseSeq(args[0])
			effect, effectErr := cli.ParseVerdict(args[1])
			end, untilErr := cli.ParseWhen("--until", until)
			if err = cmp.Or(err, effectErr, untilErr); err != nil {
				return err
			}
			if end.IsZero() && cmd.Flag("until").Changed {
				return errors.New("--until is empty; leave it out for no limit")
			}
			d, err := a.Rule(&f, fmt.Sprintf("answered entry %d with %s", seq, effect), authority.Draft{Answer: &authority.AnswerDraft{Seq: seq, Effect: effect, Reason: reason, Until: end}})
			if err == nil && d.Passed() && effect == facts.Pass {
				a.NoteAfter("It enters the register when its sender sends it again: have an agent retry, or use `writ append --wait`.")
			}
			return err
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why; the sender will read this")
	cmd.Flags().StringVar(&until, "until", "", "its expiry: a time, or a span from now such as 3d")
	return cmd
}
