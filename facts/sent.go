package facts

import (
	"crypto/sha256"
	"fmt"
	"strconv"
)

// A claim is the entry that answers an id.
type claim struct {
	seq   int64
	entry *Entry // nil until it is read
}

func (s *Fold) claimKeyOf(t *Transition) string {
	if s.catalog.Format() == 1 {
		return claimKey(t.Actor, t.ID)
	}
	return claimKey(NFC(t.Actor), NFC(t.ID))
}

func claimKey(actor, id string) string {
	key := actor + separator + id
	if len(key) <= MaxName {
		return key
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) // three long names would not fit a row's key
}

func decodeClaim(_ string, text []byte) (claim, error) {
	seq, err := strconv.ParseInt(string(text), 10, 64)
	return claim{seq: seq}, err
}

func encodeClaim(c claim) ([]byte, error) { return strconv.AppendInt(nil, c.seq, 10), nil }

// Earlier returns the entry that answers this transition's id, or nil.
func (s *Fold) Earlier(t *Transition) *Entry {
	if t.ID == "" {
		return nil
	}
	c, found := s.register(t.Register).ids.get(s.claimKeyOf(t))
	if !found || c.entry != nil {
		return c.entry
	}
	entry := s.Entry(c.seq)
	if entry == nil {
		s.damaged(fmt.Sprintf("entry %d is missing", c.seq), nil)
	}
	return entry
}

// Claim makes an entry the answer to its id.
func (s *Fold) Claim(e *Entry) {
	reg := s.register(e.Register)
	reg.ids.put(s.claimKeyOf(&e.Transition), claim{seq: e.Seq, entry: e})
	reg.touched = e.Seq
}

// Entry reads an entry of any verdict from the store, or returns nil.
func (s *Fold) Entry(seq int64) *Entry {
	stored, found := s.stored(seq)
	if !found {
		return nil
	}
	entry, err := Decode(stored)
	s.fail(err)
	return entry
}

func (s *Fold) stored(seq int64) (_ Stored, found bool) {
	if stored, found := s.ahead[seq]; found || s.reader == nil {
		return stored, found
	}
	one, err := s.reader.Entries(Query{After: seq - 1, Through: seq, Limit: 1})
	s.fail(err)
	if len(one) == 0 {
		return Stored{}, false
	}
	return one[0], true
}
