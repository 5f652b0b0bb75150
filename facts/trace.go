package facts

import (
	"slices"
)

// A Node is an object whose members are worked out when they are read.
// A member is a value, a Node, a list or Object that holds Nodes, or a *string, which saves an allocation.
type Node interface {
	Member(name string) (any, bool)
	// Names lists the members, sorted.
	Names() []string
}

// Expand turns the Nodes in v into plain objects.
func Expand(v any) any {
	switch v := v.(type) {
	case *string:
		return *v
	case Node:
		object := map[string]any{}
		for _, name := range v.Names() {
			if member, found := v.Member(name); found {
				object[name] = Expand(member)
			}
		}
		return object
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = Expand(item)
		}
		return list
	}
	return v
}

// A Trace collects what a rule reads.
type Trace struct {
	// Cites holds the entries read so far, in no order and with repeats.
	Cites []int64
	// Fault is set by a read that must end the evaluation, even if the rule would ignore an error.
	Fault error
	// Reads is kept only while Detailed is set.
	Reads    []Read
	Detailed bool

	lookups []lookup
}

// A Read is one fact that a rule read. A nil Value with Absent set means that there was none.
type Read struct {
	// Path starts with the register.
	Path   []string
	Value  any
	Absent bool
}

type lookup struct {
	register *register
	keys     []any
}

// A finding cites the latest entries only, and of a list in an index the first records.
const (
	maxCites        = 32
	maxCitedRecords = 8
)

// Reset starts the trace of another rule.
func (t *Trace) Reset() { t.Cites, t.lookups, t.Reads, t.Fault = t.Cites[:0], t.lookups[:0], nil, nil }

func (t *Trace) cite(seq int64) {
	if n := len(t.Cites); seq > 0 && (n == 0 || t.Cites[n-1] != seq) && n < 1<<16 {
		t.Cites = append(t.Cites, seq)
	}
}

func (t *Trace) fault(err error) {
	if t.Fault == nil {
		t.Fault = err
	}
}

func (t *Trace) note(v any, found bool, path ...string) {
	if t.Detailed && !slices.ContainsFunc(t.Reads, func(r Read) bool { return slices.Equal(r.Path, path) }) {
		t.Reads = append(t.Reads, Read{Path: slices.Clone(path), Value: Expand(v), Absent: !found})
	}
}

// Cited returns the entries that the reads rest on, in order.
func (t *Trace) Cited() []int64 {
	cites := slices.Clone(t.Cites)
	for _, l := range t.lookups[:min(len(t.lookups), maxCites)] {
		for _, key := range l.keys[:min(len(l.keys), maxCitedRecords)] {
			cites = append(cites, l.register.record(key.(string)).Head)
		}
	}
	if len(cites) == 0 {
		return nil
	}
	slices.Sort(cites)
	cites = slices.Compact(cites)
	return cites[max(0, len(cites)-maxCites):]
}
