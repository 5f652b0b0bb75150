package authoritycmd

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/policytests/tools/review"
)

func ratifyCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var folder string
	var acceptPurged bool
	var accepted []string
	cmd := &cobra.Command{
		Use:   "ratify",
		Short: "Put ./policies in force",
		Long: `Show what ./policies changes, approve it, and put it in force once it has the approvals that the outgoing
policy asks for. It never prompts. It exits 0 once the policy is in force, and 3 while approvals are missing.

It exits 1, and names the records, if a live record lacks a field that a rule now reads unguarded or would lose its
deadline, if a stored value would be misread, if a total, a gate or a decree would lose entries or its aim, or if a
setting, a data file, a condition or a record still holds a name that has changed. --accept with the digest that it
prints overrides that.`,
		Args: cli.Arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			incoming, err := workspace.Load(folder)
			if err != nil {
				return err
			}
			if err := a.View(func(s *kernel.Session) error {
				defer cli.Bound(s)()
				if err := showChanges(a, s, incoming, folder); err != nil {
					return err
				}
				// These two need the outgoing policy, which the search for harms may replace.
				uncountable := s.CheckCountable(incoming)
				ratifies := a.Backend().NeedStore() == nil && authority.WouldRatify(s, cmp.Or(f.As, s.Head().Founder), incoming)
				err := checkHarms(a, s, incoming, folder, accepted)
				if err == nil && !acceptPurged {
					err = uncountable
				}
				if err != nil || ratifies {
					return err
				}
				// This trial finds an index or a total that fails before anyone's approval is spent on it.
				return a.Adopt(s, incoming)
			}); errors.Is(err, errHarms) {
				return nil
			} else if err != nil {
				return err
			}
			return approve(a, &f, kernel.PolicyCanon, incoming.Digest(), func(s *kernel.Session, signer kernel.Signer, name, digest string) (d kernel.Decision, err error) {
				s.AcceptPurged = acceptPurged
				err = a.CountRecords(s, "records worked out again", func() error {
					d = authority.Approve(s, signer, name, digest, incoming.Bundle)
					return nil
				})
				return d, err
			})
		},
	}
	f.Add(cmd)
	cmd.Flags().StringVar(&folder, "policies", workspace.Policies, "the policies folder")
	cmd.Flags().BoolVar(&acceptPurged, "accept-purged", false, "go on though a new or changed index or total cannot count the records that were purged")
	cmd.Flags().StringArrayVar(&accepted, "accept", nil, "the digest of a change that is wanted though it harms live records (repeatable)")
	return cmd
}

// errHarms ends a ratification whose report has been printed.
var errHarms = errors.New("it would harm live records")

func checkHarms(a *cli.App, s *kernel.Session, incoming *kernel.Policy, folder string, accepted []string) error {
	if s.Policy().Digest() == incoming.Digest() {
		return nil
	}
	r, err := review.New(s.Policy(), incoming)
	if err != nil {
		return err
	}
	isAccepted := slices.Contains(accepted, r.Digest())
	var harms []reports.Item
	err = a.CountRecords(s, "records examined", func() (err error) {
		harms, err = review.Harms(s, incoming, isAccepted, pathIn(folder, incoming))
		return err
	})
	if err != nil || len(harms) == 0 || isAccepted && a.IsJSON() {
		return err
	}
	report := &reports.Report{Command: "writ ratify", Items: harms, Summary: "exactly this change has been accepted"}
	if isAccepted {
		return report.Write(a.Out, a.Format, a.Palette)
	}
	if err := a.Adopt(s, incoming); err != nil { // no acceptance would get past that
		return err
	}
	report.Summary = "nothing was ratified; if exactly that is wanted, add --accept " + r.Digest()
	err = a.Report(report)
	if a.IsJSON() {
		err = cmp.Or(err, a.Emit(r.Summary(accepted)))
	}
	return cmp.Or(err, errHarms)
}

func pathIn(folder string, p *kernel.Policy) func(file string) string {
	return func(file string) string {
		if p.Bundle.PackOf(file) != "" {
			return file
		}
		return filepath.Join(folder, file)
	}
}

// showChanges prints what `writ review` would of the policy in force and the incoming one, over the journal.
func showChanges(a *cli.App, s *kernel.Session, incoming *kernel.Policy, folder string) error {
	if a.IsJSON() || s.Policy().Digest() == incoming.Digest() {
		return nil
	}
	r, err := review.New(s.Policy(), incoming)
	if err == nil {
		err = r.Replay(cli.Counted(a, review.Journal(s), "entries replayed"))
	}
	if err != nil {
		return err
	}
	path := pathIn(folder, incoming)
	report := reports.Report{Items: append(r.Changes(true, path), r.FlipsByRule(true, path)...), Summary: r.Summary(nil).String()}
	return report.Write(a.Out, a.Format, a.Palette)
}
