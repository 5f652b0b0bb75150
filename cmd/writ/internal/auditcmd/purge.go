package auditcmd

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/audit"
	"github.com/writ-policy/writ/kernel/policy"
)

func purgeCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var reason string
	var dryRun, unverified, acceptStuck bool
	cmd := &cobra.Command{
		Use:   "purge REGISTER KEY",
		Short: "Erase one key's bodies for good",
		Long: `Erase one key's bodies, of every verdict, with their messages, salts and fields, from the store's files for
good. The record keeps its place in indexes and totals under digests, so lookups answer as before. It is an
owner's signed and journaled act. --dry-run says what will go and what will stay.`,
		Example: "  writ purge customers c17 --dry-run\n  writ purge customers c17 --reason 'Asked to be forgotten'",
		Args:    cli.Arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := a.Backend().NeedStore(); err != nil {
				return err
			}
			// An erased entry cannot be judged again, so a wrong verdict on it would be hidden for good.
			if !unverified {
				if _, err := verifyJournal(a, nil, audit.Options{}); errors.Is(err, fs.ErrNotExist) {
					return err
				} else if err != nil {
					return unrecovered(a, "", err, "nothing was purged, since that could hide it (--unverified purges all the same)")
				}
			}
			if !acceptStuck {
				if err := a.View(func(s *kernel.Session) error { return checkMoves(s, args[0], args[1]) }); err != nil {
					return err
				}
			}
			if dryRun {
				return a.View(func(s *kernel.Session) error { return previewPurge(a, s, &f, args[0], args[1], reason) })
			}
			var plan *kernel.PurgePlan
			d, err := a.Act(&f, fmt.Sprintf("purged %s/%s", args[0], args[1]), func(s *kernel.Session, owner kernel.Signer) (d kernel.Decision, err error) {
				if plan, err = s.PlanPurge(args[0], args[1]); err != nil {
					return d, err
				}
				s.SkipVerify = true // it has been verified, or the owner does without
				return s.CarryOut(owner, plan, reason)
			})
			if err == nil && d.Passed() {
				for _, line := range whatStays(a, plan) {
					a.NoteAfter("writ: this stays: %s", line)
				}
				return a.Location().DropSearchIndex()
			}
			return err
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why, for the journal, which keeps it for ever")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would go and what would stay, and change nothing")
	cmd.Flags().BoolVar(&unverified, "unverified", false, "purge without verifying the journal first")
	cmd.Flags().BoolVar(&acceptStuck, "accept-stuck", false, "purge though a move that is still to come could then not be made")
	return cmd
}

// checkMoves follows a record's deadline, and those that it leads to, and finds a total that would fail on one.
func checkMoves(s *kernel.Session, register, key string) error {
	r, _ := s.Policy().Register(register) // the purge reports it
	if r == nil || !r.HasDeadlines {
		return nil
	}
	s.Advance(time.Time{})
	due := s.Facts().Record(register, key).Due
	if due == nil || due.At.Before(time.Now()) { // that one is stuck already
		return nil
	}
	for coming := []*policy.Action{r.Action(due.Action)}; len(coming) > 0; coming = coming[1:] { // they have no cycle
		for _, total := range r.Totals {
			if slices.Contains(total.On, coming[0].Name) && (total.By.ReadsErasable() || total.Sum.ReadsErasable()) {
				return fmt.Errorf("%s is still to come for %s, and the total %s needs its fields then; purge it after that, or add --accept-stuck",
					coming[0].Name, reports.Line(register+"/"+key), total.ID)
			}
		}
		coming = append(coming, slices.DeleteFunc(r.DueActions(), func(next *policy.Action) bool { return !slices.Contains(r.DueFrom(next), coming[0].To) })...)
	}
	return nil
}

// previewPurge takes no key: it asks what the order would get if its actor signed it.
func previewPurge(a *cli.App, s *kernel.Session, f *cli.SignerFlags, register, key, reason string) error {
	plan, err := s.PlanPurge(register, key)
	if err != nil {
		return err
	}
	asked, err := f.Asked(s)
	if err != nil {
		return err
	}
	if asked.Actor == "" {
		asked.Actor = s.Head().Founder
	}
	s.AssumeSigned = true
	d, err := s.CarryOut(kernel.Signer{Actor: asked.Actor}, plan, reason)
	switch {
	case err != nil:
		return err
	case d.Err != nil:
		return d.Err
	case !d.Passed():
		return a.PrintAct(&d, "")
	case a.IsJSON():
		return a.Emit(plan)
	}
	a.Say("A purge of %s would erase:", reports.Line(plan.Register+"/"+plan.Key))
	a.Say("  the record's fields, and the bodies, salts and messages of %s", listedEntries(plan.Entries))
	if len(plan.Messages) > 0 {
		a.Say("  on other keys, the messages that quote them or rest on them, of %s", listedEntries(plan.Messages))
	}
	a.Say("These would stay:")
	a.Say("  the key itself, its state, and each entry's action, actor, id, time, verdict, rule ids and signature")
	if len(plan.Indexes) > 0 {
		a.Say("  a digest of each of its values in the indexes: %s", strings.Join(plan.Indexes, ", "))
	}
	if len(plan.Totals) > 0 {
		a.Say("  its amounts, with a digest of each group that its data named, in the totals: %s", strings.Join(plan.Totals, ", "))
	}
	for _, line := range whatStays(a, plan) {
		a.Say("  %s", line)
	}
	a.Say("  exports, proofs and backups that were made before")
	a.Say("Someone who can guess a value can confirm it from its digest. An index or a total with a new expression")
	a.Say("cannot be worked out from what was erased. Nothing was changed.")
	return nil
}

func whatStays(a *cli.App, plan *kernel.PurgePlan) (lines []string) {
	add := func(seqs []int64, what string) {
		if len(seqs) > 0 {
			lines = append(lines, what+", in "+listedEntries(seqs))
		}
	}
	add(plan.Sharing, "texts that other keys have too")
	add(plan.Quoting, "texts that other keys' bodies or the policy quote")
	add(plan.Rulings, "the decrees and answers about it, with their reasons and the digests of what they answered")
	if plan.Format1 != 0 {
		lines = append(lines, fmt.Sprintf("the names of its groups in totals, which the purge of format 1 in entry %d signed for", plan.Format1))
	}
	for _, file := range a.Location().DamagedCopies() {
		lines = append(lines, "whatever "+reports.Line(file)+" holds, until you delete it")
	}
	return lines
}

// listedEntries counts entries, and names the first few.
func listedEntries(seqs []int64) string {
	if len(seqs) == 0 {
		return "0 entries"
	}
	return reports.Count(len(seqs), "entry") + ": " + firstSeqs(seqs)
}
