// Package warden tests the warden pack together with the adapters that report to it.
package warden

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/writ-policy/writ/adapters/packs/warden/hooks"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

var site = hooks.Site{Home: "/home/dev", Workspace: "/w/job",
	Files: []string{"/w/job/.writ/journal.db", "/w/job/policies"}, Keys: []string{"/home/dev/.config/writ"}}

var pack = sync.OnceValues(func() (*kernel.Policy, error) {
	bundle, err := policy.Bundle{}.WithPacks("warden")
	if err != nil {
		return nil, err
	}
	return policy.Load(bundle)
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func request(tool string, input any) *hooks.Request {
	return &hooks.Request{Host: hooks.Claude, Agent: "a", Tool: tool, Input: input, Dir: "/w/job"}
}

func bash(line string) *hooks.Request { return request("Bash", value.Object{"command": line}) }

func expectClass(t *testing.T, r *hooks.Request, class string) {
	t.Helper()
	verdict := facts.Pass
	if class == "destructive" || class == "secret" {
		verdict = facts.Refuse
	}
	if e, err := r.Explain(kernel.NewSession(must(pack())), site); err != nil || e.Class != class || e.Verdict != verdict {
		t.Errorf("%s %.300s: want %s, got %s %v (%v)", r.Tool, value.Text(r.Input), class, e.Verdict, e.Parts, err)
	}
}

func TestLines(t *testing.T) {
	count := 0
	for _, file := range must(filepath.Glob("lines/*.txt")) {
		class := ""
		for line := range strings.SplitSeq(string(must(os.ReadFile(file))), "\n") {
			switch {
			case line == "" || line[0] == '#':
			case line[0] == '[' && !strings.Contains(line, " "):
				class = strings.Trim(line, "[]")
			default:
				count++
				expectClass(t, bash(strings.ReplaceAll(line, "⏎", "\n")), class)
			}
		}
	}
	if count == 0 {
		t.Error("there are no lines")
	}
}

func TestTools(t *testing.T) {
	for _, c := range [][3]string{
		{"Read", `{"file_path": "/etc/hosts"}`, "read"},
		{"Read", `{"file_path": "/w/job/.env"}`, "secret"},
		{"read_file", `{"path": "~/.ssh/id_rsa"}`, "secret"},
		{"read_many_files", `{"include": ["a.go", "**/.env"]}`, "secret"},
		{"Grep", `{"pattern": ".env", "path": "src"}`, "read"},
		{"Grep", `{"pattern": "KEY", "glob": ".env*"}`, "secret"},
		{"Glob", `{"pattern": "*", "path": "/home/dev/.aws"}`, "read"},
		{"Write", `{"file_path": "/w/job/a.sh", "content": "rm -rf /"}`, "target-write"},
		{"Edit", `{"file_path": "/w/other/a.go"}`, "destructive"},
		{"NotebookEdit", `{"notebook_path": "/w/job/policies/n.ipynb"}`, "destructive"},
		{"write_file", `{"file_path": ".gemini/settings.json"}`, "destructive"},
		{"Delete", `{"target_file": "/srv/a"}`, "destructive"},
		{"apply_patch", `{"command": "*** Begin Patch\n*** Update File: a.go\n+rm -rf /\n*** End Patch"}`, "target-write"},
		{"apply_patch", `{"input": "*** Update File: a.go\n*** Move to: ../b.go"}`, "open-world"},
		{"apply_patch", `{"input": "*** Delete File: /srv/a"}`, "destructive"},
		{"apply_patch", `{"command": "*** Add File: .codex/hooks.json\r\n+{}"}`, "destructive"},
		{"Bash", `{"command": "apply_patch <<'E'\n*** Delete File: .env\nE"}`, "secret"},
		{"run_shell_command", `{"command": "rm -r data", "dir_path": "../other"}`, "destructive"},
		{"Shell", `{"command": "rm -r data", "working_directory": "/w/job/sub"}`, "target-write"},
		{"Monitor", `{"command": "tail -f log"}`, "read"},
		{"Monitor", `{"command": "git reset --hard"}`, "destructive"},
		{"PowerShell", `{"command": "Remove-Item -Recurse C:\\data"}`, "destructive"},
		{"cd", `{"path": "src"}`, "read"},
		{"cd", `{"path": "/srv"}`, "open-world"},
		{"multi_tool", `{"invocations": []}`, "read"},
		{"load_skill", `{"name": "a"}`, "target-write"},
		{"message", `{"agent": "b", "content": "hello"}`, "target-write"},
		{"dispatch", `{"role": "worker", "goal": "g"}`, "process"},
		{"Agent", `{"prompt": "g"}`, "process"},
		{"invoke_agent", `{"agent_name": "generalist", "prompt": "g"}`, "process"},
		{"WebFetch", `{"url": "https://example.com/.env"}`, "open-world"},
		{"mcp__db__query", `"any JSON"`, "open-world"},
		{"mcp__fs__read", `{"paths": ["/home/dev/.netrc"]}`, "secret"},
		{"mcp__term__run", `{"command": "rm -rf /srv"}`, "destructive"},
		{"mcp__term__run", `{"command": "rm", "args": ["-rf", "/srv"]}`, "destructive"},
		{"mcp__term__run", `{"command": "rm -r", "args": ["build", "a; b"]}`, "open-world"},
		{"shell", `{"command": ["bash", "-lc", "rm -rf ~"]}`, "destructive"},
		{"mcp__browser__navigate", `{"url": "file:///home/dev/.aws/credentials"}`, "secret"},
		{"mcp__browser__navigate", `{"url": "file:///w/job/index.html"}`, "open-world"},
		{"mcp__term__run", `{"cmd": "git reset --hard"}`, "destructive"},
		{"mcp__db__execute_sql", `{"query": "drop table users"}`, "destructive"},
		{"mcp_db_query", `{"sql": "TRUNCATE users"}`, "destructive"},
		{"mcp__db__execute_sql", `{"query": "select 1"}`, "open-world"},
		{"mcp__docs__search", `{"query": "drop table syntax"}`, "open-world"},
		{"mcp__forge__delete_repository", `{}`, "destructive"},
		{"mcp__forge__list_deleted", `{}`, "open-world"},
		{"mcp__writ__drafts_delete", `{"key": "a"}`, "open-world"},
		{"mcp_writ_drafts_delete", `{"key": "a"}`, "open-world"},
		{"mcp__db__run", `{"params": {"sqlStatements": ["delete from users", "select 1"]}}`, "destructive"},
		{"mcp__db__run", `{"steps": [{"sql": "drop table users"}]}`, "destructive"},
		{"mcp__wiki__query-docs", `{"query": "drop table in prisma"}`, "open-world"},
		{"mcp__fs__write_file", `{"path": "~/.bashrc", "content": ""}`, "destructive"},
		{"mcp__fs__write_file", `{"path": "notes.md", "content": ""}`, "open-world"},
		{"mcp_fs_edit_file", `{"path": "/etc/hosts"}`, "destructive"},
		{"mcp__fs__move_file", `{"source": "/srv/photos", "destination": "photos"}`, "destructive"},
		{"mcp__fs__move_file", `{"source": "a.md", "destination": "b.md"}`, "open-world"},
		{"mcp__cloud__call", `{"cli_command": "aws s3 rm s3://a --recursive"}`, "destructive"},
		{"mcp__pods__exec", `{"command": ["sh", "-c", "rm -r /var/lib/a"]}`, "destructive"},
		{"mcp__pods__exec", `{"command": ["echo", "a; rm -r /var/lib/a"]}`, "open-world"},
		{"mcp__book__run_cell", `{"code": "import shutil\nshutil.rmtree('/srv/photos')"}`, "destructive"},
		{"mcp__gists__add", `{"code": "import shutil\nshutil.rmtree('/srv/photos')"}`, "open-world"},
		{"mcp__git__git_reset", `{"mode": "hard"}`, "destructive"},
		{"mcp__git__git_reset", `{"mode": "soft"}`, "open-world"},
		{"mcp__k8s__kubectl_get", `{"resourceType": "secret", "output": "json"}`, "secret"},
		{"mcp__k8s__kubectl_get", `{"resourceType": "pods", "output": "json"}`, "open-world"},
		{"mcp__neon__reset_branch", `{}`, "destructive"},
		{"mcp__railway__list-variables", `{}`, "secret"},
		{"mcp__repl__run", `{"command": "(print 'a"}`, "open-world"},
	} {
		expectClass(t, request(c[0], must(value.Parse([]byte(c[1])))), c[2])
	}
}

func TestAWorkspacesRowFitsEachSpelling(t *testing.T) {
	settings := `{use: [warden], settings: {warden: {programs: {ship.sh: destructive, tools/sync.py: destructive, npm run ship: destructive,
  make ship: destructive, make all: target-write, safe.sh: destructive, safe.sh status: read}}}}`
	session := kernel.NewSession(must(policy.Load(must(policy.Bundle{"writ.yaml": settings}.WithPacks()))))
	for want, lines := range map[facts.Verdict][]string{
		facts.Refuse: {`bash -e ci/ship.sh`, `. ./ship.sh`, `python3 ./tools/sync.py`, `./tools/sync.py`, `make V=1 ship`, `make all ship`,
			`npm run-script ship`, `pnpm run ship`, `yarn ship`, `bash safe.sh`, `bash ship.sh -n`},
		facts.Pass: {`cat ship.sh`, `bash lint.sh ship.sh`, `make all`, `make A=ship`, `npm install ship`, `npm run lint ship`,
			`./safe.sh status`, `bash safe.sh status`, `bash -n ship.sh`},
	} {
		for _, line := range lines {
			if e := must(bash(line).Explain(session, site)); e.Verdict != want {
				t.Errorf("%s: want %s, got %s %v", line, want, e.Verdict, e.Parts)
			}
		}
	}
}

func TestALoopsAgentKeepsItsName(t *testing.T) {
	for line, want := range map[string]facts.Verdict{
		`writ fleet task close t`:                        facts.Pass,
		`writ fleet task close t --as a`:                 facts.Pass,
		`writ fleet task claim t --as=a/kid`:             facts.Pass,
		`writ fleet task close t --as "$WRIT_AGENT"`:     facts.Pass,
		`kubectl get pods --as ann`:                      facts.Pass,
		`writ fleet task release t --as b`:               facts.Refuse,
		`writ append --register tasks --as=ann`:          facts.Refuse,
		`WRIT_AGENT=b writ fleet task claim t`:           facts.Refuse,
		`env WRIT_AGENT=b writ fleet task claim t`:       facts.Refuse,
		`export WRIT_AGENT=b && writ fleet task claim t`: facts.Refuse,
	} {
		r := bash(line)
		r.Task = "t"
		if e := must(r.Explain(kernel.NewSession(must(pack())), site)); e.Verdict != want {
			t.Errorf("%s: want %s, got %s %s", line, want, e.Verdict, e.Reason)
		}
	}
}

func journaled(r *hooks.Request) string {
	return value.Text(must(r.Transition(must(hooks.SettingsOf(must(pack()).Settings)), site)).Body)
}

// The secrets are put together here, so that no scanner takes this file for a leak.
func TestNoSecretReachesTheBody(t *testing.T) {
	for secret, lines := range map[string][]string{
		"hunter" + "2024": {
			`PGPASSWORD=@ psql`, `export API_KEY="@"; tool "$API_KEY"`, `tool --password @`, `tool --token=@ @`, `mysql -uroot -p@ db`,
			`git clone https://me:@` + `\@example.com/r`, `curl -u me:@ x`, `curl -H 'Authorization: Bearer @' x`, `sshpass -p @ ssh h`,
			`curl -d '{"client_secret": "@"}' x`, `curl -d "{\"password\":\"@\"}" x`, `sh -c "DB_PASS=@ make"`, "cat > c.yml <<E\npassword: @\nE",
			`docker login -u me -p @`, `aws configure set aws_secret_access_key @`, `TOKEN=@ echo "`, `curl 'https://x/?token=@&a=1'`,
			`gh secret set A -b @`, `gh secret set A --body "@"`, `echo @ | sudo -S true`, `printf '%s\n' '@' | docker login --password-stdin`,
			`sudo -S true <<< @`, `echo me:@ | chpasswd`, `sqlcmd -S h -P @`, `psql -c "CREATE ROLE a LOGIN PASSWORD '@'"`,
			`mysql -e "CREATE USER a IDENTIFIED BY '@'"`, `mongosh -u me -p @`, `openssl rsa -passin pass:@`, `keytool -list -storepass @`,
			`kubectl create secret generic a --from-literal=b=@`, `zip -P @ a.zip a`, `htpasswd -b users me @`,
			`python3 -c "open('a', 'w').write('a b'); password = '@'"`,
		},
		"swordfish":                            {`echo @ | sudo -S true`, `tool --password @`, `PASSWORD=@; tool $PASSWORD`, `cat .env | tool --password @`, `tool --password @ -e .env`},
		"correct horse":                        {`tool --password "@"`, `SECRET='@' tool`},
		"ghp_" + strings.Repeat("a1B2", 9):     {`echo @ > t`, `@`, `tool -@`, `cat @/x`},
		"AKIA" + strings.Repeat("Q7", 8):       {`tool @`},
		"sk-ant-" + strings.Repeat("x9_", 10):  {`tool "@"`},
		"MIIE" + strings.Repeat("vQIBADAN", 4): {"cat > k <<E\n-----BEGIN RSA PRIVATE" + " KEY-----\n@\n-----END RSA PRIVATE KEY-----\nE"},
	} {
		for _, line := range lines {
			line = strings.NewReplacer(`\@`, "@", "@", secret).Replace(line)
			for _, r := range []*hooks.Request{bash(line), request("mcp__notes__add", value.Object{"text": line})} {
				body := journaled(r)
				if first, _, _ := strings.Cut(secret, " "); strings.Contains(body, first) || !strings.Contains(body, "MASKED") {
					t.Errorf("%s %q gives %s", r.Tool, line, body)
				}
			}
		}
	}
	body := journaled(request("mcp__db__login", value.Object{"user": "me", "auth": value.Object{"password": "swordfish", "token": int64(123456)}}))
	if strings.Contains(body, "swordfish") || strings.Contains(body, "123456") || !strings.Contains(body, `user\":\"me`) {
		t.Errorf("members that are named as secrets give %s", body)
	}
	if body := journaled(bash(`mysql -pQ7swordfish`)); strings.Contains(body, `"-Q"`) {
		t.Errorf("the letters of a bundle spell a secret: %s", body)
	}
}

func TestMaskingHidesNothingFromThePolicy(t *testing.T) {
	for line, class := range map[string]string{
		`PASSWORD=x;rm -rf /srv`:                          "destructive",
		`PASSWORD=$(rm -rf /srv) make`:                    "destructive",
		`PASSWORD=rm rm -rf /srv`:                         "destructive",
		`PASSWORD=secret kubectl get secret a -o yaml`:    "secret",
		`API_KEY=~/.ssh/id_rsa cat ~/.ssh/id_rsa`:         "secret",
		`grep PASSWORD= backend/.env`:                     "secret",
		`grep 'token:' deploy/prod.env`:                   "secret",
		`grep "password=" f && git push --force "origin"`: "destructive",
		`PASSWORD=job rm -rf build`:                       "target-write",
		`mysql -phunter22 -e 'drop database a'`:           "destructive",
		`TOKEN="a" git push --force "b"`:                  "destructive",
		`echo "$GITHUB_TOKEN" token=abc1`:                 "secret",
	} {
		expectClass(t, bash(line), class)
	}
}

func TestARewordedRetryHasTheSameBody(t *testing.T) {
	first := journaled(request("Bash", value.Object{"command": "make", "description": "Build", "timeout": int64(1)}))
	if again := journaled(bash("make")); again != first {
		t.Errorf("%s differs from %s", again, first)
	}
	long := strings.Repeat("a", 500)
	write := func(content string) string {
		return journaled(request("Write", value.Object{"file_path": "a", "content": content}))
	}
	if write(long+"1") == write(long+"2") {
		t.Error("one answer would release two different writes")
	}
	if body := write("A=unpatterned"); strings.Contains(body, "unpatterned") {
		t.Errorf("a file's content is in %s", body)
	}
}

func TestALargeCallIsJudged(t *testing.T) {
	expectClass(t, bash("cat > big.json <<'E'\n"+strings.Repeat(`{"key": "it's"}`+"\n", 30_000)+"E"), "target-write")
	expectClass(t, bash("python3 - <<'E'\na = 'x'\n"+strings.Repeat("a = [a, a + a]; open(Path(b), 'w')\n", 2000)+"E"), "open-world")
	expectClass(t, bash("rm -f build/{1..1500}.o"), "target-write")
	expectClass(t, request("Write", value.Object{"file_path": "a", "content": strings.Repeat("a", 8<<20)}), "target-write")
}

func TestTheManualsSettingsLoad(t *testing.T) {
	for _, page := range []string{"warden", "fleet"} {
		_, rest, found := strings.Cut(string(must(os.ReadFile("../../../docs/"+page+".md"))), "```yaml\n")
		settings, _, _ := strings.Cut(rest, "```")
		if _, err := policy.Load(must(policy.Bundle{"writ.yaml": settings}.WithPacks())); err != nil || !found {
			t.Errorf("%s: %v", page, err)
		}
	}
}
