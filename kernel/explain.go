package kernel

import (
	"maps"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy"
)

// An Outcome is how one rule's run ended.
type Outcome string

// The outcomes.
const (
	Skipped Outcome = "skipped" // its guard was false
	Met     Outcome = "met"
	Fired   Outcome = "fired"
	Failed  Outcome = "failed"
)

// A Run is one rule that ran, with the facts that it read.
type Run struct {
	Stage   string
	Rule    string
	Policy  policy.Pos
	Outcome Outcome
	Reads   []facts.Read
}

// An Explanation is a decision with every rule that ran for it.
type Explanation struct {
	Decision
	Runs []Run

	// withoutBody sets aside the schema, and the rules that fail for want of a body.
	withoutBody bool
}

func (e *Explanation) add(stage *policy.Stage, step *policy.Step, outcome Outcome, reads []facts.Read, err error) error {
	if err != nil {
		outcome = Failed
	}
	e.Runs = append(e.Runs, Run{Stage: stage.Name, Rule: step.ID, Policy: step.Pos, Outcome: outcome, Reads: reads})
	if e.withoutBody {
		return nil
	}
	return err
}

func (e *Explanation) addLadder(ladder *policy.Ladder, ruled []facts.Finding, reads []facts.Read) {
	run := Run{Stage: "ladder", Rule: decreeRule, Policy: ladder.Pos, Outcome: Met}
	if slices.ContainsFunc(ruled, func(f facts.Finding) bool { return f.Decree != "" || f.LiftedBy != "" }) {
		run.Outcome = Fired
	}
	run.Reads = slices.DeleteFunc(reads, func(r facts.Read) bool { return r.Absent })
	e.Runs = append(e.Runs, run)
}

// Explain is Judge with every rule that ran.
func (s *Session) Explain(t Transition) *Explanation {
	e := &Explanation{}
	s.explaining(e, func() { e.Decision = s.Judge(t) })
	return e
}

func (s *Session) explaining(e *Explanation, work func()) {
	s.judge.explained, s.facts.Trace.Detailed = e, true
	defer func() { s.judge.explained, s.facts.Trace.Detailed = nil, false }()
	work()
}

// An Opening says whether an actor could take an action now.
type Opening struct {
	Action string
	// Decision is that of the action without a body, signed if the actor is enrolled.
	Decision Decision
	// Needs lists the fields that the body must have, and Undecided the rules that cannot tell without one.
	Needs, Undecided []string
}

// Next tries each action of a register on one record.
func (s *Session) Next(r *policy.Register, key, actor string) []Opening {
	var openings []Opening
	for _, action := range r.Actions {
		p := &pending{Transition: Transition{Register: r.Name, Key: key, Action: action.Name, Actor: actor}}
		p.prepare(s.head.Origin)
		p.proof.kind = assumedProof
		opening, e := Opening{Action: action.Name}, &Explanation{withoutBody: true}
		s.explaining(e, func() { opening.Decision = s.decide(p, false) })
		for _, run := range e.Runs {
			if run.Outcome == Failed {
				opening.Undecided = append(opening.Undecided, run.Rule)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(action.Body.Members)) {
			if !action.Body.Members[name].Optional {
				opening.Needs = append(opening.Needs, name)
			}
		}
		openings = append(openings, opening)
	}
	return openings
}

// Document is all that a transition's rules can read, as JSON: facts, record, settings, input and the data
// files. Stock OPA reaches the same verdicts over it, since it also spells out the empty lists and zeros that
// the rules looked up.
func (s *Session) Document(t Transition) (value.Object, error) {
	j := &s.judge
	j.plan = nil
	e := s.Explain(t)
	if j.plan == nil || s.Err() != nil {
		return nil, e.Err
	}
	data, err := s.policy.Data()
	all := s.Tree()
	for _, run := range e.Runs {
		for _, read := range run.Reads {
			if part := read.Path[1]; part == "index" || part == "total" {
				all[read.Path[0]].(value.Object)[part].(value.Object)[read.Path[2]].(value.Object)[read.Path[3]] = read.Value
			}
		}
	}
	document := policy.Overlay(data, value.Object{"settings": s.policy.Settings})
	document["facts"], document["record"], document["input"] = all, facts.Expand(j.record.Node()), facts.Expand((*inputNode)(j))
	return document, err
}

// Tree is `facts`, whole. What a purge erased is left out.
func (s *Session) Tree() value.Object { return facts.Expand(s.Facts().View()).(value.Object) }
