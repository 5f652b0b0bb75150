package policy

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/budget"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/internal/rego"
)

// A Policy is a bundle, read as far as it has been needed. It is safe for use by many goroutines.
type Policy struct {
	Bundle Bundle
	// Settings is writ.yaml's, over the packs' defaults.
	Settings value.Object
	// Ladder lists the roles that may decree, highest first.
	Ladder []string
	// Work is the limit on the rules of one transition.
	Work int64
	// Issuers are in the order of writ.yaml.
	Issuers []*Issuer

	digest func() string
	data   func() (value.Object, error)
	std    *std
	names  func() []string
	rego   *rego.Engine
	// settingsInCEL is Settings as expressions read it.
	settingsInCEL func() any
	// restricted lists the registers that have readers.
	restricted func() []string
	// files reads each register's file, and byName all of them.
	files   map[string]func() (*Register, error)
	byName  func() (map[string]*Register, error)
	found   sync.Map // register name to *Register
	unknown sync.Map // register name, or "" for an unknown one, to the *Plan of an unknown action
}

// Restore reads a bundle that is known to be sound, such as the one in force. It leaves out Load's checks, so a
// check that a later Writ adds never applies to a ratified policy. The digest may be empty if it is not known.
func Restore(b Bundle, digest string) (*Policy, error) {
	p := &Policy{Bundle: b, Settings: value.Object{}, files: map[string]func() (*Register, error){}}
	p.digest = func() string { return digest }
	if digest == "" {
		p.digest = sync.OnceValue(b.Digest)
	}
	var err error
	if p.std, err = readStd(b); err != nil {
		return nil, err
	}
	for _, file := range b.files(registerKind) {
		p.files[file] = sync.OnceValues(func() (*Register, error) {
			source, err := b.document(file)
			if err != nil {
				return nil, err
			}
			return p.readRegister(source)
		})
	}
	p.byName, p.data = sync.OnceValues(p.readRegisters), sync.OnceValues(p.readData)
	p.names = sync.OnceValue(func() []string {
		all, _ := p.byName()
		return slices.Clip(slices.Sorted(maps.Keys(all)))
	})
	p.settingsInCEL = sync.OnceValue(func() any { return cel.Constant(p.Settings) })
	p.restricted = sync.OnceValue(p.findRestricted)
	sources := map[string]string{}
	for _, file := range b.files(regoKind) {
		sources[file] = b[file]
	}
	p.rego = rego.New(sources, p.regoDialect(), func() value.Object {
		data, _ := p.data() // a plan reads it first, and fails
		constants := value.Object{"settings": p.Settings}
		maps.Copy(constants, data)
		return constants
	})
	return p, p.readSettings()
}

// Digest identifies the policy.
func (p *Policy) Digest() string { return p.digest() }

// Data is what the data files hold.
func (p *Policy) Data() (value.Object, error) { return p.data() }

func (p *Policy) packFiles() []string {
	return slices.DeleteFunc(p.Bundle.files(settingsKind), func(file string) bool { return path.Dir(file) == "." })
}

func (p *Policy) readSettings() error {
	p.Work = budget.Default
	for _, file := range append(p.packFiles(), p.Bundle.SettingsFile()) {
		source, err := p.Bundle.document(file)
		if err != nil {
			return err
		}
		settings, err := source.get("settings").value()
		if err != nil {
			return err
		}
		over, _ := settings.(value.Object)
		p.Settings = Overlay(p.Settings, value.MapTexts(over, p.Comparable, p.Comparable))
		if ladder := source.get("ladder").names(); ladder != nil {
			p.Ladder = ladder
		}
		if err := p.readIssuers(source.get("issuers")); err != nil {
			return err
		}
		given, _ := source.get("limits").get("work").value() // a load has checked it
		if work, isNumber := given.(int64); isNumber {
			p.Work = work
		}
	}
	if p.Ladder != nil {
		return nil
	}
	std, err := shipped()
	if err == nil {
		p.Ladder = std.Ladder
	}
	return err
}

// Overlay merges objects key by key; any other value of over replaces that of base.
func Overlay(base, over value.Object) value.Object {
	merged := value.Object{}
	maps.Copy(merged, base)
	for name, v := range over {
		inner, isObject := v.(value.Object)
		if under, both := merged[name].(value.Object); both && isObject {
			v = Overlay(under, inner)
		}
		merged[name] = v
	}
	return merged
}

