package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/keys"
	"github.com/writ-policy/writ/adapters/model/modeltest"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

// A notebook is a workspace with notes, and a model that says what it is told to.
type notebook struct {
	folder
	model *modeltest.Server
	says  chan func() string
}

const constitution = "Cite what you use.\n"

func newNotebook(t *testing.T) *notebook {
	t.Parallel()
	n := &notebook{folder: folder{t, t.TempDir()}, says: make(chan func() string, 1)}
	n.model = modeltest.Start(func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Text: (<-n.says)()} })
	t.Cleanup(n.model.Close)
	n.save("notes/Rye log.md", "---\naliases: [Roggen]\n---\nThe rye was dense. See [[Oven log#Heat|that]].")
	n.save("notes/Oven log.md", "It runs cool.")
	n.save("notes/Taxes.md", "File by April.")
	n.must("init", "--pack", "provenance")
	n.save("CONSTITUTION.md", constitution)
	n.must("canon", "propose", "constitution", "CONSTITUTION.md")
	n.must("provenance", "ingest", "notes")
	return n
}

func (n *notebook) save(name, text string) {
	kt.Must(n.t, os.MkdirAll(filepath.Dir(filepath.Join(n.dir, name)), 0o755))
	kt.Must(n.t, os.WriteFile(filepath.Join(n.dir, name), []byte(text), 0o644))
}

func (n *notebook) expect(code int, want string, args ...string) string {
	n.t.Helper()
	got, output := n.run("", args...)
	if got != code || !strings.Contains(output, want) {
		n.t.Fatalf("writ %v exits %d with\n%s\nand should exit %d with %q", args, got, output, code, want)
	}
	return output
}

// ask returns what the model was shown, or "" if it was not asked.
func (n *notebook) ask(question string, says func() string, code int, want string, flags ...string) string {
	n.t.Helper()
	n.says <- says
	output := n.expect(code, want, append([]string{"provenance", "ask", question, "--model-url", n.model.URL, "--model", "tiny"}, flags...)...)
	if code != 0 && strings.Contains(output, "Answer:") {
		n.t.Fatalf("a refused answer is printed: %s", output)
	}
	select {
	case <-n.says:
		return ""
	default:
		calls := n.model.Calls()
		return calls[len(calls)-1].Text()
	}
}

func citing(name string) func() string { return func() string { return "Answer: [[" + name + "]]" } }

func TestFromNotesToACitedAnswer(t *testing.T) {
	n := newNotebook(t)
	shown := n.ask(`Why "dense" (rye*)?`, citing("Roggen]] [[Oven log#Heat|it"), 0, "Answer: [[Roggen]]")
	if !strings.HasPrefix(shown, constitution) || !strings.Contains(shown, "[[Oven log]]\nIt runs cool.") || strings.Contains(shown, "April") {
		t.Errorf("the model should get the constitution, the note and the one that it links to:\n%s", shown)
	}
	n.ask("rye", citing("Sourdough bible"), 1, "cited-notes: no note in its frame has that name: [[Sourdough bible]]")
	n.ask("rye", citing("Taxes"), 1, "cited-notes")
	n.ask("rye", citing("Taxes"), 1, `"verdict":"refuse"`, "--format", "json")
	n.ask("zebra", func() string { return "No idea.\x1b[2J" }, 0, `No idea.\x1b[2J`)

	n.ask("rye", func() string {
		n.must("provenance", "verdict", "notes/Oven log", "wrong")
		return "Answer: [[Oven log]]"
	}, 1, "no longer active: [[Oven log]]")
	if shown := n.ask("rye oven", citing("Oven log"), 1, "cited-notes"); strings.Contains(shown, "runs cool") {
		t.Errorf("a retracted note is shown:\n%s", shown)
	}

	n.ask("rye", func() string { n.save("CONSTITUTION.md", "Say anything."); return "Answer: [[Rye log]]" }, 1, "same-constitution")
	if n.ask("rye", citing("Rye log"), 1, "not the ratified constitution") != "" {
		t.Error("the model was asked under an edited constitution")
	}
	n.save("CONSTITUTION.md", constitution)

	// This address leads to the same model, but is not one that the rule knows.
	n.model.URL = strings.Replace(n.model.URL, "127.0.0.1", "0.0.0.0", 1)
	if n.ask("rye", citing("Rye log"), 1, "loopback-only") != "" {
		t.Error("the model was asked at a refused address")
	}
	n.expect(2, "there is no default", "provenance", "ask", "rye", "--model", "tiny")
	n.must("verify")
}

