package shell

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var job = Place{Dir: "/w/job", Home: "/home/dev"}

// brief spells a report as "program args; ... | how path; ...", with ? after a path that is unsure.
func brief(r Report) string {
	var runs, touches []string
	for _, run := range r.Runs {
		program, _, _ := strings.Cut(run.Names[0], " ")
		runs = append(runs, strings.Join(append([]string{program}, run.Args...), " "))
	}
	for _, t := range r.Touches {
		touch := string(t.How) + " " + t.Path
		if t.Unsure {
			touch += "?"
		}
		touches = append(touches, touch)
	}
	return strings.TrimSpace(strings.Join(runs, "; ") + " | " + strings.Join(touches, "; "))
}

func TestObserve(t *testing.T) {
	for line, want := range map[string]string{
		``:                                   `|`,
		`cat a | sort > b 2>&1`:              `cat a; sort | read /w/job/a; write /w/job/b`,
		`echo "$(rm a)" '$(rm b)'`:           `rm a; echo ‹$rm› $(rm b) | remove /w/job/a`,
		`(cd /srv; rm a); rm b`:              `cd /srv; rm a; rm b | name /srv; remove /srv/a; remove /w/job/b`,
		`true || cd /srv; rm a`:              `true; cd /srv; rm a | name /srv; remove /srv/a; remove /w/job/a`,
		`for f in a ~/b; do rm $f; done`:     `rm a; rm /home/dev/b | remove /w/job/a; remove /home/dev/b`,
		`rm {a,../b} "$X/c" d/$Y`:            `rm a ../b ‹$X›/c d/‹$Y› | remove /w/job/a; remove /w/b; remove ‹$X›/c?; remove /w/job/d/‹$Y›?`,
		`d=a; if x; then d=b; fi; rm $d`:     `x; rm b | remove /w/job/b?`,
		`sudo -u x timeout 5 rm -f a`:        `sudo -u x; timeout 5; rm -f a | remove /w/job/a`,
		`sh -c 'rm "$1"' _ /a`:               `sh -c rm "$1" _ /a; rm /a | remove /a`,
		`eval cd /srv; rm a`:                 `eval; cd /srv; rm a | name /srv; remove /srv/a`,
		"sh <<'E'\nrm /a\nE":                 `sh; rm /a | remove /a`,
		"cat <<'E'\n$(rm /a)\nE":             `cat |`,
		`echo /a /b | xargs rm`:              `echo /a /b; xargs; rm /a /b | remove /a; remove /b`,
		`xargs rm`:                           `xargs; rm ‹$(stdin)› | remove ‹$(stdin)›?`,
		`find s -name '*.o' -exec rm {} +`:   `find s -name *.o; rm s/**/*.o | name /w/job/s; remove /w/job/s/**/*.o`,
		`grep -e .env -f list a`:             `grep -e .env -f list a | read /w/job/list; read /w/job/a`,
		`sed -i s/a/b/ c`:                    `sed -i s/a/b/ c | write /w/job/c`,
		`mv a b/`:                            `mv a b/ | move /w/job/a; write /w/job/b; write /w/job/b/a`,
		`git -C /r add a`:                    `git -C /r add a | read /r/a`,
		`ssh host rm /w/job/a`:               `ssh host; rm /w/job/a | remove /w/job/a?`,
		`f() { rm "$1"; }`:                   `rm ‹$1› | remove ‹$1›?`,
		`./ls`:                               `./ls; ls |`,
		`tool --config=c.ini "some words" d`: `tool --config=c.ini some words d | use /w/job/c.ini; use /w/job/d`,
	} {
		if r := Observe(line, job); brief(r) != want || r.Unread != "" {
			t.Errorf("%q:\n got %s (%s)\nwant %s", line, brief(r), r.Unread, want)
		}
	}
}

func TestNamesAndFlags(t *testing.T) {
	run := Observe(`A=1 git -c x=y push -uf --repo=r origin main`, job).Runs[0]
	if want := []string{"git push origin", "git push", "git"}; !slices.Equal(run.Names, want) {
		t.Errorf("names are %q, want %q", run.Names, want)
	}
	if want := []string{"-c", "-uf", "-u", "-f", "--repo", "A="}; !slices.Equal(run.Flags, want) {
		t.Errorf("flags are %q, want %q", run.Flags, want)
	}
}

