package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// pageSize keeps an answer small enough for a model to read.
const pageSize = "50"

// Texts are the arguments of a tool that takes only texts.
type Texts map[string]string

// Reading makes a tool that changes nothing, and whose arguments are texts. parameters holds what each is for.
func Reading(name, description string, parameters Texts, required []any, read func(context.Context, Texts) (any, error)) Tool {
	properties := value.Object{}
	for name, purpose := range parameters {
		properties[name] = value.Object{"type": "string", "description": purpose}
	}
	input := value.Object{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		input["required"] = required
	}
	return Tool{Name: name, Description: description, Input: input, ReadOnly: true, Call: func(ctx context.Context, arguments value.Object) (any, error) {
		given := Texts{}
		for name, argument := range arguments {
			text, isText := argument.(string)
			if parameters[name] == "" {
				return nil, shape.Unknown(name, "an argument of this tool", value.AppendNames(nil, properties))
			} else if !isText && argument != nil {
				return nil, fmt.Errorf("give `%s` as a text", name)
			}
			given[name] = text
		}
		if at := slices.IndexFunc(required, func(name any) bool { return given[value.Text(name)] == "" }); at >= 0 {
			return nil, fmt.Errorf("give `%s`", required[at])
		}
		return read(ctx, given)
	}}
}

// The names of these have no underscore, so that no action's tool can take one.
func (a Agent) readingTools() []Tool {
	return []Tool{
		Reading("show", "With no argument, list the registers. With a register, list its records. With a key too, give that record and its latest entries.", Texts{
			"register": "The register.", "key": "One record's key.", "state": "Only the records in this state.",
			"index": "Only the records that an index lists, as NAME=VALUE.", "after": "The `next` of the page before.",
		}, nil, a.show),
		Reading("next", "Say which actions are open to you on a record now, and what stands in the way of the others.",
			Texts{"register": "The register.", "key": "The record's key."}, []any{"register", "key"}, a.next),
		Reading("queue", "List the first "+pageSize+" transitions that wait for a person: since when, why, and who may answer.", Texts{
			"register": "Only those in this register.", "key": "Only those on this key.", "actor": "Only those that this actor sent.",
			"after": "The `first` of the last one on the page before.",
		}, nil, a.queue),
	}
}

func pathOf(register string, rest ...string) string {
	path := "/v1/registers"
	for _, part := range append([]string{register}, rest...) {
		path += "/" + strings.ReplaceAll(url.PathEscape(part), ".", "%2E") // or a key such as .. would be a step
	}
	return path
}

func (a Agent) show(ctx context.Context, given Texts) (any, error) {
	register, key := given["register"], given["key"]
	filtered := given["state"]+given["index"]+given["after"] != ""
	switch {
	case register == "" && (key != "" || filtered):
		return nil, errors.New("give `register`")
	case register == "":
		return a.registers(ctx)
	case key == "":
		return a.Journal.Get(ctx, pathOf(register, "records"), url.Values{
			"state": {given["state"]}, "index": {given["index"]}, "after": {given["after"]}, "limit": {pageSize},
		})
	case filtered:
		return nil, errors.New("`state`, `index` and `after` choose among records; give them without `key`")
	}
	return a.record(ctx, register, key)
}

func (a Agent) registers(ctx context.Context) (listed any, err error) {
	err = a.Journal.View(ctx, func(s *kernel.Session) error {
		registers, err := s.Policy().Registers()
		own := []any{}
		for _, r := range registers {
			if !r.Builtin {
				own = append(own, value.Object{
					"register": r.Name, "description": r.Description, "states": listOf(r.States), "indexes": listOf(r.IndexNames()),
				})
			}
		}
		listed = own
		return err
	})
	return listed, err
}

func listOf(texts []string) []any {
	list := []any{}
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}

func (a Agent) record(ctx context.Context, register, key string) (any, error) {
	answer, err := a.Journal.Get(ctx, pathOf(register, "record"), url.Values{"key": {key}})
	record, isObject := answer.(value.Object)
	if err != nil || !isObject {
		return answer, err
	}
	answer, err = a.Journal.Get(ctx, "/v1/journal", url.Values{
		"register": {register}, "key": {key}, "verdict": {string(facts.Pass)}, "order": {"newest"}, "limit": {pageSize},
	})
	page, _ := answer.(value.Object)
	entries, _ := page["entries"].([]any)
	history := []any{}
	for _, listed := range slices.Backward(entries) {
		e, _ := listed.(value.Object)
		history = append(history, value.Object{"seq": e["seq"], "at": e["at"], "action": e["action"], "actor": e["actor"], "body": e["body"]})
	}
	record["history"] = history
	return record, err
}

func (a Agent) next(ctx context.Context, given Texts) (any, error) {
	return a.Journal.Get(ctx, pathOf(given["register"], "records", given["key"], "next"), url.Values{"actor": {a.Signer.Actor}})
}

func (a Agent) queue(ctx context.Context, given Texts) (any, error) {
	query := url.Values{"limit": {pageSize}}
	for name, text := range given {
		if text != "" {
			query.Set(name, text)
		}
	}
	return a.Journal.Get(ctx, "/v1/queue", query)
}
