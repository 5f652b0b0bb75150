package judgecmd

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

type appendFlags struct {
	cli.InputFlags
	atomic, wait bool
	timeout      time.Duration
}

func appendCommand(a *cli.App) *cobra.Command {
	var f appendFlags
	cmd := &cobra.Command{
		Use:   "append [FILE…]",
		Short: "Judge transitions and journal each verdict",
		Long: `Judge transitions by the ratified policy and journal each verdict, all in one transaction.
Only those that pass become facts. A file that cannot be read to its end appends nothing.`,
		Example: `  writ append pending.jsonl
  writ append --register tasks --key t1 --action create --as ann --set priority=2`,
		RunE: func(_ *cobra.Command, names []string) error { return appendRows(a, &f, names) },
	}
	f.Add(cmd)
	cmd.Flags().BoolVar(&f.atomic, "atomic", false, "write nothing unless every transition passes")
	cmd.Flags().BoolVar(&f.wait, "wait", false, "wait for the answer to each hold")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "with --wait, give up after this long, such as 10m")
	cmd.Flag("at").Hidden = true
	cmd.MarkFlagsMutuallyExclusive("atomic", "wait")
	return cmd
}

func appendRows(a *cli.App, f *appendFlags, names []string) error {
	switch {
	case f.At != "":
		return errors.New("append stamps the time itself; `writ check --at` asks about another time, and `writ import` loads past history")
	case f.timeout != 0 && !f.wait:
		return errors.New("--timeout limits --wait; give both, or neither")
	}
	var rows cli.Rows
	prepare := func(s *kernel.Session) error {
		a.NoteDrift(s.Policy())
		signer, err := f.Asked(s)
		noteIdleKey(a, s, signer)
		rows = cli.Signed(retimed(a, f.Rows(s.Policy(), names, signer.Actor), timeOfAppend), signer, s)
		return err
	}
	journal, err := a.OpenJournal()
	if err == nil {
		err = journal.View(a.Ctx, prepare)
	}
	if err := a.OrOutline(err, prepare); err != nil {
		return err
	}
	if err := cmp.Or(f.ReadAhead(names), settleStdin(a, names)); err != nil {
		return err
	}
	if f.atomic || f.wait {
		return appendRevisable(a, journal, f, rows)
	}
	// A verdict is printed only after its commit.
	var printed spool
	a.CloseAtEnd(&printed)
	var tally reports.Tally
	report := a.Verdicts(&printed)
	if err := a.Backend().AppendRows(journal, rows, reportRow(report, &tally), func(before, after int64) error {
		return errors.Join(report.Close(tally.String()+journaled(before, after)), printed.Flush())
	}); err != nil {
		return nothingAppended(err)
	}
	a.Exit = tally.ExitCode()
	_, err = printed.WriteTo(a.Out)
	return err
}

// reportRow counts and prints each verdict.
func reportRow(report reports.Verdicts, tally *reports.Tally) cli.EachRow {
	return func(row *files.Row, d *kernel.Decision) error {
		tally.Add(d)
		return report.Add(row.Source, row.Line, d)
	}
}

func nothingAppended(err error) error { return cli.WithoutEffect(err, "appended") }

func journaled(before, after int64) string {
	switch after - before {
	case 0:
		return "; nothing was written"
	case 1:
		return fmt.Sprintf("; journaled as entry %d", after)
	}
	return fmt.Sprintf("; journaled as entries %d to %d", before+1, after)
}

// An outcome is a decision that has not been printed yet. It has its transition only if that is held.
type outcome struct {
	source string
	line   int
	kernel.Decision
	held *kernel.Transition
	// These say when and how often it was sent again because its findings had changed.
	renewed  time.Time
	renewals int
}

// appendRevisable keeps the decisions, since a rollback or an answer can still change what is to be printed.
func appendRevisable(a *cli.App, journal *kernel.Journal, f *appendFlags, rows cli.Rows) error {
	var outcomes []outcome
	var summary string
	commit := a.Backend().AppendRows
	if f.atomic {
		commit = a.Backend().AppendAtomic
	}
	err := commit(journal, rows, func(row *files.Row, d *kernel.Decision) error {
		outcomes = append(outcomes, outcome{source: row.Source, line: row.Line, Decision: *d})
		if f.wait && d.Verdict == facts.Hold {
			outcomes[len(outcomes)-1].held = new(row.Transition)
		}
		return nil
	}, func(before, after int64) error {
		summary = journaled(before, after)
		return nil
	})
	if err != nil {
		return nothingAppended(err)
	}
	if f.wait {
		summary = ""
		if err := awaitAnswers(a, journal, outcomes, f.timeout); err != nil {
			return err
		}
	}
	var tally reports.Tally
	report := a.Verdicts(a.Out)
	for _, o := range outcomes {
		tally.Add(&o.Decision)
		if err := report.Add(o.source, o.line, &o.Decision); err != nil {
			return err
		}
	}
	a.Exit = tally.ExitCode()
	return report.Close(tally.String() + summary)
}

// noteIdleKey warns that the key belongs to no actor, so rules will see the transition as unsigned.
func noteIdleKey(a *cli.App, s *kernel.Session, signer kernel.Signer) {
	if signer.Key != nil && authority.SignsAs(s, kernel.KeyText(signer.Key.PublicKey())) == "" {
		a.Note("writ: this key is enrolled for no actor, so its signature does not count; an owner enrols it with `writ actor add`")
	}
}