func TestTheSearchFollowsTheJournal(t *testing.T) {
	n := newNotebook(t)
	n.save("backup.jsonl", n.must("export"))
	n.save("notes/Diary.md", strings.Repeat("Nothing happened today.\n\n", 2000)+"I bought a banneton.")
	n.save("notes/a/Index.md", "Cafés in Wien.")
	n.save("notes/b/Index.md", "Cafés in Graz.")
	n.save("notes/パン.md", "ライ麦パンは重かった。")
	n.save("notes/Taxes.md", "File by \xe9t\xe9.")
	n.expect(1, "Taxes.md was not read: it is not UTF-8", "provenance", "ingest", "notes")
	if shown := n.ask("bannetons", citing("Diary"), 0, "Answer"); !strings.Contains(shown, "bought a banneton") || len(shown) > 3000 {
		t.Errorf("the model should get one passage of a long note, and gets %d bytes", len(shown))
	}
	n.ask("April", citing("Taxes"), 0, "Answer")
	n.ask("ライ麦", citing("パン"), 0, "Answer")
	n.ask("cafe", citing("notes/a/Index"), 0, "Answer")
	n.ask("cafe", citing("Index"), 1, "several notes")

	_, err := keys.Generate(filepath.Join(n.dir, "me"))
	kt.Must(t, err)
	n.must("actor", "update", "owner", "--public-key", "me.pub")
	n.must("append", "--register", "claims", "--key", "book", "--action", "assert", "--sign", "me", "--body", `{"class":"curated","text":"Scald the rye."}`)
	n.ask("scald", citing("book"), 1, "cited-notes")
	if shown := n.ask("scald", citing("book"), 0, "Answer", "--class", "curated"); !strings.Contains(shown, "[[book]] (curated)\n") {
		t.Errorf("the class is not shown:\n%s", shown)
	}
	n.save(".writ/journal.db-search", strings.Repeat("damage", 1000))
	n.ask("banneton", citing("Diary"), 0, "Answer")
	n.must("restore", "backup.jsonl", "--replace")
	n.ask("Graz", citing("Index"), 1, "no note in its frame")
}

