package hooks

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/facts/value"
)

const masked = "MASKED"

// A Mask finds one kind of secret value.
type Mask struct {
	// Pattern is a regular expression. Its groups are the secret; without any, its whole match is.
	Pattern string `json:"pattern"`
	// Hints are lower-case texts, one of which is in every match. A call with none skips the pattern.
	Hints []string `json:"hints"`
}

// A masker hides the secrets of one call. It works on the report and not on the line, so that a pattern which takes
// too much cannot hide a command from the parser.
type masker struct {
	patterns []*regexp.Regexp
	// values are hidden wherever they occur, since the report has them without the context that gave them away.
	values []string
}

// newMasker learns the secret values in a call's own texts, and in the runs that were read from them.
func newMasker(masks map[string]Mask, texts []string, runs string) (*masker, error) {
	own := strings.Join(texts, "\n")
	all := own + "\n" + runs
	lower := strings.ToLower(all)
	m := &masker{}
	for _, name := range slices.Sorted(maps.Keys(masks)) {
		mask := masks[name]
		if len(mask.Hints) > 0 && !slices.ContainsFunc(mask.Hints, func(h string) bool { return strings.Contains(lower, h) }) {
			continue
		}
		pattern, err := regexp.Compile(mask.Pattern)
		if err != nil {
			return nil, fmt.Errorf("the setting warden.masks.%s: %w", name, err)
		}
		if pattern.MatchString(all) {
			m.patterns = append(m.patterns, pattern)
		}
	}
	m.learn(own, runs)
	return m, nil
}

func (m *masker) learn(own, runs string) {
	const maxValues, longestWord = 256, 12
	var values []string
	note := func(secret string) { values = append(values, secret) }
	rest := m.inContext(own, note)
	m.inContext(runs, note)
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	values = slices.Compact(values)
	for _, v := range values[:min(len(values), maxValues)] {
		// With PASSWORD=secret, `kubectl get secret` must stay legible to the policy.
		isWord := len(v) < 4 || len(v) <= longestWord && !strings.ContainsAny(v, "0123456789")
		if !isWord || !strings.Contains(rest, v) && !strings.Contains(masked, v) {
			m.values = append(m.values, v)
		}
	}
}

// inContext hides what the patterns find, and tells found of each.
func (m *masker) inContext(text string, found func(string)) string {
	for _, pattern := range m.patterns {
		var result strings.Builder
		done := 0
		for _, spans := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if len(spans) > 2 {
				spans = spans[2:]
			}
			for span := range slices.Chunk(spans, 2) {
				if span[0] >= done && span[1] > span[0] && !isPath(text[span[0]:span[1]]) {
					found(text[span[0]:span[1]])
					result.WriteString(text[done:span[0]] + masked)
					done = span[1]
				}
			}
		}
		text = result.String() + text[done:]
	}
	return text
}

// isPath spares the last word of `grep password: app/.env`, which the policy must see.
func isPath(text string) bool {
	extension := path.Ext(text)
	return !strings.Contains(text, " ") && (strings.Contains(text, "/.") || extension == ".env" || extension == ".json" ||
		strings.Contains(text, "/") && len(extension) > 1 && len(extension) < 6 && extension == strings.ToLower(extension))
}

func (m *masker) text(text string) string {
	for _, v := range m.values {
		text = strings.ReplaceAll(text, v, masked)
	}
	return m.inContext(text, func(string) {})
}

func (m *masker) texts(texts []string) []string {
	result := make([]string, len(texts))
	for i, text := range texts {
		result[i] = m.text(text)
	}
	return result
}

// report hides the secrets in a report.
func (m *masker) report(r shell.Report) shell.Report {
	result := shell.Report{Runs: []shell.Run{}, Touches: []shell.Touch{}, Unread: m.text(r.Unread)}
	for _, run := range r.Runs {
		// Terms are split only now, since no mask would know the pieces of a secret.
		result.Runs = append(result.Runs, shell.Run{Names: m.texts(run.Names), Args: m.texts(run.Args), Flags: m.flags(run.Flags),
			Input: m.text(run.Input), Outline: m.text(run.Outline), Words: shell.Words(m.texts(run.Words)), Into: m.texts(run.Into)})
	}
	for _, touch := range r.Touches {
		touch.Path, touch.Absent, touch.By, touch.Into = m.text(touch.Path), m.text(touch.Absent), m.text(touch.By), m.texts(touch.Into)
		result.Touches = append(result.Touches, touch)
	}
	return result
}

// flags also drops the single letters of a bundle that held a secret, as -pSECRET does: they would spell it.
func (m *masker) flags(flags []string) []string {
	result, spelled := []string{}, ""
	for _, flag := range flags {
		if hidden := m.text(flag); hidden != flag {
			result, spelled = append(result, hidden), flag
		} else if len(flag) != 2 || !strings.Contains(spelled, flag[1:]) {
			result = append(result, flag)
		}
	}
	return result
}

// input hides the secrets in a tool's input, names of members included.
func (m *masker) input(input any) any {
	switch input := input.(type) {
	case string:
		return m.text(input)
	case []any:
		result := make([]any, len(input))
		for i, item := range input {
			result[i] = m.input(item)
		}
		return result
	case value.Object:
		result := value.Object{}
		for key, member := range input {
			result[m.text(key)] = m.input(member)
			if text, isScalar := scalar(member); isScalar && len(m.patterns) > 0 {
				if pair := assignment(key, text); m.text(pair) == m.text(assignment(key, masked)) {
					result[m.text(key)] = masked
				}
			}
		}
		return result
	}
	return input
}

// textsOf lists the texts in a tool's input. A short member also stands as name="value", for the patterns that go by name.
func textsOf(input any) (texts []string) {
	switch input := input.(type) {
	case string:
		return []string{input}
	case []any:
		for _, item := range input {
			texts = append(texts, textsOf(item)...)
		}
	case value.Object:
		for key, member := range input {
			if text, isScalar := scalar(member); isScalar {
				texts = append(texts, assignment(key, text))
			} else {
				texts = append(append(texts, key), textsOf(member)...)
			}
		}
	}
	return texts
}

func scalar(member any) (string, bool) {
	switch member := member.(type) {
	case string:
		return member, !strings.ContainsAny(member, "\"\n")
	case int64:
		return value.Text(member), true
	}
	return "", false
}

func assignment(key, text string) string { return key + `="` + text + `"` }
