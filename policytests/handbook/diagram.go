package handbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/policy"
)

// label is text for Mermaid, in which any character but the plainest is an entity.
func label(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r == ' ' && !strings.Contains(text, "direction") {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, "#%d;", r)
		}
	}
	return safe.String()
}

// diagram draws one arrow for all the actions between two states. An action that keeps any state has none.
func (w *page) diagram(r *policy.Register) {
	if len(r.States) == 1 {
		w.line("Its records have no states.")
		return
	}
	w.line("```mermaid\nstateDiagram-v2")
	ids := map[string]string{facts.NewState: "[*]"}
	for i, state := range r.States[1:] {
		ids[state] = fmt.Sprintf("s%d", i+1)
		w.line("    state \"%s\" as %s", label(state), ids[state])
	}
	for _, from := range r.Live() {
		for _, to := range r.States[1:] {
			var names []string
			for _, a := range r.Actions {
				if cmp.Or(a.To, from) == to && (a.From == nil && a.To != "" || slices.Contains(a.From, from)) {
					names = append(names, label(a.Name))
				}
			}
			if len(names) > 0 {
				w.line("    %s --> %s: %s", ids[from], ids[to], strings.Join(names, ", "))
			}
		}
	}
	for _, state := range r.Terminal {
		w.line("    %s --> [*]", ids[state])
	}
	w.line("```")
}