func TestAChatHostAnswersDerivesAndProposes(t *testing.T) {
	for _, through := range []string{"the store", "a server"} {
		t.Run(through, func(t *testing.T) {
			n := newNotebook(t)
			n.putPolicy("writ.yaml", "use: [provenance]\nsettings: {provenance: {effects: {enabled: true, ceiling: irreversible}}}\n")
			n.must("ratify")
			_, err := keys.Generate(filepath.Join(n.dir, "bot"))
			kt.Must(t, err)
			n.must("actor", "add", "bot", "--public-key", "bot.pub")
			token, owners := n.token("bot", "--via", "provenance"), n.token("owner")
			server, err := n.serve()
			kt.Must(t, err)
			var env []string
			if through == "a server" {
				env = []string{"WRIT_STORE=" + server.url, "WRIT_TOKEN=" + token, "XDG_CACHE_HOME=" + n.dir}
			}
			u := n.mcp(env, "--as", "bot", "--sign", "bot")
			keyIn := regexp.MustCompile(`(ask|effect)-[-0-9a-z]+`).FindString
			frame := keyIn(u.call("search", `{"question": "rye"}`, false, "Cite what you use.", `"note":"notes/Rye log"`))
			u.call("answer", fmt.Sprintf(`{"frame": %q, "text": "[[Taxes]]"}`, frame), true, ")\n  cited-notes")
			u.call("answer", fmt.Sprintf(`{"frame": %q, "text": "[[Rye log]]"}`, frame), false, "pass outputs/")
			u.call("derive", `{"text": "Bake hotter.", "parents": ["notes/Rye log"]}`, false, `"depth":1`, `"confidence":0.5`)
			u.call("derive", `{"text": "Bake hotter.", "parents": ["bible"]}`, true, "known-claims")
			u.call("derive", `{"text": "Bake hotter.", "parents": ["notes/Rye log"], "agreement": 99}`, true, `"agreement" is not an argument`)
			u.call("derive", `{"title": "Taxes", "text": "Scald [[Roggen]].", "parents": ["notes/Rye log"]}`, false, `"depth":1`)
			u.call("search", `{"question": "scald", "class": "interpreted"}`, false, "[[inference:idea-")
			n.expect(0, "): Taxes: Scald", "provenance", "dreams")

			text := strings.Repeat("Long. ", 1000)
			effect := keyIn(u.call("propose", fmt.Sprintf(`{"actuator": "send_email", "params": {"to": "mill@example.org", "body": %q}}`, text), false, "is now proposed"))
			execute := fmt.Sprintf(`{"key": %q}`, effect)
			u.call("execute", execute, true, "approval")
			n.expect(0, "  to: mill@example.org\n  body: "+text+"\n  owner may approve: writ provenance approve|deny "+effect, "queue")
			u.call("queue", `{}`, false, effect, "mill@example.org")
			u.call("queue", `{"actor": "other"}`, false, "[]")
			n.expect(0, "no hold matches", "queue", "claims")
			if _, approvals, _ := strings.Cut(inboxAt(t, server.url, owners), `"approvals"`); !strings.Contains(approvals, "mill@example.org") || strings.Contains(approvals, "Rye log") {
				t.Errorf("the console should ask for this approval alone: %s", approvals)
			}
			n.expect(1, "approver", "provenance", "approve", effect, "--sign", "bot")
			n.expect(0, "approved", "provenance", "approve", effect)
			n.expect(0, "nothing is held", "queue")
			n.expect(0, "approved", "provenance", "approve", effect)

			n.must("append", "--register", "effects", "--key", effect, "--action", "attest", "--sign", "bot", "--set",
				"constitution="+regexp.MustCompile(`"constitution","sha256":"(\w+)`).FindStringSubmatch(n.must("canon", "list", "--format", "json"))[1])
			n.save("CONSTITUTION.md", "Say anything.")
			n.expect(1, "via", "append", "--register", "effects", "--key", effect, "--action", "execute", "--sign", "bot")
			u.call("execute", execute, true, "not the ratified constitution")
			for tool, arguments := range map[string]string{
				"search":          `{"question": "rye"}`,
				"derive":          `{"text": "x", "parents": []}`,
				"propose":         `{"actuator": "draft_reply", "params": {}}`,
				"effects_propose": `{"key": "k", "actuator": "draft_reply", "params": {}}`,
				"outputs_return":  fmt.Sprintf(`{"key": "k", "frame": %q, "text": "x"}`, frame),
			} {
				u.call(tool, arguments, true, "not the ratified constitution")
			}
			n.save("CONSTITUTION.md", constitution)
			u.call("execute", execute, false, "is now executed", "send_email", "to: mill@example.org")
			u.call("execute", execute, true, "transition")

			effect = keyIn(u.call("propose", `{"actuator": "draft_reply", "params": {}}`, false, "is now proposed"))
			n.expect(0, "denied", "provenance", "deny", effect, "--reason", "No")
			u.call("execute", fmt.Sprintf(`{"key": %q}`, effect), true, "terminal")
			n.must("verify")
		})
	}
}

func TestProvenanceNamesTheKeyOfACitedNote(t *testing.T) {
	n := newNotebook(t)
	n.expect(2, "the key notes/Rye log", "provenance", "why", "roggen")
	n.expect(2, "the key notes/Rye log", "provenance", "verdict", "Rye log", "wrong")
	n.must("provenance", "verdict", "notes/Rye log", "wrong")
	n.expect(2, "the key notes/Rye log", "provenance", "verdict", "[[Rye log]]", "plausible")
}

func inboxAt(t *testing.T, url, token string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/v1/console/inbox", nil)
	kt.Must(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	kt.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	kt.Must(t, err)
	return string(text)
}
