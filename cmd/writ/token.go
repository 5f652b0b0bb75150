package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

func (a *app) tokenCommand() *cobra.Command {
	return parent("token", "Create, list and revoke the tokens that a server admits", a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
}

// hasTokens fails for a policy that was ratified before std had the register.
func hasTokens(s *kernel.Session) error {
	r, err := s.Policy().Register(kernel.Tokens)
	if err == nil && (r == nil || !r.Builtin) {
		return errors.New("the policy in force is older than tokens; run `writ ratify` first")
	}
	return err
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var f signerFlags
	var via string
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Print a new token, once",
		Long: `Print a new token, once; the journal keeps only its SHA-256. Its holder can read the whole journal through
a server, and submit as NAME or under NAME/. An enrolled actor must still sign.`,
		Example: "  writ token create ci\n  writ token create laptop --via hooks",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			secret := authority.NewSecret()
			d, err := a.decide(&f, func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
				if err := hasTokens(s); err != nil {
					return kernel.Decision{}, err
				}
				return authority.CreateToken(s, signer, args[0], via, secret), nil
			})
			switch {
			case err != nil:
				return err
			case !d.Passed():
				return a.printAct(&d, "")
			case a.isJSON():
				return a.emit(struct {
					authority.Token
					Seq    int64  `json:"seq"`
					Secret string `json:"token"`
				}{authority.Token{Name: args[0], State: d.State, Via: via}, d.Seq, secret})
			}
			a.note("created a token for %s (entry %d); it is shown only this once", reports.Line(args[0]), d.Seq)
			a.say("%s", secret)
			return nil
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&via, "via", "", "the adapter that it may claim to be, such as hooks")
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the tokens", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.view(func(s *kernel.Session) (err error) {
				table := reports.NewTable(a.out, "NAME", "STATE", "VIA", "CREATED", "BY")
				for record := range s.Facts().Records(kernel.Tokens) {
					if token, created := authority.TokenOf(record), record.LastOf("create"); a.isJSON() {
						err = errors.Join(err, a.emit(token))
					} else if created != nil {
						table.Row(token.Name, token.State, token.Via, shownTime(created.At), created.Actor)
					}
				}
				return errors.Join(err, table.Flush())
			})
		},
	}
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	var f signerFlags
	cmd := &cobra.Command{
		Use: "revoke NAME", Short: "End a token at once, on every server", Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := a.act(&f, "revoked the token of "+args[0], func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
				return authority.RevokeToken(s, signer, args[0]), nil
			})
			return err
		},
	}
	f.add(cmd)
	return cmd
}
