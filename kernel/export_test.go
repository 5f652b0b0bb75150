package kernel

import (
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/internal/commit"
)

// LimitCache makes new sessions write out and drop their cache at this weight, and stream longer histories, until undo is called.
func LimitCache(weight int) (undo func()) {
	usual, usuallyHeld := commit.CacheLimit, facts.MaxHeldHistory
	commit.CacheLimit, facts.MaxHeldHistory = weight, int64(weight)
	return func() { commit.CacheLimit, facts.MaxHeldHistory = usual, usuallyHeld }
}
