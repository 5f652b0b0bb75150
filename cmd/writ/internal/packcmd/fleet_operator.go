package packcmd

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
)

// The commands here are an operator's. They sign as commands of authority do, so the warden refuses them to an agent.

// operate submits one transition of the fleet pack in the operator's name.
func operate(a *cli.App, f *cli.SignerFlags, done string, t kernel.Transition) error {
	_, err := a.Act(f, done, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		return s.SubmitSigned(signer, t), fleet.InForce(s)
	})
	return err
}

// updateBoard runs an operator's work in one transaction.
func updateBoard(a *cli.App, f *cli.SignerFlags, work func(*kernel.Session, kernel.Signer) error) (*kernel.Journal, remote.Outcome, error) {
	journal, signer, err := a.Authorize(f)
	if err != nil {
		return nil, remote.Outcome{}, err
	}
	outcome, err := a.Backend().Update(journal, func(s *kernel.Session) error { return work(s, signer) })
	return journal, outcome, err
}

func seenCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	cmd := &cobra.Command{
		Use: "seen AGENT", Short: "Quiet an agent's signals, but for mail and holds, and list what remains", Args: cli.Arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			var d *kernel.Decision
			journal, outcome, err := updateBoard(a, &f, func(s *kernel.Session, signer kernel.Signer) (err error) {
				d, err = fleet.See(s, signer, args[0])
				return err
			})
			if err != nil {
				return err
			}
			if d != nil {
				outcome.Correct(d)
				if !d.Passed() {
					return a.PrintAct(d, "")
				}
			}
			return journal.View(a.Ctx, func(s *kernel.Session) error { return printAttention(a, s) })
		},
	}
	f.Add(cmd)
	return cmd
}

func assignCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	cmd := &cobra.Command{
		Use: "assign ID AGENT", Short: "Claim a task for an agent, taking it from whoever holds it", Args: cli.Arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			var d kernel.Decision
			_, outcome, err := updateBoard(a, &f, func(s *kernel.Session, signer kernel.Signer) (err error) {
				d, err = fleet.Assign(s, signer, args[0], args[1])
				return err
			})
			if err != nil && !errors.Is(err, kernel.ErrNotAllPassed) {
				return err
			}
			outcome.Correct(&d)
			return a.PrintAct(&d, fmt.Sprintf("assigned %s to %s", args[0], args[1]))
		},
	}
	f.Add(cmd)
	return cmd
}

func unassignCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	cmd := &cobra.Command{
		Use: "unassign ID", Short: "Release a task, whoever holds it", Args: cli.Arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return operate(a, &f, "released "+args[0], kernel.Transition{Register: fleet.Tasks, Key: args[0], Action: "release"})
		},
	}
	f.Add(cmd)
	return cmd
}

func fleetImportCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var project string
	cmd := &cobra.Command{
		Use: "import FOLDER|FILE...", Short: "Put balls' task files on the board, all or none", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			balls, err := fleet.ReadBalls(args)
			if err != nil {
				return err
			}
			var done fleet.Imported
			if _, _, err := updateBoard(a, &f, func(s *kernel.Session, signer kernel.Signer) error {
				done, err = workspaceOf(a).Import(a.Ctx, s, signer, balls, project)
				return err
			}); err != nil {
				return err
			}
			if a.IsJSON() {
				return a.Emit(done)
			}
			a.Say("imported %s, %d claimed; %d already on the board", reports.Count(done.Created, "task"), done.Claimed, done.Skipped)
			return nil
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&project, "project", "", "the project that they belong to")
	return cmd
}

func floorCommand(a *cli.App, name, short string, change func(*kernel.Session, kernel.Signer, string, string) (*fleet.Receipt, error)) *cobra.Command {
	var f cli.SignerFlags
	var reason string
	cmd := &cobra.Command{
		Use: name + " AGENT", Short: short, Args: cli.Arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			var receipt *fleet.Receipt
			_, outcome, err := updateBoard(a, &f, func(s *kernel.Session, signer kernel.Signer) (err error) {
				receipt, err = change(s, signer, args[0], reason)
				for i := 0; err == nil && i < len(receipt.Decisions); i++ {
					err = receipt.Decisions[i].Err
				}
				return err
			})
			if err != nil {
				return err
			}
			for i := range receipt.Decisions {
				outcome.Correct(&receipt.Decisions[i])
			}
			return printReceipt(a, receipt)
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "the agent is "+name+"d", "why; the agent will read this")
	return cmd
}

func printReceipt(a *cli.App, r *fleet.Receipt) error {
	var tally reports.Tally
	for i := range r.Decisions {
		tally.Add(&r.Decisions[i])
		if !r.Decisions[i].Passed() && !a.IsJSON() {
			fmt.Fprint(a.Out, a.Palette.Decision(&r.Decisions[i]))
		}
	}
	if !r.Known {
		a.Note("writ: the journal has no recent call by %s or its kin; `writ show calls` lists the agents' names", reports.Line(r.Agent))
	}
	a.Exit = tally.ExitCode()
	if a.IsJSON() {
		return a.Emit(r)
	}
	if r.Standing {
		a.Say("%s is floored: every call above a read waits for an answer", reports.Line(r.Agent))
	} else {
		a.Say("%s is not floored", reports.Line(r.Agent))
	}
	for _, floor := range r.Floors {
		a.Say("  %s", reports.Line(fmt.Sprintf("%s of %s stands over %s: %s", floor.Name, floor.Author, cmp.Or(floor.Actor, "every agent"), floor.Reason)))
	}
	return nil
}
