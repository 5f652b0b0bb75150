package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/policy/shape"
	"github.com/writ-policy/writ/schemas/nearmiss"
)

// Load reads a bundle and checks every file of it but those that are as this Writ ships them.
// Faults lists what its error holds.
func Load(b Bundle) (*Policy, error) {
	p, _, err := load(b, b.isShipped)
	return p, err
}

// LoadBase is Load for the policy that a change starts from, which an earlier release may have passed. It leaves
// out the checks whose faults are a shape.Later, or no change could ever mend one.
func LoadBase(b Bundle) (*Policy, error) {
	p, _, err := (&loader{trusted: b.isShipped, isBase: true}).load(b)
	return p, err
}

func load(b Bundle, trusted func(file string) bool) (*Policy, *Shapes, error) {
	return (&loader{trusted: trusted}).load(b)
}

func (l *loader) load(b Bundle) (*Policy, *Shapes, error) {
	p, err := Restore(b, "")
	if err != nil {
		return nil, nil, err
	}
	l.policy = p
	for _, phase := range []func(){l.checkFormats, l.checkDeclarations, l.checkRules, l.checkSettings, l.checkIdle} {
		phase()
		if len(l.faults) > 0 {
			return nil, nil, errors.Join(l.faults...)
		}
	}
	p.std.checked = !l.isBase && b.HasShippedStd()
	return p, l.shapes, nil
}

type loader struct {
	policy  *Policy
	trusted func(file string) bool
	isBase  bool
	// registers are those to check.
	registers []*Register
	shapes    *Shapes
	faults    []error
}

func (l *loader) report(faults ...error) {
	for _, fault := range faults {
		if joined, isJoined := fault.(interface{ Unwrap() []error }); isJoined {
			l.report(joined.Unwrap()...)
			continue
		}
		if l.isBase && errors.As(fault, new(shape.Later)) {
			continue
		}
		if fault != nil && !slices.ContainsFunc(l.faults, func(known error) bool { return known.Error() == fault.Error() }) {
			l.faults = append(l.faults, fault)
		}
	}
}

func (l *loader) checkFormats() {
	b := l.policy.Bundle
	for _, file := range b.files(settingsKind) {
		source, _ := b.document(file)
		if !strings.Contains(file, "/") { // Restore has read it
			_, err := Validate("writ", file, source.node)
			l.report(err)
			if file != b.SettingsFile() {
				l.report(source.fault(fmt.Errorf("%s is there too; keep one", b.SettingsFile())))
			}
		}
	}
	for _, file := range b.files(registerKind) {
		if l.trusted(file) {
			continue
		}
		r, err := l.policy.files[file]()
		if r != nil {
			if _, invalid := Validate("register", file, r.source.node); invalid != nil {
				err = invalid
			}
			if strings.Contains(b[file], "!") {
				err = cmp.Or(checkNegations(strings.Split(b[file], "\n"), r.source), err)
			}
		}
		l.report(err)
	}
}

