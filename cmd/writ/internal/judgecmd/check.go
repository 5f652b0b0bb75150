package judgecmd

import (
	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
)

func checkCommand(a *cli.App) *cobra.Command {
	var in cli.InputFlags
	var ground cli.GroundFlags
	var since sinceFlags
	var assumeSigned bool
	cmd := &cobra.Command{
		Use:   "check [FILE…]",
		Short: "Judge pending transitions, and write nothing",
		Long: `Judge pending transitions in order, each passed one visible to the next, and write nothing.
Files are JSON Lines, JSON, YAML, CSV or TSV; - is standard input.

With --since the files and folders are registers kept in git. Their rows at the merge base are the history, and must
all still be there; the added rows are judged by the policy at the merge base.

Formats: text, json, ` + reports.FormatsInWords,
		Annotations: map[string]string{cli.FormatsKey: reports.Formats},
		Example: `  writ check pending.jsonl
  writ check --register tasks --key t1 --action claim --as ann
  writ check --policies policies --facts history.jsonl pending.jsonl
  writ check --since origin/main --format github registers`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("since") || cmd.Flags().Changed("actor-is") {
				return checkSince(a, &since, &ground, &in, names, assumeSigned)
			}
			asRatified := ground.Policies == "" && len(ground.Facts) == 0
			check := func(s *kernel.Session) error {
				signer, err := in.Asked(s)
				if err != nil {
					return err
				}
				s.AssumeSigned = assumeSigned
				rows := in.Rows(s.Policy(), names, signer.Actor)
				if len(ground.Facts) == 0 && in.At == "" {
					rows = retimed(a, rows, timeOfCheck(s.Head().At))
				}
				if signer.Key != nil && s.Head().Origin == "" {
					s.AssumeSigned = true // there is no journal to sign for
				} else {
					rows = cli.Signed(rows, signer, s)
				}
				report := a.Verdicts(a.Out)
				submit := a.SubmitRows
				if asRatified && !s.AssumeSigned || a.Outlined() != nil {
					submit = a.Backend().CheckRows
				}
				var tally reports.Tally
				if err := submit(s, rows, reportRow(report, &tally)); err != nil {
					return err
				}
				a.Exit = tally.ExitCode()
				return report.Close(tally.String())
			}
			err := a.Ground(&ground, &in, check)
			if asRatified {
				return a.OrOutline(err, check)
			}
			return err
		},
	}
	in.Add(cmd)
	ground.Add(cmd)
	cmd.Flags().BoolVar(&assumeSigned, "assume-signed", false, "judge as if each enrolled actor had signed")
	cmd.Flags().StringVar(&since.revision, "since", "", "judge the rows added since the merge base with this git revision")
	cmd.Flags().StringArrayVar(&since.actors, "actor-is", nil, "with --since, refuse an added row in another name (repeatable)")
	return cmd
}
