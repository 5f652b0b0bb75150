package authoritycmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

func decreeCommand(a *cli.App) *cobra.Command {
	return cli.Parent("decree", "Issue, list and repeal decrees", decreeIssueCommand(a), decreeListCommand(a), decreeRepealCommand(a))
}

func decreeIssueCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var d authority.Decree
	var from, until string
	var uses int64
	cmd := &cobra.Command{
		Use: "issue NAME pass|hold|refuse --reason TEXT", Short: "Rule on the transitions in a scope", Args: cli.Arguments(2, 2),
		Example: `  writ decree issue freeze refuse --register releases --action ship --from 2030-12-20 --until 2031-01-03 --reason "Holidays"
  writ decree issue hotfix pass --register releases --key r7 --lifts freeze --uses 1 --reason "Outage"`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			// An unset variable in a script must not widen a decree to everything.
			for _, name := range []string{"register", "action", "key", "actor", "rule", "digest", "from", "until"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty; leave it out for no limit", name)
				}
			}
			d.Name = args[0]
			if cmd.Flag("uses").Changed {
				d.Uses = &uses
			}
			if d.Effect, err = cli.ParseVerdict(args[1]); err != nil {
				return err
			}
			if d.From, err = cli.ParseWhen("--from", from); err != nil {
				return err
			}
			if d.Until, err = cli.ParseWhen("--until", until); err != nil {
				return err
			}
			issued, err := a.Rule(&f, "issued the decree "+d.Name, authority.Draft{Issue: &d})
			if err == nil && issued.Passed() {
				noteScope(a, &d)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&d.Reason, "reason", "", "why; those whom it stops will read this")
	flags.StringVar(&d.Register, "register", "", "only this register")
	flags.StringVar(&d.Action, "action", "", "only this action")
	flags.StringVar(&d.Key, "key", "", "only this key")
	flags.StringVar(&d.Actor, "actor", "", "only this actor; a hold or a refusal also covers the names under ACTOR/")
	flags.StringVar(&d.Rule, "rule", "", "only where this rule fires")
	flags.StringVar(&d.Digest, "digest", "", "only the transition with this digest")
	flags.StringSliceVar(&d.Lifts, "lifts", nil, "for a pass: a rule, a decree, or all (repeatable)")
	flags.StringVar(&from, "from", "", "its start: a time, or a span from now such as 2h")
	flags.StringVar(&until, "until", "", "its expiry: a time, or a span from now such as 3d")
	flags.Int64Var(&uses, "uses", 0, "for a pass: how many transitions it admits")
	f.Add(cmd)
	_ = cmd.MarkFlagRequired("reason") // the flag exists
	return cmd
}

// noteScope points at a scope that may be a slip. It is no error, since a decree may come before its actor or its record.
func noteScope(a *cli.App, d *authority.Decree) {
	if d.Effect == facts.Pass && d.Register+d.Action+d.Key+d.Actor+d.Rule+d.Digest == "" && d.Uses == nil && d.Until.IsZero() {
		a.NoteAfter("%s", reports.Line(fmt.Sprintf("writ: %s lifts %s in every register, for everyone, until it is repealed; --register, --key, --uses and --until narrow a decree",
			d.Name, strings.Join(d.Lifts, " and "))))
	}
	// The decree stands, also if the journal cannot be read from here.
	_ = a.View(func(s *kernel.Session) error {
		exists := func(register, key string) bool {
			return s.Facts().Record(register, s.Facts().Spell(register, key)).Count > 0
		}
		person, _, _ := strings.Cut(d.Actor, "/")
		if d.Actor != "" && !exists(kernel.Actors, d.Actor) && !exists(kernel.Actors, person) {
			a.NoteAfter("writ: no actor is enrolled as %q; check the spelling, since the decree covers only that name", d.Actor)
		}
		if d.Key != "" && !slices.ContainsFunc(s.Policy().RegisterNames(), func(r string) bool { return r == cmp.Or(d.Register, r) && exists(r, d.Key) }) {
			a.NoteAfter("writ: no record has the key %q yet; check the spelling, since the decree covers only that key", d.Key)
		}
		return nil
	})
}

func decreeRepealCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var reason string
	cmd := &cobra.Command{
		Use: "repeal NAME", Short: "End a decree", Args: cli.Arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := a.Rule(&f, "repealed the decree "+args[0], authority.Draft{Repeal: &authority.RepealDraft{Name: args[0], Reason: reason}})
			return err
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why, for the journal")
	return cmd
}

func decreeListCommand(a *cli.App) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the decrees that stand or are still to start", Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			var decrees []authority.Standing
			err := a.View(func(s *kernel.Session) (err error) {
				decrees, err = authority.Standings(s, func(*facts.Record) bool { return true })
				return err
			})
			if client := a.WithoutSnapshot(err); client != nil {
				decrees, err = client.Decrees(a.Ctx)
			}
			if err != nil {
				return err
			}
			return printDecrees(a, slices.DeleteFunc(decrees, func(d authority.Standing) bool { return !all && authority.Ended(d.Status) }))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also those that are repealed, expired, spent or lapsed")
	return cmd
}

func printDecrees(a *cli.App, decrees []authority.Standing) error {
	table := reports.NewTable(a.Out, "NAME", "EFFECT", "STATUS", "BY", "TERMS", "REASON")
	for _, d := range decrees {
		if !a.IsJSON() {
			table.Row(d.Name, string(d.Effect), d.Status, d.Author+" ("+d.Rung+")", decreeTerms(&d.Decree), d.Reason)
		} else if err := a.Emit(d); err != nil {
			return err
		}
	}
	if len(decrees) == 0 && !a.IsJSON() {
		a.Note("no decrees")
	}
	return table.Flush()
}

func decreeTerms(d *authority.Decree) string {
	var terms []string
	add := func(name, text string) {
		if text != "" {
			terms = append(terms, name+" "+text)
		}
	}
	add("register", d.Register)
	add("action", d.Action)
	add("key", d.Key)
	add("actor", d.Actor)
	add("rule", d.Rule)
	if d.Held > 0 {
		add("answers entry", strconv.FormatInt(d.Held, 10))
	} else {
		add("digest", reports.Clip(d.Digest, 12))
	}
	if terms == nil {
		terms = []string{"everything"}
	}
	if d.Effect == facts.Pass {
		add("lifts", strings.Join(d.Lifts, " and "))
	}
	if !d.From.IsZero() {
		add("from", cli.ShownTime(d.From))
	}
	if !d.Until.IsZero() {
		add("until", cli.ShownTime(d.Until))
	}
	if d.Uses != nil && d.Effect == facts.Pass {
		terms = append(terms, reports.Count(*d.Uses, "use")+" left")
	}
	return strings.Join(terms, ", ")
}
