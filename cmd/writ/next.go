package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

func (a *app) nextCommand() *cobra.Command {
	var in inputFlags
	var ground groundFlags
	cmd := &cobra.Command{
		Use:   "next REGISTER KEY",
		Short: "Show the actions that are open to an actor now, and what the others lack",
		Long: `Try each action on a record, without a body, as if the actor had signed it, and show which are open.
The actor is by default the first owner.`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			in.typed.Register = args[0]
			return a.ground(&ground, &in, func(s *kernel.Session) error {
				r, err := registerOf(s.Policy(), args[0])
				if err != nil {
					return err
				}
				actor := cmp.Or(in.as, s.Head().Founder, "anyone")
				if !a.isJSON() {
					a.say("%s", reports.Line(r.Name+"/"+args[1]+" is "+s.Facts().Record(r.Name, args[1]).State+"; for "+actor+":"))
				}
				return a.printOpenings(s.Next(r, args[1], actor))
			})
		},
	}
	cmd.Flags().StringVar(&in.as, "as", "", "the actor")
	ground.add(cmd)
	return cmd
}

func (a *app) printOpenings(openings []kernel.Opening) error {
	table := reports.NewTable(a.out)
	for _, o := range openings {
		d := &o.Decision
		if d.Err != nil {
			return d.Err
		}
		if a.isJSON() {
			if err := a.emit(struct {
				Action    string          `json:"action"`
				Open      bool            `json:"open"`
				Verdict   facts.Verdict   `json:"verdict"`
				Findings  []facts.Finding `json:"findings"`
				Needs     []string        `json:"needs,omitempty"`
				Undecided []string        `json:"undecided,omitempty"`
			}{o.Action, d.Passed(), d.Verdict, d.Findings, o.Needs, o.Undecided}); err != nil {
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
