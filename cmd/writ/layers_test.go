package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func eachGoFile(t *testing.T, visit func(file string)) {
	root := os.DirFS("../..")
	if err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && file != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err == nil && path.Ext(file) == ".go" {
			visit(file)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

// eachSource parses the repository's Go files, tests apart.
func eachSource(t *testing.T, visit func(file string, source *ast.File)) {
	eachGoFile(t, func(file string) {
		if strings.HasSuffix(file, "_test.go") {
			return
		}
		source, err := parser.ParseFile(token.NewFileSet(), "../../"+file, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		visit(file, source)
	})
}

func TestEachFolderImportsOnlyThoseBelowIt(t *testing.T) {
	layerOf := func(file string) int {
		top, _, _ := strings.Cut(file, "/")
		return slices.Index([]string{"cmd", "policytests", "adapters", "kernel", "facts", "policies", "schemas", "docs"}, top)
	}
	eachSource(t, func(file string, source *ast.File) {
		if layerOf(file) < 0 {
			t.Errorf("%s stands in none of the top-level folders", file)
		}
		for _, spec := range source.Imports {
			imported, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/writ-policy/writ/")
			if own && layerOf(imported) < layerOf(file) {
				t.Errorf("%s imports %s, which stands above it", file, imported)
			}
		}
	})
}

// `canon` and `decrees` are left out, since they are also a key of an action and a variable of std.
func TestOneFileOfTheKernelNamesTheBuiltInRegisters(t *testing.T) {
	builtin := []string{"actors", "imports", "purges", "tokens", "errata"}
	eachSource(t, func(file string, source *ast.File) {
		if !strings.HasPrefix(file, "kernel/") || file == "kernel/policy/builtin.go" {
			return
		}
		ast.Inspect(source, func(node ast.Node) bool {
			if literal, isLiteral := node.(*ast.BasicLit); isLiteral && slices.Contains(builtin, strings.Trim(literal.Value, `"`)) {
				t.Errorf("%s spells the register %s", file, literal.Value)
			}
			return true
		})
	})
}

func TestTheJudgeHasNoStoreClockOrGoroutine(t *testing.T) {
	eachSource(t, func(file string, source *ast.File) {
		if path.Dir(file) != "kernel/internal/judge" {
			return
		}
		for _, spec := range source.Imports {
			name := strings.Trim(spec.Path.Value, `"`)
			isOwn := strings.Contains(name, "/writ/") && !strings.HasSuffix(name, "/commit")
			if !isOwn && !slices.Contains(strings.Fields("cmp crypto/sha256 errors fmt iter maps slices strconv strings"), name) {
				t.Errorf("%s imports %s", file, name)
			}
		}
		ast.Inspect(source, func(node ast.Node) bool {
			if _, starts := node.(*ast.GoStmt); starts {
				t.Errorf("%s starts a goroutine", file)
			}
			return true
		})
	})
}
