package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/crypto/ssh"

	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/secrets"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// Verdicts returns the report that --format asks for.
func (a *App) Verdicts(w io.Writer) reports.Verdicts {
	switch a.Format {
	case "json":
		return reports.JSONVerdicts(w)
	case "text":
		return reports.TextVerdicts(w, a.Palette)
	}
	return reports.ReportedVerdicts(w, a.Format, cmp.Or(a.policies, workspace.Policies))
}

// WithoutEffect adds that nothing was done, where that is known.
func WithoutEffect(err error, done string) error {
	if errors.Is(err, facts.ErrOutcomeUnknown) {
		return err
	}
	return fmt.Errorf("%w\nnothing was %s", err, done)
}

const ShownWidth = 100

func ShownTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func ShownObject(object value.Object, erased bool) string {
	switch {
	case erased:
		return "(purged)"
	case len(object) == 0:
		return ""
	}
	return reports.Clip(value.Text(object), ShownWidth)
}

// Report prints a report as --format asks, and sets the exit code.
func (a *App) Report(r *reports.Report) error {
	a.Exit = r.ExitCode()
	if !a.IsJSON() {
		return r.Write(a.Out, a.Format, a.Palette)
	}
	for _, item := range r.Items {
		if err := a.Emit(item); err != nil {
			return err
		}
	}
	return nil
}

func Fingerprints(KeyTexts []string) string {
	var all []string
	for _, text := range KeyTexts {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text)); err == nil {
			text = ssh.FingerprintSHA256(key)
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func EmitAll[T any](a *App, rows []T) error {
	for _, row := range rows {
		if err := a.Emit(row); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) PrintAct(d *kernel.Decision, done string) error {
	var tally reports.Tally
	tally.Add(d)
	a.Exit = tally.ExitCode()
	switch {
	case a.IsJSON():
		return a.Emit(d)
	case d.Passed():
		a.Say("%s (entry %d)", reports.Line(done), d.Seq)
		if d.Moved > 0 {
			a.Say("made %s that this caused to be due", reports.Count(d.Moved, "move"))
		}
		for i := range d.Findings {
			a.Say("  %s", a.Palette.Finding(&d.Findings[i]))
		}
		return nil
	}
	_, err := a.Out.WriteString(a.Palette.Decision(d))
	return err
}

func (a *App) IsJSON() bool { return a.Format == "json" }

// Say prints a line of results; a failure to write shows when the output is flushed.
func (a *App) Say(format string, args ...any) { fmt.Fprintf(a.Out, format+"\n", args...) }

// Note prints a line that is not a result.
func (a *App) Note(format string, args ...any) {
	fmt.Fprintln(a.ErrOut, secrets.Hide(fmt.Sprintf(format, args...)))
}

// NoteAfter prints a note that follows the results so far.
func (a *App) NoteAfter(format string, args ...any) {
	_ = a.Out.Flush() // it fails again at the end
	a.Note(format, args...)
}

// Complain prints an error.
func (a *App) Complain(err error) {
	for line := range strings.Lines("writ: " + secrets.Hide(err.Error())) {
		a.Note("%s", reports.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
}

// Emit prints one line of JSON.
func (a *App) Emit(v any) error {
	if err := json.MarshalWrite(a.Out, v, json.Deterministic(true)); err != nil {
		return err
	}
	return a.Out.WriteByte('\n')
}

// Counted shows on a terminal how many of some items have been taken.
func Counted[T any](a *App, items iter.Seq2[T, error], what string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		progress := reports.NewProgress(a.ErrOut, what)
		defer progress.Clear()
		for item, err := range items {
			progress.Step()
			if !yield(item, err) {
				return
			}
		}
	}
}

// Printing shows how far a long output has got, unless that goes to the terminal itself.
func (a *App) Printing(what string) *reports.Progress {
	return reports.NewProgressBeside(os.Stdout, a.ErrOut, what)
}

// CountRecords shows on a terminal how far some work has got that goes through whole registers. The work prints nothing there.
func (a *App) CountRecords(s *kernel.Session, what string, work func() error) error {
	progress := reports.NewProgress(a.ErrOut, what)
	defer progress.Clear()
	defer s.OnStep(nil)
	s.OnStep(progress.Step)
	return work()
}

// Adopt has a session judge by another policy.
func (a *App) Adopt(s *kernel.Session, p *kernel.Policy) error {
	return a.CountRecords(s, "records worked out again", func() error { return s.Adopt(p) })
}
