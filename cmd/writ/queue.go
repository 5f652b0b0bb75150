package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

func (a *app) queueCommand() *cobra.Command {
	return &cobra.Command{
		Use: "queue", Short: "List what is held: since when, why, and who may answer", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.view(func(s *kernel.Session) error {
				queue, err := authority.Queue(s)
				if err != nil {
					return err
				}
				unfinished := authority.Unfinished(s)
				if len(queue)+len(unfinished) == 0 && !a.isJSON() {
					a.say("nothing is held")
				}
				for i := range queue {
					if !a.isJSON() {
						a.printWaiting(&queue[i])
					} else if err := a.emit(&queue[i]); err != nil {
						return err
					}
				}
				for _, e := range unfinished {
					a.noteAfter("%s", reports.Line(fmt.Sprintf("a change to %s/%s waits for more approvals since entry %d, by %s; `writ show %[1]s %[2]s` has it",
						e.Register, e.Key, e.Seq, e.Actor)))
				}
				return nil
			})
		},
	}
}

func (a *app) printWaiting(w *authority.Waiting) {
	d := kernel.DecisionOf(w.Entry)
	a.say("%s  held since %s", a.palette.Decision(&d), shownTime(w.Since))
	for _, mark := range d.Marks {
		a.say("  %s: %s", mark.Rule, reports.Line(mark.Message))
	}
	if len(w.Entry.Body) > 0 {
		a.say("  body: %s", reports.Clip(value.Text(w.Entry.Body), 20*shownWidth))
	}
	a.say("  %s may answer: writ answer %d pass|hold|refuse", reports.Line(cmp.Or(strings.Join(w.Answerers, ", "), "nobody enrolled")), d.Seq)
}

func parseSeq(text string) (int64, error) {
	seq, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	if err != nil || seq < 1 {
		return 0, fmt.Errorf("%q is not the seq of an entry; `writ log` lists them", text)
	}
	return seq, nil
}

func (a *app) answerCommand() *cobra.Command {
	var f signerFlags
	var reason string
	cmd := &cobra.Command{
		Use:   "answer SEQ pass|hold|refuse",
		Short: "Answer one verdict",
		Long: `Answer one verdict with a decree on that very transition. A pass admits it once, when its sender
sends it again, as "writ append --wait" does. The answer lapses if the record changes first.`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			seq, err := parseSeq(args[0])
			effect, effectErr := parseVerdict(args[1])
			if err = cmp.Or(err, effectErr); err != nil {
				return err
			}
			d, err := a.act(&f, fmt.Sprintf("answered entry %d with %s", seq, effect), func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
				return authority.Answer(s, signer, seq, effect, reason)
			})
			if err == nil && d.Passed() && effect == facts.Pass {
				a.noteAfter("It enters the register when its sender sends it again; `writ append --wait` does that by itself.")
			}
			return err
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why; the sender will read this")
	return cmd
}
