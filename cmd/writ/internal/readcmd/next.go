package readcmd

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

func nextCommand(a *cli.App) *cobra.Command {
	var in cli.InputFlags
	var ground cli.GroundFlags
	cmd := &cobra.Command{
		Use:   "next REGISTER KEY",
		Short: "Show the actions that are open to an actor now, and what the others lack",
		Long: `Try each action on a record, without a body, as if the actor had signed it, and show which are open.
The actor is by default the first owner.`,
		Args: cli.Arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Typed.Register = args[0]
			err := a.Ground(&ground, &in, func(s *kernel.Session) error {
				r, err := cli.RegisterOf(s.Policy(), args[0])
				if err != nil {
					return err
				}
				signer := kernel.Signer{Actor: in.As}
				if in.Sign != "" {
					if signer, err = in.Asked(s); err != nil {
						return err
					} else if signer.Actor == "" {
						return errors.New("this key is enrolled for no actor; name one with --as")
					}
				}
				actor := cmp.Or(signer.Actor, s.Head().Founder, "anyone")
				s.Advance(time.Time{})
				if !a.IsJSON() {
					sayStanding(a, r.Name, args[1], s.Facts().Record(r.Name, args[1]).State, actor)
				}
				return printOpenings(a, s.Next(r, args[1], actor))
			})
			if client := a.WithoutSnapshot(err); client != nil && ground.Policies == "" && len(ground.Facts) == 0 {
				return (&servedJournal{App: a, client: client}).next(args[0], args[1], in.As)
			}
			return err
		},
	}
	in.SignerFlags.Add(cmd)
	cmd.Flag("sign").Usage = "take the holder of the SSH key in this `file` as the actor, or say login or ssh-agent"
	ground.Add(cmd)
	return cmd
}

func sayStanding(a *cli.App, register, key, state, actor string) {
	a.Say("%s", reports.Line(register+"/"+key+" is "+state+"; for "+actor+":"))
}

func printOpenings(a *cli.App, openings []kernel.Opening) error {
	table := reports.NewTable(a.Out)
	for _, o := range openings {
		d := &o.Decision
		if d.Err != nil {
			return d.Err
		}
		if a.IsJSON() {
			if err := a.Emit(o); err != nil {
				return err
			}
			continue
		}
		var notes []string
		for _, f := range d.Findings {
			notes = append(notes, f.Rule+": "+f.Message)
		}
		if len(o.Needs) > 0 && d.Verdict != facts.Refuse {
			notes = append(notes, "the body needs "+strings.Join(o.Needs, ", "))
		}
		if len(o.Undecided) > 0 {
			notes = append(notes, "the body decides "+strings.Join(o.Undecided, ", "))
		}
		status := map[facts.Verdict]string{facts.Pass: "open", facts.Hold: "held", facts.Refuse: "refused"}[d.Verdict]
		table.Row("  "+o.Action, status, strings.Join(notes, "; "))
	}
	return table.Flush()
}
