package policy

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/rego"
)

// A Pos is a line of a policy's file.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// A Fault is something wrong at one place in a policy.
type Fault struct {
	Pos
	Err error
}

func (f *Fault) Error() string { return f.String() + ": " + f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// Faults lists the faults that an error of Load holds. One that has no place has the zero Pos.
func Faults(err error) []*Fault {
	var rego *rego.Fault
	var fault *Fault
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*Fault
		for _, one := range joined.Unwrap() {
			all = append(all, Faults(one)...)
		}
		return all
	}
	switch {
	case err == nil:
		return nil
	case errors.As(err, &fault):
		return []*Fault{fault}
	case errors.As(err, &rego):
		return []*Fault{{Pos{rego.File, rego.Line}, rego.Err}}
	}
	return []*Fault{{Err: err}}
}

// An item is a YAML node in a file, or the absence of one. Reading it never fails: the schemas say what is
// wrong with a file, and a policy in force has passed them.
type item struct {
	file string
	node *yaml.Node
	// line is that of its key, if it has one.
	line int
}

func (b Bundle) document(file string) (item, error) {
	node, err := readOnce(&aheadDocuments, b[file], func() (*yaml.Node, error) { return ParseYAML(file, b[file]) })
	return item{file: file, node: node, line: 1}, err
}

// ParseYAML reads a file that holds at most one document. The node is nil for an empty one.
func ParseYAML(file, text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return first, nil
		case err != nil:
			return nil, syntaxFault(file, text, err)
		case value.Resolve(&document).Tag == "!!null":
		case first != nil:
			return nil, &Fault{Pos{file, document.Line}, errors.New("a second YAML document starts here; give it a file of its own")}
		default:
			first = value.Resolve(&document)
		}
	}
}

func syntaxFault(file, text string, err error) error {
	fault := &Fault{Pos: Pos{file, 1}}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &fault.Line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
		// The library counts from 0 in the faults of its parser, and from 1 in those of its scanner.
		if wanted, _ := strings.CutPrefix(message, "did not find expected "); slices.Contains(
			[]string{"',' or ']'", "',' or '}'", "'-' indicator", "<document start>", "key", "node content"}, wanted) {
			fault.Line++
		}
	}
	hint := "quote an expression or a message that holds `: ` or starts with one of ! { [ ', and in [ ] or { } one that holds ? or ,"
	if lines := strings.Split(text, "\n"); strings.Contains(message, "tab char") ||
		fault.Line <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[max(fault.Line, 1)-1], " "), "\t") {
		hint = "indent with spaces, not tabs"
	}
	fault.Err = fmt.Errorf("this is not YAML: %s; %s", message, hint)
	return fault
}

func (i item) pos() Pos              { return Pos{i.file, i.line} }
func (i item) fault(err error) error { return &Fault{i.pos(), err} }
func (i item) given() bool           { return i.node != nil && i.node.Tag != "!!null" }

func (i item) members() iter.Seq2[string, item] {
	return func(yield func(string, item) bool) {
		if i.node == nil || i.node.Kind != yaml.MappingNode {
			return
		}
		members, _ := value.Members(i.node)
		for _, m := range members {
			if !yield(m.Key.Value, item{i.file, value.Resolve(m.Value), m.Key.Line}) {
				return
			}
		}
	}
}

// get returns a member; one that is absent has the line of its holder.
func (i item) get(name string) item {
	if i.node != nil && i.node.Kind == yaml.MappingNode {
		merges := false
		for n := 0; n < len(i.node.Content); n += 2 {
			key := value.Resolve(i.node.Content[n])
			if key.Value == name {
				return item{i.file, value.Resolve(i.node.Content[n+1]), key.Line}
			}
			merges = merges || key.Tag == "!!merge"
		}
		if merges {
			for key, member := range i.members() {
				if key == name {
					return member
				}
			}
		}
	}
	return item{file: i.file, line: i.line}
}

// items lists a sequence's items; a single value is a list of one.
func (i item) items() []item {
	if !i.given() {
		return nil
	}
	if i.node.Kind != yaml.SequenceNode {
		return []item{i}
	}
	items := make([]item, len(i.node.Content))
	for n, node := range i.node.Content {
		items[n] = item{i.file, value.Resolve(node), node.Line}
	}
	return items
}

func (i item) text() string {
	if !i.given() {
		return ""
	}
	return i.node.Value
}

// names is nil only if the item is absent.
func (i item) names() []string {
	if !i.given() {
		return nil
	}
	names := []string{}
	for _, one := range i.items() {
		names = append(names, one.text())
	}
	return names
}

func (i item) value() (any, error) {
	if i.node == nil {
		return nil, nil
	}
	v, err := value.FromYAML(i.node)
	if at := new(value.LineError); errors.As(err, &at) {
		return nil, &Fault{Pos{i.file, at.Line}, at.Err}
	}
	return v, err
}

// at follows the steps of a JSON pointer as far as they lead.
func (i item) at(steps []string) item {
	for _, step := range steps {
		next := i.get(step)
		if n, err := strconv.Atoi(step); err == nil && i.given() && i.node.Kind == yaml.SequenceNode && n < len(i.node.Content) {
			next = i.items()[n]
		}
		if next.node == nil {
			break
		}
		i = next
	}
	return i
}
