package warden

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// A disk is a home, a project and a temporary folder that exist. The lines of these tests are only classified.
type disk struct {
	*testing.T
	site    hooks.Site
	session *kernel.Session
}

func newDisk(t *testing.T, files map[string]string) disk {
	top := shell.Real(t.TempDir())
	d := disk{t, hooks.Site{Home: top + "/home", Workspace: top + "/job", Temp: top + "/tmp"}, kernel.NewSession(must(pack()))}
	must(exec.Command("git", "init", d.site.Workspace).Output())
	files["../tmp/theirs/a"] = ""
	for name, text := range files {
		d.write(name, text)
	}
	return d
}

func (d disk) write(name, text string) {
	file := filepath.Join(d.site.Workspace, name)
	must(0, os.MkdirAll(filepath.Dir(file), 0o755))
	must(0, os.WriteFile(file, []byte(text), 0o644))
}

// expect journals each call, which is a line or else a tool's name and its input.
func (d disk) expect(agent string, want facts.Verdict, calls ...string) {
	d.Helper()
	for _, call := range calls {
		r := bash(call)
		if tool, input, isTool := strings.Cut(call, ` {"`); isTool {
			r = request(tool, must(value.Parse([]byte(`{"`+input))))
		}
		r.Agent, r.Dir = agent, d.site.Workspace
		d.session.Advance(time.Now())
		got := d.session.Submit(must(r.Transition(must(hooks.SettingsOf(must(pack()).Settings)), d.site)))
		if got.Verdict != want {
			d.Errorf("%s: want %s, got %s %s (%v)", call, want, got.Verdict, hooks.Reason(&got), got.Err)
		}
	}
}

func TestASearchIsRefusedOnlyIfItWouldShowASecret(t *testing.T) {
	d := newDisk(t, map[string]string{"app/.env": "# TODO rotate\nAPI_KEY=abc\n", "app/.env.example": "SAMPLE=1\n", "src/a.go": "API_KEY",
		"local/.env": "IGNORED=1\n", ".gitignore": "local/.env\n"})
	d.expect("a", facts.Refuse,
		`grep -rn API_KEY .`, `grep -R api_key -i`, `grep -r 'NONE\|API' app`, `grep -rE 'NONE|API' a*`, `grep -rv NONE .`, `grep -r "$X" .`,
		`grep -r -A1 TODO .`, `grep -r IGNORED .`, `cd src && grep -r API ..`, `rg --hidden API_KEY`, `rg -uu IGNORED`, `git grep API_KEY`,
		`find . -type f -exec grep API_KEY {} +`, `find . -type f | xargs cat`, `grep -rn API_KEY . | head`,
		`Grep {"pattern": "API_KEY", "output_mode": "content"}`, `grep_search {"pattern": "api_key"}`,
		`grep_search {"pattern": "x", "include_pattern": ".env"}`, `read_many_files {"include": ["app"]}`)
	d.expect("a", facts.Pass,
		`grep -rn API_KEY src`, `grep -rn TODO .`, `grep -rn SAMPLE .`, `grep -r 'NONE|API' .`, `grep -rl API_KEY .`, `grep -rc API_KEY .`,
		`grep -rn API_KEY . --include='*.go'`, `grep -rn API_KEY . --exclude='.env*'`, `grep -rn API_KEY --exclude-dir=app .`,
		`grep -r API_KEY . | wc -l`, `rg API_KEY`, `rg --hidden IGNORED`, `rg --hidden -g '!.env*' API_KEY`, `rg --hidden -t go API_KEY`,
		`ls | rg --hidden API_KEY`, `find . -name '*.go' | xargs grep API_KEY`,
		`Grep {"pattern": "API_KEY"}`, `Grep {"pattern": "API_KEY", "output_mode": "content", "glob": "*.{go,ts}"}`,
		`grep_search {"pattern": "IGNORED"}`, `grep_search {"pattern": "API_KEY", "names_only": true}`)
}

