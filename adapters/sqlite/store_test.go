package sqlite

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/storetest"
)

var must = storetest.Must

func opened(t testing.TB, open func(string) (facts.Store, error), path string) facts.Store {
	t.Helper()
	s, err := open(path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func created(t testing.TB) (facts.Store, string) {
	path := filepath.Join(t.TempDir(), "a b+%41?#é", "journal.db")
	return opened(t, Create, path), path
}

// closedStore is the path of a store of three entries that nothing has open.
func closedStore(t *testing.T) string {
	s, path := created(t)
	for range 3 {
		must(t, storetest.Count(t.Context(), s))
	}
	must(t, s.Close())
	return path
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (facts.Store, facts.Store) {
		s, path := created(t)
		return s, opened(t, Open, path)
	})
}

func TestScratch(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("SQLITE_TMPDIR", folder)
	storetest.RunSerial(t, func(t *testing.T) facts.Store {
		return opened(t, func(string) (facts.Store, error) { return Scratch() }, "")
	})
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Fatalf("left behind: %v, %v", left, err)
	}
}

func TestCreateNeverOverwritesAndOpenNeverCreates(t *testing.T) {
	path := closedStore(t)
	if _, err := Create(path); !errors.Is(err, fs.ErrExist) {
		t.Fatalf("Create gave %v", err)
	}
	storetest.Counted(t, opened(t, Open, path), 3)
	for range 2 {
		if _, err := Open(path + "2"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("Open gave %v", err)
		}
	}
	must(t, os.WriteFile(path+"2-wal", []byte("entries"), 0o600))
	_, err := Create(path + "2")
	storetest.Mentions(t, err, "earlier store")
}

func TestWritersSyncFully(t *testing.T) {
	s, _ := created(t)
	c := storetest.Begin(t, s.Write).(*tx).conn
	for _, query := range []string{
		"SELECT synchronous = 2 FROM pragma_synchronous", "SELECT journal_mode = 'wal' FROM pragma_journal_mode",
		"SELECT count(*) = 2 FROM sqlite_schema",
	} {
		if holds, err := c.number(query); holds != 1 {
			t.Errorf("%s: %d, %v", query, holds, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	good, err := os.ReadFile(closedStore(t))
	must(t, err)
	patched := func(at int, with ...byte) []byte {
		data := bytes.Clone(good)
		copy(data[at:], with)
		return data
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":          {nil, "is empty"},
		"text":           {bytes.Repeat([]byte("text\n"), 999), "not a Writ store"},
		"foreign":        {patched(68, 0, 0, 0, 0), "not a Writ store"},
		"newer":          {patched(63, 9), "format version 9"},
		"short a page":   {good[:len(good)-pageSize], "truncated"},
		"short a byte":   {good[:len(good)-1], "truncated"},
		"a damaged page": {patched(pageSize, 0xff, 0xff), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "journal.db")
			must(t, os.WriteFile(path, c.data, 0o600))
			s, err := Open(path)
			if err == nil {
				err = storetest.Count(t.Context(), s)
				must(t, s.Close())
			}
			storetest.Mentions(t, err, path, c.want)
			if after, _ := os.ReadFile(path); !bytes.Equal(after, c.data) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestFullDiskLosesNothing(t *testing.T) {
	path := closedStore(t)
	s := opened(t, Open, path)
	writer := storetest.Begin(t, s.Write)
	must(t, writer.(*tx).conn.db.Exec("PRAGMA max_page_count=4"))
	storetest.Mentions(t, writer.Append([]facts.Stored{storetest.Entry(4, strings.Repeat("x", 1<<20))}), path, "disk is full")
	storetest.Mentions(t, writer.Put([]facts.Row{{Key: "count", Value: []byte("4")}}), "disk is full")
	storetest.Mentions(t, writer.Commit(), "disk is full")
	storetest.Counted(t, s, 3)
}

func TestOpenOutwaitsAnExclusiveLock(t *testing.T) {
	path := closedStore(t)
	other, err := dial(path, sqlite3.OPEN_READWRITE, "")
	must(t, err)
	must(t, other.db.Exec("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE"))
	time.AfterFunc(1100*time.Millisecond, func() { _ = other.close() })
	storetest.Counted(t, opened(t, Open, path), 3)
}

func TestEraseLeavesNoTrace(t *testing.T) {
	s, path := created(t)
	traces := func() (n int) {
		files, err := os.ReadDir(filepath.Dir(path))
		must(t, err)
		for _, file := range files {
			data, err := os.ReadFile(filepath.Join(filepath.Dir(path), file.Name()))
			must(t, err)
			n += bytes.Count(data, []byte("secret"))
		}
		return n
	}
	var seqs []int64
	for seq := int64(1); seq < 30; seq++ {
		entry := storetest.Entry(seq, strings.Repeat("secret", int(seq*seq*3)))
		entry.Messages, entry.Salt, seqs = []byte("secret"), []byte("secret"), append(seqs, seq)
		tx := storetest.Begin(t, s.Write)
		row := facts.Row{Key: "secret" + string(entry.Header), Value: entry.Body}
		must(t, errors.Join(tx.Append([]facts.Stored{entry}), tx.Clear("", ""), tx.Put([]facts.Row{row}), tx.Commit()))
	}
	erase := func(ctx context.Context) error {
		tx, err := s.Write(ctx)
		must(t, err)
		return errors.Join(tx.Clear("", ""), tx.Erase(seqs), tx.Commit())
	}

	reader := storetest.Begin(t, opened(t, Open, path).Read)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	storetest.Mentions(t, erase(ctx), "is committed", "a reader")
	if traces() == 0 {
		t.Fatal("the search finds nothing even in the reader's snapshot")
	}
	reader.Rollback()
	must(t, erase(t.Context()))
	if n := traces(); n > 0 {
		t.Fatalf("%d traces remain", n)
	}
}
