package hooks

import (
	"maps"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/warden/shell"
	"github.com/writ-policy/writ/facts/value"
)

// An MCP server publishes no meaning for its tools, so they are read by the usual names of tools and of their members.

func isServed(tool string) bool { return strings.HasPrefix(tool, "mcp_") }

// servedAs reports whether a tool of any MCP server has one of these names.
func servedAs(tool string, names ...string) bool {
	return isServed(tool) && slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(tool, "_"+name) })
}

// memberTexts gives a member that is a text, or the texts in one that is a list.
func memberTexts(member any) (texts []string) {
	items, isList := member.([]any)
	if !isList {
		items = []any{member}
	}
	for _, item := range items {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// eachMember visits the members of an input at any depth, with their names in lower case and their texts.
func eachMember(input any, visit func(key string, texts []string)) {
	switch input := input.(type) {
	case []any:
		for _, item := range input {
			eachMember(item, visit)
		}
	case value.Object:
		for _, key := range slices.Sorted(maps.Keys(input)) {
			if texts := memberTexts(input[key]); texts != nil {
				visit(strings.ToLower(key), texts)
			}
			eachMember(input[key], visit)
		}
	}
}

// toolRun gives a tool of an MCP server the words of its name, the members that choose what it does, and the orders for a
// database that its input may hold.
func toolRun(tool string, input value.Object) shell.Run {
	run := shell.Run{Names: toolNames(tool), Args: []string{}, Flags: []string{}}
	if !isServed(tool) {
		return run
	}
	run.Words = []string{strings.TrimPrefix(tool, "mcp_")}
	var orders []string
	eachMember(input, func(key string, texts []string) {
		const longestChoice = 40
		switch {
		case strings.Contains(key, "sql"), slices.Contains([]string{"query", "queries", "statement", "statements"}, key):
			orders = append(orders, texts...)
		case slices.Contains([]string{"mode", "kind", "resource", "resourcetype", "output"}, key) && len(texts[0]) <= longestChoice:
			run.Args = append(run.Args, texts[0])
		}
	})
	if orders != nil {
		run.Input = strings.Join(orders, ";\n") + "\n"
	}
	return run
}

// linesIn gives the commands in a tool's input as shell lines. Code stands as an interpreter's argument.
func linesIn(tool string, input value.Object) (lines []string) {
	for _, key := range []string{"command", "cmd"} {
		words, args := memberTexts(input[key]), memberTexts(input["args"])
		switch {
		case len(words) > 1:
			lines = append(lines, shell.Quote(append(words, args...)))
		case len(words) == 1 && args != nil:
			lines = append(lines, words[0]+" "+shell.Quote(args))
		default:
			lines = append(lines, words...)
		}
	}
	if !isServed(tool) {
		return lines
	}
	input = maps.Clone(input)
	if lines != nil {
		delete(input, "command")
		delete(input, "cmd")
	}
	runs := slices.ContainsFunc(shell.Words([]string{tool}), func(word string) bool {
		return slices.Contains([]string{"run", "exec", "execute", "eval", "evaluate"}, word)
	})
	eachMember(input, func(key string, texts []string) {
		isCommand := key == "cmd" || key == "argv" || strings.HasSuffix(key, "command")
		switch {
		case isCommand && len(texts) > 1:
			lines = append(lines, shell.Quote(texts))
		case isCommand, key == "commands":
			lines = append(lines, texts...)
		case key == "code" && runs:
			lines = append(lines, shell.Quote([]string{"python", "-c", texts[0]}))
		}
	})
	return lines
}
