package regorule

import "github.com/open-policy-agent/opa/v1/ast"

// Syntax parses a file as it is written, for tools.
func Syntax(file, text string) (*ast.Module, error) {
	return New(map[string]string{file: text}, nil).parse(file)
}

// Reached lists the rules that a deny leads to, its own too, as the compiler rewrote them: imports are resolved,
// and each operand is a variable or a constant. CompileAll comes first.
func (e *Engine) Reached(deny string) []*ast.Rule {
	c := &readChecker{compiled: e.checkable, reachedFrom: map[*ast.Rule][]int{}}
	ref, err := parseRef(deny)
	if err != nil { // a rule in CEL has none
		return nil
	}
	for _, rule := range c.compiler.GetRulesExact(ref) {
		c.reach(rule, 0)
	}
	var rules []*ast.Rule
	for rule := range c.reachedFrom {
		if written := c.written[rule]; written != nil {
			rules = append(rules, written)
		}
	}
	return rules
}
