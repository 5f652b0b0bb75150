// Package regorule compiles and runs a policy's Rego rules on OPA, over facts that are read lazily.
package regorule

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/shape"
)

// A Fault is something wrong at one line of a Rego file.
type Fault struct {
	File string
	Line int
	Err  error
}

func (f *Fault) Error() string { return fmt.Sprintf("%s:%d: %v", f.File, f.Line, f.Err) }
func (f *Fault) Unwrap() error { return f.Err }

func faultAt(at *ast.Location, err error) error {
	if at == nil {
		return err
	}
	return &Fault{File: at.File, Line: at.Row, Err: err}
}

func faultsOf(err error) error {
	var all ast.Errors
	if !errors.As(err, &all) {
		return err
	}
	faults := make([]error, len(all))
	for i, e := range all {
		faults[i] = faultAt(e.Location, errors.New(e.Message))
	}
	return errors.Join(faults...)
}

// An Engine holds a policy's Rego files. It parses and compiles only those that a query needs.
// It is safe for use by many goroutines.
type Engine struct {
	sources map[string]string
	// constants is what `data` holds apart from the facts and the record.
	constants func() ast.Value

	mu        sync.Mutex
	modules   map[string]*ast.Module
	compiled  map[string]*compiled
	checkable *compiled
}

type compiled struct {
	compiler *ast.Compiler
	// written holds the rules as they were before the stage that makes them strict.
	written map[*ast.Rule]*ast.Rule
}

// New returns an engine over Rego sources, by file name, and the constant documents under `data`.
func New(sources map[string]string, constants func() value.Object) *Engine {
	return &Engine{
		sources: sources, modules: map[string]*ast.Module{}, compiled: map[string]*compiled{},
		constants: sync.OnceValue(func() ast.Value { return (&converter{}).convert(constants()) }),
	}
}

var packageLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*package\s+(\w+(?:\.\w+)*)\s*(?:#.*)?$`) })

// mayDefine is false only for a file whose package plainly has nothing to do with the reference.
func mayDefine(source string, ref ast.Ref) bool {
	match := packageLine().FindStringSubmatch(source)
	if match == nil {
		return true
	}
	for i, name := range strings.Split(match[1], ".") {
		if i+1 >= len(ref) {
			break
		}
		if part, ok := ref[i+1].Value.(ast.String); ok && string(part) != name {
			return false
		}
	}
	return true
}

// needed parses the files that the references lead to.
func (e *Engine) needed(refs []ast.Ref) (map[string]*ast.Module, error) {
	modules, files := map[string]*ast.Module{}, slices.Sorted(maps.Keys(e.sources))
	seen := map[string]bool{}
	for ; len(refs) > 0; refs = refs[1:] {
		if len(refs[0]) > 1 && isReserved(refs[0][1]) || seen[refs[0].String()] {
			continue
		}
		seen[refs[0].String()] = true
		for _, file := range files {
			if modules[file] != nil || !mayDefine(e.sources[file], refs[0]) {
				continue
			}
			module, err := e.parse(file)
			if err != nil {
				return nil, err
			}
			modules[file] = module
			if len(modules) < len(files) {
				ast.WalkRefs(module, func(ref ast.Ref) bool {
					if ref.HasPrefix(ast.DefaultRootRef) {
						refs = append(refs, ref)
					}
					return false
				})
				refs = append(refs, module.Package.Path)
			}
		}
	}
	return modules, nil
}

func isReserved(name *ast.Term) bool {
	text, _ := name.Value.(ast.String)
	return text == factsName || text == recordName || text == "settings"
}

func (e *Engine) parse(file string) (*ast.Module, error) {
	if e.modules[file] == nil {
		module, err := ast.ParseModuleWithOpts(file, e.sources[file], ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities()})
		if err != nil {
			return nil, faultsOf(err)
		}
		if isReserved(module.Package.Path[1]) {
			return nil, faultAt(module.Package.Location, fmt.Errorf("%v is where Writ puts what rules read; give the package another name", module.Package.Path[:2]))
		}
		e.modules[file] = module
	}
	return e.modules[file], nil
}

var capabilities = sync.OnceValue(func() *ast.Capabilities { return ast.CapabilitiesForThisVersion() })

