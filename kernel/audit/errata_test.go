package audit_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/writ-policy/writ/adapters/memory"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/audit"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

func by(owner kernel.Signer, rolledBack bool, seqs ...int64) audit.Options {
	return audit.Options{Acknowledge: &audit.Acknowledgement{
		Seqs: seqs, Reason: "a fail-over", RolledBack: rolledBack,
		Owner: func(*kernel.Session) (kernel.Signer, error) { return owner, nil },
	}}
}

func writeIn(t *testing.T, store facts.Store, work func(facts.Tx) error) error {
	tx, err := store.Write(t.Context())
	kt.Must(t, err)
	defer tx.Rollback()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func mend(t *testing.T, store facts.Store, opt audit.Options) error {
	return writeIn(t, store, func(tx facts.Tx) error {
		_, err := audit.Mend(tx, opt)
		return err
	})
}

// requireErrata rebuilds, verifies and restores a store, which must report these entries as wrong.
func requireErrata(t *testing.T, store facts.Store, want ...int64) {
	t.Helper()
	kt.Must(t, writeIn(t, store, func(tx facts.Tx) error {
		_, err := audit.Rebuild(tx, false, nil)
		return err
	}))
	verified, err := kt.Verify(store)
	kt.Must(t, err)
	restored, err := restore(t, export(t, store))
	kt.Must(t, err)
	for _, report := range []*audit.Report{verified, restored} {
		if !slices.EqualFunc(report.Errata, want, func(e audit.Erratum, seq int64) bool { return e.Seq == seq && e.Actor == "owner" }) {
			t.Errorf("it reports %+v", report.Errata)
		}
	}
}

// withRowsLost has a journal take lines while it lacks the rows that start with a text, as a stale cache would.
func withRowsLost(t *testing.T, j *kt.Journal, kind string, lines ...string) {
	kt.Must(t, writeIn(t, j.Store(), func(tx facts.Tx) error { return tx.Clear(kind, kind+"\xff\xff") }))
	cold := kt.Open(t, j.Store(), j.Signers["owner"])
	cold.Signers = j.Signers
	for _, line := range lines {
		cold.Expect(line, "pass")
	}
}

func TestAnOwnerAcknowledgesAWrongVerdict(t *testing.T) {
	j := fill(t, nil)
	store, owner := j.Store(), j.Signers["owner"]
	if err := mend(t, store, by(owner, false, 6)); err == nil || !strings.Contains(err.Error(), "no entry has a wrong verdict") {
		t.Errorf("in a sound journal: %v", err)
	}
	withRowsLost(t, j, "xinvoices", `invoices twice file ann {"number":"N1","amount":0}`)
	_, err := kt.Verify(store)
	if wrong := new(audit.WrongVerdictError); !errors.As(err, &wrong) || !slices.Equal(wrong.Seqs, []int64{18}) || wrong.RolledBack {
		t.Fatalf("got %v", err)
	}
	for _, opt := range []audit.Options{by(owner, false, 17), by(owner, false, 17, 18), by(owner, true, 18)} {
		found(t, mend(t, store, opt), 18, "not all and only")
	}
	if refused := new(audit.RefusedError); !errors.As(mend(t, store, by(j.Signers["rev"], false, 18)), &refused) {
		t.Error("a reviewer acknowledges")
	}
	kt.Must(t, mend(t, store, by(owner, false, 18)))
	requireErrata(t, store, 18)

	withRowsLost(t, j, "xinvoices", `invoices thrice file ann {"number":"N1","amount":0}`)
	_, err = restore(t, export(t, store))
	found(t, err, 20, "its policy says refuse")
}

func TestAPurgeInGoDoesNotHideAWrongVerdict(t *testing.T) {
	j := fill(t, nil)
	purge := func(key string) (kernel.Decision, error) {
		scratch, err := memory.New().Write(t.Context())
		kt.Must(t, err)
		return audit.Purge(t.Context(), j.Store(), scratch, j.Signers["owner"], "invoices", key, "")
	}
	d, err := purge("private")
	kt.Must(t, err)
	kt.Expect(t, d, "pass")
	withRowsLost(t, j, "xinvoices", `invoices twice file ann {"number":"N1","amount":0}`)
	if _, err := purge("twice"); !errors.As(err, new(*audit.WrongVerdictError)) {
		t.Errorf("audit.Purge: %v", err)
	}
	if err := j.Update(t.Context(), func(s *kernel.Session) error {
		_, err := s.Purge(j.Signers["owner"], "invoices", "twice", "")
		return err
	}); err == nil || !strings.Contains(err.Error(), "audit.Purge") {
		t.Errorf("Session.Purge: %v", err)
	}
}

// rewritten changes the header of a journal's last entry, and gives it a leaf that fits.
func rewritten(t *testing.T, store facts.Store, from, to string) facts.Store {
	source, err := store.Read(t.Context())
	kt.Must(t, err)
	defer source.Rollback()
	entries, err := source.Entries(facts.Query{Through: source.Size(), Limit: 100})
	kt.Must(t, err)
	last := entries[len(entries)-1].Clone()
	last.Header = []byte(strings.Replace(string(last.Header), from, to, 1))
	leaf := tlog.RecordHash(last.Header)
	copy(last.Hashes, leaf[:])
	copied := memory.New()
	kt.Must(t, writeIn(t, copied, func(tx facts.Tx) error { return tx.Append(append(entries[:len(entries)-1:len(entries)-1], last)) }))
	return copied
}

func TestTamperingCannotBeAcknowledged(t *testing.T) {
	j := fill(t, nil)
	owner := j.Signers["owner"]
	refuses := func(store facts.Store, seq int64, words string) {
		t.Helper()
		for _, rolledBack := range []bool{false, true} {
			err := mend(t, store, by(owner, rolledBack, seq))
			found(t, err, seq, words)
			if errors.As(err, new(*audit.WrongVerdictError)) {
				t.Errorf("it offers to acknowledge: %v", err)
			}
		}
	}
	j.Expect("invoices a file ann {}", "refuse schema") // entry 18 completes an inner hash
	refuses(rewritten(t, j.Store(), `"verdict":"refuse"`, `"verdict":"hold"`), 18, "Merkle")
	j.Expect("invoices a approve rev", "pass")
	refuses(rewritten(t, j.Store(), `"key":"a"`, `"key":"b"`), 19, "signature")

	j.Expect("invoices a touch ann", "pass")
	key := kernel.KeyText(kt.NewSigner(t, "eve").Key.PublicKey())
	j.Expect(`actors eve enrol eve {"keys":["`+key+`"],"roles":["owner"],"attributes":{}}`, "refuse role")
	refuses(rewritten(t, j.Store(), `"verdict":"refuse"`, `"verdict":"pass","state":"active"`), 21, "its policy says refuse")
}

// The release of format 1 wrote testdata/rolled-back: under its server, the store went back to a backup and then
// grew to the same length. Entry 7 withdraws a deposit that was lost, and entry 8 is on an account that was.
func TestAJournalThatWentBackUnderTheReleasedServerIsRestored(t *testing.T) {
	r := openReleased(t, "../rolled-back")
	owner, exported := r.Signers["owner"], string(unzip(t, r.folder+"/export.jsonl.gz"))
	fromExport := memory.New()
	for store, acknowledge := range map[facts.Store]func(audit.Options) error{
		r.store: func(opt audit.Options) error { return mend(t, r.store, opt) },
		fromExport: func(opt audit.Options) error {
			return writeIn(t, fromExport, func(tx facts.Tx) error {
				_, err := audit.Restore(strings.NewReader(exported), tx, opt)
				return err
			})
		},
	} {
		found(t, acknowledge(by(owner, false, 7, 8)), 7, "stored tree")
		opt := by(owner, true, 7, 8)
		opt.Checkpoints = [][]byte{r.checkpoint}
		kt.Must(t, acknowledge(opt))
		requireErrata(t, store, 7, 8)

		j := kt.Open(t, store, owner)
		j.Expect(`accounts a move ann {"amount":-1}`, "refuse balance")
		kt.Expect(t, j.Ratify("owner", map[string]string{"accounts.yaml": "register: accounts\nactions: {open: {to: open}}"}), "pass")
		kt.Expect(t, j.Purge("accounts", "b"), "pass")
		j.MustVerify()
		requireErrata(t, store, 7, 8)
	}
}

func TestAWrongTreeOfFormat1IsAcknowledgedThoughNoVerdictIsWrong(t *testing.T) {
	r := openReleased(t, "numbers")
	owner := r.Signers["owner"]
	kt.Must(t, writeIn(t, r.store, func(tx facts.Tx) error {
		stored, err := tx.Entries(facts.Query{After: 3, Through: 4, Limit: 1})
		kt.Must(t, err)
		stored[0].Hashes = slices.Clone(stored[0].Hashes)
		stored[0].Hashes[len(stored[0].Hashes)-1]++
		return tx.Amend(stored)
	}))
	_, err := kt.Verify(r.store)
	if wrong := new(audit.WrongVerdictError); !errors.As(err, &wrong) || !slices.Equal(wrong.Seqs, []int64{4}) || !wrong.RolledBack {
		t.Fatalf("got %v", err)
	}
	found(t, mend(t, r.store, by(owner, false, 4)), 4, "not all and only")
	kt.Must(t, mend(t, r.store, by(owner, true, 4)))
	requireErrata(t, r.store, 4)
}
