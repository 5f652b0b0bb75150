package kernel

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/judge"
	"github.com/writ-policy/writ/kernel/policy"
)

// WriteFacts writes the facts and the settings as one JSON object, a record at a time. What a purge erased is left out.
func (s *Session) WriteFacts(to io.Writer) error {
	d := document{session: s, out: bufio.NewWriter(to)}
	return d.write(value.Object{"settings": s.Policy().Settings})
}

// WriteDocument is WriteFacts with all else that a transition's rules can read: record, input and the data files. Stock
// OPA reaches the same verdicts over it, since it also spells out the empty lists and zeros that the rules looked up.
func (s *Session) WriteDocument(to io.Writer, t Transition) error {
	p := s.ledger.Prepare(t)
	decision, runs := s.decide(p, judge.ToExplain)
	if decision.Err != nil && len(runs) == 0 || s.Err() != nil {
		return cmp.Or(decision.Err, s.Err())
	}
	input, err := s.ledger.Input(&p.Case)
	if err != nil {
		return err
	}
	data, err := s.Policy().Data()
	if err != nil {
		return err
	}
	d := document{session: s, out: bufio.NewWriter(to), lookedUp: map[[3]string]value.Object{}}
	for _, run := range runs {
		for _, read := range run.Reads {
			if part := read.Path[1]; part == "index" || part == "total" {
				table := [3]string(read.Path)
				d.lookedUp[table] = policy.Overlay(d.lookedUp[table], value.Object{read.Path[3]: read.Value})
			}
		}
	}
	beside := policy.Overlay(data, value.Object{"settings": s.Policy().Settings})
	beside["record"], beside["input"] = facts.Expand(s.Facts().Record(p.Register, p.Key).Node()), input
	return d.write(beside)
}

type document struct {
	session *Session
	out     *bufio.Writer
	// lookedUp holds what rules have read of each index and total, by its path.
	lookedUp map[[3]string]value.Object
}

func (d *document) write(beside value.Object) error {
	beside["facts"] = nil
	err := d.writeObject(value.AppendNames(nil, beside), func(name string) error {
		if name == "facts" {
			return d.writeFacts(nil)
		}
		return d.writeValue(beside[name])
	})
	if err != nil {
		return err
	}
	return d.out.Flush()
}

// writeFacts finds each part from the top, since the cache may be dropped between two of them.
func (d *document) writeFacts(path []string) error {
	var lookedUp value.Object
	if len(path) == 3 {
		lookedUp = d.lookedUp[[3]string(path)]
	}
	names := value.AppendNames(d.session.Facts().Names(path...), lookedUp)
	holdsValues := len(path) == 3 || len(path) == 2 && (path[1] == "records" || path[1] == "history")
	names, written := slices.Compact(names), 0
	return d.writeObject(names, func(name string) error {
		if len(path) == 2 && written%recordsAtOnce == 0 {
			d.readAhead(path[0], path[1], names[written:min(len(names), written+recordsAtOnce)])
		}
		written++
		inner := append(slices.Clip(path), name)
		if v, found := lookedUp[name]; found {
			return d.writeValue(v)
		} else if !holdsValues {
			return d.writeFacts(inner)
		}
		d.session.ledger.Facts.Step()
		return cmp.Or(d.writePart(inner), d.session.ledger.Relieve(), d.session.Err())
	})
}

const recordsAtOnce = 128

func (d *document) readAhead(register, part string, keys []string) {
	d.session.ledger.DropReads() // nothing is read twice, and a full cache slows every collection
	switch part {
	case "records":
		d.session.Facts().ReadRecordsAhead(register, keys)
	case "history":
		d.session.Facts().ReadHistoriesAhead(register, keys)
	}
}

// writePart writes a history an entry at a time, since one record may have most of the journal.
func (d *document) writePart(path []string) error {
	set := d.session.Facts()
	if path[1] != "history" {
		return d.writeValue(set.Seen(path...))
	}
	separator := ""
	_ = d.out.WriteByte('[')
	for e := range set.Record(path[0], path[2]).Entries() {
		_, _ = d.out.WriteString(separator)
		if err := d.writeValue(facts.Expand(set.EntryNode(e))); err != nil {
			return err
		}
		separator = ","
	}
	return d.out.WriteByte(']')
}

// The writer keeps its first error, which a later write returns.
func (d *document) writeObject(names []string, writeMember func(name string) error) error {
	_ = d.out.WriteByte('{')
	for i, name := range names {
		if i > 0 {
			_ = d.out.WriteByte(',')
		}
		_, _ = d.out.Write(append(value.AppendString(d.out.AvailableBuffer(), name), ':'))
		if err := writeMember(name); err != nil {
			return err
		}
	}
	return d.out.WriteByte('}')
}

func (d *document) writeValue(v any) error {
	_, err := d.out.Write(value.Append(d.out.AvailableBuffer(), v))
	return err
}
