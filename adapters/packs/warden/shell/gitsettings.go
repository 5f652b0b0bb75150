package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// runnableSetting matches the names of git's settings whose value is a shell line.
// Few lines need it, so it is not compiled at start-up.
var runnableSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(core\.(pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|pager\..+|` +
		`diff\.external|diff\..+\.(command|textconv)|filter\..+\.(clean|smudge|process)|merge\..+\.driver|(diff|merge)tool\..+\.cmd)$`)
})

// followGitSettings reads what the settings of `git -c NAME=VALUE` would have git run.
func (w *walker) followGitSettings(s *scope, in *invocation, args []string) {
	for _, given := range in.values {
		if given.option != "-c" {
			continue
		}
		name, value, _ := strings.Cut(given.text, "=")
		if runnableSetting().MatchString(name) {
			w.script(s.child(), value, "")
		}
		if len(in.words) == 0 || !strings.EqualFold(name, "alias."+in.words[0]) {
			continue
		}
		line, isShell := strings.CutPrefix(value, "!")
		if !isShell {
			line = "git " + value
		}
		inner := s.child()
		inner.params = args[slices.Index(args, in.words[0])+1:]
		w.script(inner, line+` "$@"`, "")
	}
}
