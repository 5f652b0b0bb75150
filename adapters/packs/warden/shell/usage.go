package shell

import (
	_ "embed" // usage.txt
	"fmt"
	"slices"
	"strings"
	"sync"
)

//go:embed usage.txt
var usageText string

var shippedUsage = sync.OnceValue(func() map[string]string {
	table := make(map[string]string, 1024)
	for line := range strings.Lines(usageText) {
		if names, notation, found := strings.Cut(line, ":"); found && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				table[name] = notation
			}
		}
	}
	return table
})

// A role says what an argument is to its program. Each How is a role too. usage.txt explains them.
type role string

const (
	roleText     role = "text"
	rolePattern  role = "pattern"
	rolePatterns role = "patterns"
	roleData     role = "data"
	roleTarget   role = "target"
	roleMirror   role = "mirror"
	roleFolder   role = "folder"
	roleCommand  role = "command"
	roleScript   role = "script"
	roleLine     role = "line"
	roleReplace  role = "replace"
	roleEdit     role = "edit"
	roleOnly     role = "only"
	roleSkip     role = "skip"
	roleKind     role = "kind"
	roleBranch   role = "branch"
	roleCode     role = "code"
	roleOutput   role = "output"
	roleHanded   role = "handed"
)

func (r role) isPath() bool {
	return slices.Contains([]How{Name, Read, Use, Write, Move, Remove}, How(r))
}

func (r role) isFile() bool { return r.isPath() || r == roleReplace }

func (r role) isValid() bool {
	return r.isPath() || slices.Contains([]role{roleText, rolePattern, rolePatterns, roleData, roleTarget, roleMirror,
		roleFolder, roleCommand, roleScript, roleLine, roleReplace, roleEdit, roleOnly, roleSkip, roleKind, roleBranch, roleCode, roleOutput, roleHanded}, r)
}

// A usage says how one program reads its arguments.
type usage struct {
	options map[string]role
	// forms[0] holds unless a later one's flag is given.
	forms []form
}

type form struct {
	flags    []string
	operands []role
	traits   []string
}

var traits = []string{">input", ">some", ">names", "<orders", "<script", "@elsewhere", "@container", "@edits",
	"<file", "<paths", "<lines", "<tree", "-hidden", "-ignored", ".tasks", "/windows", "?launcher", "<code", "<sed", ">config", "@empties", ">output"}

func (w *walker) knows(name string) bool {
	_, isOwn := w.place.Usage[name]
	_, isShipped := shippedUsage()[name]
	return isOwn || isShipped
}

// usageOf looks a program or a subcommand up.
func (w *walker) usageOf(name string) (usage, bool) {
	notation, found := w.place.Usage[name]
	if !found {
		notation, found = shippedUsage()[name]
	}
	u, err := parseUsage(notation)
	if err != nil {
		w.giveUp(fmt.Errorf("the usage of %s is wrong: %w", name, err))
	}
	return u, found
}

func parseUsage(notation string) (usage, error) {
	u := usage{options: map[string]role{}}
	for i, clause := range strings.Split(notation, "; if ") {
		var f form
		if i > 0 {
			flags, rest, _ := strings.Cut(clause, ":")
			f.flags, clause = strings.Split(flags, "|"), rest
		}
		for _, token := range strings.Fields(clause) {
			names, value, hasRole := strings.Cut(token, "=")
			switch {
			case slices.Contains(traits, token):
				f.traits = append(f.traits, token)
			case hasRole && role(value).isValid(), !hasRole && token[0] == '-':
				for name := range strings.SplitSeq(names, "|") {
					u.options[name] = roleText
					if hasRole {
						u.options[name] = role(value)
					}
				}
			case role(token).isValid():
				f.operands = append(f.operands, role(token))
			default:
				return usage{forms: []form{{}}}, fmt.Errorf("%q is no role, option or trait", token)
			}
		}
		u.forms = append(u.forms, f)
	}
	return u, nil
}

// formFor picks the last form that the flags call for.
func (u usage) formFor(flags []string) form {
	for _, f := range slices.Backward(u.forms) {
		if slices.ContainsFunc(f.flags, func(flag string) bool { return slices.Contains(flags, flag) }) {
			return f
		}
	}
	return u.forms[0]
}

func (f form) has(trait string) bool { return slices.Contains(f.traits, trait) }

// roleAt gives the role of an operand, leaving out a role that an option has filled. The last role repeats; a
// target is the last operand of several.
func (f form) roleAt(index, count int, filled func(role) bool) role {
	roles := slices.DeleteFunc(slices.Clone(f.operands), func(r role) bool {
		return r == rolePattern && (filled(rolePattern) || filled(rolePatterns)) || r == roleTarget && filled(roleTarget)
	})
	if len(roles) == 0 {
		return role(Use)
	}
	if last := roles[len(roles)-1]; len(roles) > 1 && (last == roleTarget || last == roleMirror) {
		if index == count-1 && index > 0 {
			return last
		}
		roles = roles[:len(roles)-1]
	}
	return roles[min(index, len(roles)-1)]
}