// readData puts each data file's object at its folder's path, as OPA does.
func (p *Policy) readData() (value.Object, error) {
	data := value.Object{}
	for _, file := range p.Bundle.files(dataKind) {
		v, isComparable, err := p.readDataFile(file)
		if err != nil {
			return nil, err
		}
		for folder := p.Bundle.dataFolder(file); folder != "."; folder = path.Dir(folder) {
			v = value.Object{path.Base(folder): v}
		}
		object, ok := v.(value.Object)
		if !ok && v != nil {
			return nil, &Fault{Pos{file, 1}, errors.New("a data file must hold an object, whose keys go under `data`")}
		}
		if clash := clashOf(data, object); clash != "" {
			return nil, &Fault{Pos{file, 1}, fmt.Errorf("data%s is also set by another file", clash)}
		}
		for _, reserved := range []string{"facts", "record", "settings"} {
			if _, taken := object[reserved]; taken {
				return nil, &Fault{Pos{file, 1}, fmt.Errorf("data.%s is Writ's own; use another name", reserved)}
			}
		}
		if !isComparable {
			object = value.MapTexts(object, p.Comparable, p.Comparable)
		}
		data = Overlay(data, object)
	}
	return data, nil
}

// readDataFile also reports whether the texts are known to be as Comparable spells them.
func (p *Policy) readDataFile(file string) (v any, isComparable bool, err error) {
	if strings.EqualFold(path.Ext(file), ".json") {
		if v, err = value.Parse([]byte(p.Bundle[file])); err != nil {
			return nil, false, &Fault{Pos{file, 1}, err}
		}
		return v, false, nil
	}
	if text, isShipped := asJSON(p.Bundle[file]); isShipped {
		v, err = readOnce(&aheadData, text, func() (any, error) { return value.Parse([]byte(text)) })
		return v, p.Comparable(file) == file, err
	}
	source, err := p.Bundle.document(file)
	if err == nil {
		v, err = source.value()
	}
	return v, false, err
}

func clashOf(a, b value.Object) string {
	for _, name := range value.AppendNames(nil, b) {
		if _, both := a[name]; !both {
			continue
		}
		innerA, okA := a[name].(value.Object)
		innerB, okB := b[name].(value.Object)
		if clash := clashOf(innerA, innerB); !okA || !okB || clash != "" {
			return "." + name + clash
		}
	}
	return ""
}

func (p *Policy) readRegisters() (map[string]*Register, error) {
	all := map[string]*Register{}
	var faults []error
	for _, file := range slices.Sorted(maps.Keys(p.files)) {
		r, err := p.files[file]()
		if err != nil {
			faults = append(faults, err)
			continue
		}
		if other := all[r.Name]; other != nil {
			if r.Builtin {
				r, other = other, r
			}
			faults = append(faults, &Fault{r.Pos, fmt.Errorf("the register %s is already declared in %s; choose another name", r.Name, other.Pos.File)})
		}
		all[r.Name] = r
	}
	return all, errors.Join(faults...)
}

// Registers lists the registers by name, the built-in ones too.
func (p *Policy) Registers() ([]*Register, error) {
	all, err := p.byName()
	return slices.SortedFunc(maps.Values(all), func(a, b *Register) int { return strings.Compare(a.Name, b.Name) }), err
}

// Register returns a register, or nil if there is none of that name. Where a file is named for the register,
// as is usual, it reads no other.
func (p *Policy) Register(name string) (*Register, error) {
	if r, known := p.found.Load(name); known {
		return r.(*Register), nil
	}
	for file, read := range p.files {
		if strings.TrimSuffix(path.Base(file), path.Ext(file)) != name {
			continue
		}
		if r, err := read(); err != nil || r.Name == name {
			if err == nil {
				p.found.Store(name, r)
			}
			return r, err
		}
	}
	all, err := p.byName()
	if all[name] != nil && err == nil {
		p.found.Store(name, all[name])
	}
	return all[name], err
}

// Action returns a register's action, or nil if the policy has none such.
func (p *Policy) Action(register, action string) *Action {
	if r, _ := p.Register(register); r != nil { // judging reports the error
		return r.Action(action)
	}
	return nil
}

// Derivation spells out all that a register's indexes, totals, deadlines and renames depend on. It is empty if there are none.
func (p *Policy) Derivation(register string) string {
	r, _ := p.Register(register) // it has been read before, to judge or to check
	if r == nil || len(r.Indexes)+len(r.Totals)+len(r.RenamedActions)+len(r.RenamedStates) == 0 && !r.HasDeadlines {
		return ""
	}
	parts := append(r.dueDerivation(), r.renameDerivation()...)
	for _, key := range []string{"indexes", "totals"} {
		declared, _ := r.source.get(key).value()
		parts = append(parts, declared)
	}
	text := value.Text(parts)
	data, _ := p.data()
	if strings.Contains(text, "settings") || strings.Contains(text, "data") {
		parts = append(parts, p.Settings, data)
	}
	for _, a := range r.Actions {
		if a.widens {
			parts = append(parts, a.Name, a.Schema, strings.Join(a.Sets, ","))
		}
	}
	return value.Text(parts)
}
