package postgres

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/writ-policy/writ/facts/storetest"
)

func TestBadAddressesHidePasswords(t *testing.T) {
	for _, url := range []string{
		"postgres://ann:hunter2@127.0.0.1:port/db", "postgres://ann:hunter2%zz@127.0.0.1/db",
		"postgres://ann:1/hunter2@127.0.0.1/db", "postgres://ann:1?hunter2@127.0.0.1/db",
		"postgres://ann:x@hunter2/@127.0.0.1/db", "postgres://127.0.0.1/db?password=hunter2&sslmode=typo",
	} {
		_, err := configure(url)
		storetest.Mentions(t, err, "postgres://USER")
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestAServerThatIsDownIsNotAMissingJournal(t *testing.T) {
	_, err := Open(t.Context(), "postgres://ann:hunter2@/db?host="+t.TempDir())
	if err == nil || errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "hunter2") {
		t.Fatal(err)
	}
}
