package shell

import (
	"io/fs"
	"os"
	"path"
	"strings"
)

// touchTarget reports what a copy or a move writes over.
func (w *walker) touchTarget(s *scope, in *invocation, replace Touch, target string) {
	replace.Replaces = !in.flagged("-n", "--no-clobber", "--ignore-existing")
	w.touch(s, replace, target)
	w.noteMoves(s, in.texts(role(Move)), target)
	if !s.isFolder(target) && len(in.operands) <= 2 {
		return
	}
	for _, source := range in.texts(role(Read), role(Move), role(Name)) {
		// A folder takes each source under its own name.
		name := path.Base(source)
		if name != ".." {
			w.touch(s, replace, target+"/"+name)
		}
		if !replace.Replaces || s.elsewhere {
			continue
		}
		from := only(s.resolve(source), "$PWD")
		for _, folder := range append(matches(from), from) {
			into := target + "/" + path.Base(folder)
			if name == ".." || in.flagged("-T", "--no-target-directory") || in.name == "rsync" && strings.HasSuffix(source, "/") {
				into = target
			}
			for _, file := range filesInBoth(folder, only(s.resolve(into), "$PWD")) {
				w.touch(s, replace, into+"/"+file)
			}
		}
	}
}

// filesInBoth gives the first files that two folders both have, and looks only in the folders that both have.
func filesInBoth(from, to string) (files []string) {
	looked := 0
	// A folder that cannot be read cannot be copied either.
	_ = fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		looked++
		if looked > maxSearched || len(files) == maxMatches {
			return fs.SkipAll
		}
		_, absent := os.Lstat(to + "/" + name)
		switch {
		case err != nil:
		case entry.IsDir() && absent != nil:
			return fs.SkipDir
		case !entry.IsDir() && absent == nil:
			files = append(files, name)
		}
		return nil
	})
	return files
}
