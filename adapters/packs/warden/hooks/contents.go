package hooks

import (
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/warden/shell"
)

// noteContents says what kind of text each file holds that may be secret and would be read.
func noteContents(touches []shell.Touch, settings Settings) error {
	for i, touch := range touches {
		if touch.How != shell.Read || touch.By == "" || touch.Unsure {
			continue
		}
		text, isWhole := readSmall(touch.Path)
		if !isWhole {
			continue
		}
		m, err := newMasker(settings.Masks, []string{text}, "")
		if err != nil {
			return err
		}
		holds := false
		for _, pattern := range m.patterns {
			for _, match := range pattern.FindAllStringSubmatch(text, -1) {
				secret := cmp.Or(strings.Join(match[1:], ""), match[0])
				holds = holds || !slices.Contains(settings.StandIns, strings.ToLower(secret))
			}
		}
		touches[i].Clean, touches[i].Holds, touches[i].Loose = !holds, holds, hasLooseLine(text)
	}
	return nil
}

func readSmall(name string) (text string, isWhole bool) {
	const largest = 256 << 10
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(name)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }() // it was only read
	read, err := io.ReadAll(io.LimitReader(file, largest))
	return string(read), err == nil && len(read) < largest
}

// hasLooseLine reports whether a text has a line that is no assignment, comment or heading, or a value of several lines.
func hasLooseLine(text string) bool {
	whole := regexp.MustCompile(`^\s*(#.*|\[.*\]|(export\s+)?[\w.-]+\s*=\s*(".*".*|'.*'.*|[^"'\s].*)?)?\s*$`)
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if !whole.MatchString(line) {
			return true
		}
	}
	return false
}
