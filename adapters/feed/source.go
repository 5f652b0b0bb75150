package feed

import (
	"context"
	"time"

	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/kernel"
)

// A Source gives a follower the selected entries, from a store or from a server.
type Source interface {
	// Start returns the place after which the last so many selected entries come; for 0, the journal's end.
	Start(ctx context.Context, last int) (remote.Position, error)
	// Read hands over batches from a place on, until that or the reading fails.
	Read(ctx context.Context, from remote.Position, take func(remote.Batch) error) error
}

// InJournal follows a store.
func InJournal(journal *kernel.Journal, f Filter) Source { return journalSource{journal, f} }

type journalSource struct {
	journal *kernel.Journal
	filter  Filter
}

// Other processes append, so a follower asks the store.
const pollInterval = 100 * time.Millisecond

func (j journalSource) Start(ctx context.Context, last int) (start remote.Position, err error) {
	err = j.journal.View(ctx, func(s *kernel.Session) error {
		selection, err := Select(s, j.filter, nil)
		start.Seq = s.Head().Size
		if err == nil && last > 0 {
			start.Seq, err = selection.AfterAllBut(last, 0)
		}
		return err
	})
	return start, err
}

// Read hands a batch over once its transaction has ended, since delivering it may take long.
func (j journalSource) Read(ctx context.Context, from remote.Position, take func(remote.Batch) error) error {
	for first := true; ; first = false {
		var batch remote.Batch
		var head kernel.Head
		err := j.journal.View(ctx, func(s *kernel.Session) (err error) {
			if head = s.Head(); !first && from.Root == head.Root() {
				batch.End = from
				return nil
			}
			batch, err = j.batch(s, from)
			return err
		})
		if err == nil && first {
			err = take(remote.Batch{End: from}) // the place has been found in the journal
		}
		if err == nil && batch.End != from {
			err = take(batch)
		}
		if err == nil && batch.End.Seq == head.Size {
			err = sleep(ctx, pollInterval)
		}
		if err != nil {
			return err
		}
		from = batch.End
	}
}

func (j journalSource) batch(s *kernel.Session, from remote.Position) (batch remote.Batch, err error) {
	tree, err := s.Prefix(from.Seq)
	if err != nil {
		return batch, err
	}
	if tree.Size != from.Seq || from.HasRoot() && tree.Root() != from.Root {
		return batch, remote.ErrHistoryChanged
	}
	selection, err := Select(s, j.filter, nil)
	if err != nil {
		return batch, err
	}
	return selection.Batch(tree)
}

// OnServer follows a server's stream, which shows what the client's token may read.
func OnServer(client *remote.Client, f Filter) Source { return serverSource{client, f} }

type serverSource struct {
	client *remote.Client
	filter Filter
}

func (s serverSource) Start(ctx context.Context, last int) (remote.Position, error) {
	return s.client.BeforeLast(ctx, s.filter.Query(), last)
}

func (s serverSource) Read(ctx context.Context, from remote.Position, take func(remote.Batch) error) error {
	return s.client.Stream(ctx, s.filter.Query(), from, take)
}
