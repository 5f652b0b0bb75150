package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

func (a *app) ratifyCommand() *cobra.Command {
	var f signerFlags
	var folder string
	cmd := &cobra.Command{
		Use:   "ratify",
		Short: "Put ./policies in force",
		Long: `Show what ./policies changes, approve it, and put it in force once it has the approvals that the outgoing
policy asks for. It never prompts. It exits 0 once the policy is in force, and 3 while approvals are missing.`,
		Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			incoming, err := workspace.Load(folder)
			if err != nil {
				return err
			}
			// This trial finds an index or a total that fails before anyone's approval is spent on it.
			if err := a.view(func(s *kernel.Session) error {
				if err := a.showChanges(s, incoming); err != nil {
					return err
				}
				return s.Adopt(incoming)
			}); err != nil {
				return err
			}
			return a.approve(&f, kernel.PolicyCanon, incoming.Digest(), func(s *kernel.Session, signer kernel.Signer, name, digest string) (kernel.Decision, error) {
				return authority.Approve(s, signer, name, digest, incoming.Bundle), nil
			})
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&folder, "policies", workspace.Policies, "the policies folder")
	return cmd
}

func (a *app) showChanges(s *kernel.Session, incoming *kernel.Policy) error {
	before, after := s.Policy().Bundle, incoming.Bundle
	files := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if before[file] != after[file] && !a.isJSON() {
			a.say("changed: %s", reports.Line(file))
		}
	}
	return nil
}
