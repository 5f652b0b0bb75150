package packcmd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/packs/fleet/headless"
	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// The commands here are an agent's own. They never sign unasked, so the warden lets an agent run them.

// A verb is a command that appends one transition, whose key is its first argument.
type verb struct {
	use, short, action string
	least, most        int
	// body is given the arguments after the key.
	body func(rest []string) (value.Object, error)
}

func verbCommand(a *cli.App, register string, v verb) *cobra.Command {
	var f cli.SignerFlags
	cmd := &cobra.Command{
		Use: v.use, Short: v.short, Args: cli.Arguments(v.least, v.most),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			t := kernel.Transition{Register: register, Key: args[0], Action: v.action}
			if v.body != nil {
				if t.Body, err = v.body(args[1:]); err != nil {
					return err
				}
			}
			d, err := submitWork(a, &f, t, func(*kernel.Session) {})
			if err != nil {
				return err
			}
			return a.PrintAct(&d, fmt.Sprintf("%s %s: it is %s", v.action, t.Key, d.State))
		},
	}
	f.Add(cmd)
	return cmd
}

// worker is the one whom the flags or a fleet's variable name, or else otherwise.
func worker(a *cli.App, f *cli.SignerFlags, otherwise string) (journal *kernel.Journal, signer kernel.Signer, err error) {
	if journal, err = a.OpenJournal(); err != nil {
		return nil, signer, err
	}
	if err := journal.View(a.Ctx, func(s *kernel.Session) error {
		signer, err = f.Asked(s)
		return cmp.Or(fleet.InForce(s), err)
	}); err != nil {
		return nil, signer, err
	}
	if signer.Actor = cmp.Or(signer.Actor, os.Getenv(hooks.AgentVariable), otherwise); signer.Actor == "" {
		return nil, signer, errors.New("say who acts, with --as NAME or " + hooks.AgentVariable)
	}
	return journal, signer, nil
}

// submitWork appends a transition in a worker's name. before sees the same transaction.
func submitWork(a *cli.App, f *cli.SignerFlags, t kernel.Transition, before func(*kernel.Session)) (d kernel.Decision, err error) {
	otherwise := ""
	if t.Register == fleet.Agents && t.Action != "mail" && t.Action != "read" {
		otherwise = t.Key
	}
	journal, signer, err := worker(a, f, otherwise)
	if err != nil {
		return d, err
	}
	return submitAs(a, journal, signer, t, before)
}

func submitAs(a *cli.App, journal *kernel.Journal, signer kernel.Signer, t kernel.Transition, before func(*kernel.Session)) (d kernel.Decision, err error) {
	machine := workspaceOf(a)
	outcome, err := a.Backend().Update(journal, func(s *kernel.Session) error {
		before(s)
		d = s.SubmitSigned(signer, machine.Anchor(a.Ctx, s.Policy(), t))
		return d.Err
	})
	outcome.Correct(&d)
	return d, err
}

func textBody(rest []string) (value.Object, error) {
	if len(rest) == 0 {
		return nil, nil
	}
	return value.Object{"text": rest[0]}, nil
}

func taskCommand(a *cli.App) *cobra.Command {
	commands := []*cobra.Command{
		taskFieldsCommand(a, verb{use: "add ID TITLE", short: "Put a task on the board", action: "create", least: 2, most: 2}),
		taskFieldsCommand(a, verb{use: "update ID [TITLE]", short: "Change a task; an empty value clears a field", action: "update", least: 1, most: 2}),
	}
	for _, v := range []verb{
		{"claim ID", "Take a task", "claim", 1, 1, nil},
		{"release ID", "Give a task back", "release", 1, 1, nil},
		{"comment ID TEXT", "Add a note to a task", "comment", 2, 2, textBody},
	} {
		commands = append(commands, verbCommand(a, fleet.Tasks, v))
	}
	return cli.Parent("task", "Add, claim, close and show tasks", append(commands, closeCommand(a), showTaskCommand(a))...)
}

func taskFieldsCommand(a *cli.App, v verb) (cmd *cobra.Command) {
	var blockers, tags []string
	v.body = func(rest []string) (value.Object, error) {
		body := value.Object{}
		if len(rest) > 0 {
			body["title"] = rest[0]
		}
		for _, name := range []string{"body", "parent", "project", "priority"} {
			if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
				body[name] = nil
			} else if flag.Changed {
				body[name] = flag.Value.String()
			}
		}
		if text, isGiven := body["priority"].(string); isGiven {
			var err error
			if body["priority"], err = value.ParseNumber(text); err != nil {
				return nil, fmt.Errorf("--priority takes a whole number, not %q", text)
			}
		}
		if cmd.Flag("tag").Changed {
			body["tags"] = tags
		}
		if cmd.Flag("blocker").Changed {
			list := []fleet.Blocker{}
			for _, blocker := range blockers {
				id, on, _ := strings.Cut(blocker, ":")
				list = append(list, fleet.Blocker{ID: id, On: cmp.Or(on, "claim")})
			}
			body["blockers"] = list
		}
		return body, nil
	}
	cmd = verbCommand(a, fleet.Tasks, v)
	cmd.Flags().String("body", "", "what is to be done")
	cmd.Flags().String("parent", "", "the task that it is part of")
	cmd.Flags().String("project", "", "the project, by which a loop chooses its work")
	cmd.Flags().String("priority", "", "a whole number; the lowest goes first")
	cmd.Flags().StringSliceVar(&blockers, "blocker", nil, "ID, which must close before this is claimed, or ID:close, before this closes (repeatable; replaces the list)")
	cmd.Flags().StringSliceVar(&tags, "tag", nil, "a tag (repeatable; replaces the list)")
	return cmd
}