func (e *Engine) compile(refs []ast.Ref, forChecks bool) (*compiled, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.checkable != nil {
		return e.checkable, nil
	}
	modules, err := e.needed(refs)
	if err != nil {
		return nil, err
	}
	key := strings.Join(slices.Sorted(maps.Keys(modules)), "\n")
	if c := e.compiled[key]; c != nil && !forChecks {
		return c, nil
	}
	c := &compiled{written: map[*ast.Rule]*ast.Rule{}}
	// An index over a comprehension would read a whole register to answer for one key.
	c.compiler = ast.NewCompiler().WithCapabilities(capabilities()).
		WithSkipStages(ast.StageBuildComprehensionIndices, ast.StageBuildRequiredCapabilities).
		WithStageAfterID(ast.StageCheckDeprecatedBuiltins, ast.CompilerStageDefinition{
			Name: "Writ", MetricName: "writ", Stage: func(compiler *ast.Compiler) *ast.Error {
				if spellOutFacts(compiler); forChecks {
					c.keepWritten()
				}
				if err := forbidImpure(compiler); err != nil {
					return err
				}
				makeStrict(compiler)
				return nil
			},
		})
	if c.compiler.Compile(modules); c.compiler.Failed() {
		return nil, faultsOf(c.compiler.Errors)
	}
	e.compiled[key] = c
	if forChecks {
		e.checkable = c
	}
	return c, nil
}

func (c *compiled) keepWritten() {
	for _, module := range c.compiler.Modules {
		for _, rule := range module.Rules {
			c.written[rule] = rule.Copy()
		}
	}
}

// forbidImpure refuses the builtins whose answer could differ when a verdict is reached again.
func forbidImpure(compiler *ast.Compiler) (fault *ast.Error) {
	for _, file := range slices.Sorted(maps.Keys(compiler.Modules)) {
		ast.WalkExprs(compiler.Modules[file], func(expr *ast.Expr) bool {
			names := []string{expr.Operator().String()}
			for _, with := range expr.With {
				names = append(names, with.Value.String())
			}
			if i := slices.IndexFunc(names, isImpure); i >= 0 && fault == nil {
				fault = ast.NewError(ast.CompileErr, expr.Location, "%s reads the clock, the network or randomness, so its verdict "+
					"could not be reached again; input.at is the only clock, and the rest belongs in the body", names[i])
			}
			return false
		})
	}
	return fault
}

func isImpure(name string) bool {
	builtin := ast.BuiltinMap[name]
	return builtin != nil && builtin.Nondeterministic || strings.HasPrefix(name, "crypto.x509.parse_and_verify") ||
		name == ast.JSONMatchSchema.Name || name == ast.JSONSchemaVerify.Name
}

func parseRef(text string) (ast.Ref, error) {
	ref := ast.Ref{ast.DefaultRootDocument}
	path, ok := strings.CutPrefix(text, "data.")
	if !ok {
		return nil, fmt.Errorf("%q must name a Rego rule, as data.PACKAGE.RULE does; a condition in CEL goes under `require:`, and says what must be true", text)
	}
	for name := range strings.SplitSeq(path, ".") {
		ref = append(ref, ast.StringTerm(name))
	}
	return ref, nil
}

// CompileAll compiles every file, for the checks of a load.
func (e *Engine) CompileAll() error {
	if len(e.sources) == 0 {
		e.checkable = &compiled{compiler: ast.NewCompiler()}
		return nil
	}
	_, err := e.compile([]ast.Ref{ast.DefaultRootRef}, true)
	return err
}

// CheckDeny returns an error unless the text names a set of messages. CompileAll comes first.
func (e *Engine) CheckDeny(text string) error {
	ref, err := parseRef(text)
	if err != nil {
		return err
	}
	compiler := e.checkable.compiler
	rules := compiler.GetRulesExact(ref)
	if len(rules) == 0 {
		return shape.Unknown(text, "a Rego rule", e.ruleNames())
	}
	typ := compiler.TypeEnv.GetByRef(ref)
	if _, isSet := typ.(*types.Set); !isSet {
		return fmt.Errorf("%s is of type %s, and deny needs a set of messages: write `%s contains MESSAGE if …`",
			text, types.Sprint(typ), rules[0].Head.Ref().GroundPrefix())
	}
	return nil
}

func (e *Engine) ruleNames() []string {
	var names []string
	for rule := range e.checkable.written {
		names = append(names, rule.Ref().GroundPrefix().String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}
