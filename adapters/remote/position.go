package remote

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/writ-policy/writ/facts"
)

// A Position is a place in one history: an entry's seq, and the root of the tree that ends there. Without the
// root it is that place in any history.
type Position struct {
	Seq  int64
	Root tlog.Hash
}

// PositionOf is the place at the end of a prefix.
func PositionOf(tree *facts.Prefix) Position { return Position{tree.Size, tree.Root()} }

// HasRoot is false for a bare seq.
func (p Position) HasRoot() bool { return p.Root != tlog.Hash{} }

// String is SEQ.ROOT, with the root in hex.
func (p Position) String() string {
	return strconv.FormatInt(p.Seq, 10) + "." + hex.EncodeToString(p.Root[:])
}

var errPosition = errors.New("must be a whole number, the seq of an entry, or SEQ.ROOT with the tree's root there in hex")

// ParsePosition reads SEQ or SEQ.ROOT.
func ParsePosition(text string) (Position, error) {
	number, digits, hasRoot := strings.Cut(text, ".")
	seq, err := strconv.ParseInt(number, 10, 64)
	if err != nil || seq < 0 {
		return Position{}, errPosition
	}
	if !hasRoot {
		return Position{Seq: seq}, nil
	}
	root, err := hex.DecodeString(digits)
	if err != nil || len(root) != tlog.HashSize {
		return Position{}, errPosition
	}
	return Position{seq, tlog.Hash(root)}, nil
}
