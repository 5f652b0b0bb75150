package shell

import (
	"regexp"
	"strings"
	"sync"
)

// sedFile finds the commands r and w, and the flag w of s. A name that ends as a substitution does is part of one.
var sedFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[;{\d$!]|/[gpiI]*) *([rRwW]) +(.*?)(/[gpiI\d]*(?:;.*)?)?$`)
})

// touchSedFiles reports the files that a script of sed names.
func (w *walker) touchSedFiles(s *scope, in *invocation) {
	for _, script := range in.texts(rolePattern) {
		if lower := strings.ToLower(script); !strings.Contains(lower, "r ") && !strings.Contains(lower, "w ") {
			continue
		}
		for _, found := range sedFile().FindAllStringSubmatch(script, -1) {
			switch {
			case found[3] != "":
			case strings.EqualFold(found[1], "r"):
				w.touch(s, Touch{How: Read, By: "sed"}, found[2])
			default:
				w.touch(s, Touch{How: Write, Replaces: true, By: "sed"}, found[2])
			}
		}
	}
}
