package feed

import (
	"iter"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/authority"
)

// QueueParameters are those of Parameters that choose among what waits.
var QueueParameters = []string{"register", "key", "action", "actor", "rule"}

// Holds yields the selected holds that began after an entry, the oldest first and without answerers.
func (s *Selection) Holds(after int64) iter.Seq[authority.Waiting] {
	part := authority.Part{Register: s.filter.Register, Key: s.filter.Key, After: after}
	if s.filter.Action+s.filter.Actor+s.filter.Rule != "" {
		part.Keeps = s.Matches
	}
	return authority.Holds(s.session, part)
}

// Stuck lists the selected moves that fail to run.
func (s *Selection) Stuck() []authority.Stuck {
	f := s.filter
	return slices.DeleteFunc(authority.StuckMoves(s.session), func(move authority.Stuck) bool {
		differs := func(wanted, has string) bool { return wanted != "" && facts.NFC(wanted) != facts.NFC(has) }
		return f.Rule != "" || differs(f.Register, move.Register) || differs(f.Key, move.Key) || differs(f.Actor, move.Actor) ||
			differs(s.session.Policy().ActionToday(move.Register, f.Action), move.Action)
	})
}
