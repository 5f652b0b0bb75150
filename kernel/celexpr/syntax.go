package celexpr

import (
	"errors"
	"math"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
)

var macroless = sync.OnceValues(func() (*parser.Parser, error) { return parser.NewParser(parser.EnableOptionalSyntax(true)) })

// Syntax parses an expression as it is written, for tools: has, filter and the other macros stay calls.
func Syntax(text string) (*ast.AST, error) {
	p, err := macroless()
	if err != nil {
		return nil, err
	}
	tree, faults := p.Parse(common.NewTextSource(text))
	if len(faults.GetErrors()) > 0 {
		return nil, errors.New(faults.ToDisplayString())
	}
	return tree, nil
}

// Spell writes a part of what Syntax gave, on one line. Two spellings of one expression come out the same.
func Spell(e ast.Expr) string {
	text, _ := parser.Unparse(e, ast.NewSourceInfo(nil), parser.WrapOnColumn(math.MaxInt)) // it fails only on an expanded macro
	return text
}
