package authority

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// A Decree is a ruling from a rung of the ladder. An empty part of its scope matches anything.
type Decree struct {
	Name   string        `json:"name,omitempty"`
	Effect facts.Verdict `json:"effect"`
	Reason string        `json:"reason"`
	Author string        `json:"author"`
	Rung   string        `json:"rung"`

	Register string `json:"register,omitempty"`
	Action   string `json:"action,omitempty"`
	Key      string `json:"key,omitempty"`
	Actor    string `json:"actor,omitempty"`
	Rule     string `json:"rule,omitempty"`
	Digest   string `json:"digest,omitempty"`

	Lifts []string  `json:"lifts,omitzero"`
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Uses is how many are left, or nil for no limit.
	Uses *int64 `json:"uses,omitzero"`
	// Held is the entry that an answer is about.
	Held int64 `json:"held,omitzero"`
}

// DecreeOf reads a record of the register of decrees.
func DecreeOf(r *facts.Record) Decree {
	d := Decree{Name: r.Key}
	_ = value.Into(r.Fields, &d) // the register's schema has passed them
	return d
}

// transition spells a decree from the highest rung that its author's key acts with; with none, policy refuses it.
func (d Decree) transition(s *kernel.Session, action, author, key string) (kernel.Transition, error) {
	ladder, roles := s.Policy().Ladder, ActorOf(s.Facts().Record(kernel.Actors, author)).Roles
	if key != "" {
		sight, err := SightOf(s, Token{Name: author, Login: Login{Key: key}})
		if err != nil {
			return kernel.Transition{}, err
		}
		roles = sight.Roles
	}
	rung := "none"
	if highest := slices.IndexFunc(ladder, func(rung string) bool { return slices.Contains(roles, rung) }); highest >= 0 {
		rung = ladder[highest]
	}
	author = s.Facts().Spell(kernel.Actors, author)
	t := kernel.Transition{Register: kernel.Decrees, Key: d.Name, Action: action, Actor: author}
	d.Name, d.Author, d.Rung = "", author, rung
	var err error
	t.Body, err = value.ObjectOf(d)
	return t, err
}

// Status asks std for a decree's word in a list: active, upcoming, repealed, spent, expired or lapsed.
func Status(s *kernel.Session, r *facts.Record) (string, error) {
	d := DecreeOf(r)
	answer, err := s.Ask(kernel.Question{Name: "status", About: kernel.Transition{Register: d.Register, Key: d.Key}, Decrees: []string{r.Key}})
	if err != nil {
		return "", err
	}
	return value.Text(answer.([]any)[0]), nil
}

// A Standing is a decree with its Status.
type Standing struct {
	Decree
	Status string `json:"status"`
}

// Standings lists the decrees whose records are wanted.
func Standings(s *kernel.Session, wanted func(*facts.Record) bool) (all []Standing, err error) {
	for record := range s.Facts().Records(kernel.Decrees) {
		if !wanted(record) {
			continue
		}
		status, err := Status(s, record)
		if err != nil {
			return nil, err
		}
		all = append(all, Standing{DecreeOf(record), status})
	}
	return all, nil
}

// Obstructs asks std whether a decree would hold or refuse a transition for which some rules have fired.
func Obstructs(s *kernel.Session, decree string, t kernel.Transition, fired ...string) (bool, error) {
	answer, err := s.Ask(kernel.Question{Name: "obstacles", About: t, Decrees: []string{decree}, Fired: fired})
	obstacles, _ := answer.([]any)
	return len(obstacles) > 0, err
}

// Ended reports whether a decree with this Status can never apply again.
func Ended(status string) bool {
	return status != "active" && status != "upcoming" && status != facts.NewState
}

// latest finds the key of a name's latest decree, and the key for its next. Each has its own, such as freeze#2,
// so that an exception to one freeze is none to the next.
func latest(s *kernel.Session, name string) (key, next string) {
	key = s.Facts().Spell(kernel.Decrees, name)
	for n := 2; ; n++ {
		if next = s.Facts().Spell(kernel.Decrees, fmt.Sprintf("%s#%d", name, n)); s.Facts().Record(kernel.Decrees, next).Count == 0 {
			return key, next
		}
		key = next
	}
}

// checkKey fails a scope's key that hides a character, unless a record in its scope has that key.
func (d Decree) checkKey(s *kernel.Session) (err error) {
	if err = s.CheckKey(d.Register, d.Key); err == nil || d.Register != "" {
		return err
	}
	if slices.ContainsFunc(s.Policy().RegisterNames(), func(register string) bool { return s.CheckKey(register, d.Key) == nil }) {
		return nil
	}
	return err
}

// Outgrown reports whether a hold was passed, and would now be held for something that its answer was not shown.
// Answering it again would not help: its sender must send it again, for a hold that says what stands now.
func Outgrown(s *kernel.Session, e *facts.Entry, now *kernel.Decision) bool {
	if e.Erased || now.Verdict != facts.Hold || !ObjectsAnew(e.Findings, now.Findings) {
		return false
	}
	record := s.Facts().Record(kernel.Decrees, answerName(e.Digest()))
	if record.Fields["held"] != e.Seq || record.Fields["effect"] != string(facts.Pass) {
		return false
	}
	status, err := Status(s, record)
	return err == nil && !Ended(status)
}

// ObjectsAnew reports whether something now stands in the way that was not among the earlier findings.
func ObjectsAnew(earlier, now []facts.Finding) bool {
	return slices.ContainsFunc(now, func(f facts.Finding) bool {
		return f.Blocks() && !slices.ContainsFunc(earlier, func(was facts.Finding) bool { return was.Rule == f.Rule && was.Message == f.Message })
	})
}

func answerName(digest string) string { return "answer/" + digest[:16] }

// AnswerTo is the decree that answers one verdict: of one use, on its digest, naming its findings.
func AnswerTo(s *kernel.Session, e *facts.Entry, author string, effect facts.Verdict, reason string) (kernel.Transition, error) {
	return AnswerDraft{Effect: effect, Reason: reason}.to(s, e, author, s.AssumedKey)
}

func (a AnswerDraft) to(s *kernel.Session, e *facts.Entry, author, key string) (kernel.Transition, error) {
	if e.Erased {
		return kernel.Transition{}, fmt.Errorf("entry %d cannot be answered: %w", e.Seq, facts.ErrErased)
	}
	digest := e.Digest()
	d := Decree{
		Name: answerName(digest), Effect: a.Effect, Until: a.Until, Reason: cmp.Or(a.Reason, fmt.Sprintf("the answer to entry %d", e.Seq)),
		Register: e.Register, Key: e.Key, Digest: digest, Lifts: []string{}, Uses: new(int64(1)), Held: e.Seq,
	}
	for _, f := range e.Findings {
		if f.Blocks() || s.Policy().Interface() > 1 && e.LiftedInVain(&f, d.Name) {
			d.Lifts = append(d.Lifts, cmp.Or(f.Decree, f.Rule))
		}
	}
	t, err := d.transition(s, "answer", author, key)
	if err == nil && a.Until.IsZero() && s.Facts().Record(kernel.Decrees, d.Name).Fields["until"] != nil {
		t.Body["until"] = nil // or the earlier answer's would stay
	}
	return t, err
}
