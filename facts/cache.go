package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/writ-policy/writ/facts/value"
)

// A Catalog is what the fold needs of a policy.
type Catalog interface {
	// Registers lists the declared registers, sorted.
	Registers() []string
	// Layout returns nil for a register that is not declared.
	Layout(register string) (*Layout, error)
	// Sets lists the fields that an entry's action sets, under the policy that judged it.
	Sets(e *Entry) ([]string, error)
	// Format is the version of the rows to derive.
	Format() int
}

// A Layout holds a register's compiled indexes and totals.
type Layout struct {
	Indexes []Index
	Totals  []Total
	// Timers holds, by state, the actions that can fall due in it.
	Timers map[string][]Timer
	// RenamedActions and RenamedStates hold today's names under the earlier ones.
	RenamedActions, RenamedStates map[string]string
	// Widen makes doubles of what the schemas call numbers: in an action's body or, for "", in the fields.
	// It copies what it changes.
	Widen func(action string, object value.Object) value.Object
}

// widenFields is Widen for a record's fields.
func (l *Layout) widenFields(fields value.Object) value.Object {
	if l.Widen == nil {
		return fields
	}
	return l.Widen("", fields)
}

// Reads is how much of a record an index or a total depends on, besides its key.
type Reads uint8

// The first is the safe guess.
const (
	ReadsAll Reads = iota
	ReadsFieldsAndState
	ReadsFields
)

// An Index lists records by value.
type Index struct {
	Name  string
	Reads func() Reads
	// Definition is the same for two indexes only if they list alike.
	Definition string
	Values     func(record Node) ([]string, error)

	// erased names the rows of purged records' digests.
	erased string
}

// A Total sums over records or, if it has On, over the entries of those actions.
type Total struct {
	Name           string
	On             []string
	Within         time.Duration
	Reads          func() Reads
	HasMax, HasMin bool
	// Definition is the same for two totals only if they take the same shares.
	Definition string
	Shares     func(record, entry Node) ([]Share, error)
	// CheckGroups works out only the groups of Shares.
	CheckGroups func(record, entry Node) error

	erased string
}

// A Fold is the facts as they stand: a store's rows, read when first wanted, under the changes made since.
// Its methods return no errors of the store; after one, Err reports it and the Fold is of no further use.
// It is for one goroutine at a time.
type Fold struct {
	// Trace collects what is read through the Fold's nodes.
	Trace Trace
	// Now is where windows end.
	Now time.Time
	// Stepped, if set, is told of each record in work that goes through a whole register.
	Stepped func()

	// origin names the journal.
	origin string
	// stores says that the reader can give back each entry that is folded.
	stores    bool
	reader    Reader
	catalog   Catalog
	registers map[string]*register
	agenda    agenda
	// ahead holds the entries that were last read ahead.
	ahead map[int64]Stored
	// unsettled holds, by register, the keys whose erased entries were folded while their purge is still to come.
	unsettled map[string]map[string]bool
	// spellings is nil until it is read.
	spellings        Spellings
	spellingsUnsaved bool
	// disordered says that an entry which is not imported is older than its record's previous one.
	disordered bool
	weight     int
	err        error
}

const bytesPerItem = 512

type register struct {
	set                     *Fold
	name                    string
	laidOut                 *Layout
	historyRead             bool
	records                 table[*Record]
	ids                     table[claim]
	held, waiting, unpassed index
	// states counts the records by state, and sizes by index and value.
	states, sizes tally
	days          table[Span]
	// erasedMark has one row once a record is purged, but in format 1.
	erasedMark table[claim]
	indexes    map[string]*index
	totals     map[string]*table[value.Decimal]
	windows    map[string]*window
	// touched is the last entry that changed any of this, and saved the last that the store knows of.
	touched, saved int64
}

// NewFold returns an empty history, until Attach gives it a store's.
func NewFold(catalog Catalog) *Fold {
	s := &Fold{catalog: catalog, unsettled: map[string]map[string]bool{}}
	s.Forget()
	return s
}

// Err is the first error of the store.
func (s *Fold) Err() error { return s.err }

// Step tells Stepped.
func (s *Fold) Step() {
	if s.Stepped != nil {
		s.Stepped()
	}
}

func (s *Fold) fail(err error) {
	if s.err == nil && err != nil {
		s.err = err
	}
}

func (s *Fold) damaged(what string, cause error) {
	if cause != nil {
		what += ": " + cause.Error()
	}
	s.fail(&DamageError{Err: fmt.Errorf("the store is damaged: %s; `writ verify` tells more", what)})
}

func (s *Fold) register(name string) *register {
	if reg := s.registers[name]; reg != nil {
		return reg
	}
	reg := &register{set: s, name: name}
	reg.records = table[*Record]{section: reg.section(recordKind), decode: reg.decodeRecord, encode: encodeRecord}
	reg.ids = table[claim]{section: reg.section(idKind), decode: decodeClaim, encode: encodeClaim}
	reg.erasedMark = table[claim]{section: reg.section(erasedKind), decode: decodeClaim, encode: encodeClaim}
	reg.days = table[Span]{section: reg.section(dayKind), decode: decodeSpan, encode: encodeSpan}
	reg.held.section, reg.waiting.section, reg.unpassed.section = reg.section(heldKind), reg.section(waitingKind), reg.section(unpassedKind)
	reg.states, reg.sizes = newTally(reg.section(stateKind)), newTally(reg.section(sizeKind))
	s.registers[name] = reg
	s.weight += 4
	return reg
}

