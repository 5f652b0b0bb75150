package packcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

// findMachine also names the store by an absolute path from then on.
func findMachine(a *cli.App) (fleet.Machine, hooks.Site, error) {
	site, store, err := hooks.FindSite(a.Location(), "")
	a.Store = store
	return fleet.Machine{Workspace: site.Workspace, Store: store}, site, err
}

// workspaceOf is for a command that also works with no home folder, and then looks at the current one.
func workspaceOf(a *cli.App) fleet.Machine {
	site, _, _ := hooks.FindSite(a.Location(), "")
	return fleet.Machine{Workspace: site.Workspace}
}

func loopName(args []string) string { return append(args, "default")[0] }

func armCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var limit int64
	var project, lease, host string
	cmd := &cobra.Command{
		Use: "arm [LOOP]", Short: "Let ticks take work from the board; it starts nothing itself", Args: cli.Arguments(0, 1),
		Example: "  writ fleet arm --host claude --cap 2\n  writ fleet tick --every 5s",
		RunE: func(cmd *cobra.Command, args []string) error {
			body := value.Object{"cap": limit, "project": nil, "lease_seconds": nil}
			if project != "" {
				body["project"] = project
			}
			if lease != "" {
				span, err := policy.ParseDuration(lease)
				if err != nil {
					return fmt.Errorf("--lease: %w", err)
				}
				body["lease_seconds"] = int64((span + time.Second - 1) / time.Second)
			}
			machine, site, err := findMachine(a)
			if err != nil {
				return err
			}
			name, isHosted := loopName(args), cmd.Flag("host").Changed
			d, err := a.Decide(&f, func(s *kernel.Session, signer kernel.Signer) (d kernel.Decision, err error) {
				if isHosted {
					body["host"], err = host, cmp.Or(a.Backend().NeedStore(), hooks.CheckStore(a.Location()), machine.CheckHost(a.Ctx, s, hooks.Host(host)))
				} else if fleet.NeedKeeping(s) == nil {
					body["host"] = nil
				}
				if err := cmp.Or(fleet.InForce(s), err); err != nil {
					return d, err
				}
				return s.SubmitSigned(signer, kernel.Transition{Register: fleet.Loops, Key: name, Action: "arm", Body: body}), nil
			})
			if err != nil {
				return err
			}
			if err := a.PrintAct(&d, "armed the loop "+name); err != nil || !d.Passed() || !isHosted {
				return err
			}
			return guard(a, hooks.Project{Host: hooks.Host(host), Site: site, Store: a.Store})
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&host, "host", "", "start claude, codex or gemini in a worktree, under the warden (default: the command in fleet.spawn)")
	cmd.Flags().Int64Var(&limit, "cap", 1, "the most tasks that it holds at once")
	cmd.Flags().StringVar(&project, "project", "", "take this project's tasks (default: those of no project)")
	cmd.Flags().StringVar(&lease, "lease", "", "give a task back once its agents have rested this long, such as 30m (default: never)")
	return cmd
}

func guard(a *cli.App, hook hooks.Project) error {
	changed, err := hook.Install()
	if err != nil {
		return fmt.Errorf("the loop starts nothing until `writ hook install %s` works: %w", hook.Host, err)
	}
	if changed {
		a.NoteAfter("installed the warden's hook for %s, in your own settings and in %s; commit that file", hook.Host, reports.Line(hook.Host.SettingsFile(hook.Site.Workspace)))
	}
	a.NoteAfter("`writ fleet tick --every 5s` starts the agents")
	return nil
}

func disbandCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	cmd := &cobra.Command{
		Use: "disband [LOOP]", Short: "End a loop; its agents and their claims stay", Args: cli.Arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := loopName(args)
			return operate(a, &f, "disbanded the loop "+name, kernel.Transition{Register: fleet.Loops, Key: name, Action: "disband"})
		},
	}
	f.Add(cmd)
	return cmd
}

func tickCommand(a *cli.App) *cobra.Command {
	var every time.Duration
	cmd := &cobra.Command{
		Use: "tick", Short: "Make one move for the armed loops: a reap, or else a spawn", Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			machine, _, err := findMachine(a)
			if err != nil {
				return err
			}
			journal, err := a.OpenJournal()
			if err != nil {
				return err
			}
			for previous := (fleet.Move{}); ; time.Sleep(every) {
				move, err := fleet.Tick(a.Ctx, journal, machine)
				if err == nil && move != previous {
					previous, err = move, cmp.Or(printMove(a, move), a.Out.Flush())
				}
				if every <= 0 {
					return err
				} else if err != nil {
					a.Note("writ: %s", reports.Line(err.Error()))
				}
			}
		},
	}
	cmd.Flags().DurationVar(&every, "every", 0, "go on ticking at this period, such as 15s")
	return cmd
}

func keepCommand(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use: "keep AGENT", Short: "Run an agent that a tick has spawned", Hidden: true, Args: cli.Arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			machine, _, machineErr := findMachine(a)
			journal, journalErr := a.OpenJournal()
			var dirErr error
			machine.Workspace, dirErr = os.Getwd()
			if err := cmp.Or(machineErr, journalErr, dirErr); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(a.Ctx, os.Interrupt, syscall.SIGTERM)
			defer stop()
			return fleet.Keep(ctx, journal, machine, args[0], os.Stdout)
		},
	}
}

func tetherCommand() *cobra.Command {
	var isLoose bool
	cmd := &cobra.Command{
		Use: "tether -- PROGRAM...", Short: "Run an agent or a gate, and end what it leaves behind", Hidden: true, Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return fleet.Tether(args, isLoose) },
	}
	cmd.Flags().BoolVar(&isLoose, "loose", false, "let it outlive its keeper, and its children outlive it if it ends well")
	return cmd
}

func stopCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var all bool
	cmd := &cobra.Command{
		Use: "stop AGENT|TASK...", Short: "End agents that a loop has started; their claims and worktrees stay",
		RunE: func(_ *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return errors.New("name the agents or the tasks to stop, or else say --all")
			}
			var decisions []kernel.Decision
			journal, outcome, err := updateBoard(a, &f, func(s *kernel.Session, signer kernel.Signer) (err error) {
				decisions, err = fleet.Halt(s, signer, args)
				return err
			})
			if err == nil && len(decisions) == 0 {
				a.Note("writ: no agent of a loop is running")
			}
			var tally reports.Tally
			for i := 0; err == nil && i < len(decisions); i++ {
				d := &decisions[i]
				outcome.Correct(d)
				tally.Add(d)
				if d.Passed() {
					err = fleet.AwaitEnd(a.Ctx, journal, d.Key)
				}
				if err == nil {
					err = a.PrintAct(d, "stopped "+d.Key)
				}
			}
			a.Exit = tally.ExitCode()
			return err
		},
	}
	f.Add(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "every agent that is running; an armed loop with room still starts others")
	return cmd
}

func printMove(a *cli.App, move fleet.Move) error {
	switch {
	case a.IsJSON():
		return a.Emit(move)
	case move.Kind == "spawn":
		a.Say("spawned %s for %s (entry %d)", reports.Line(move.Agent), reports.Line(move.Task), move.Seq)
	case move.Kind == "reap":
		a.Say("reaped %s from %s: %s (entry %d)", reports.Line(move.Task), reports.Line(move.Agent), move.Reason, move.Seq)
	default:
		a.Say("no move: %s", reports.Line(move.Reason))
	}
	return nil
}
