package reports

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid is text for a label in a diagram, in which any character but the plainest is an entity.
func Mermaid(text string) string {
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
