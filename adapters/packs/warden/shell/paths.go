package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxMatches is the most files of one pattern that are reported beside the pattern itself.
const maxMatches = 100

// Touches reports one path that a file tool names, as Observe reports an operand. The touch says what is done.
func Touches(t Touch, name string, place Place) []Touch {
	w := newWalker(place)
	w.touchPath(newScope(place), t, place.withHome(name))
	return w.report.Touches
}

func (p Place) withHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return p.Home + name[1:]
	}
	return name
}

func (p Place) tempFolder() string { return cmp.Or(p.Temp, "/tmp") }

func (p Place) mayBeSecret(file string) bool {
	file += "/$"
	underHome, isUnder := strings.CutPrefix(file, p.Home)
	return slices.ContainsFunc(p.Secrets, func(part string) bool {
		if rest, fromHome := strings.CutPrefix(strings.TrimPrefix(part, "/"), "~"); fromHome {
			return isUnder && strings.HasPrefix(underHome, rest)
		}
		return strings.Contains(file, part)
	})
}

// touch reports an operand that may be a path.
func (w *walker) touch(s *scope, t Touch, operand string) {
	before, after, hasColon := strings.Cut(operand, ":")
	switch {
	case operand == "-" && t.How != Remove, operand == pipeFile:
	case t.How == Use && strings.ContainsAny(operand, " \t\n") && !path.IsAbs(operand):
		// It is a sentence or a program's text.
	case before == "file":
		w.touchPath(s, t, after)
	case strings.HasPrefix(after, "//") && t.How != Remove:
	case hasColon && t.How != Remove && !hasDrive(operand):
		// It may be host:path, revision:path or path:path.
		w.touchPath(s, t, operand)
		w.touchPath(s, Touch{How: Read, By: t.By}, before)
		w.touchPath(s, Touch{How: Read, By: t.By}, after)
	case s.windows:
		w.touchPath(s, t, w.place.withHome(strings.ReplaceAll(operand, `\`, "/")))
	default:
		w.touchPath(s, t, operand)
	}
}

func (w *walker) touchPath(s *scope, t Touch, name string) {
	// The files of a sealed container are copies of its image's.
	if name == "" || slices.Contains(s.aims, flagSealed) {
		return
	}
	for _, full := range s.resolve(name) {
		t := t
		t.Replaces = t.Replaces && path.Clean(full) != s.missing
		if s.elsewhere || isUnknown(full) {
			unsure := t
			unsure.Path, unsure.Unsure, unsure.Contained = path.Clean(plain(full)), true, s.contained
			w.addTouch(s, unsure)
			continue
		}
		w.touchLocal(s, t, full)
		if from, wasMoved := w.moved[path.Clean(full)]; wasMoved && t.How == Remove {
			w.touchLocal(s, t, from)
		}
		for _, match := range matches(full) {
			w.touchLocal(s, t, match)
		}
		if folder, leaf, isDeep := strings.Cut(full, "/**/"); isDeep && t.How == Remove && "**/"+leaf != someNames {
			w.removeNotable(s, Real(folder), leaf)
		}
	}
}

// noteMoves remembers where files came from, since removing them later loses what was there.
func (w *walker) noteMoves(s *scope, sources []string, target string) {
	for _, source := range sources {
		from, to := path.Clean(only(s.resolve(source), "$PWD")), path.Clean(only(s.resolve(target), "$PWD"))
		if s.isFolder(target) {
			to = path.Join(to, path.Base(from))
		}
		if strings.HasPrefix(from, w.place.Dir+"/") && !isUnknown(from) {
			w.moved[to] = cmp.Or(w.moved[from], from)
		}
	}
}

func (w *walker) removeNotable(s *scope, folder, leaf string) {
	for _, file := range w.place.Notable {
		if matched, _ := path.Match(leaf, path.Base(file)); matched && strings.HasPrefix(file, folder+"/") {
			w.addTouch(s, Touch{How: Remove, Path: file})
		}
	}
}

// touchLocal reports where a path leads, and its spelling too where a symbolic link makes the two differ.
func (w *walker) touchLocal(s *scope, t Touch, full string) {
	spelled, real := path.Clean(full), Real(full)
	if dir, last := path.Split(full); (t.How == Remove || t.How == Move) && last != "" && last != "." && last != ".." {
		// Removing a link leaves its target.
		real = path.Join(Real(dir), last)
	}
	t.Path = plain(real)
	if t.How == Write && !t.Alters || t.How == Use || strings.HasSuffix(t.By, "=") {
		t.Absent = plain(firstAbsent(real))
	}
	if info, err := os.Stat(real); err == nil && !info.Mode().IsRegular() {
		t.Replaces = false
	}
	if t.How == Remove || t.How == Move || t.Replaces || t.Alters {
		t.Born = bornIn(Real(w.place.tempFolder()), real)
	}
	w.addTouch(s, t)
	if spelled != real {
		w.addTouch(s, Touch{How: Read, Path: plain(spelled), By: t.By})
	}
}

// firstAbsent is empty for a path that exists, and for a pattern.
func firstAbsent(file string) (absent string) {
	for at := file; len(at) > 1 && !strings.ContainsAny(file, "*?["); at = path.Dir(at) {
		if _, err := os.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		absent = at
	}
	return absent
}

func bornIn(folder, file string) string {
	if rest, isInside := strings.CutPrefix(file, folder+"/"); isInside {
		entry, _, _ := strings.Cut(rest, "/")
		if at, isKnown := born(folder + "/" + entry); isKnown {
			return at.UTC().Format(time.RFC3339Nano)
		}
	}
	return ""
}

func (w *walker) addTouch(s *scope, t Touch) {
	if w.place.mayBeSecret(t.Path) {
		t.By, t.Into = plain(t.By), plainAll(s.into)
	} else {
		t.By = ""
	}
	if w.isNew(append([]string{"", string(t.How), t.Path, fmt.Sprint(t.Unsure, t.Replaces, t.Alters, t.Contained), t.By}, t.Into...)...) {
		w.report.Touches = append(w.report.Touches, t)
	}
}

// resolve gives a name's path from each folder that the shell may be in. It folds no "..", which may follow a link.
func (s *scope) resolve(name string) []string {
	if s.windows || hasDrive(name) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if hasDrive(name) {
		return []string{unknown("") + "/" + name}
	}
	if path.IsAbs(strings.TrimLeft(name, taint)) || strings.HasPrefix(strings.TrimLeft(name, taint), "$") && isUnknown(name) {
		return []string{name}
	}
	paths := make([]string, len(s.dirs))
	for i, dir := range s.dirs {
		paths[i] = dir + "/" + name
	}
	return paths
}

func (s *scope) isFolder(name string) bool {
	return strings.HasSuffix(name, "/") || exist(s.resolve(name+"/."))
}

// isFile also takes a folder, unless a branch or a tag has its name.
func (s *scope) isFile(name string) bool {
	return exist(s.resolve(name)) && (!s.isFolder(name) || !RepositoryOf(only(s.dirs, "$PWD")).hasRef(name))
}

// isBranch is true in any doubt.
func (s *scope) isBranch(name string) bool {
	dir, name := only(s.dirs, "$PWD"), name[strings.IndexByte(name, ':')+1:]
	return s.elsewhere || isUnknown(name+dir) || RepositoryOf(dir).hasRef(strings.TrimPrefix(name, "refs/heads/"))
}

// renamesOverBranch reports whether `git branch -M NAME` would replace a branch other than the one that it renames.
func (w *walker) renamesOverBranch(s *scope, in *invocation) bool {
	if in.name != "git branch" || !in.flagged("-M") || len(in.operands) != 1 || w.hasRun("git init") {
		return false
	}
	dir, ref := only(s.dirs, "$PWD"), "refs/heads/"+in.operands[0]
	if s.elsewhere || isUnknown(ref+dir) {
		return true
	}
	repository := RepositoryOf(dir)
	return repository.has(ref) && (!repository.isOn(ref) || w.hasRun("git checkout") || w.hasRun("git switch"))
}

func (w *walker) hasRun(name string) bool {
	return slices.ContainsFunc(w.report.Runs, func(run Run) bool { return slices.Contains(run.Names, name) })
}

// Real resolves the symbolic links in as much of an absolute path as exists. The names of devices and of the
// process's own files stay, since they would lead elsewhere in another process.
func Real(full string) string {
	clean := path.Clean(full)
	if strings.HasPrefix(clean, "/dev/") || strings.HasPrefix(clean, "/proc/") || len(full) > 4096 {
		return clean
	}
	for end := len(full); end > 0; end = strings.LastIndexByte(full[:end], '/') {
		if real, err := filepath.EvalSymlinks(full[:end]); err == nil {
			return path.Join(real, full[end:])
		}
	}
	return clean
}

// matches lists files that a pattern names now. As in a shell, only a dot matches a leading dot.
func matches(pattern string) []string {
	const maxWildFolders = 2
	if !strings.ContainsAny(pattern, "*?[") || strings.Contains(pattern, "**") ||
		strings.Count(pattern, "*/") > maxWildFolders {
		return nil
	}
	pattern = path.Clean(strings.ReplaceAll(pattern, "[!", "[^"))
	all, _ := filepath.Glob(pattern) // a shell takes a malformed pattern as a name
	var found []string
	for _, match := range all {
		if strings.Count(match, "/.") <= strings.Count(pattern, "/.") && len(found) < maxMatches {
			found = append(found, match)
		}
	}
	return found
}
