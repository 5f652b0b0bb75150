package readcmd

import (
	"cmp"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/feed"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

// filterFlags choose entries, for log and follow alike.
type filterFlags struct {
	after int64
	last  int
}

func (f *filterFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	cli.AddFilter(cmd, "entries", feed.Parameters)
	flags.Int64Var(&f.after, "after", 0, "only the entries after this `seq`")
	flags.IntVarP(&f.last, "last", "n", 0, "only the latest so many")
}

func (f *filterFlags) read(cmd *cobra.Command, args []string) (feed.Filter, error) {
	if f.after < 0 || f.last < 0 {
		return feed.Filter{}, errors.New("--after and --last cannot be negative")
	}
	return cli.FilterOf(cmd, args)
}

func logCommand(a *cli.App) *cobra.Command {
	var f filterFlags
	cmd := &cobra.Command{
		Use: "log [REGISTER [KEY]]", Short: "List the journal's entries, the oldest first", Args: cli.Arguments(0, 2),
		Long: `List the journal's entries, the oldest first.

Formats: text, json, and csv, which is safe in a spreadsheet and names who gave evidence and who waived what.`,
		Example:     "  writ log changes --action deploy --verdict pass --since 2027-01-01 --until 2027-04-01 --format csv",
		Annotations: map[string]string{cli.FormatsKey: "csv"},
		RunE: func(cmd *cobra.Command, args []string) error {
			filter, err := f.read(cmd, args)
			if err != nil {
				return err
			}
			err = a.View(func(s *kernel.Session) error {
				selection, err := feed.Select(s, filter, nil)
				if err == nil && f.last > 0 {
					f.after, err = selection.AfterAllBut(f.last, f.after)
				}
				if err != nil {
					return err
				}
				err = printLog(a, selection.Entries(facts.Query{After: f.after}), reports.Past{
					Entry: s.Facts().Entry, Decree: func(name string) []*facts.Entry { return s.Facts().Record(kernel.Decrees, name).History() },
				})
				if err != nil || a.Location().IsServer() {
					return err
				}
				return feed.CheckMoves(s, filter)
			})
			if client := a.WithoutSnapshot(err); client != nil {
				return (&servedJournal{App: a, client: client}).log(filter, f)
			}
			return err
		},
	}
	f.add(cmd)
	return cmd
}

func printLog(a *cli.App, entries iter.Seq2[facts.Stored, error], past reports.Past) error {
	add, flush := logPrinter(a, past)
	count, progress := 0, a.Printing("entries printed")
	defer progress.Clear()
	for stored, err := range entries {
		progress.Step()
		if err == nil {
			err = add(stored)
		}
		if err != nil {
			return errors.Join(err, flush())
		}
		count++
	}
	if count == 0 && !a.IsJSON() {
		a.Note("no entries match")
	}
	return flush()
}

func logPrinter(a *cli.App, past reports.Past) (add func(facts.Stored) error, flush func() error) {
	decoded := func(add func(*facts.Entry) error) func(facts.Stored) error {
		return func(stored facts.Stored) error {
			e, err := facts.Decode(stored)
			if err != nil {
				return err
			}
			return add(e)
		}
	}
	switch a.Format {
	case "json":
		var line []byte
		return func(stored facts.Stored) (err error) {
			if line, err = facts.AppendLine(line[:0], stored, nil); err == nil {
				_, err = a.Out.Write(append(line, '\n'))
			}
			return err
		}, func() error { return nil }
	case "csv":
		table := reports.NewEntryTable(a.Out, past)
		return decoded(table.Add), table.Flush
	}
	table := reports.NewTable(a.Out, "SEQ", "AT", "VERDICT", "RECORD", "ACTION", "ACTOR", "FINDINGS")
	return decoded(func(e *facts.Entry) error {
		table.Row(logCells(e, true)...)
		return nil
	}), table.Flush
}

func logCells(e *facts.Entry, withMessages bool) []string {
	var findings []string
	for _, f := range e.Findings {
		switch {
		case f.LiftedBy != "":
			findings = append(findings, cmp.Or(f.Decree, f.Rule)+" lifted by the decree "+f.LiftedBy)
		case f.Effect == facts.Marks:
		case withMessages:
			findings = append(findings, f.Rule+": "+reports.Message(f))
		default:
			findings = append(findings, cmp.Or(f.Decree, f.Rule))
		}
	}
	return []string{
		strconv.FormatInt(e.Seq, 10), cli.ShownTime(e.At), string(e.Verdict), e.Register + "/" + e.Key, e.Action, shownActor(e),
		reports.Clip(strings.Join(findings, "; "), 2*cli.ShownWidth),
	}
}