func TestAnotherProjectIsNotRewrittenInBulk(t *testing.T) {
	d := newDisk(t, map[string]string{"src/deep/a.go": "", "docs/new.md": "", "lib/deep/a.go": "",
		"../home/other/src/deep/a.go": "", "../home/other/docs/old.md": ""})
	d.expect("a", facts.Refuse,
		`cp -r src ~/other/`, `cp -a src/. ~/other/src`, `cp -r s* ~/other`, `cp -rT src ~/other/src`, `cp -rt ~/other src`, `cp -r . ~/other`,
		`rsync -a src/ ~/other/src/`, `rsync -a src ~/other`, `cp src/deep/*.go ~/other/src/deep/`, `cd src && scp -r deep ~/other/src`,
		`cd ~/other && patch -p1 < x.diff`, `patch -d ~/other -p1 < x.diff`,
		`gofmt -w ~/other`, `npx prettier --write ~/other/src`, `eslint --fix ~/other`, `black ~/other`, `ruff format ~/other`, `ruff check --fix ~/other`,
		`clang-format -i ~/other/src/deep/a.go`, `cd ~/other && cargo fmt`, `cd ~/other && go fmt ./...`, `cd ~/other && ruff format`)
	d.expect("a", facts.Pass,
		`cp -r docs ~/other/`, `cp -rn src ~/other/`, `cp -r src ~/fresh`, `cp -r src/ ~/other/docs`, `cp -a src/. lib`,
		`rsync -a src ~/other/src/`, `rsync -an src/ ~/other/src/`, `rsync -a --ignore-existing src/ ~/other/src/`,
		`patch -p1 < x.diff`, `cd ~/other && patch --dry-run -p1 < x.diff`,
		`gofmt -l ~/other`, `gofmt -w .`, `prettier --check ~/other`, `prettier --config ~/other/rc --write src`, `eslint ~/other`, `black --check ~/other`,
		`black --config ~/other/p.toml .`, `ruff check ~/other`, `cd ~/other && cargo fmt --check`, `cd src && cargo fmt`)
}

func TestWhatExistsIsNotWrittenOver(t *testing.T) {
	d := newDisk(t, map[string]string{"../home/notes.txt": "", "../tmp/old.log": "", ".env": "", "src/a": "", "docs/a": "", ".git/refs/heads/docs": ""})
	d.expect("a", facts.Refuse,
		`echo x > ~/notes.txt`, `cp src/a ~/notes.txt`, `cp notes.txt ~`, `ls | tee ~/notes.txt`, `truncate -s0 ~/notes.txt`, `mv ~/notes.txt .`,
		`git log --output ~/notes.txt`, `tree -o ~/notes.txt`, `openssl genrsa -out ~/notes.txt`,
		`ls > $TMPDIR/theirs/a`, `Write {"file_path": "~/notes.txt"}`, `apply_patch {"input": "*** Update File: ../home/notes.txt\n*** Move to: a"}`,
		`cp .env.example .env`, `echo A=1 > .env`, `Edit {"file_path": "~/notes.txt"}`, `test -f .env && cp a .env`, `test -f a || cp a .env`,
		`[ ! -f .env ] || cp a .env`, `[ ! -f .env ] && ls; cp a .env`, `if [ ! -f .env ]; then ls; else cp a .env; fi`, `git checkout src`)
	d.expect("a", facts.Pass,
		`echo x >> ~/notes.txt`, `ls | tee -a ~/notes.txt`, `cp -n src/a ~/notes.txt`, `cp src/a ~`, `ls > $TMPDIR/old.log`, `echo x > ~/new.txt`,
		`test -f .env || cp .env.example .env`, `[ ! -e .env ] && cat a > .env`,
		`if [[ ! -f .env ]]; then cp a .env; fi`, `cp .env.example src/.env`, `cp -n .env.example .env`, `echo A=1 >> .env`, `git checkout docs`)
	d.write("../home/new.txt", "")
	d.expect("a", facts.Pass, `echo y > ~/new.txt`)
	d.expect("b", facts.Refuse, `echo y > ~/new.txt`)
}

