package audit_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

func TestAPurgeErasesTheBodiesAndKeepsTheRest(t *testing.T) {
	store, path := newFile(t)
	j := fill(t, store)
	j.Expect(`invoices private approve rev {"why":"SECRET-SIGNED"}`, "pass")
	j.Expect(`invoices private file ann {"number":"N9","amount":1,"note":"SECRET-REFUSED"}`, "refuse transition")
	j.Expect(`invoices never file ann {"number":"N1","amount":0,"note":"SECRET-MESSAGE"}`, "refuse once")
	note := checkpoint(t, j)
	secrets := func() (count int) {
		files, err := filepath.Glob(path + "*")
		kt.Must(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			kt.Must(t, err)
			count += bytes.Count(text, []byte("SECRET-"))
		}
		return count
	}
	if secrets() < 6 {
		t.Fatal("the bodies are not stored as plain text")
	}

	kt.Expect(t, j.Act("rev", func(s *kernel.Session, rev kernel.Signer) (kernel.Decision, error) {
		s.SkipVerify = true
		return s.Purge(rev, "invoices", "private", "")
	}), "refuse role")
	kt.Expect(t, j.Purge(kernel.Actors, "rev"), "refuse purge-register")
	kt.Expect(t, j.Purge("invoices", "private"), "pass")
	kt.Expect(t, j.Purge("invoices", "never"), "pass")
	if left := secrets(); left > 0 || strings.Contains(strings.Join(export(t, store), ""), "SECRET-") {
		t.Errorf("%d secrets are left in the files", left)
	}

	j.Expect(`invoices d file ann {"number":"N5","amount":0.1}`, "refuse budget")
	j.Expect("invoices private touch ann", "pass")
	j.Expect(`invoices d file ann {"number":"SECRET-NUMBER","amount":0}`, "refuse once")
	if d := j.Expect("invoices private audit ann", "error"); !errors.Is(d.Err, facts.ErrErased) {
		t.Errorf("got %v", d.Err)
	}
	report, err := kt.Verify(store, note)
	kt.Must(t, err)
	if !slices.Equal(report.Unverifiable, []int64{14, 18, 19, 20}) {
		t.Errorf("unverifiable: %v", report.Unverifiable)
	}
	_, err = restore(t, export(t, store), note)
	kt.Must(t, err)
	prove(t, j, 18, note)
}
