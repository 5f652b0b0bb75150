package value

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxAliased bounds the nodes that aliases may expand to in one value. Long text counts as several.
const maxAliased = 1 << 20

// A LineError is a fault at one line of a text.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &LineError{Line: node.Line, Err: fmt.Errorf(format, args...)}
}

// FromYAML converts a node by the core schema of YAML 1.2, so `on`, `NO` and dates stay text.
// Its errors are of type *LineError.
func FromYAML(node *yaml.Node) (any, error) {
	return new(yamlReader).read(node, MaxDepth, false)
}

// A Member is one key of a YAML mapping with its value.
type Member struct {
	Key, Value *yaml.Node
	// borrowed says that its key is an alias, or that `<<` merged it in.
	borrowed bool
}

// Members lists a mapping's keys in file order, then those that `<<` merges in. A repeated key is a *LineError.
func Members(mapping *yaml.Node) ([]Member, error) { return new(yamlReader).members(mapping, MaxDepth) }

// Resolve looks through a document node and an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.DocumentNode && len(node.Content) == 1 {
		node = node.Content[0]
	}
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

type yamlReader struct{ aliased int }

func (r *yamlReader) spend(node *yaml.Node, nodes int) error {
	if r.aliased += nodes; r.aliased > maxAliased {
		return errorAt(node, "aliases expand to more than %d values", maxAliased)
	}
	return nil
}

func weight(node *yaml.Node) int { return 1 + len(Resolve(node).Value)/16 }

func (r *yamlReader) read(node *yaml.Node, depth int, aliased bool) (any, error) {
	if aliased = aliased || node.Kind == yaml.AliasNode; aliased {
		if err := r.spend(node, weight(node)); err != nil {
			return nil, err
		}
	}
	node = Resolve(node)
	switch {
	case node.Kind != yaml.SequenceNode && node.Kind != yaml.MappingNode:
		return scalar(node)
	case depth == 0:
		return nil, &LineError{Line: node.Line, Err: errTooDeep}
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if list[i], err = r.read(item, depth-1, aliased); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	members, err := r.members(node, depth)
	if err != nil {
		return nil, err
	}
	object := make(Object, len(members))
	for _, m := range members {
		if aliased || m.borrowed {
			if err := r.spend(m.Key, weight(m.Key)); err != nil {
				return nil, err
			}
		}
		if object[m.Key.Value], err = r.read(m.Value, depth-1, aliased || m.borrowed); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func (r *yamlReader) members(mapping *yaml.Node, depth int) ([]Member, error) {
	mapping = Resolve(mapping)
	if mapping.Kind != yaml.MappingNode {
		return nil, errorAt(mapping, "expected a mapping of keys to values")
	}
	if depth == 0 {
		return nil, &LineError{Line: mapping.Line, Err: errTooDeep}
	}
	members := make([]Member, 0, len(mapping.Content)/2)
	seen := make(map[string]int, len(mapping.Content)/2)
	var merges []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		key, item := Resolve(mapping.Content[i]), mapping.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			return nil, errorAt(key, "a key must be text; quote a value that starts with { or [")
		}
		if first, repeated := seen[key.Value]; repeated {
			return nil, errorAt(key, "the key %q is repeated (first on line %d)", key.Value, first)
		}
		seen[key.Value] = key.Line
		switch {
		case key.Tag != "!!merge":
			members = append(members, Member{key, item, key != mapping.Content[i]})
		case item.Kind == yaml.SequenceNode:
			merges = item.Content
		default:
			merges = []*yaml.Node{item}
		}
	}
	for _, merge := range merges {
		merged, err := r.members(merge, depth-1)
		if err == nil {
			err = r.spend(merge, 1+len(merged))
		}
		if err != nil {
			return nil, err
		}
		for _, m := range merged {
			if _, overridden := seen[m.Key.Value]; !overridden {
				seen[m.Key.Value] = m.Key.Line
				members = append(members, Member{m.Key, m.Value, true})
			}
		}
	}
	return members, nil
}

func scalar(node *yaml.Node) (any, error) {
	text := node.Value
	if node.Style&yaml.TaggedStyle != 0 {
		switch node.Tag {
		case "!!str":
			return text, nil
		case "!!int", "!!float", "!!bool", "!!null":
		default:
			return nil, errorAt(node, "the tag %s has no meaning in JSON", node.Tag)
		}
	} else if node.Style != 0 {
		return text, nil
	}
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil, nil
	case "true", "True", "TRUE":
		return true, nil
	case "false", "False", "FALSE":
		return false, nil
	}
	number, err := plainNumber(text)
	if err != nil {
		return nil, &LineError{Line: node.Line, Err: err}
	}
	return number, nil
}

// plainNumber reads an unquoted scalar as a number if YAML 1.2 does, and as text otherwise.
func plainNumber(text string) (any, error) {
	if !strings.Contains("+-.0123456789", text[:1]) {
		return text, nil
	}
	switch strings.ToLower(strings.TrimLeft(text, "+-")) {
	case ".inf", ".nan":
		return nil, fmt.Errorf("%s is not a number that JSON can hold", text)
	}
	if (strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o")) && !strings.Contains(text, "_") {
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return parseInteger(strconv.FormatUint(n, 10))
		}
	}
	if strings.ContainsFunc(text, notDecimal) {
		return text, nil
	}
	if f, err := strconv.ParseFloat(text, 64); err != nil && f == 0 {
		return text, nil // such as a date
	}
	return ParseNumber(text)
}
