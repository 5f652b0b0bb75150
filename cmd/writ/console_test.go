//go:build services

package main

import (
	"bufio"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/writ-policy/writ/adapters/oidc/oidctest"
	"github.com/writ-policy/writ/adapters/postgres/pgtest"
	bt "github.com/writ-policy/writ/policytests/tools/browsertest"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

// An office is the expenses example in a workspace, with a certificate that its browsers trust.
type office struct {
	folder
	store string
	trust chromedp.ExecAllocatorOption
}

func inEachOffice(t *testing.T, test func(*testing.T, office)) {
	for name, newStore := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return filepath.Join(t.TempDir(), "journal.db") },
		"PostgreSQL": func(t *testing.T) string { return pgtest.Start(t).Database(t) },
	} {
		t.Run(name, func(t *testing.T) {
			o := office{folder: folder{t, t.TempDir()}, store: newStore(t)}
			kt.Must(t, os.CopyFS(o.dir, os.DirFS("../../docs/examples/expenses")))
			source := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
			source.Close()
			key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
			kt.Must(t, err)
			o.write("crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw}))
			o.write("key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
			pin := sha256.Sum256(source.Certificate().RawSubjectPublicKeyInfo)
			o.trust = chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(pin[:]))
			test(t, o)
		})
	}
}

func (o office) write(name string, content []byte) {
	file, err := os.OpenFile(filepath.Join(o.dir, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	kt.Must(o.t, err)
	_, err = file.Write(content)
	kt.Must(o.t, err)
	kt.Must(o.t, file.Close())
}

func (o office) writ(line string) string {
	o.t.Helper()
	return o.must(append(strings.Fields(line), "--store", o.store)...)
}

// verifyExport checks the journal's export in a folder that has nothing else.
func (o office) verifyExport(texts ...string) {
	o.t.Helper()
	cmd, export, _ := o.command("", "export", "--store", o.store)
	kt.Must(o.t, cmd.Run())
	elsewhere := office{folder: folder{o.t, o.t.TempDir()}}
	elsewhere.write("journal.jsonl", export.Bytes())
	said := elsewhere.must("verify", "journal.jsonl") + export.String()
	for _, text := range append(texts, "verified ") {
		if !strings.Contains(said, text) {
			o.t.Errorf("neither verify nor the export has %s", text)
		}
	}
}

func claim(b *bt.Browser, key, amount, note string) {
	b.Click("Registers")
	b.Sees("Built in")
	b.Click("expenses")
	b.Click("Submit")
	for _, field := range [][2]string{{"Key", key}, {"Amount", amount}, {"Invoice", "inv " + key}, {"Note", note}} {
		b.Fill(field[0], field[1])
	}
	b.Sees("This would be refused", "does not match pattern")
	b.Fill("Invoice", "INV-"+strings.ToUpper(key))
	b.Sees("invoice\nINV-")
}

func TestExpensesFromClaimToPaymentInABrowser(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		provider := oidctest.Start(t)
		for name, groups := range map[string][]string{"ann": {"staff"}, "mia": {"manager", "maintainer"}, "fay": {"finance"}, "eve": {}} {
			provider.SetUser(name, map[string]any{"email": name + "@example.com", "email_verified": name != "eve", "groups": groups})
		}
		o.write("policies/writ.yaml", fmt.Appendf(nil, `issuers:
  corp: {url: %q, client_id: writ, when: claims.email_verified, actor: claims.email, roles: claims.groups, names: ['*@example.com']}
`, provider.URL))
		o.writ("init")
		server, err := o.serve("--store", o.store, "--tls-cert", "crt", "--tls-key", "key")
		kt.Must(t, err)
		b := bt.Open(t, server.url+"/#/registers", o.trust)
		b.Until("location.protocol == 'https:'")
		b.Sees("Sign in with corp")
		b.Look("sign-in")
		signIn := func(name string) {
			b.Click("Sign in with corp")
			b.Click(name)
		}
		handTo := func(name string) {
			b.Click("For you")
			b.Click("Sign out")
			signIn(name)
			b.Sees(name+"@example.com", "Waiting for you")
		}

		signIn("ann")
		b.Until("location.href == %q && document.title.startsWith('Registers')", server.url+"/#/registers")
		claim(b, "lisbon", "640.50", "Train and two nights, for the customer workshop")
		b.Sees("This would pass, and make it submitted")
		b.Look("claim")
		b.Click("Sign and submit")
		b.Click("lisbon")
		b.Sees("None is open to you", "approve needs the role manager", "has 0 of 1")
		claim(b, "laptop", "1890", "The old one no longer charges")
		b.Sees("This would be held", "over its maximum of 2000")
		b.Click("Sign and submit")
		b.Sees("waits for an answer")

		handTo("fay")
		b.Sees("Nothing waits for you")
		handTo("mia")
		b.Sees("Holds that you may answer", "Your approval is missing", "640.5")
		b.Look("inbox")
		b.Click("Approve")
		b.Fill("Reason", "Agreed in the travel plan")
		b.Sees("reason\nAgreed in the travel plan", "This would pass")
		b.Look("approve")
		b.Click("Sign and approve")
		b.Lacks("Your approval is missing")
		b.Click("Let it pass")
		b.Fill("Reason", "She cannot work without one")
		b.Click("Sign and answer")
		b.Sees("Nothing waits for you")

		handTo("ann")
		b.Sees("answered by mia@example.com (maintainer)", "She cannot work without one")
		b.Click("Send it again")
		b.Click("Sign and submit")
		b.Sees("is entry", "Nothing waits for you")

		b.Click("Sign out")
		signIn("eve")
		b.Until("document.querySelector('#refusal').innerText")
		signIn("fay")
		b.Sees("Ready for your next step")
		provider.Stop()
		b.Click("History and other actions")
		b.Sees("Timeline", "Agreed in the travel plan")
		b.Look("claim-record")
		b.Click("Pay")
		b.Click("Sign and pay")
		b.Until("document.querySelector('.heading .tag').innerText == 'paid'")
		b.Click("Sign out")
		b.Click("Sign in with corp")
		b.Until("document.querySelector('#refusal').innerText")

		server.kill()
		o.verifyExport(`"key":"lisbon","action":"pay","actor":"fay@example.com"`, `"state":"paid"`, `"gate":"approvals"`, provider.URL)
	})
}

