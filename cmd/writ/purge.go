package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/kernel"
)

func (a *app) purgeCommand() *cobra.Command {
	var f signerFlags
	var reason string
	cmd := &cobra.Command{
		Use:   "purge REGISTER KEY",
		Short: "Erase one key's bodies for good",
		Long: `Erase one key's bodies, of every verdict, with their messages, salts, fields and index values, from the
store's files for good. State, actors, times, proofs, signatures and the record's share of each total stay.
It is an owner's signed and journaled act. Exports and backups that were made before keep what they have.`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if a.location().IsServer() {
				return remote.ErrNeedsStore
			}
			_, err := a.act(&f, fmt.Sprintf("purged %s/%s", args[0], args[1]), func(s *kernel.Session, owner kernel.Signer) (kernel.Decision, error) {
				return s.Purge(owner, args[0], args[1], reason)
			})
			return err
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why, for the journal")
	return cmd
}