// checkNegations finds an unquoted expression that starts with !, which YAML takes for a tag and may drop.
func checkNegations(lines []string, source item) error {
	node := source.node
	if node == nil {
		return nil
	}
	if line := []rune(lines[min(node.Line, len(lines))-1]); node.Column <= len(line) && line[node.Column-1] == '!' &&
		!strings.HasPrefix(string(line[node.Column-1:]), "!!") {
		return &Fault{Pos{source.file, node.Line}, errors.New("YAML takes a leading ! for a tag; put the expression in quotes")}
	}
	for _, child := range node.Content {
		if err := checkNegations(lines, item{file: source.file, node: child}); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) checkDeclarations() {
	all, err := l.policy.Registers()
	data, dataErr := l.policy.data()
	l.report(err, dataErr)
	if len(l.faults) > 0 {
		return
	}
	if !slices.ContainsFunc(all, func(r *Register) bool { return !r.Builtin }) {
		l.report(errors.New("the policy has no register; add a YAML file that starts with `register: NAME`, or turn on a pack with `use:` in writ.yaml"))
	}
	l.shapes = l.policy.newShapes(all, data)
	for _, r := range all {
		if !l.trusted(r.Pos.File) {
			l.registers = append(l.registers, r)
			l.checkRegister(r)
			l.checkDeadlines(r)
			l.checkRenames(r)
		}
	}
}

// among reports each name that a list or a single value gives and that is not a known one.
func (l *loader) among(names item, noun string, known []string) {
	for _, name := range names.items() {
		if !slices.Contains(known, name.text()) {
			l.report(name.fault(shape.Unknown(name.text(), noun, known)))
		}
	}
}

func (l *loader) checkRegister(r *Register) {
	states, actions := "a state that an action of "+r.Name+" leads to", "an action of "+r.Name
	l.among(r.source.get("terminal"), states, r.States[1:])
	for _, let := range r.Lets {
		if slices.Contains(variableNames[:VarDeclared], let.Name) || slices.Contains(celNames, let.Name) {
			l.report(&Fault{let.Pos, fmt.Errorf("%s already means something in CEL; choose another name", let.Name)})
		}
	}
	for _, a := range r.Actions {
		l.among(a.source.get("from"), states, r.States)
		l.among(a.source.get("sets"), "a field that the schema of "+a.Name+" lists", slices.Sorted(maps.Keys(a.Body.Members)))
		if a.Schema != nil {
			_, err := a.compiled()
			l.report(append(checkKeywords(a.source.get("schema"), a.Body), err)...)
		}
		for _, gate := range a.Evidence {
			l.among(gate.source.get("register"), "a register", l.policy.RegisterNames())
			if gate.Exclude != nil && strings.Join(strings.Fields(gate.Exclude.Text), "") == "[]" {
				l.report(gate.source.get("exclude").fault(errEmptyExclude))
			}
			l.among(gate.source.get("reset_by"), actions, r.ActionNames())
			if from, _ := l.policy.Register(gate.Register); from != nil {
				l.among(gate.source.get("action"), "an action of "+from.Name, from.ActionNames())
				l.among(gate.source.get("withdrawn_by"), "an action of "+from.Name, from.ActionNames())
			}
		}
		l.checkGates(r, a)
	}
	for _, rule := range r.Rules {
		l.among(rule.source.get("on"), actions, r.ActionNames())
		if rule.OnBody && rule.Deny == "" {
			l.report(rule.source.get("input").fault(errors.New("`input` is for a Rego rule; in CEL, read input.body")))
		}
		if (rule.Require == nil) == (rule.Deny == "") {
			l.report(rule.source.fault(fmt.Errorf("the rule %s needs either `require` or `deny`", rule.ID)))
		}
	}
	for _, total := range r.Totals {
		l.among(total.source.get("on"), actions, r.ActionNames())
		if total.Within > 0 && total.On == nil {
			l.report(total.source.get("within").fault(errors.New("`within` needs `on`: a window is over entries, not records")))
		}
	}
}

var errEmptyExclude = shape.Laterf("`exclude` only adds to the record's authors and the sender, so `exclude: []` does nothing; " +
	"to let their evidence count, write `admit: [authors, sender]`")

var celNames = strings.Fields("bool bytes cel double dyn int list lists map math null_type optional sets string strings type uint")

func (l *loader) checkGates(r *Register, a *Action) {
	seen := map[string]*Rule{}
	for _, rule := range r.Gates(a) {
		if other := seen[rule.ID]; other != nil && rule.ID != "canon" {
			l.report(rule.source.fault(fmt.Errorf("the id %s already judges %s, on line %d; give each rule its own", rule.ID, a.Name, other.Pos.Line)))
		}
		seen[rule.ID] = rule
		if rule.ID == "all" || rule.ID == "decree" {
			l.report(rule.source.fault(fmt.Errorf("the id %s belongs to the ladder; choose another", rule.ID)))
		}
		l.among(rule.source.get("waivable"), "a rung of the ladder", l.policy.Ladder)
	}
}

// checkSettings holds the settings against each pack's schema, and finds a pack's setting that was misspelt.
func (l *loader) checkSettings() {
	b := l.policy.Bundle
	workspace, _ := b.document(b.SettingsFile())
	own := workspace.get("settings")
	var packKeys []string
	for _, file := range l.policy.packFiles() {
		pack, _ := b.document(file)
		settings, changed := value.Object{}, !l.trusted(file)
		for name := range pack.get("settings").members() {
			settings[name], packKeys = l.policy.Settings[name], append(packKeys, name)
			changed = changed || own.get(name).node != nil
		}
		if schema, err := pack.get("schema").value(); schema != nil && changed {
			compiled, err := compileSchema(pack.get("schema"), schema)
			l.report(err)
			if err == nil {
				l.report(format{compiled, schema}.validate(own, settings))
			}
		} else {
			l.report(err)
		}
	}
	for name, setting := range own.members() {
		if hint := nearmiss.Suggest(name, packKeys); hint != "" && !slices.Contains(packKeys, name) && !l.shapes.Settings.Members[name].Read {
			l.report(setting.fault(fmt.Errorf("nothing reads the setting %q%s", name, hint)))
		}
	}
}
