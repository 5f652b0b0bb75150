package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/docs"
)

// addHelp adds the manual's pages as topics, so that the binary alone tells how to write a policy.
func addHelp(root *cobra.Command) {
	for topic, page := range map[string]string{
		"tutorial": docs.Tutorial, "glossary": docs.Glossary, "policy": docs.Policy, "rego": docs.Rego, "deadlines": docs.Deadlines, "changing": docs.Changing,
		"authority": docs.Authority, "logins": docs.Logins, "ci": docs.CI, "files": docs.Files,
	} {
		// Run as a command it fails, so that a script which takes it for one does not pass.
		cmd := &cobra.Command{Use: topic, Hidden: true, DisableFlagParsing: true, RunE: func(*cobra.Command, []string) error {
			return fmt.Errorf("%s is a page of the manual, not a command; `writ help %[1]s` prints it", topic)
		}}
		cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { cmd.Print(page) })
		root.AddCommand(cmd)
	}
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		out := cmd.OutOrStderr()
		var text strings.Builder
		cmd.SetOut(&text)
		err := usage(cmd)
		cmd.SetOut(out)
		if err == nil {
			_, err = io.WriteString(out, tidyUsage(text.String()))
		}
		return err
	})
}

// tidyUsage blanks what pflag puts after each switch, and keeps the columns.
func tidyUsage(text string) string {
	const noise = "[=true|false]"
	return strings.ReplaceAll(text, noise, strings.Repeat(" ", len(noise)))
}
