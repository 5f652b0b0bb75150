package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

// offers is false for Writ's own registers, which hold all authority, and for an action that is not the agent's to send.
func (a Agent) offers(r *policy.Register, action *policy.Action, roles []string) bool {
	return !r.Builtin && a.mayChange(r.Name) &&
		action.Via == "" && action.Due == nil && (action.Role == "" || slices.Contains(roles, action.Role))
}

func (a Agent) mayChange(register string) bool {
	return a.Registers == nil || slices.Contains(a.Registers, register)
}

func (a Agent) actionTools(p *kernel.Policy, roles []string) (tools []Tool, err error) {
	isBarred, err := barred(p, roles)
	if err != nil {
		return nil, err
	}
	registers, err := p.Registers()
	names := toolNames(registers)
	for _, r := range registers {
		for _, action := range r.Actions {
			if a.offers(r, action, roles) && !isBarred(r.Name, action.Name) {
				tools = append(tools, a.actionTool(p, names[action], r, action))
			}
		}
	}
	return tools, err
}

// longestName leaves room for what hosts put in front, within the 64 characters that models take.
const longestName = 48

var unfitForName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_-]`) })

// toolNames gives each action the name REGISTER_ACTION, in the characters that every host takes. One that would be
// too long, or another's too, ends in a digest.
func toolNames(registers []*policy.Register) map[*policy.Action]string {
	names, uses := map[*policy.Action]string{}, map[string]int{}
	for _, r := range registers {
		for _, action := range r.Actions {
			names[action] = unfitForName().ReplaceAllString(r.Name+"_"+action.Name, "_")
			uses[names[action]]++
		}
	}
	for _, r := range registers {
		for _, action := range r.Actions {
			if name := names[action]; uses[name] > 1 || len(name) > longestName {
				digest := sha256.Sum256([]byte(r.Name + "\x00" + action.Name))
				names[action] = fmt.Sprintf("%.*s_%x", longestName-9, name, digest[:4])
			}
		}
	}
	return names
}

func (a Agent) actionTool(p *kernel.Policy, name string, r *policy.Register, action *policy.Action) Tool {
	if r.Name == fleet.Tasks && action.Name == "close" && fleet.IsUsedBy(p) {
		action = new(*action)
		action.Schema = value.Object{"properties": value.Object{}} // its fields are what the adapter sees
	}
	input, nested := inputOf(r, action)
	return Tool{Name: name, Description: describe(r, action), Input: input, Call: func(ctx context.Context, arguments value.Object) (any, error) {
		t := kernel.Transition{Register: r.Name, Action: action.Name}
		var err error
		if t.Key, t.Body, err = split(arguments, nested); err != nil {
			return nil, err
		}
		if err := checkBody(t.Body, action); err != nil {
			return nil, err
		}
		if t.Register == fleet.Tasks && t.Action == "close" {
			return a.closeTask(ctx, t)
		}
		if t.Register == fleet.Agents && t.Action == "read" && fleet.IsUsedBy(p) {
			return a.readMail(ctx, t)
		}
		if provenance.IsCurrent(p) && provenance.NeedsConstitution(t) {
			return a.Assistant.Act(ctx, t)
		}
		return a.Send(ctx, fleet.Machine{Workspace: a.Workspace}.Anchor(ctx, p, t))
	}}
}

// Send appends a transition in the agent's name.
func (a Agent) Send(ctx context.Context, t kernel.Transition) (d kernel.Decision, err error) {
	t.Actor = a.Signer.Actor
	if a.Signer.Key != nil {
		if err := a.Journal.View(ctx, func(s *kernel.Session) (err error) {
			t, err = s.Sign(a.Signer, t)
			return err
		}); err != nil {
			return d, err
		}
	}
	decisions, err := a.Journal.Append(ctx, t)
	if err != nil {
		return d, err
	}
	return decisions[0], nil
}

func describe(r *policy.Register, action *policy.Action) string {
	text := fmt.Sprintf("Send the action %s on a record of %s.", action.Name, r.Name)
	if action.From != nil {
		text += " The record must be " + strings.Join(action.From, " or ") + "."
	}
	if action.To != "" {
		text += " It becomes " + action.To + "."
	}
	return strings.TrimSpace(text + " " + cmp.Or(action.Description, r.Description))
}

// plainKeywords say nothing of an object but which members it has, so `key` can stand among those.
var plainKeywords = []string{"type", "properties", "required", "additionalProperties", "title", "description", "$defs", "definitions", "$schema", "$comment"}

func isPlain(schema value.Object) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(schema)), func(keyword string) bool { return !slices.Contains(plainKeywords, keyword) })
}

// inputOf is the body's schema with `key` beside its fields. Where that would clash, the body is nested under `body`.
func inputOf(r *policy.Register, action *policy.Action) (input value.Object, nested bool) {
	body, isObject := value.Clone(action.Schema).(value.Object)
	properties, _ := body["properties"].(value.Object)
	required, _ := body["required"].([]any)
	nested = action.Schema != nil && !isObject || properties["key"] != nil || slices.Contains(required, "key") || !isPlain(body)
	input = value.Object{}
	if nested {
		for _, shared := range []string{"$defs", "definitions"} { // references start at the top
			if body[shared] != nil {
				input[shared] = body[shared]
				delete(body, shared)
			}
		}
		properties, required = value.Object{"body": policy.Overlay(body, value.Object{"type": "object"})}, []any{"body"}
		input["additionalProperties"] = false
	} else {
		maps.Copy(input, body)
	}
	key := value.Object{"type": "string", "description": "The record's key in " + r.Name + "."}
	input["type"], input["properties"], input["required"] = "object", policy.Overlay(properties, value.Object{"key": key}), append([]any{"key"}, required...)
	return input, nested
}

// split parts a tool's arguments into the key and the body.
func split(arguments value.Object, nested bool) (key string, body value.Object, err error) {
	key, isText := arguments["key"].(string)
	if !isText {
		return "", nil, errors.New("give `key`, the record's key, as a text")
	}
	delete(arguments, "key")
	if !nested {
		return key, arguments, nil
	}
	body, isObject := arguments["body"].(value.Object)
	if !isObject || len(arguments) > 1 {
		return "", nil, errors.New("this tool takes `key`, and `body` with the fields as an object, and nothing else")
	}
	return key, body, nil
}