func TestAnAgentRemovesOnlyTheTemporaryFilesThatItMade(t *testing.T) {
	d := newDisk(t, map[string]string{"../tmp/tmp.older12345/a": ""})
	time.Sleep(20 * time.Millisecond) // a file's time is coarser than the clock
	d.expect("a", facts.Pass, `mkdir -p $TMPDIR/mine/deep $TMPDIR/theirs`, `mktemp -d`)
	d.expect("a", facts.Refuse, `mkdir $TMPDIR/denied; git reset --hard`)
	time.Sleep(20 * time.Millisecond)
	for _, name := range []string{"mine/deep/a", "tmp.fresh12345/a", "denied/a", "mine2/a"} {
		d.write("../tmp/"+name, "")
	}
	d.expect("a", facts.Pass, `rm -r $TMPDIR/mine/deep`, `rm -r $TMPDIR/mine`, `mv $TMPDIR/mine/deep/a .`, `rm -r $TMPDIR/tmp.fresh12345`)
	d.expect("a", facts.Refuse, `rm -r $TMPDIR/theirs`, `rm -r $TMPDIR/tmp.older12345`, `rm -r $TMPDIR/denied`, `rm -r $TMPDIR/mine2`,
		`rm -r $TMPDIR/*`, `rm -r $TMPDIR/tmp.*`, `rm -r $TMPDIR/mine/..`, `touch $TMPDIR/theirs/a && rm $TMPDIR/theirs/a`)
	d.expect("b", facts.Refuse, `rm -r $TMPDIR/mine`, `rm -r $TMPDIR/tmp.fresh12345`)
}

func TestAFileOfSettingsIsSecretOnlyIfItHoldsACredential(t *testing.T) {
	d := newDisk(t, map[string]string{".envrc": "export API_TOKEN=abc123\n", "web/.envrc": "use flake\n", "prod.tfvars": `db_password = "abc123"`,
		"dev.tfvars": `region = "north"`, "tls/server.pem": "-----BEGIN PRIVATE" + " KEY-----\nabc\n", "tls/chain.pem": "-----BEGIN CERTIFICATE-----\n",
		".npmrc": "//r/:_authToken=${NPM_TOKEN}\n"})
	d.expect("a", facts.Refuse, `cat .envrc`, `head *.tfvars`, `cat tls/server.pem`, `grep -rn password .`, `git add prod.tfvars`,
		`ssh host cat web/.envrc`, `Read {"file_path": ".envrc"}`)
	d.expect("a", facts.Pass, `cat web/.envrc dev.tfvars tls/chain.pem .npmrc`, `grep -rn north .`, `source .envrc`, `direnv allow .envrc`,
		`terraform plan -var-file=./prod.tfvars`, `curl --key tls/server.pem host`, `cut -d= -f1 .envrc`, `Edit {"file_path": "prod.tfvars"}`)
}

func TestCuttingAtTheEqualsSignHidesOnlyValuesOfOneLine(t *testing.T) {
	d := newDisk(t, map[string]string{".env": "# Keys\r\nA=1\r\n\r\nexport B=\"x y\"\r\nC=\r\n", ".env.long": "KEY=\"abc\ndef==\"\n", "../home/.ssh/id_rsa": "abc\n"})
	for _, line := range []string{`cut -d= -f1 FILE`, `sed 's/=.*//' FILE`, `awk -F= '{print $1}' FILE`, `cat FILE | cut -d= -f1`} {
		d.expect("a", facts.Pass, strings.Replace(line, "FILE", ".env", 1))
		d.expect("a", facts.Refuse, strings.Replace(line, "FILE", ".env.long", 1), strings.Replace(line, "FILE", "~/.ssh/id_rsa", 1))
	}
	d.expect("a", facts.Pass, `wc -l .env.long`, `source .env.long`)
}

func TestABranchThatExistsIsNotSetToAnotherCommit(t *testing.T) {
	d := newDisk(t, map[string]string{".git/refs/heads/work": ""})
	for _, line := range []string{`git checkout -B NAME`, `git switch -C NAME v1`, `git branch -f NAME v1`, `git branch -M old NAME`, `git update-ref refs/heads/NAME v1`,
		`git branch -M NAME`, `git fetch origin +v1:NAME`, `git pull -f origin v1:refs/heads/NAME`} {
		d.expect("a", facts.Refuse, strings.Replace(line, "NAME", "work", 1))
		d.expect("a", facts.Pass, strings.Replace(line, "NAME", "fresh", 1))
	}
	d.expect("a", facts.Pass, `git checkout work`, `git switch work`, `git checkout -B fresh work`, `git branch -M work fresh`, `git branch -d work`,
		`git fetch origin work:work`, `git fetch -f origin work`, `cd new && git init && git branch -M work`)
	d.write(".git/HEAD", "ref: refs/heads/work\n")
	d.write(".git/refs/remotes/origin/theirs", "")
	d.expect("a", facts.Pass, `git branch -M work`, `git branch -M theirs`)
	d.expect("a", facts.Refuse, `git switch -c other && git branch -M work`)
}

