package readcmd

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

func showCommand(a *cli.App) *cobra.Command {
	var ground cli.GroundFlags
	var state, index string
	var totals bool
	cmd := &cobra.Command{
		Use: "show [REGISTER [KEY]]", Short: "Show the registers, one register's records, or one record with its history",
		Example: "  writ show tasks --state open\n  writ show tasks t1\n  writ show transfers --totals",
		Args:    cli.Arguments(0, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && (totals || state != "" || index != "") {
				return errors.New("--state, --index and --totals take a register and no key, as in `writ show tasks --state open`")
			}
			var in cli.InputFlags
			if len(args) > 0 {
				in.Typed.Register = args[0]
			}
			show := func(s *kernel.Session) error {
				if len(args) == 0 {
					return showRegisters(a, s.Policy())
				}
				r, err := cli.RegisterOf(s.Policy(), args[0])
				if err != nil {
					return err
				}
				if a.Outlined() != nil {
					return servedRegister{a, a.Outlined(), s, r}.show(args, state, index, totals)
				}
				if totals {
					return showTotals(a, s.Facts().Seen(r.Name, "total").(value.Object), r)
				}
				if len(args) == 2 {
					return showRecord(a, s, r, args[1])
				}
				records, err := selectRecords(s, r, state, index)
				if err != nil {
					return err
				}
				return showRecords(a, s, records)
			}
			err := a.Ground(&ground, &in, show)
			if ground.Policies == "" && len(ground.Facts) == 0 {
				return a.OrOutline(err, show)
			}
			return err
		},
	}
	ground.Add(cmd)
	cmd.Flags().StringVar(&state, "state", "", "only the records in this state")
	cmd.Flags().StringVar(&index, "index", "", "only the records that an index lists, as NAME=VALUE")
	cmd.Flags().BoolVar(&totals, "totals", false, "show each group of the register's totals that is not 0")
	cmd.MarkFlagsMutuallyExclusive("totals", "state")
	cmd.MarkFlagsMutuallyExclusive("totals", "index")
	return cmd
}

func showRegisters(a *cli.App, p *kernel.Policy) error {
	registers, err := p.Registers()
	table := reports.NewTable(a.Out, "REGISTER", "ACTIONS", "DESCRIPTION")
	for _, builtin := range []bool{false, true} {
		for _, r := range registers {
			if r.Builtin == builtin && a.IsJSON() {
				err = errors.Join(err, a.Emit(value.Object{"register": r.Name, "description": r.Description, "actions": r.ActionNames(), "builtin": builtin}))
			} else if r.Builtin == builtin {
				table.Row(r.Name, reports.Clip(strings.Join(r.ActionNames(), ", "), 50), r.Description)
			}
		}
	}
	return errors.Join(err, table.Flush())
}

func selectRecords(s *kernel.Session, r *policy.Register, state, index string) (iter.Seq[*facts.Record], error) {
	if state != "" && !slices.Contains(r.States, state) {
		return nil, shape.Unknown(state, "a state of "+r.Name, r.States)
	}
	records := s.Facts().RecordsIn(r.Name, "", state)
	if index != "" {
		name, wanted, _ := strings.Cut(index, "=")
		if !slices.Contains(r.IndexNames(), name) {
			return nil, shape.Unknown(name, "an index of "+r.Name, r.IndexNames())
		}
		records = s.Facts().RecordsOf(r.Name, s.Facts().Keys(r.Name, name, wanted))
	}
	return func(yield func(*facts.Record) bool) {
		for record := range records {
			if (state == "" || record.State == state) && !yield(record) {
				return
			}
		}
	}, nil
}

func showTotals(a *cli.App, totals value.Object, r *policy.Register) error {
	table := reports.NewTable(a.Out, "TOTAL", "BY", "SUM")
	for _, total := range r.Totals {
		groups, _ := totals[total.ID].(value.Object)
		for _, by := range value.AppendNames(nil, groups) {
			sum := groups[by]
			if a.IsJSON() {
				a.Say("%s", value.Append(nil, value.Object{"total": total.ID, "by": by, "sum": sum}))
			} else {
				table.Row(total.ID, by, value.Text(sum))
			}
		}
	}
	if table.Rows() == 0 && !a.IsJSON() {
		a.Note("no totals")
	}
	return table.Flush()
}

func showRecords(a *cli.App, s *kernel.Session, records iter.Seq[*facts.Record]) error {
	table := reports.NewTable(a.Out, "KEY", "STATE", "ENTRIES", "FIELDS")
	var line []byte
	for record := range records {
		if a.IsJSON() {
			line = append(value.Append(line[:0], record.Object()), '\n')
			if _, err := a.Out.Write(line); err != nil {
				return err
			}
		} else {
			table.Row(record.Key, record.State, strconv.FormatInt(record.Count, 10), cli.ShownObject(record.Fields, record.Erased))
		}
	}
	if table.Rows() == 0 && !a.IsJSON() && s.Err() == nil {
		a.Note("no records")
	}
	return table.Flush()
}

func showRecord(a *cli.App, s *kernel.Session, r *policy.Register, key string) error {
	record := s.Facts().Record(r.Name, key)
	if record.Count == 0 {
		return fmt.Errorf("%s has no record %q; `writ show %s` lists them", r.Name, key, r.Name)
	}
	return printRecord(a, s, r, record, record.Object(), record.History())
}

// printRecord takes the record also as JSON shows it.
func printRecord(a *cli.App, s *kernel.Session, r *policy.Register, record *facts.Record, object value.Object, entries []*facts.Entry) error {
	if a.IsJSON() {
		history := []any{}
		for _, e := range entries {
			history = append(history, facts.Expand(s.Facts().EntryNode(e)))
		}
		object["history"] = history
		a.Say("%s", value.Append(nil, object))
		return nil
	}
	a.Say("%s is %s", a.Palette.Bold(reports.Line(r.Name+"/"+record.Key)), a.Palette.Bold(reports.Line(record.State)))
	for _, name := range value.AppendNames(nil, record.Fields) {
		a.Say("  %s: %s", reports.Line(name), reports.Clip(value.Text(record.Fields[name]), 10*cli.ShownWidth))
	}
	if record.Due != nil {
		a.Say("  %s", shownDue(s, record.Due))
	}
	if record.Erased {
		a.Say("  its fields were purged")
	}
	a.Say("")
	table := reports.NewTable(a.Out, "SEQ", "AT", "ACTION", "ACTOR", "BODY")
	for _, e := range entries {
		table.Row(strconv.FormatInt(e.Seq, 10), cli.ShownTime(e.At), e.Action, shownActor(e), cli.ShownObject(e.Body, e.Erased))
	}
	return table.Flush()
}

func shownDue(s *kernel.Session, due *facts.Due) string {
	if due.At.After(s.Facts().Now) {
		return reports.Line(due.Action + " is due at " + cli.ShownTime(due.At))
	}
	return reports.Line(due.Action + " was due at " + cli.ShownTime(due.At) + ", and comes before the next transition, or with `writ tick`")
}

func shownActor(e *facts.Entry) string {
	switch {
	case e.Signed:
		return e.Actor + " (signed)"
	case e.Imported:
		return e.Actor + " (imported)"
	}
	return e.Actor
}
