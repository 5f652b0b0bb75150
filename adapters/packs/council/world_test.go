package council_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"golang.org/x/crypto/ssh"

	"github.com/writ-policy/writ/adapters/git"
	"github.com/writ-policy/writ/adapters/git/gittest"
	"github.com/writ-policy/writ/adapters/memory"
	"github.com/writ-policy/writ/adapters/packs/council"
	"github.com/writ-policy/writ/adapters/sqlite"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
)

const lift = "docs/lift.md"

// A world is a real repository, and a journal with a whole council enrolled.
type world struct {
	*testing.T
	*council.Council
	git *gittest.Scratch
	// store is the journal's file, if it has one.
	store string
}

func newRepository(t *testing.T) *gittest.Scratch {
	scratch := gittest.New(t)
	scratch.Write("door.md", "# Door\n")
	scratch.Git("add", "door.md")
	scratch.Commit(lift, regexp.MustCompile(`door\.md`).ReplaceAllString(readAll(t, "adapters/packs/council/page/testdata/lift.md"), "../door.md"))
	return scratch
}

// newWorld takes the members of a YAML mapping of the pack's settings, and rules to turn off.
func newWorld(t *testing.T, settings string, off ...string) *world {
	return foundWorld(t, newRepository(t), memory.New(), settings, off...)
}

func newStoredWorld(t *testing.T) *world {
	path := filepath.Join(t.TempDir(), "journal.db")
	w := foundWorld(t, newRepository(t), must(sqlite.Create(path)), "")
	w.store = path
	return w
}

func reopenWorld(t *testing.T, dir, store string) *world {
	journal := must(kernel.Open(t.Context(), must(sqlite.Open(store))))
	return &world{T: t, Council: &council.Council{Journal: journal, Repo: git.Repo{Dir: dir}}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func foundWorld(t *testing.T, scratch *gittest.Scratch, store facts.Store, settings string, off ...string) *world {
	t.Cleanup(func() { _ = store.Close() })
	bundle := must(policy.Gather(fstest.MapFS{"writ.yaml": {Data: []byte(
		"use: [council]\nsettings: {council: {<<: {gate: {command: ['true']}}, " + settings + "}}",
	)}}))
	for _, rule := range off {
		for file, text := range bundle {
			bundle[file] = regexp.MustCompile(`(?s)  - \{id: `+rule+`,.*?\}\n`).ReplaceAllString(text, "")
		}
	}
	w := &world{T: t, git: scratch}
	w.Council = &council.Council{
		Journal: must(kernel.Init(t.Context(), store, must(policy.Load(bundle)), w.as("owner"), "")), Repo: git.Repo{Dir: scratch.Dir},
	}
	for name, role := range map[string]string{
		"wes": "writer", "max": "maintainer", "sam": "sweeper", "tam": "triager", "ted": "triager", "tia": "triager",
		"val": "verifier", "vic": "verifier", "viv": "verifier", "tlc": "verifier",
	} {
		w.asOwner(func(s *kernel.Session) kernel.Decision {
			return authority.ChangeActor(s, w.as("owner"), name, "enrol", value.Object{
				"keys": []any{kernel.KeyText(w.as(name).Key.PublicKey())}, "roles": []any{role}, "attributes": value.Object{},
			})
		})
	}
	return w
}

// as makes an actor's key from its name, so that another process can sign too.
func (w *world) as(name string) kernel.Signer {
	seed := sha256.Sum256([]byte(name))
	return kernel.Signer{Actor: name, Key: must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed[:])))}
}

func (w *world) asOwner(act func(*kernel.Session) kernel.Decision) {
	w.Helper()
	var d kernel.Decision
	if err := w.Journal.Update(w.Context(), func(s *kernel.Session) error { d = act(s); return d.Err }); err != nil || !d.Passed() {
		w.Fatalf("got %+v, %v", d, err)
	}
}

func (w *world) purge(register, key string) {
	w.Helper()
	w.asOwner(func(s *kernel.Session) kernel.Decision {
		s.SkipVerify = true
		d, err := s.Purge(w.as("owner"), register, key, "a test")
		if err != nil {
			d.Err = err
		}
		return d
	})
}

func (w *world) entry(seq int64) *facts.Entry {
	tx := must(w.Journal.Store().Read(w.Context()))
	defer tx.Rollback()
	return must(facts.Decode(must(tx.Entries(facts.Query{After: seq - 1, Through: seq, Limit: 1}))[0]))
}
