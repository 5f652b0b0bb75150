package commit

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/policy"
)

// A Journal runs ledgers in the transactions of one store. It is safe for use by many goroutines.
type Journal struct {
	Store facts.Store

	clock    func() time.Time
	policies policyCache
	history  history
	// turn is held by the goroutine that writes, and guards writing.
	turn    *turn
	writing *Ledger

	mu      sync.Mutex
	idle    []*Ledger
	waiting []*request
}

// Ledgers are kept between transactions for their caches, up to this many.
const maxIdle = 16

// NewJournal takes the source of stamps.
func NewJournal(store facts.Store, clock func() time.Time) *Journal {
	return &Journal{Store: store, clock: clock, turn: newTurn()}
}

// Origin is that of the latest head that a transaction has seen.
func (j *Journal) Origin() string { return j.history.latest.Load().Origin }

// Found runs work on the ledger of a new journal, in an empty store, and commits it.
func (j *Journal) Found(ctx context.Context, p *policy.Policy, origin, founder string, work func(*Ledger) error) error {
	tx, err := j.Store.Write(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if tx.Size() > 0 {
		return errors.New("the store already holds a journal")
	}
	l := j.takeIdle()
	l.found(Writing, tx, p, origin, founder)
	if err := work(l); err != nil {
		return err
	}
	return j.commit(tx, l, nil)
}

// View runs work over a snapshot.
func (j *Journal) View(ctx context.Context, work func(*Ledger) error) error {
	l, before := j.takeIdle(), j.history.latest.Load()
	tx, err := j.Store.Read(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	at, err := j.history.follow(tx, before)
	if err == nil {
		err = l.attach(Snapshot, tx, at)
	}
	if err != nil {
		return err
	}
	err = work(l)
	if failure := l.Err(); failure != nil {
		return failure
	}
	l.detach()
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.idle) < maxIdle {
		j.idle = append(j.idle, l)
	}
	return err
}

func (j *Journal) takeIdle() *Ledger {
	j.mu.Lock()
	defer j.mu.Unlock()
	if last := len(j.idle) - 1; last >= 0 {
		l := j.idle[last]
		j.idle = j.idle[:last]
		return l
	}
	return newLedger(&j.policies, j.clock)
}

// Update runs work in one transaction, as the only writer, and commits what it entered unless it returns an error.
func (j *Journal) Update(ctx context.Context, work func(*Ledger) error) error {
	if _, err := j.turn.take(ctx, nil); err != nil {
		return err
	}
	defer j.turn.release()
	tx, err := j.turn.write(ctx, j.Store)
	if err != nil {
		return err
	}
	return j.transact(tx, work)
}

func (j *Journal) transact(tx facts.Tx, work func(*Ledger) error) error {
	defer tx.Rollback()
	l := j.writing
	j.writing = nil
	if l == nil {
		l = j.takeIdle()
	}
	at, err := j.history.follow(tx, j.history.latest.Load())
	if err == nil {
		err = l.attach(Writing, tx, at)
	}
	if err != nil {
		return err
	}
	defer l.writer.wait()
	err = work(l)
	if err = cmp.Or(l.Err(), err, l.UnfinishedImport()); err != nil {
		return err
	}
	// The first answer to a repeated id may stem from a commit whose outcome was unknown. Another commit
	// after it makes it durable, on a synchronous standby too.
	if l.changed || l.writer.repeated {
		if err := j.commit(tx, l, at); err != nil {
			return err
		}
	}
	l.detach()
	j.writing = l
	return nil
}

// commit takes the mark at which the transaction began, or nil for a new journal.
func (j *Journal) commit(tx facts.Tx, l *Ledger, began *mark) error {
	if err := l.Save(); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	now := &mark{l.Head, l.writer.saved, 1}
	if began != nil {
		now.lineage = began.lineage
	}
	l.mark, l.changed = j.history.publish(began, now), false
	return nil
}

// found readies a ledger to write a journal from its first entry.
func (l *Ledger) found(mode Mode, tx facts.Tx, p *policy.Policy, origin, founder string) {
	l.policies.add(p)
	l.Policy, l.Head = p, facts.Head{Origin: origin, Founder: founder}
	l.Head.Follow(p.Digest(), p.Interface())
	l.Facts.Name(origin)
	l.open(mode, tx)
}

// attach begins a transaction, and keeps of the cache what other writers have left alone.
func (l *Ledger) attach(mode Mode, tx facts.Tx, at *mark) error {
	l.open(Snapshot, tx)
	if at != l.mark {
		if err := l.catchUp(tx, at); err != nil {
			return err
		}
	}
	l.Head = at.Head
	if mode != Snapshot {
		l.open(mode, tx)
	}
	return l.Err()
}

func (l *Ledger) open(mode Mode, tx facts.Tx) {
	l.Mode, l.reader = mode, tx
	clear(l.Answers)
	if mode.Writes() {
		l.writer = newWriter(tx, &l.Head)
		l.reader = l.writer
	}
	l.Facts.Attach(l.reader, mode.Writes())
}

func (l *Ledger) catchUp(tx facts.Tx, at *mark) (err error) {
	valid := false
	if l.mark != nil && at.Policy == l.Policy.Digest() {
		if valid, err = at.follows(tx, l.mark); err != nil {
			return err
		}
	}
	if !valid {
		l.Facts.Forget()
		if l.Policy, err = l.restore(at.Policy, func() *facts.Entry { return l.Facts.Entry(at.Sources) }); err != nil {
			return err
		}
	} else if at.Size > l.mark.Size {
		l.Facts.CatchUp(l.mark.Size)
	}
	l.mark = at
	l.Facts.Name(at.Origin)
	return nil
}

// detach ends a transaction, and forgets what it did not commit.
func (l *Ledger) detach() {
	if l.changed {
		l.Facts.Discard()
	}
	if l.Policy.Digest() != l.mark.Policy {
		l.mark = nil
	}
	if l.Facts.Weight() > l.cacheLimit {
		l.Facts.Forget()
	}
	l.Mode, l.changed, l.imports, l.unstored, l.reader, l.writer = Scratch, false, nil, nil, nil, nil
	l.Facts.Now, l.Facts.Stepped, l.unstoredAt, l.Moved = time.Time{}, nil, time.Time{}, nil
}
