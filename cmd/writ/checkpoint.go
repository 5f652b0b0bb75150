package main

import (
	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/audit"
)

func (a *app) checkpointCommand() *cobra.Command {
	var f signerFlags
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the journal's size and root, signed, to keep somewhere else",
		Long: `Print a signed C2SP checkpoint of the journal as it stands. Keep it where the store's writers cannot
reach: "writ verify --checkpoint" then shows any later change to those entries, and any roll-back.`,
		Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.view(func(s *kernel.Session) error {
				signer, err := f.inAuthority(s)
				if err != nil {
					return err
				}
				checkpoint, err := audit.Checkpoint(s, signer.Key)
				if err != nil {
					return err
				}
				if head := s.Head(); a.isJSON() {
					return a.emit(struct {
						audit.Tree
						Checkpoint string `json:"checkpoint"`
						Verifier   string `json:"verifier,omitempty"`
					}{audit.Tree{Origin: head.Origin, Size: head.Size, Root: head.Root()}, string(checkpoint), audit.VerifierKey(head.Origin, signer.Key.PublicKey())})
				}
				_, err = a.out.Write(checkpoint)
				return err
			})
		},
	}
	f.add(cmd)
	return cmd
}

func (a *app) proveCommand() *cobra.Command {
	var f signerFlags
	var kept string
	cmd := &cobra.Command{
		Use: "prove SEQ", Short: "Print a proof that an entry is in the journal, which needs no store to check", Args: arguments(1, 1),
		Example: "  writ prove 42 > proof.json\n  writ verify proof.json",
		RunE: func(_ *cobra.Command, args []string) error {
			seq, err := parseSeq(args[0])
			if err != nil {
				return err
			}
			return a.view(func(s *kernel.Session) error {
				checkpoint, err := checkpointFor(s, &f, kept)
				if err != nil {
					return err
				}
				proof, err := audit.Prove(s, seq, checkpoint)
				if err != nil {
					return err
				}
				return a.emit(proof)
			})
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&kept, "checkpoint", "", "prove it against this checkpoint, which takes no key")
	return cmd
}

func checkpointFor(s *kernel.Session, f *signerFlags, file string) ([]byte, error) {
	if file != "" {
		checkpoints, err := readCheckpoints([]string{file})
		if err != nil {
			return nil, err
		}
		return checkpoints[0], nil
	}
	signer, err := f.inAuthority(s)
	if err != nil {
		return nil, err
	}
	return audit.Checkpoint(s, signer.Key)
}
