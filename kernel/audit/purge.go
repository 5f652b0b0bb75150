package audit

import (
	"context"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

// Purge erases one key's bodies, once the store has verified. scratch is as for VerifyStore.
func Purge(ctx context.Context, store facts.Store, scratch facts.Tx, owner kernel.Signer, register, key, reason string) (d kernel.Decision, err error) {
	tx, err := store.Read(ctx)
	if err != nil {
		return d, err
	}
	_, err = VerifyStore(tx, scratch, Options{})
	tx.Rollback() // a purge waits for earlier readers
	if err != nil {
		return d, err
	}
	journal, err := kernel.Open(ctx, store)
	if err != nil {
		return d, err
	}
	err = journal.Update(ctx, func(s *kernel.Session) (err error) {
		s.SkipVerify = true
		d, err = s.Purge(owner, register, key, reason)
		return err
	})
	return d, err
}
