package cli

import (
	"os"
	"runtime/debug"

	"github.com/writ-policy/writ/adapters/sqlite"
	"github.com/writ-policy/writ/kernel"
)

// LimitMemory has garbage collected sooner as the heap nears what a command that streams may take.
func LimitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(375 << 20)
	}
}

// Bound keeps a session that writes nothing within that limit, until done.
func Bound(s *kernel.Session) (done func()) {
	LimitMemory()
	return s.Spill(sqlite.Scratch)
}
