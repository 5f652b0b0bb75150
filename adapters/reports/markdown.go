package reports

import (
	"fmt"
	"io"
	"strings"
)

// maxMarkdown keeps a report within the 65,536 characters of a pull request's comment.
const maxMarkdown = 60_000

func (r *Report) writeMarkdown(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "### %s\n\n%s\n\n", r.Command, Markdown(r.Summary))
	left := 0
	for _, item := range r.Items {
		if item.Level == Passed {
			continue
		}
		entry := "- " + joined(" ", "**"+item.word()+"**", Code(item.place()), Markdown(joined(": ", item.Name, item.Message))) + "\n"
		if item.Detail != "" {
			entry += Fenced("  ", "", item.Detail)
		}
		if text.Len()+len(entry) > maxMarkdown {
			left++
		} else {
			text.WriteString(entry)
		}
	}
	if left > 0 {
		fmt.Fprintf(&text, "- and %d more, which `--format json` lists\n", left)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// backticks is a run of them that is longer than any in the text.
func backticks(text string) string {
	run := "`"
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

// Fenced is lines of text as a code block of Markdown.
func Fenced(indent, language, text string) string {
	fence := indent + "``" + backticks(text)
	block := fence + language + "\n"
	for line := range strings.Lines(text) {
		block += strings.TrimRight(indent+Line(strings.TrimSuffix(line, "\n")), " ") + "\n"
	}
	return block + fence + "\n"
}

// Code is text as a code span of Markdown, on one line.
func Code(text string) string {
	if text == "" {
		return ""
	}
	fence := backticks(text)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + Line(text) + fence
}

// Markdown is text that Markdown shows as it is, on one line. A word that a forge would make a link or a
// mention of, whatever is escaped in it, becomes a code span.
func Markdown(text string) string {
	words := strings.Split(strings.TrimSpace(Line(text)), " ")
	for i, word := range words {
		if strings.ContainsAny(word, "@#") || strings.Contains(word, "://") || strings.Contains(strings.ToLower(word), "www.") {
			words[i] = Code(word)
			continue
		}
		var escaped strings.Builder
		for at, r := range word {
			startsBlock := i == 0 && strings.ContainsRune("-+=.)", r) && strings.Trim(word[:at], "0123456789") == ""
			if startsBlock || strings.ContainsRune("\\`*_[]<>&~$|", r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		words[i] = escaped.String()
	}
	return strings.Join(words, " ")
}
