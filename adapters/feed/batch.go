package feed

import (
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts"
)

const (
	batchEntries = 256
	batchBytes   = 4 << 20
)

// batchSpan keeps a transaction short where a filter fits few of a long journal's entries. Tests make it smaller.
var batchSpan int64 = 1 << 18

// Batch returns the next few selected entries after a prefix of the journal, as the selection's reader may see them.
// An entry that is closed to the reader does not shape the batch, or its end would tell that one fits the filter.
func (s *Selection) Batch(tree facts.Prefix) (batch remote.Batch, err error) {
	through, size := min(tree.Size+batchSpan, s.session.Head().Size), 0
	for stored, err := range s.Entries(facts.Query{After: tree.Size, Through: through}) {
		var line []byte
		if err == nil {
			line, err = s.lineOf(stored)
		}
		switch {
		case err != nil:
		case line == nil:
			continue
		case tree.Size == stored.Seq-1:
			tree.Add(stored)
		default:
			tree, err = s.session.Prefix(stored.Seq)
		}
		if err != nil {
			return batch, err
		}
		batch.End = remote.PositionOf(&tree)
		batch.Items, size = append(batch.Items, remote.Item{Line: line, Position: batch.End}), size+len(line)
		if len(batch.Items) == batchEntries || size > batchBytes {
			return batch, nil
		}
	}
	if tree.Size != through {
		tree, err = s.session.Prefix(through)
	}
	batch.End = remote.PositionOf(&tree)
	return batch, err
}

// lineOf is nil for an entry that is closed to the reader.
func (s *Selection) lineOf(stored facts.Stored) ([]byte, error) {
	if s.sight != nil {
		seen, open, err := s.sight.Stored(stored)
		if !open {
			return nil, err
		}
		stored = seen
	}
	return facts.AppendLine(nil, stored, nil)
}
