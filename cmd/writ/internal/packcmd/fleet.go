package packcmd

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
)

func fleetCommand(a *cli.App) *cobra.Command {
	return cli.Parent("fleet", "Run a board of tasks, and the agents that work on it",
		boardCommand(a), attentionCommand(a), seenCommand(a), agentsCommand(a), searchCommand(a),
		taskCommand(a), agentCommand(a), assignCommand(a), unassignCommand(a), fleetImportCommand(a),
		armCommand(a), disbandCommand(a), tickCommand(a), stopCommand(a), logsCommand(a), keepCommand(a), tetherCommand(),
		floorCommand(a, "revoke", "Hold every call above a read, by an agent and its descendants", fleet.Revoke),
		floorCommand(a, "reinstate", "Lift an agent's floor, and say what still stands", fleet.Reinstate))
}

func boardCommand(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use: "board", Short: "Show the live tasks: ready, gated, claimed and blocked", Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.View(func(s *kernel.Session) error {
				board, err := fleet.ReadBoard(s)
				if err != nil {
					return err
				}
				if a.IsJSON() {
					return a.Emit(board)
				}
				printBoard(a, board)
				return nil
			})
		},
	}
}

func printBoard(a *cli.App, board *fleet.Board) {
	for _, loop := range board.Loops {
		a.Say("%s", reports.Line(fleet.LoopLine(loop)))
	}
	if board.Ceiling != nil {
		a.Say("spend %s of %s", fleet.Amount(board.Spend), fleet.Amount(*board.Ceiling))
	}
	if len(board.Tasks) == 0 {
		a.Say("no task is live; add one with `writ fleet task add ID TITLE`, or `writ fleet import`")
	}
	for _, column := range fleet.Columns() {
		if board.Counts[column] > 0 {
			a.Say("%s (%d)", a.Palette.Bold(column), board.Counts[column])
		}
		for _, task := range board.Tasks {
			if task.Column == column {
				a.Say("  %s", reports.Line(fleet.TaskLine(task)))
			}
		}
	}
}

func attentionCommand(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use: "attention", Short: "List the agents that wait for a person", Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.View(func(s *kernel.Session) error { return printAttention(a, s) })
		},
	}
}

func printAttention(a *cli.App, s *kernel.Session) error {
	waiting, err := fleet.Attention(s)
	if err != nil {
		return err
	}
	return printAgents(a, waiting, "nothing needs attention")
}

func printAgents(a *cli.App, agents []*fleet.Agent, none string) error {
	if a.IsJSON() {
		return cli.EmitAll(a, agents)
	}
	if len(agents) == 0 {
		a.Say("%s", none)
		return nil
	}
	table := reports.NewTable(a.Out, "AGENT", "STATE", "SIGNALS", "AGE", "MAIL", "SPEND", "TASK", "SAID")
	for _, agent := range agents {
		spend := fleet.Amount(agent.Spend)
		if agent.Spend == 0 && agent.Tokens > 0 { // its host has no price
			spend = reports.Count(agent.Tokens, "token")
		}
		table.Row(agent.Name, cmp.Or(agent.State, "-"), cmp.Or(strings.Join(agent.Signals, ","), "-"), fleet.Span(time.Since(agent.Since)),
			strconv.Itoa(agent.Mail), spend, cmp.Or(agent.Task, "-"), reports.Clip(agent.Said, cli.ShownWidth))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, agent := range agents {
		for _, held := range agent.Held {
			a.Say("%s waits for `writ answer %d pass|hold|refuse`: %s", reports.Line(agent.Name), held.Seq, reports.Line(held.Reason))
		}
	}
	return nil
}

func agentsCommand(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use: "agents [AGENT]", Short: "Show the agents, or one's descent, with spend rolled up", Args: cli.Arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.View(func(s *kernel.Session) error {
				tree, err := fleet.Tree(s, strings.Join(args, ""))
				if err == nil && len(tree) == 0 && len(args) > 0 {
					err = fleet.NoAgent(args[0])
				}
				if err != nil {
					return err
				}
				return printAgents(a, tree, "there is no agent")
			})
		},
	}
}

func searchCommand(a *cli.App) *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use: "search TEXT...", Short: "Find tasks, closed ones too, and agents: by id, then title, then body",
		RunE: func(_ *cobra.Command, args []string) error {
			return a.View(func(s *kernel.Session) error {
				hits, err := fleet.Search(s, strings.Join(args, " "))
				if err != nil {
					return err
				}
				if limit > 0 && uint(len(hits)) > limit {
					a.Note("writ: these are the first %d of %d; --limit 0 shows all", limit, len(hits))
					hits = hits[:limit]
				}
				if a.IsJSON() {
					return cli.EmitAll(a, hits)
				}
				table := reports.NewTable(a.Out, "KIND", "ID", "STATE", "BY", "MATCH", "TITLE")
				for _, hit := range hits {
					table.Row(hit.Kind, hit.ID, hit.State, cmp.Or(hit.Claimant, "-"), hit.In, hit.Title)
				}
				return table.Flush()
			})
		},
	}
	cmd.Flags().UintVar(&limit, "limit", 50, "the most rows to show, or 0 for all")
	return cmd
}
