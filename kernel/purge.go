package kernel

import (
	"errors"
	"fmt"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
)

type purgeOrder struct {
	Key     string        `json:"key"`
	Reason  string        `json:"reason,omitempty"`
	Remains facts.Remains `json:"remains"`
}

// Purge submits an owner's order to erase the bodies, messages and salts of one key's entries of every verdict.
// If it passes, they are gone from the store's files once the transaction has committed.
func (s *Session) Purge(owner Signer, register, key, reason string) (d Decision, err error) {
	if s.writer == nil {
		return d, errors.New("a purge needs a transaction that writes")
	}
	var seqs []int64
	for stored, err := range s.Entries(facts.Query{Containing: []string{facts.HeaderHas("register", register) + "," + facts.HeaderHas("key", key)}}) {
		if err != nil {
			return d, err
		}
		seqs = append(seqs, stored.Seq)
	}
	if len(seqs) == 0 {
		return d, fmt.Errorf("the journal has no entry for %s/%s", register, key)
	}
	order := purgeOrder{Key: key, Reason: reason}
	if order.Remains, err = s.facts.Remains(s.facts.Record(register, key)); err != nil {
		return d, err
	}
	body, err := value.ObjectOf(order)
	if err != nil {
		return d, err
	}
	if d = s.submitOwn(owner, purgeTransition(register, body), true); !d.Passed() {
		return d, nil
	}
	if err := s.writer.save(s.facts, &s.head); err != nil {
		return d, err
	}
	s.facts.Forget() // it holds the bodies
	return d, s.writer.tx.Erase(seqs)
}

func (s *Session) enactPurge(e *facts.Entry) error {
	var order purgeOrder
	if err := value.Into(e.Body, &order); err != nil {
		return fmt.Errorf("the purge cannot be read: %w", err)
	}
	return s.facts.Purge(e.Key, order.Key, e.Seq, order.Remains)
}
