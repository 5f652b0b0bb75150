package server

import (
	"cmp"
	"iter"
	"math"

	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

// queue lists holds, and on its first page the moves that fail to run and the effects that wait for approval.
func queue(c *call, session *kernel.Session) (any, error) {
	filter, after, limit := c.filter(), c.number("after", 0, math.MaxInt64, 0), c.number("limit", 1, math.MaxInt32, 0)
	if c.fault != nil {
		return nil, c.fault
	}
	selection, err := c.selection(session, filter)
	if err != nil {
		return nil, err
	}
	var items []any
	for w := range holdsSeen(c, selection.Holds(after)) {
		w.FindAnswerers(session)
		if items = append(items, &w); int64(len(items)) == limit {
			break
		}
	}
	if after == 0 {
		for _, move := range stuckSeen(c, selection.Stuck()) {
			items = append(items, move)
		}
	}
	if after == 0 && c.sight.Reads(provenance.Effects) {
		var effects []provenance.Proposal
		effects, err = provenance.Waiting(session, filter.Query())
		for _, effect := range effects[:min(len(effects), cmp.Or(int(limit), len(effects)))] {
			items = append(items, effect)
		}
	}
	return items, cmp.Or(c.ctx().Err(), err, session.Err())
}

func holdsSeen(c *call, holds iter.Seq[authority.Waiting]) iter.Seq[authority.Waiting] {
	return func(yield func(authority.Waiting) bool) {
		for w := range holds {
			w.Entry = c.sight.Entry(w.Entry)
			if c.ctx().Err() != nil || w.Entry != nil && !yield(w) {
				return
			}
		}
	}
}
