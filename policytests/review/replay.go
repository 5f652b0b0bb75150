package review

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel"
)

// A Flip is a transition to which the two policies give different verdicts. It is also its own line of JSON.
type Flip struct {
	Kind     string        `json:"kind"`
	Before   facts.Verdict `json:"before"`
	After    facts.Verdict `json:"after"`
	Loosens  bool          `json:"loosens"`
	Rules    []string      `json:"rules"`
	Register string        `json:"register"`
	Key      string        `json:"key"`
	Action   string        `json:"action"`
	Actor    string        `json:"actor"`
	// Message is that of the first of the rules.
	Message string `json:"message,omitempty"`
	Source  string `json:"source,omitempty"`
	Line    int    `json:"line,omitzero"`
	Seq     int64  `json:"seq,omitzero"`
	// Test names the test whose step it is; without one it is real history.
	Test string `json:"test,omitempty"`
}

// An outcome is the part of a decision that a review compares.
type outcome struct {
	verdict  facts.Verdict
	findings []facts.Finding
}

func outcomeOf(d *kernel.Decision) outcome {
	if d.Err != nil {
		return outcome{facts.Error, []facts.Finding{{Rule: "error", Effect: facts.Refuses, Message: d.Err.Error()}}}
	}
	return outcome{d.Verdict, d.Findings}
}

func leniency(v facts.Verdict) int { return slices.Index([]facts.Verdict{facts.Hold, facts.Pass}, v) }

func newFlip(row *files.Row, before, after outcome) *Flip {
	f := &Flip{
		Kind: "flip", Before: before.verdict, After: after.verdict, Loosens: leniency(after.verdict) > leniency(before.verdict),
		Register: row.Register, Key: row.Key, Action: row.Action, Actor: row.Actor, Source: row.Source, Line: row.Line,
	}
	if row.Entry != nil {
		f.Seq = row.Entry.Seq
	}
	for _, side := range [][2]outcome{{before, after}, {after, before}} {
		for _, found := range side[0].findings {
			onBoth := slices.ContainsFunc(side[1].findings, func(o facts.Finding) bool { return o.Rule == found.Rule && o.Effect == found.Effect })
			if name := cmp.Or(found.Decree, found.Rule); found.Blocks() && !onBoth && !slices.Contains(f.Rules, name) {
				f.Rules, f.Message = append(f.Rules, name), cmp.Or(f.Message, found.Message)
			}
		}
	}
	return f
}

// A side is one policy's view of a history.
type side struct {
	*kernel.Session
	// faults counts the entries that its indexes or totals fail on, and fault is the first.
	faults int
	fault  error
}

// judge asks about a row as it was sent: a signature that counted then still does.
func (s *side) judge(row *files.Row) outcome {
	t := row.Transition
	if row.Entry != nil {
		t.Signature = ""
	}
	d := s.Judge(t)
	return outcomeOf(&d)
}

// enter makes a row history, whatever this policy thinks of it.
func (s *side) enter(row *files.Row) {
	var err error
	switch r, _ := s.Policy().Register(row.Register); {
	case r == nil:
	case row.Entry != nil:
		err = s.Recall(*row.Entry)
	case r.Action(row.Action) == nil:
		err = s.AssumeEntry(facts.Entry{Transition: row.Transition, Verdict: facts.Pass, State: s.Facts().Record(row.Register, row.Key).State})
	default:
		err = s.Assume(row.Transition)
	}
	if err != nil {
		s.faults, s.fault = s.faults+1, cmp.Or(s.fault, row.Fault(err))
	}
}

// isJudged leaves out the entries of a journal that no policy can be asked about.
func isJudged(row *files.Row) bool { return row.Entry == nil || kernel.Judged(row.Entry) }

const batchSize = 512

// A batch is rows on their way through both policies, which work on different batches at the same time.
type batch struct {
	rows   []files.Row
	before []outcome
	err    error
}

// Replay judges each row of one history under both policies, against the rows before it as they stand.
func (r *Review) Replay(rows iter.Seq2[files.Row, error]) error {
	read, judged := make(chan *batch, 4), make(chan *batch, 4)
	old, new := &side{Session: kernel.NewSession(r.old)}, &side{Session: kernel.NewSession(r.new)}
	go r.readBatches(rows, read)
	go func() {
		defer close(judged)
		for b := range read {
			b.before = make([]outcome, len(b.rows))
			for i := range b.rows {
				if isJudged(&b.rows[i]) {
					b.before[i] = old.judge(&b.rows[i])
				}
				old.enter(&b.rows[i])
			}
			judged <- b
		}
	}()
	var err error
	for b := range judged {
		for i := range b.rows {
			r.compareRow(new, &b.rows[i], b.before[i])
		}
		err = b.err
	}
	r.unfolded += new.faults
	r.unfoldedFault = cmp.Or(r.unfoldedFault, new.fault)
	return err
}

func (r *Review) readBatches(rows iter.Seq2[files.Row, error], to chan<- *batch) {
	defer close(to)
	b, now := &batch{}, time.Now().UTC()
	for row, err := range rows {
		if err == nil && row.Entry == nil && r.old.Action(row.Register, row.Action) == nil && r.new.Action(row.Register, row.Action) == nil {
			err = row.AssumeIn(kernel.NewSession(r.new)) // it says what is unknown
		}
		if b.err = err; err != nil {
			break
		}
		if row.At.IsZero() {
			row.At = now
		}
		if b.rows = append(b.rows, row); len(b.rows) == batchSize {
			to <- b
			b = &batch{rows: make([]files.Row, 0, batchSize)}
		}
	}
	to <- b
}

func (r *Review) compareRow(new *side, row *files.Row, before outcome) {
	r.Exported = r.Exported || row.Entry != nil
	if isJudged(row) {
		r.replayed++
		if after := new.judge(row); after.verdict != before.verdict {
			r.Flips = append(r.Flips, newFlip(row, before, after))
		}
	} else if row.Entry.Erased {
		r.erased++
	}
	new.enter(row)
}

// Journal yields a store's entries as rows.
func Journal(s *kernel.Session) iter.Seq2[files.Row, error] {
	return func(yield func(files.Row, error) bool) {
		for stored, err := range s.Entries(facts.Query{}) {
			var row files.Row
			if err == nil {
				row.Entry, err = facts.Decode(stored)
			}
			if err == nil {
				row.Transition = row.Entry.Transition
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (f *Flip) group() string {
	return f.Register + "/" + strings.Join(f.Rules, ", ") + "\n" + string(f.Before) + " " + string(f.After)
}
