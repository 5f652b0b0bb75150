package server

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
)

const answerPrefix = "answer/"

func isAnswer(decree *facts.Record) bool { return strings.HasPrefix(decree.Key, answerPrefix) }

// An answer is one ruling on a verdict. Its Effect is `repeal` if it took the one before it back.
type answer struct {
	Seq    int64     `json:"seq"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Rung   string    `json:"rung,omitempty"`
	Effect string    `json:"effect"`
	Reason string    `json:"reason,omitempty"`
}

// answersTo lists the rulings on an entry, in order. A transition that was held several times before its answer has
// that answer on each of those entries.
func (c *call) answersTo(session *kernel.Session, held *facts.Entry) (all []answer) {
	draft, err := authority.AnswerTo(session, held, c.token.Name, facts.Pass, "")
	if err != nil {
		return nil // a purge took the body, by whose digest answers are filed
	}
	var about int64
	for _, e := range session.Facts().Record(kernel.Decrees, draft.Key).History() {
		seq, _ := e.Body["held"].(int64)
		if about == 0 && seq >= held.Seq {
			about = seq
		}
		if about == 0 || e.Action == "use" || c.sight.Entry(e) == nil {
			continue
		}
		if seq > about {
			break
		}
		given := answer{Seq: e.Seq, At: e.At, Actor: e.Actor, Effect: e.Action}
		given.Reason, _ = e.Body["reason"].(string)
		if seq != 0 {
			given.Rung, given.Effect = value.Text(e.Body["rung"]), value.Text(e.Body["effect"])
		}
		all = append(all, given)
	}
	return all
}

func answers(c *call, session *kernel.Session) (any, error) {
	bySeq, wanted := map[string][]answer{}, strings.Split(c.query.Get("entries"), ",")
	for _, text := range wanted {
		seq, err := strconv.ParseInt(text, 10, 64)
		if err != nil || seq < 1 || len(wanted) > usualPage {
			return nil, problem(http.StatusBadRequest, "entries must be up to %d seqs, with commas between them", usualPage)
		}
		if e := session.Facts().Entry(seq); c.mayAnswer(e) && e.Verdict != facts.Pass {
			if given := c.answersTo(session, e); given != nil {
				bySeq[text] = given
			}
		}
	}
	return bySeq, session.Err()
}

// An answered is a transition of the bearer's that an answer has let through and that has not been sent again, or that
// one has refused.
type answered struct {
	Seq      int64        `json:"seq"`
	Register string       `json:"register"`
	Key      string       `json:"key"`
	Action   string       `json:"action"`
	Body     value.Object `json:"body"`
	Answer   answer       `json:"answer"`
}

// A refusal is news for this long, or until its record changes.
const refusalShown = 7 * 24 * time.Hour

func (in *inboxReader) answered() (passed, refused []answered) {
	set := in.session.Facts()
	for record := range set.RecordsFrom(kernel.Decrees, answerPrefix) {
		if !isAnswer(record) {
			break
		}
		d := authority.DecreeOf(record)
		if d.Effect == facts.Hold || d.Uses == nil || *d.Uses == 0 {
			continue
		}
		e := in.sight.Entry(set.Entry(d.Held))
		if e == nil || e.Actor != in.token.Name || e.Erased {
			continue
		}
		again := kernel.Transition{Register: e.Register, Key: e.Key, Actor: e.Actor, Body: e.Body, Action: in.session.Policy().ActionToday(e.Register, e.Action)}
		given := in.answersTo(in.session, e)
		if len(given) == 0 {
			continue
		}
		item := answered{e.Seq, e.Register, e.Key, again.Action, e.Body, given[len(given)-1]}
		if d.Effect == facts.Pass && in.toSendAgain(e, again) {
			passed = append(passed, item)
		} else if d.Effect == facts.Refuse && set.Now.Sub(item.Answer.At) < refusalShown && in.stands(record) {
			refused = append(refused, item)
		}
	}
	slices.SortFunc(passed, func(a, b answered) int { return cmp.Compare(a.Seq, b.Seq) })
	slices.SortFunc(refused, func(a, b answered) int { return cmp.Compare(b.Answer.Seq, a.Answer.Seq) })
	return passed, refused
}

func (in *inboxReader) toSendAgain(held *facts.Entry, again kernel.Transition) bool {
	now := in.session.Judge(again)
	return now.Verdict == facts.Pass || authority.Outgrown(in.session, held, &now)
}

func (in *inboxReader) stands(decree *facts.Record) bool {
	status, err := authority.Status(in.session, decree)
	return err == nil && !authority.Ended(status)
}
