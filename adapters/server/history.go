package server

import (
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

// forgetHistory drops what the server knew of a history that its store no longer holds.
func (s *server) forgetHistory(was, now kernel.Head) {
	s.Log.Warn("history changed: the store no longer holds all that it held, so acknowledged entries may be lost",
		"was_size", was.Size, "was_root", was.Root().String(), "size", now.Size, "root", now.Root().String(), "origin", now.Origin)
	s.metrics.historyChanges.Add(1)
	s.longestLost.Store(max(was.Size, s.longestLost.Load()))
	s.admitted.Clear()
	for _, id := range s.snapshots.ids() {
		go s.snapshots.take(id).close() // that waits for a read that is under way
	}
}

// locate returns the journal's tree at a position, and whether the journal holds that position at all.
func locate(session *kernel.Session, at remote.Position) (tree facts.Prefix, holds bool, err error) {
	tree, err = session.Prefix(at.Seq)
	return tree, tree.Size == at.Seq && (!at.HasRoot() || tree.Root() == at.Root), err
}

// position parses a position. name is the parameter or header that held it.
func (c *call) position(name, text string) remote.Position {
	at, err := remote.ParsePosition(text)
	if err != nil {
		c.reject("%s %v", name, err)
	}
	return at
}
