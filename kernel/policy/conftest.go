package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-policy/writ/kernel/policy/syntax"
)

// checkConftest finds the rules by which Conftest refuses, in a package that judges bodies, where no register leads to them.
func (l *loader) checkConftest(registers []*Register, onBody []string) {
	if len(onBody) == 0 {
		return
	}
	refuses, reached := regexp.MustCompile(refusingName), l.policy.RegoReached(registers...)
	for _, file := range l.policy.Bundle.files(regoKind) {
		module, _ := syntax.Rego(file, l.policy.Bundle[file]) // it has compiled
		path := module.Package.Path.String() + "."
		if !slices.ContainsFunc(onBody, func(deny string) bool { return strings.HasPrefix(deny, path) }) {
			continue
		}
		for _, rule := range module.Rules {
			at, name := Pos{file, rule.Location.Row}, rule.Head.Ref().StringPrefix().String()
			if refuses.MatchString(name) && !reached[at] {
				l.report(&Fault{at, fmt.Errorf("Conftest would refuse by %s%s, but no rule names it; add {id: %[2]s, deny: %[1]s%[2]s, input: body}", path, name)}) //nolint:staticcheck // Conftest is a name.
			}
		}
	}
}