// Relayout follows a change of the catalog. Where indexes or totals have changed, Rederive must follow.
func (s *Fold) Relayout() {
	s.agenda.retryAll()
	for _, reg := range s.registers {
		reg.laidOut = nil
		for _, slot := range reg.records.slots {
			if slot.present {
				slot.value.rewiden()
			}
		}
	}
}

var undeclared Layout

// layout is asked for late, since it makes the policy read the register's file.
func (reg *register) layout() *Layout {
	if reg.laidOut == nil {
		layout, err := reg.set.catalog.Layout(reg.name)
		reg.set.fail(err)
		reg.laidOut = cmp.Or(layout, &undeclared)
		for i := range reg.laidOut.Indexes {
			reg.laidOut.Indexes[i].erased = reg.laidOut.Indexes[i].Name + erasedSuffix
		}
		for i := range reg.laidOut.Totals {
			reg.laidOut.Totals[i].erased = reg.laidOut.Totals[i].Name + erasedSuffix
		}
	}
	return reg.laidOut
}

func (reg *register) section(kind string, name ...string) section {
	prefix := kind + reg.name + separator
	for _, part := range name {
		prefix += part + separator
	}
	return section{set: reg.set, prefix: prefix}
}

// put makes the map when it is first needed, since a test makes many registers and uses little of each.
func put[K comparable, T any](m *map[K]T, key K, v T) {
	if *m == nil {
		*m = map[K]T{}
	}
	(*m)[key] = v
}

func (reg *register) index(name string) *index {
	x := reg.indexes[name]
	if x == nil {
		x = &index{section: reg.section(indexKind, name)}
		put(&reg.indexes, name, x)
	}
	return x
}

// Prefetch reads the records and ids that these transitions need, in few calls to the store.
func (s *Fold) Prefetch(transitions []*Transition) {
	keys, ids := map[string][]string{}, map[string][]string{}
	for _, t := range transitions {
		if reg := s.register(t.Register); reg.records.whollyCached() && reg.ids.whollyCached() {
			continue
		}
		keys[t.Register] = append(keys[t.Register], t.Key)
		if t.ID != "" {
			ids[t.Register] = append(ids[t.Register], s.claimKeyOf(t))
		}
	}
	for name := range keys {
		s.register(name).records.load(keys[name])
		s.register(name).ids.load(ids[name])
	}
}

// A Batch is the changes that a store lacks. Clear comes before Rows.
type Batch struct {
	Clear []Range
	Rows  []Row
}

// Flush hands over the changes. The caller writes them before it uses the Fold again.
func (s *Fold) Flush() Batch {
	var batch Batch
	s.flushSpellings(&batch)
	s.agenda.flush(&batch)
	for _, reg := range s.registers {
		if reg.touched == reg.saved {
			continue
		}
		reg.records.flush(&batch)
		reg.ids.flush(&batch)
		reg.held.flush(&batch)
		reg.waiting.flush(&batch)
		reg.unpassed.flush(&batch)
		reg.states.flush(&batch)
		reg.sizes.flush(&batch)
		reg.days.flush(&batch)
		reg.erasedMark.flush(&batch)
		for _, x := range reg.indexes {
			x.flush(&batch)
		}
		for _, t := range reg.totals {
			t.flush(&batch)
		}
		for _, w := range reg.windows {
			w.flush(&batch)
		}
		batch.Rows = append(batch.Rows, touchedRow(reg.name, reg.touched))
		reg.saved = reg.touched
	}
	// In the order of their keys, neighbours find their page in a store's cache.
	slices.SortFunc(batch.Rows, func(a, b Row) int { return strings.Compare(a.Key, b.Key) })
	return batch
}

func touchedRow(name string, seq int64) Row {
	return Row{Key: touchedKind + name, Value: strconv.AppendInt(nil, seq, 10)}
}

// Weight is the size of the cache, in items of roughly a kibibyte.
func (s *Fold) Weight() int { return s.weight }

// Forget drops the cache, with any changes that were not flushed.
func (s *Fold) Forget() {
	s.registers, s.agenda, s.weight = map[string]*register{}, agenda{}, 0
	s.spellings, s.spellingsUnsaved = nil, false
}

// Discard drops the changes that were not flushed, and keeps the cache of the registers that they spared.
func (s *Fold) Discard() {
	s.disordered = false
	if len(s.agenda.unsaved) > 0 {
		s.agenda = agenda{}
	}
	s.agenda.retryAll()
	for name, reg := range s.registers {
		if reg.touched != reg.saved {
			delete(s.registers, name)
		}
	}
}

// Attach reads through another transaction from now on. stores says that it can give back each entry that is folded.
func (s *Fold) Attach(reader Reader, stores bool) { s.reader, s.stores, s.ahead = reader, stores, nil }

// Name tells the fold its journal's origin, which salts the digests that a purge leaves.
func (s *Fold) Name(origin string) { s.origin = origin }

// Tracing returns what collects the reads through the fold's nodes.
func (s *Fold) Tracing() *Trace { return &s.Trace }

// CatchUp drops what the entries after this seq, which another writer added, have made stale.
func (s *Fold) CatchUp(seq int64) {
	s.agenda.retryAll()
	for row, err := range Rows(s.reader, touchedKind, touchedKind+prefixEnd) {
		s.fail(err)
		if err != nil {
			return
		}
		if touched, err := strconv.ParseInt(string(row.Value), 10, 64); err != nil || touched > seq {
			delete(s.registers, row.Key[len(touchedKind):])
			if row.Key == touchedKind {
				s.agenda = agenda{}
			}
		}
	}
}