func agentCommand(a *cli.App) *cobra.Command {
	var commands []*cobra.Command
	for _, v := range []verb{
		{"start AGENT [GOAL]", "Say that an agent is live", "start", 1, 2, startBody},
		{"stop AGENT [TEXT]", "Say that it has come to rest", "stop", 1, 2, textBody},
		{"notify AGENT [TEXT]", "Ask for a person's attention", "notify", 1, 2, textBody},
		{"budget AGENT [TEXT]", "Say that it has run out of budget", "budget", 1, 2, textBody},
		{"conflicted AGENT [TEXT]", "Say that its work does not merge", "conflicted", 1, 2, textBody},
		{"spend AGENT AMOUNT", "Add to its spend", "spend", 2, 2, spendBody},
		{"mail AGENT TEXT", "Send it a message", "mail", 2, 2, textBody},
		{"abandon AGENT", "Say that a stopped agent will not start again", "abandon", 1, 1, nil},
	} {
		commands = append(commands, verbCommand(a, fleet.Agents, v))
	}
	return cli.Parent("agent", "Report an agent's life, signals, spend and mail", append(commands, inboxCommand(a))...)
}

// startBody clears what a loop observed of an earlier process.
func startBody(rest []string) (value.Object, error) {
	body := value.Object{"machine": nil, "log": nil, "quiet_since": nil}
	if len(rest) > 0 {
		body["goal"] = rest[0]
	}
	return body, nil
}

func spendBody(rest []string) (value.Object, error) {
	number, err := value.ParseNumber(rest[0])
	if err != nil {
		return nil, fmt.Errorf("%q is not an amount, such as 0.25", rest[0])
	}
	return value.Object{"amount": number}, nil
}

func inboxCommand(a *cli.App) *cobra.Command {
	var f cli.SignerFlags
	var asHook bool
	cmd := &cobra.Command{
		Use: "read AGENT", Short: "Print an agent's unread mail to that agent, and mark it as read", Args: cli.Arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if asHook {
				return deliverMail(a, &f, args[0])
			}
			letters, d, err := takeMail(a, &f, args[0])
			switch {
			case err != nil:
				return err
			case !d.Passed():
				return a.PrintAct(&d, "")
			case a.IsJSON():
				return cli.EmitAll(a, letters)
			}
			for _, l := range letters {
				a.Say("%s: %s", reports.Line(l.From), reports.Line(l.Text))
			}
			return nil
		},
	}
	f.Add(cmd)
	cmd.Flags().BoolVar(&asHook, "hook", false, "answer a host's hook after a tool call, so that the model gets the mail")
	return cmd
}

func takeMail(a *cli.App, f *cli.SignerFlags, agent string) (letters []fleet.Letter, d kernel.Decision, err error) {
	d, err = submitWork(a, f, kernel.Transition{Register: fleet.Agents, Key: agent, Action: "read"}, func(s *kernel.Session) {
		letters = fleet.Unread(s.Facts().Record(fleet.Agents, agent))
	})
	return letters, d, err
}

// deliverMail never fails: a host would hide the call's own result, and mail that stays unread is shown to a person.
func deliverMail(a *cli.App, f *cli.SignerFlags, agent string) error {
	var call headless.Call
	var letters []fleet.Letter
	var d kernel.Decision
	err := json.NewDecoder(os.Stdin).Decode(&call)
	if err == nil && call.Subagent == "" {
		err = a.View(func(s *kernel.Session) error {
			letters = fleet.Unread(s.Facts().Record(fleet.Agents, agent))
			return s.Err()
		})
	}
	if err == nil && len(letters) > 0 {
		letters, d, err = takeMail(a, f, agent)
	}
	if err != nil {
		a.Complain(err)
	}
	if err != nil || !d.Passed() || len(letters) == 0 {
		return a.Emit(value.Object{})
	}
	var text strings.Builder
	for _, l := range letters {
		fmt.Fprintf(&text, "Mail from %s: %s\n", l.From, l.Text)
	}
	return a.Emit(call.Tell(text.String()))
}
