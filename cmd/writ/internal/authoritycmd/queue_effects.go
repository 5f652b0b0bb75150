package authoritycmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/cmd/writ/internal/cli"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// printEffects lists, on the first page, the provenance pack's effects that wait for approval. It returns how many.
func (q *queueList) printEffects(s *kernel.Session) (int, error) {
	if !provenance.InForce(s.Policy()) || q.after > 0 {
		return 0, nil
	}
	proposals, err := q.readEffects(s)
	if err != nil {
		return 0, err
	}
	if q.limit > 0 && len(proposals) > q.limit {
		defer q.NoteAfter("%d more effects wait; raise --limit to see them", len(proposals)-q.limit)
		proposals = proposals[:q.limit]
	}
	if q.IsJSON() {
		return len(proposals), cli.EmitAll(q.App, proposals)
	}
	for i := range proposals {
		q.Say("%s", strings.Join(provenance.ProposalLines(&proposals[i]), "\n"))
	}
	return len(proposals), nil
}

func (q *queueList) readEffects(s *kernel.Session) (proposals []provenance.Proposal, err error) {
	if q.Outlined() == nil || cmp.Or(q.filter.Register, provenance.Effects) != provenance.Effects {
		return provenance.Waiting(s, q.filter.Query())
	}
	query := q.filter.Query()
	query.Set("register", provenance.Effects)
	items, err := q.Outlined().Get(q.Ctx, "/v1/queue", query)
	err = cmp.Or(err, value.Into(items, &proposals))
	return slices.DeleteFunc(proposals, func(p provenance.Proposal) bool { return p.Actuator == "" }), err // the others are holds
}
