package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

func (a *app) canonCommand() *cobra.Command {
	return parent("canon", "Propose, approve, list and verify canonical texts",
		a.canonApproveCommand("propose", "Propose a text; the proposer's approval counts"),
		a.canonApproveCommand("approve", "Approve a text that was proposed"), a.canonListCommand(), a.canonVerifyCommand())
}

// digestOf is that of a file's bytes or, for a folder, of the policy in it.
func digestOf(name string) (string, error) {
	file := os.Stdin
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		bundle, err := workspace.Gather(name)
		return bundle.Digest(), err
	} else if name != "-" {
		if file, err = os.Open(name); err != nil {
			return "", err
		}
		defer file.Close()
	}
	hash := sha256.New()
	_, err := io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

var errInForce = errors.New("it is in force already")

func (a *app) canonApproveCommand(verb, short string) *cobra.Command {
	var f signerFlags
	var digest string
	cmd := &cobra.Command{
		Use: verb + " NAME FILE", Short: short, Long: short + ". It exits 0 once the text is ratified, and 3 while approvals are missing.",
		Args: arguments(1, 2),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if (len(args) == 2) == (digest != "") {
				return errors.New("name the text once: by its file, or with --sha256")
			} else if len(args) == 2 {
				if digest, err = digestOf(args[1]); err != nil {
					return err
				}
			}
			return a.approve(&f, args[0], strings.ToLower(digest), func(s *kernel.Session, signer kernel.Signer, name, digest string) (kernel.Decision, error) {
				if verb == "approve" && !authority.Proposed(s, name, digest) {
					return kernel.Decision{}, fmt.Errorf("nobody has proposed %s with the digest %s; `writ canon list` shows the proposals", name, digest)
				}
				return authority.Approve(s, signer, name, digest, nil), nil
			})
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&digest, "sha256", "", "the text's digest, in place of its file")
	return cmd
}

// approve runs an approval, unless that digest is the ratified one.
func (a *app) approve(f *signerFlags, name, digest string, work func(s *kernel.Session, signer kernel.Signer, name, digest string) (kernel.Decision, error)) error {
	d, err := a.act(f, fmt.Sprintf("ratified %s as %.12s", name, digest), func(s *kernel.Session, signer kernel.Signer) (kernel.Decision, error) {
		if authority.Ratified(s, name) == digest {
			return kernel.Decision{}, errInForce
		}
		return work(s, signer, name, digest)
	})
	if a.noteApprovals(&d); !errors.Is(err, errInForce) {
		return err
	}
	if a.isJSON() {
		return a.emit(canonStatus{Name: name, SHA256: digest})
	}
	a.say("%s %.12s is in force already", reports.Line(name), digest)
	return nil
}

type canonStatus struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256,omitempty"`
	Seq    int64  `json:"seq,omitzero"`
	// Proposals holds, by digest, who has approved it.
	Proposals map[string][]string `json:"proposals,omitempty"`
}

func (a *app) canonListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List each canon's ratified digest, and the proposals that wait", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.view(func(s *kernel.Session) (err error) {
				table := reports.NewTable(a.out, "NAME", "SHA256", "STATUS")
				for record := range s.Facts().Records(kernel.Canon) {
					status := canonStatus{Name: record.Key, SHA256: authority.Ratified(s, record.Key), Proposals: map[string][]string{}}
					var digests []string
					for _, e := range authority.Proposals(s, record.Key) {
						digest, _ := e.Body["sha256"].(string)
						if status.Proposals[digest] == nil {
							digests = append(digests, digest)
						}
						if !slices.Contains(status.Proposals[digest], e.Actor) {
							status.Proposals[digest] = append(status.Proposals[digest], e.Actor)
						}
					}
					last := record.LastOf("ratify")
					if last != nil {
						status.Seq = last.Seq
					}
					if a.isJSON() {
						err = errors.Join(err, a.emit(status))
						continue
					}
					if last != nil {
						table.Row(status.Name, status.SHA256, fmt.Sprintf("ratified %s (entry %d)", shownTime(last.At), last.Seq))
					}
					for _, digest := range digests {
						table.Row(status.Name, digest, "proposed; approved by "+strings.Join(status.Proposals[digest], ", "))
					}
				}
				return errors.Join(err, table.Flush())
			})
		},
	}
}

func (a *app) canonVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify NAME FILE", Short: "Tell whether a file is the ratified text; exit 1 if not", Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			digest, err := digestOf(args[1])
			if err != nil {
				return err
			}
			return a.view(func(s *kernel.Session) error {
				result := struct {
					Name     string `json:"name"`
					SHA256   string `json:"sha256"`
					Ratified string `json:"ratified"`
					Matches  bool   `json:"matches"`
				}{Name: args[0], SHA256: digest, Ratified: authority.Ratified(s, args[0])}
				if result.Matches = digest == result.Ratified; !result.Matches {
					a.exit = reports.ExitRefused
				}
				switch name, file := reports.Line(args[0]), reports.Line(args[1]); {
				case a.isJSON():
					return a.emit(result)
				case result.Matches:
					a.say("%s is the ratified %s", file, name)
				case result.Ratified == "":
					a.say("%s is not ratified: there is no ratified %s", file, name)
				default:
					a.say("%s is not the ratified %s: its digest is %s, not %s", file, name, digest, result.Ratified)
				}
				return nil
			})
		},
	}
}
