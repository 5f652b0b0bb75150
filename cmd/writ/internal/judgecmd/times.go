package judgecmd

import (
	"time"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
)

// retimed gives each row that has a time the one that judge returns, and prints each of its notes once.
func retimed(a *cli.App, rows cli.Rows, judge func(at time.Time) (_ time.Time, note string)) cli.Rows {
	noted := map[string]bool{}
	return func(yield func(files.Row, error) bool) {
		for row, err := range rows {
			if err == nil && !row.At.IsZero() {
				var note string
				row.At, note = judge(row.At)
				if !noted[note] {
					a.Note("writ: %s:%d: %s", reports.Line(row.Source), row.Line, note)
				}
				noted[note] = true
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

func timeOfAppend(time.Time) (time.Time, string) {
	return time.Time{}, "`at` is ignored, since append stamps its own time; `writ import` loads past history"
}

// timeOfCheck keeps a row from being judged before the entries that it would count.
func timeOfCheck(journalEnd time.Time) func(time.Time) (time.Time, string) {
	return func(at time.Time) (time.Time, string) {
		if at.Before(journalEnd) {
			return time.Time{}, "an `at` before the journal's last entry is ignored, as append would; to judge past history, give what came before it with --facts"
		}
		return at, "rows are judged at their `at`; append stamps its own time, so its verdicts may differ"
	}
}
