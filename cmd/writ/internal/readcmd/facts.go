package readcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
)

func factsCommand(a *cli.App) *cobra.Command {
	var in cli.InputFlags
	var ground cli.GroundFlags
	var pending string
	cmd := &cobra.Command{
		Use:   "facts [--for FILE]",
		Short: "Print what rules can read, as one JSON document",
		Long: `Print the facts and the settings as one JSON document. With --for it also holds the record and the input
that the file's last transition is judged with, so that stock OPA reaches the same verdict over it.`,
		Example: `  writ facts --for pending.json > facts.json
  opa eval -d policies/tasks.rego -d facts.json 'data.tasks.blocked with input as data.input'`,
		Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.Ground(&ground, &in, func(s *kernel.Session) (err error) {
				progress := a.Printing("facts printed")
				defer progress.Clear()
				s.OnStep(progress.Step)
				if pending == "" {
					err = s.WriteFacts(a.Out)
				} else {
					err = writeDocumentFor(a, s, &in, pending)
				}
				if err == nil {
					a.Say("")
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&pending, "for", "", "a file of pending transitions")
	in.Add(cmd)
	ground.Add(cmd)
	return cmd
}

func writeDocumentFor(a *cli.App, s *kernel.Session, in *cli.InputFlags, name string) error {
	var last *files.Row
	for row, err := range in.Rows(s.Policy(), []string{name}, in.As) {
		if err != nil {
			return err
		}
		if last != nil {
			s.Submit(last.Transition)
		}
		last = &row
	}
	if last == nil {
		return fmt.Errorf("%s holds no transition", name)
	}
	return s.WriteDocument(a.Out, last.Transition)
}
