package auditcmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/audit"
)

func exportCommand(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "export",
		Short: "Print the whole journal as JSON Lines",
		Long:  `Print a snapshot of the whole journal as JSON Lines, while others may append. With "writ restore" it is the backup.`,
		Args:  cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			progress := a.Printing("entries exported")
			defer progress.Clear()
			return a.OnSnapshot(func(tx facts.Tx) error { return audit.Export(tx, a.Out, progress.Step) })
		},
	}
}

// writing runs work in a transaction of a store whose journal may be damaged or still to come.
func writing(a *cli.App, store facts.Store, what string, work func(tx facts.Tx, step func()) error) error {
	tx, err := store.Write(a.Ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	progress := reports.NewProgress(a.ErrOut, what)
	defer progress.Clear()
	if err := work(tx, progress.Step); err != nil {
		return err
	}
	return tx.Commit()
}

func restoreCommand(a *cli.App) *cobra.Command {
	var checkpointFiles []string
	var replace, another bool
	cmd := &cobra.Command{
		Use: "restore EXPORT", Short: "Make a new store from an export, verifying it as it goes", Args: cli.Arguments(1, 1),
		Example: "  writ export > backup.jsonl\n  writ restore backup.jsonl --store copy.db\n  writ restore backup.jsonl --replace",
		RunE: func(_ *cobra.Command, args []string) error {
			checkpoints, err := readCheckpoints(checkpointFiles)
			if err != nil {
				return err
			}
			export, err := openText(a, args[0])
			if err != nil {
				return err
			}
			var earlier audit.Outline
			if replace {
				earlier = outlineOf(a)
			}
			var report *audit.Report
			if err := restore(a, replace, func(tx facts.Tx, step func()) (err error) {
				report, err = audit.Restore(export, tx, audit.Options{Checkpoints: checkpoints, Step: step})
				if err == nil && earlier.Origin != "" && earlier.Origin != report.Origin && !another {
					return fmt.Errorf("the store holds the journal %s, and this is an export of %s (--another-journal replaces it all the same)", earlier.Origin, report.Origin)
				}
				return err
			}); err != nil {
				return unrecovered(a, args[0], err, "nothing was restored")
			}
			if earlier.Origin == report.Origin {
				noteLosses(a, earlier, outlineOf(a))
			}
			return printReport(a, "restored", report)
		},
	}
	cmd.Flags().StringArrayVar(&checkpointFiles, "checkpoint", nil, "a checkpoint that it must be consistent with (repeatable)")
	cmd.Flags().BoolVar(&replace, "replace", false, "take the place of the journal that the store holds, whose entries are lost")
	cmd.Flags().BoolVar(&another, "another-journal", false, "with --replace: go on though the store holds a journal of another origin")
	return cmd
}

// outlineOf is empty for a store that is missing or cannot be read, which is what a restore is for.
func outlineOf(a *cli.App) (outline audit.Outline) {
	store, err := a.Location().Open(a.Ctx)
	if err != nil {
		return outline
	}
	defer func() { _ = store.Close() }()
	if tx, err := store.Read(a.Ctx); err == nil {
		defer tx.Rollback()
		outline, _ = audit.OutlineOf(tx)
	}
	return outline
}

func noteLosses(a *cli.App, earlier, now audit.Outline) {
	if earlier.Size > now.Size {
		a.NoteAfter("writ: the journal that this replaced had %s more", reports.Count(earlier.Size-now.Size, "entry"))
	}
	for record, times := range earlier.Purges {
		if times > now.Purges[record] {
			a.NoteAfter("writ: the export is older than a purge of %s; purge it again", reports.Line(record))
		}
	}
}

func restore(a *cli.App, replace bool, work func(tx facts.Tx, step func()) error) error {
	const what = "entries restored"
	if !replace {
		err := a.Location().Fill(a.Ctx, func(store facts.Store) error { return writing(a, store, what, work) })
		if errors.Is(err, workspace.ErrTaken) {
			return fmt.Errorf("%w (--replace takes its place)", err)
		}
		return err
	}
	progress := reports.NewProgress(a.ErrOut, what)
	kept, err := a.Location().Replace(a.Ctx, func(tx facts.Tx) error { return work(tx, progress.Step) })
	progress.Clear()
	if kept != "" {
		a.Note("writ: the damaged store's files are kept as %s*", kept)
	}
	if errors.Is(err, facts.ErrTracesRemain) {
		a.Note("writ: the earlier journal is replaced; %v", err)
		return nil
	}
	return err
}

// unrecovered reports a failed restore or rebuild, and that it had no effect where that is known.
func unrecovered(a *cli.App, exportName string, err error, noEffect string) error {
	if errors.Is(err, facts.ErrOutcomeUnknown) {
		return err
	}
	return audited(a, exportName, fmt.Errorf("%w; %s", err, noEffect))
}

func rebuildCommand(a *cli.App) *cobra.Command {
	var acceptLoss bool
	cmd := &cobra.Command{
		Use: "rebuild", Short: "Derive the records, indexes and totals afresh from the entries", Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			store, err := a.OpenStore()
			if err != nil {
				return err
			}
			var tree audit.Tree
			if err := writing(a, store, "entries folded", func(tx facts.Tx, step func()) (err error) {
				tree, err = audit.Rebuild(tx, acceptLoss, step)
				return err
			}); err != nil {
				return unrecovered(a, "", err, "nothing was changed")
			}
			if a.IsJSON() {
				return a.Emit(tree)
			}
			a.Say("rebuilt the records, indexes and totals from %s", reports.Count(tree.Size, "entry"))
			return nil
		},
	}
	cmd.Flags().BoolVar(&acceptLoss, "accept-loss", false, "go on though the journal's last entries are gone")
	return cmd
}