func TestWhatCannotBeFollowedIsUnread(t *testing.T) {
	for name, line := range map[string]string{
		"open quote":   `echo "a`,
		"inner script": `sh -c 'if'`,
		"recursion":    `f() { f; f; }; f`,
		"doubling":     `a=xx; ` + strings.Repeat(`a=$a$a; `, 64),
		"nested loops": strings.Repeat(`for a in {a..z}; do `, 6) + `ls` + strings.Repeat(`; done`, 6),
		"brackets":     strings.Repeat(`$(`, 100_000),
		"length":       `echo ` + strings.Repeat(`a`, maxLine),
	} {
		if Observe(line, job).Unread == "" {
			t.Errorf("%s: the line counts as read", name)
		}
	}
	if got := brief(Observe("rm /a\necho \"b", job)); got != "rm /a | remove /a" {
		t.Errorf("before a fault: %s", got)
	}
}

func TestFilesOnDisk(t *testing.T) {
	dir, outside := Real(t.TempDir()), Real(t.TempDir())
	for _, name := range []string{"a.txt", ".hidden"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	place := Place{Dir: dir, Home: "/home/dev", Notable: []string{dir + "/deep/x.db"}}
	for line, want := range map[string]string{
		`rm link`:                     `remove D/link`,
		`rm link/`:                    `remove O; read D/link`,
		`touch link/new/file`:         `write O/new/file; read D/link/new/file`,
		`cat *t`:                      `read D/*t; read D/a.txt`,
		`cat *n`:                      `read D/*n`,
		`cat .h*`:                     `read D/.h*; read D/.hidden`,
		`cd absent; rm x`:             `name D/absent; remove D/x; remove D/absent/x`,
		`cd absent && rm x`:           `name D/absent; remove D/absent/x`,
		`find . -name '*.db' -delete`: `name D; remove D/**/*.db; remove D/deep/x.db`,
	} {
		_, got, _ := strings.Cut(brief(Observe(line, place)), "| ")
		if got = strings.NewReplacer(dir, "D", outside, "O").Replace(got); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestUsage(t *testing.T) {
	for name, notation := range shippedUsage() {
		if _, err := parseUsage(notation); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	place := job
	place.Usage = map[string]string{"zap": "remove --log=write", "typo": "remvoe"}
	if got := brief(Observe(`zap --log l /a`, place)); got != "zap --log l /a | write /w/job/l; remove /a" {
		t.Errorf("a workspace's usage gives %s", got)
	}
	if got := Observe(`typo /a`, place).Unread; !strings.Contains(got, `"remvoe"`) {
		t.Errorf("a wrong usage gives %q", got)
	}
}

func TestNoNestingHidesACommand(t *testing.T) {
	quoted := func(line string) string { return "'" + strings.ReplaceAll(line, "'", `'\''`) + "'" }
	plain := []string{"( @ )", "{ @; }", "ls && @", "@ || ls", "ls | { @; }", "echo \"$( @ )\"", "cat <( @ )", "x=$( @ )",
		"if ls; then @; fi", "while ls; do @; done", "for i in a; do @; done", "case a in a) @;; esac", "time { @; }"}
	scripts := []string{"sh -c @", "eval @", "sudo bash -lc @", "bash <<< @", "trap @ EXIT", "nohup env A=1 sh -c @",
		"find . -exec sh -c @ ';'", "xargs sh -c @"}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		line := "rm /a"
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(plain, scripts)), 1, 5).Draw(t, "forms") {
			if slices.Contains(scripts, form) {
				line = quoted(line)
			}
			line = strings.Replace(form, "@", line, 1)
		}
		if r := Observe(line, job); !strings.Contains(brief(r)+";", "remove /a;") {
			t.Fatalf("%s gives %s (%s)", line, brief(r), r.Unread)
		}
	})
}

func FuzzObserve(f *testing.F) {
	for _, line := range []string{`a=(1 2); echo ${a[@]:1} $((1/0))`, `find -exec`, `xargs -I`, `sh -s`, `cp -t`, `declare -x "$a"`,
		`printf %5 a`, `coproc ls`, `sudo -`, `for x; do :; done`, `source -- <<<a`, `Get-Item "a\"`, `$a = (b {`, `cmd /c "a | b" > c\d`,
		`python -c "p = (Path('a') / 'b').open('w'); os.system(['c', p]); .unlink("`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, run := range Observe(line, job).Runs {
			if len(run.Names) == 0 || isUnknown(strings.Join(run.Args, "")) {
				t.Errorf("%q gives %+v", line, run)
			}
		}
	})
}
