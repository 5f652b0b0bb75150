package shell

import (
	"path"
	"slices"
	"strings"
)

var (
	// taskRunners run each operand as a task of its own.
	taskRunners = []string{"make", "gmake", "just", "task", "rake", "gradle", "gradlew", "mvn", "mvnw"}
	// scriptRunners all run the scripts of package.json.
	scriptRunners = []string{"npm", "pnpm", "yarn", "bun"}
)

// addSpellings reports a run again under each of the workspace's own names that it is another spelling of.
func (w *walker) addSpellings(s *scope, run Run, in *invocation, form form, spelled string) {
	if len(w.place.Named) == 0 {
		return
	}
	program, _, _ := strings.Cut(in.name, " ")
	names := []string{w.nameOfScript(spelled, in.words)}
	// With -n before its script, a shell only checks it.
	if len(in.operands) > 0 && (form.has("<file") || form.has("<script") && in.has(role(Read))) && (!form.has("<script") || !comesBefore(run.Args, "-n", in.operands[0])) {
		names = append(names, w.nameOfScript(in.operands[0], in.operands[1:]))
	}
	if slices.Contains(taskRunners, program) {
		for _, task := range in.operands {
			names = append(names, program+" "+task)
		}
	}
	if slices.Contains(scriptRunners, program) {
		names = append(names, packageScriptNames(program, slices.Concat(in.words, in.rest))...)
	}
	for _, name := range names {
		if slices.Contains(w.place.Named, name) && !slices.Contains(run.Names, name) {
			w.addRun(s, Run{Names: []string{name}, Args: run.Args, Flags: append(slices.Clip(run.Flags), flagPath), Input: run.Input})
		}
	}
}

func comesBefore(args []string, one, other string) bool {
	at := slices.Index(args, one)
	return at >= 0 && at < slices.Index(args, other)
}

// nameOfScript gives the narrowest of the workspace's names that fits a script and the words after it, or none.
func (w *walker) nameOfScript(file string, words []string) string {
	if !strings.ContainsAny(file, "/.") {
		return ""
	}
	for _, after := range append(subcommands("", words), "") {
		for _, name := range []string{"./" + path.Clean(file), path.Clean(file), path.Base(file)} {
			if slices.Contains(w.place.Named, name+after) {
				return name + after
			}
		}
	}
	return ""
}

func packageScriptNames(program string, words []string) (names []string) {
	words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") })
	if len(words) > 0 && (words[0] == "run" || words[0] == "run-script") {
		words = words[1:]
	} else if program == "npm" {
		return nil
	}
	if len(words) == 0 {
		return nil
	}
	for _, runner := range scriptRunners {
		names = append(names, runner+" run "+words[0])
	}
	if program != "npm" {
		names = append(names, program+" "+words[0])
	}
	return names
}
