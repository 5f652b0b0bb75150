// Writ judges transitions by Rego and CEL policy, and journals the verdicts. `writ help` lists its commands.
package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	_ "time/tzdata" // a rule that names a time zone gets the same verdict on every machine

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/agentcmd"
	"github.com/writ-policy/writ/cmd/writ/internal/auditcmd"
	"github.com/writ-policy/writ/cmd/writ/internal/authoritycmd"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/cmd/writ/internal/judgecmd"
	"github.com/writ-policy/writ/cmd/writ/internal/packcmd"
	"github.com/writ-policy/writ/cmd/writ/internal/policycmd"
	"github.com/writ-policy/writ/cmd/writ/internal/readcmd"
	"github.com/writ-policy/writ/cmd/writ/internal/servercmd"
)

// The ballast is never touched, so it takes no memory. It puts off a long run's collections while its heap is small.
var ballast atomic.Pointer[[24 << 20]byte]

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(1200) // most runs end before the first collection
		runtime.AddCleanup(new([64]byte), func(percent int) {
			debug.SetGCPercent(percent)
			ballast.Store(new([24 << 20]byte))
		}, 300)
	}
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	a := cli.NewApp()
	if err := refuseStraySecrets(args); err != nil {
		a.Complain(err)
		return reports.ExitError
	}
	root := rootCommand(a, args)
	if slices.Equal(args, []string{"--version"}) {
		args = []string{"version"}
	} else if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		addCompletions(a, root)
	}
	root.SetArgs(args)
	root.SetOut(a.Out)
	err := root.Execute()
	err = cmp.Or(err, a.Out.Flush())
	a.Close()
	if err != nil {
		a.Complain(err)
		return reports.ExitError
	}
	return a.Exit
}

// groups lists first the commands that are run most often.
var groups = []cli.Group{
	judgecmd.Group, agentcmd.Group, readcmd.Group, policycmd.Group, authoritycmd.Group, auditcmd.Group, servercmd.Group, packcmd.Group,
}

func rootCommand(a *cli.App, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "writ",
		Short: "Writ lets nothing into a register that its policy has not passed.",
		Long: `Writ lets nothing into a register that its policy has not passed.

Start with "writ init". Exit codes: 0 pass, 1 refused or failed, 2 error, 3 held.

The manual:
  writ help tutorial    A first policy, its tests and a journal
  writ help glossary    The words that Writ uses
  writ help policy      Registers, rules, facts, indexes and totals
  writ help rego        Absent values, and what else differs from stock OPA
  writ help deadlines   Actions that Writ takes when they are due
  writ help changing    Renames, and a new policy under live records
  writ help authority   Actors, signatures, evidence gates, decrees and canon
  writ help logins      Logging in by OpenID Connect, for people and for jobs
  writ help ci          Policy tests, mutation, lint, review, and registers kept in git
  writ help files       The formats of transitions`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, operands []string) error {
			return cmp.Or(cli.RefuseRepeats(cmd, args), a.Begin(cmd, operands))
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.Store, "store", "", "the store: a file or a URL (default $WRIT_STORE, or .writ/journal.db)")
	root.PersistentFlags().StringVar(&a.Format, "format", "text", "text or json, and others where a command's help lists them")
	cobra.EnableCommandSorting = false
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.Title, Title: group.Title + ":"})
		found := false
		for _, build := range group.Commands {
			command := build(a)
			command.GroupID, found = group.Title, found || len(args) > 0 && command.Name() == args[0]
			root.AddCommand(command)
		}
		if found {
			break // building the others would only delay it
		}
	}
	root.AddCommand(versionCommand(a))
	addHelp(root)
	return root
}
