package policy

import (
	"io/fs"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/budget"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/policies"
)

// Warm compiles the rules of one action, so that a caller can have that done while it waits for something else.
// What fails to compile is reported by the first decision that needs it.
func (p *Policy) Warm(register, action string) {
	plan, err := p.Plan(register, action)
	if err != nil {
		return
	}
	for _, step := range plan.Gates.Steps {
		if step.Query != nil {
			_, _ = step.Query.Compiled(&budget.Budget{})
		} else if step.Require != nil {
			_, _ = step.Require.Program()
		}
	}
}

// WarmCEL builds what the first expression would, likewise.
func WarmCEL() { cel.Warm() }

// aheadDocuments and aheadData hold, by their texts, the files that WarmPack has begun to read.
var aheadDocuments, aheadData sync.Map

// WarmPack reads what a policy with one shipped pack will need, in the order of need. It leaves out CEL's parser, which
// std and the warden as they are shipped do without.
func WarmPack(name string) {
	files, _ := fs.Glob(policies.Packs, name+"/*.yaml") // the pattern is sound
	var documents, data []func()
	for _, file := range slices.Concat(stdFiles, files) {
		raw, _ := policies.Packs.ReadFile(file) // the policy reads for itself whatever is not here
		text := string(raw)
		if kindOf(file) != dataKind {
			documents = append(documents, readAhead(&aheadDocuments, text, func() (*yaml.Node, error) { return ParseYAML(file, text) }))
		} else if json, isShipped := asJSON(text); isShipped {
			data = append(data, readAhead(&aheadData, json, func() (any, error) { return value.Parse([]byte(json)) }))
		}
	}
	for _, read := range slices.Concat(documents, []func(){cel.WarmShipped}, data) {
		read()
	}
}

func readAhead[T any](ahead *sync.Map, text string, read func() (T, error)) (begin func()) {
	once := sync.OnceValues(read)
	ahead.Store(text, once)
	return func() { _, _ = once() }
}

// readOnce takes over a reading that has begun, or else reads.
func readOnce[T any](ahead *sync.Map, text string, read func() (T, error)) (T, error) {
	if once, isBegun := ahead.LoadAndDelete(text); isBegun {
		return once.(func() (T, error))()
	}
	return read()
}
