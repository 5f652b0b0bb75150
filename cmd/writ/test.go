package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/kernel/celexpr"
	"github.com/writ-policy/writ/policytests/suite"
)

func (a *app) testCommand() *cobra.Command {
	var folder, filter string
	cmd := &cobra.Command{
		Use:   "test [PATH…]",
		Short: "Run the policy tests",
		RunE: func(_ *cobra.Command, paths []string) error {
			go celexpr.Warm()
			project, err := suite.OpenProject(suite.Disk, folder)
			if err != nil {
				return err
			}
			tests, err := readTests(project, paths)
			if err != nil {
				return err
			}
			tests.Cases = slices.DeleteFunc(tests.Cases, func(c *suite.Case) bool { return !strings.Contains(c.Name, filter) })
			return a.report(tests.Run())
		},
	}
	cmd.Flags().StringVar(&folder, "policies", workspace.Policies, "the policies folder")
	cmd.Flags().StringVar(&filter, "run", "", "run only the tests whose name contains this")
	return cmd
}

// readTests reads the paths or, with none, the policytests folder beside the policies, which need not exist.
func readTests(project *suite.Project, paths []string) (*suite.Suite, error) {
	if len(paths) > 0 {
		return project.Read(paths)
	}
	tests, err := project.Read([]string{filepath.Join(project.Folder, "..", workspace.PolicyTests)})
	if errors.Is(err, fs.ErrNotExist) {
		return project.Read(nil)
	}
	return tests, err
}

// report prints a report as --format asks, and sets the exit code.
func (a *app) report(r *reports.Report) error {
	a.exit = r.ExitCode()
	if !a.isJSON() {
		return r.WriteText(a.out, a.palette)
	}
	for _, item := range r.Items {
		if err := a.emit(item); err != nil {
			return err
		}
	}
	return nil
}