func TestApprovalFromWritConsole(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.writ("init")
		for name, role := range map[string]string{"ann": "staff", "mia": "manager", "fay": "finance"} {
			kt.Must(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(o.dir, name)).Run())
			o.writ(fmt.Sprintf("actor add %s --public-key %[1]s.pub --role %s", name, role))
		}
		o.writ("append --register expenses --key e1 --action submit --sign ann --set amount=640 --set invoice=A1")
		cmd, _, log := o.command("", "console", "--sign", "mia", "--store", o.store, "--tls-cert", "crt", "--tls-key", "key")
		cmd.Stdout = nil
		stdout, err := cmd.StdoutPipe()
		kt.Must(t, err)
		kt.Must(t, cmd.Start())
		t.Cleanup((&serving{Cmd: cmd}).kill)
		link, err := bufio.NewReader(stdout).ReadString('\n')
		if err != nil || !strings.HasPrefix(link, "https://") {
			t.Fatalf("got %q, %v: %s", link, err, log)
		}
		b := bt.Open(t, strings.TrimSpace(link), o.trust)
		b.Click("Approve")
		b.Click("Sign and approve")
		b.Sees("Nothing waits for you")
		b.Click("Sign out")
		b.Sees("Sign in to see")
		b.Until("location.href = %q", strings.TrimSpace(link))
		b.Sees("the link was used")
		o.writ("append --register expenses --key e1 --action pay --sign fay")
		o.verifyExport(`"action":"approve","actor":"mia"`, `"state":"paid"`)
	})
}

func TestTheConsolesQueueHasAWaitingEffect(t *testing.T) {
	f := folder{t, t.TempDir()}
	f.must("init", "--pack", "provenance")
	f.putPolicy("writ.yaml", "use: [provenance]\nsettings: {provenance: {effects: {enabled: true}}}\n")
	f.must("ratify")
	kt.Must(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(f.dir, "bot")).Run())
	f.must("actor", "add", "bot", "--public-key", "bot.pub")
	f.must("append", "--register", "effects", "--key", "e", "--action", "propose", "--sign", "bot", "--body", `{"actuator":"sense_fetch","params":{"terms":"snow"}}`)
	cmd, _, _ := f.command("", "console")
	cmd.Stdout = nil
	stdout, err := cmd.StdoutPipe()
	kt.Must(t, err)
	kt.Must(t, cmd.Start())
	t.Cleanup((&serving{Cmd: cmd}).kill)
	link, err := bufio.NewReader(stdout).ReadString('\n')
	kt.Must(t, err)
	b := bt.Open(t, strings.TrimSpace(link))
	b.Sees("Waiting for you")
	b.Click("Queue")
	for _, text := range []string{"Effects that wait for approval", "snow", "owner may approve"} {
		b.Sees(text)
	}
}