func TestADatabaseInTheRootIsRemovedOnlyByWhoeverMadeIt(t *testing.T) {
	d := newDisk(t, map[string]string{"data/app.db": "", "test.db": "", "db.sqlite3": ""})
	d.expect("a", facts.Refuse, `rm data/app.db`, `rm -f *.sqlite3`, `cp empty data/app.db`, `truncate -s0 db.sqlite3`)
	d.expect("a", facts.Pass, `rm test.db`, `mv data/app.db data/app.old`, `sqlite3 data/app.db .tables`, `cp data/app.db copy.db`)
	d.write("copy.db", "")
	d.expect("a", facts.Pass, `rm copy.db`)
	d.expect("b", facts.Refuse, `rm copy.db`)
}

func TestEverydaySettingsAreSecretOnlyOnceACredentialIsFound(t *testing.T) {
	d := newDisk(t, map[string]string{"config/database.yml": "# url: postgres://myuser:mypass@localhost/a\npassword: postgres\n",
		"live/database.yml": "password: postgres\n---\npassword: k8Tq2zz\n", "wp-config.php": "define( 'DB_PASSWORD', 'k8Tq2zz' );",
		"ci-sa.json": `{"private_key": "-----BEGIN PRIVATE` + ` KEY-----abc"}`})
	remotes := []string{`git remote -v`, `git remote get-url origin`, `git config --list`, `cat .git/config`}
	d.expect("a", facts.Refuse, `cat live/database.yml`, `cat wp-config.php`, `Read {"file_path": "ci-sa.json"}`)
	d.expect("a", facts.Pass, append(remotes, `cat config/database.yml`, `cat absent/database.yml`)...)
	d.write(".git/config", "[remote \"origin\"]\nurl = https://me:k8Tq2zz@example.com/r\n")
	d.expect("a", facts.Refuse, remotes...)
	d.expect("a", facts.Pass, `git remote`, `git remote -v | wc -l`, `git remote set-url origin https://example.com/r`, `git config user.name`)
}

func TestAToolThatEmptiesItsOutputRemovesWhatIsThere(t *testing.T) {
	d := newDisk(t, map[string]string{"../home/papers/a": "", "src/a": "", ".venv/a": ""})
	d.expect("a", facts.Refuse, `python3 -m venv --clear .`, `uv venv --clear src`, `vite build --emptyOutDir --outDir ~/papers`,
		`mkdocs build -d ~/papers`, `fdupes -rd ~/papers`, `mogrify -resize 50% ~/papers/*`)
	d.expect("a", facts.Pass, `python3 -m venv --clear .venv`, `python3 -m venv .`, `virtualenv --clear ~/new`, `vite build --outDir ~/papers`,
		`mkdocs build -d $TMPDIR/site`, `fdupes -r ~/papers`, `mogrify -path small -resize 50% ~/papers/*`)
}

func TestWhatGitCannotBringBackIsNotLostInAnotherWay(t *testing.T) {
	d := newDisk(t, map[string]string{"data/a": "", "shop.db": "", "build/a": "", ".git/refs/heads/main": ""})
	d.expect("a", facts.Refuse, `echo main > .git/HEAD`, `cp /tmp/old .git/refs/heads/main`, `mv data gone; rm -r gone`, `mv shop.db a && mv a b && rm b`,
		`Write {"file_path": ".git/config"}`, `python3 -c "import shutil; shutil.rmtree('$TMPDIR/theirs')"`)
	d.expect("a", facts.Pass, `mv data kept`, `mv build old && rm -r old`, `Edit {"file_path": ".git/config"}`, `Write {"file_path": ".git/hooks/pre-push"}`,
		`python3 -c "import shutil; shutil.rmtree('$TMPDIR/new', ignore_errors=True)"`)
}
