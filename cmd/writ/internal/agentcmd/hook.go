package agentcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

const maxHookRequest = 64 << 20

func hookCommand(a *cli.App) *cobra.Command {
	commands := []*cobra.Command{hookInstallCommand(a, true), hookInstallCommand(a, false), hookStatusCommand(a), hookExplainCommand(a)}
	for _, host := range hooks.Hosts() {
		commands = append(commands, hookHostCommand(a, host))
	}
	return cli.Parent("hook", "Judge an agent's tool calls before they run", commands...)
}

func hookHostCommand(a *cli.App, host hooks.Host) *cobra.Command {
	var folder string
	var limit time.Duration
	var protected []string
	var find bool
	cmd := &cobra.Command{
		Use: string(host), Short: "Answer one request of this host, from standard input", Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			debug.SetGCPercent(1000) // a usual call then ends before its first collection
			go policy.WarmPack("warden")
			answer, err := hooks.Within(a.Ctx, limit, func(ctx context.Context) (hooks.Answer, error) {
				return consult(a, ctx, host, folder, find, protected)
			})
			if err != nil {
				err = fmt.Errorf("the call is blocked, as Writ could not judge it: %w", err)
				answer = hooks.Answer{Verdict: facts.Error, Reason: err.Error()}
			}
			_, writeErr := a.Out.Write(host.Reply(answer.Verdict, answer.Reason, answer.Ask))
			return cmp.Or(err, writeErr)
		},
	}
	cmd.Flags().StringVar(&folder, "workspace", "", "the folder that holds policies/ (default: the store's, or the working folder)")
	cmd.Flags().BoolVar(&find, "find", false, "use the workspace that guards the folder where the host was started; pass every call if none does")
	cmd.MarkFlagsMutuallyExclusive("find", "workspace")
	cmd.Flags().StringArrayVar(&protected, "protect", nil, "an absolute path to guard as Writ's own, such as an unusual settings file (repeatable)")
	cmd.Flags().DurationVar(&limit, "timeout", 5*time.Second, "block the call if there is no verdict by then")
	return cmd
}

func consult(a *cli.App, ctx context.Context, host hooks.Host, folder string, find bool, protected []string) (hooks.Answer, error) {
	text, err := io.ReadAll(io.LimitReader(os.Stdin, maxHookRequest+1))
	if err != nil || len(text) > maxHookRequest {
		return hooks.Answer{}, cmp.Or(err, fmt.Errorf("the request is larger than the limit of %d MiB", maxHookRequest>>20))
	}
	request, err := host.Read(text, os.Getenv)
	if err != nil {
		return hooks.Answer{}, err
	}
	// After a time-out this goroutine goes on running, so it gets an App of its own.
	own := &cli.App{Ctx: ctx, Store: a.Store}
	defer own.Close()
	if find {
		guard, isGuarded, err := request.Guard()
		if err != nil || !isGuarded {
			return hooks.Answer{Verdict: facts.Pass}, err
		}
		folder, own.Store = guard.Workspace, cmp.Or(own.Store, guard.Store)
	}
	site, err := findSite(own, folder)
	if err != nil {
		return hooks.Answer{}, err
	}
	site.Files = append(site.Files, protected...)
	journal, err := own.Backend().OpenForHook()
	if err != nil {
		return hooks.Answer{}, err
	}
	return request.Consult(ctx, journal, site)
}

// findSite also names the store by an absolute path from then on.
func findSite(a *cli.App, folder string) (site hooks.Site, err error) {
	site, a.Store, err = hooks.FindSite(a.Location(), folder)
	return site, err
}

func hookExplainCommand(a *cli.App) *cobra.Command {
	var dir, root, agent string
	cmd := &cobra.Command{
		Use: "explain LINE", Short: "Show the class of each thing that a shell line would do", Args: cli.Arguments(1, 1),
		Long: `Show the class of each thing that a shell line would do, and exit as its verdict. The line is not run
and nothing is written. Where there is no store, the pack's defaults judge.`,
		RunE: func(_ *cobra.Command, args []string) error {
			named := a.Location() != workspace.DefaultStore
			site, siteErr := findSite(a, "")
			root, rootErr := filepath.Abs(cmp.Or(root, site.Workspace))
			dir, dirErr := filepath.Abs(cmp.Or(dir, root))
			if err := errors.Join(siteErr, rootErr, dirErr); err != nil {
				return err
			}
			request := &hooks.Request{Host: hooks.Claude, Agent: agent, Tool: "Bash", Input: value.Object{"command": args[0]},
				Dir: dir, Projects: []string{root}}
			explain := func(s *kernel.Session) error {
				e, err := request.Explain(s, site)
				if err != nil {
					return err
				}
				return printClasses(a, e)
			}
			if err := a.View(explain); named || !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			a.Note("writ: there is no store here, so the warden's defaults judge")
			defaults, err := hooks.Defaults()
			if err != nil {
				return err
			}
			return explain(kernel.NewSession(defaults))
		},
	}
	cmd.Flags().StringVar(&root, "root", "", "the agent's project (default: the workspace)")
	cmd.Flags().StringVar(&dir, "cwd", "", "the folder that the line starts in (default: the root)")
	cmd.Flags().StringVar(&agent, "agent", "agent", "the caller, whose floors count")
	return cmd
}

func printClasses(a *cli.App, e hooks.Explanation) error {
	var tally reports.Tally
	tally.Add(&kernel.Decision{Verdict: e.Verdict})
	a.Exit = tally.ExitCode()
	if a.IsJSON() {
		return a.Emit(e)
	}
	table := reports.NewTable(a.Out, "CLASS", "PART")
	for _, part := range e.Parts {
		table.Row(part.Class, part.What)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	a.Say("%s: %s", a.Palette.Verdict(e.Verdict, string(e.Verdict)), reports.Line(cmp.Or(e.Reason, "classified "+e.Class)))
	return nil
}
