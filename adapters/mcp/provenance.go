package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// provenanceTools are the pack's steps as a chat host takes them. Their names have no underscore.
func (a Agent) provenanceTools(p *kernel.Policy) (tools []Tool, err error) {
	if !provenance.IsCurrent(p) {
		return nil, nil
	}
	settings, err := provenance.SettingsOf(p)
	offer := func(register string, tool Tool) {
		if a.mayChange(register) {
			tool.ReadOnly = false
			tools = append(tools, tool)
		}
	}
	offer(provenance.Contexts, Reading("search", "Find the owner's notes that fit a question. Follow the messages that come back, and then call `answer`.",
		Texts{"question": "The question, or its main words.", "class": "Search another class of claims than the owner's own words: " + strings.Join(provenance.Classes[2:], ", ") + "."},
		[]any{"question"}, a.search))
	offer(provenance.Outputs, Reading("answer", "Submit your answer to a question. Give it to the user only if it passes.",
		Texts{"frame": "The `frame` that `search` gave.", "text": "The whole answer. It cites notes of that frame as [[name]]."},
		[]any{"frame", "text"}, func(ctx context.Context, given Texts) (any, error) {
			return a.Assistant.Return(ctx, given["frame"], given["text"])
		}))
	offer(provenance.Claims, a.deriveTool())
	if settings.Effects.Enabled {
		offer(provenance.Effects, a.proposeTool(settings))
		offer(provenance.Effects, Reading("execute", "Ask to carry out an effect that a person has approved. Act only if this passes, which it does once.",
			Texts{"key": "The effect's key."}, []any{"key"}, func(ctx context.Context, given Texts) (any, error) {
				order, d, err := a.Assistant.Execute(ctx, given["key"])
				return withOrder{d, order}, err
			}))
	}
	return tools, err
}

func (a Agent) search(ctx context.Context, given Texts) (any, error) {
	framed, d, err := a.Assistant.Frame(ctx, provenance.Query{Question: given["question"], Classes: strings.Fields(given["class"]), Passages: provenance.DefaultPassages})
	if err != nil || !d.Passed() {
		return d, err
	}
	answer, err := value.ObjectOf(framed)
	if err == nil {
		answer["frame"] = d.Key
	}
	return answer, err
}

func textFor(purpose string) value.Object {
	return value.Object{"type": "string", "description": purpose}
}

func objectWith(properties value.Object, required ...any) value.Object {
	return value.Object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (a Agent) deriveTool() Tool {
	input := objectWith(value.Object{
		"text": textFor("What you infer."), "title": textFor("A short name for it."),
		"parents": value.Object{"type": "array", "items": textFor("The key of a claim that it rests on, which `search` gives as `note`.")},
	}, "text", "parents")
	return Tool{
		Name: "derive", Description: "Record an inference from notes. It is kept as interpretation, and Writ works out its confidence.",
		Input: input,
		Call: func(ctx context.Context, arguments value.Object) (any, error) {
			if err := checkListed(arguments, input); err != nil {
				return nil, err
			}
			claim, d, err := a.Assistant.Derive(ctx, arguments)
			if err != nil || !d.Passed() {
				return d, err
			}
			return value.ObjectOf(claim)
		},
	}
}

func (a Agent) proposeTool(settings provenance.Settings) Tool {
	names := slices.Sorted(maps.Keys(settings.Effects.Actuators))
	var catalog []string
	for _, name := range names {
		actuator := settings.Effects.Actuators[name]
		catalog = append(catalog, fmt.Sprintf("%s (%s) takes %s.", name, actuator.Class, strings.Join(actuator.Params, ", ")))
	}
	input := objectWith(value.Object{
		"actuator":  value.Object{"type": "string", "enum": listOf(names)},
		"params":    value.Object{"type": "object", "additionalProperties": value.Object{"type": "string"}, "description": strings.Join(catalog, " ")},
		"rationale": textFor("Why, for the person who approves."),
	}, "actuator", "params")
	return Tool{
		Name: "propose", Description: "Propose an effect in the world, up to " + settings.Effects.Ceiling + " ones. Nothing happens yet: " +
			"a person must approve it, and then you call `execute`.",
		Input: input,
		Call: func(ctx context.Context, arguments value.Object) (any, error) {
			if err := checkListed(arguments, input); err != nil {
				return nil, err
			}
			return a.Assistant.Act(ctx, kernel.Transition{Register: provenance.Effects, Key: provenance.NewKey("effect"), Action: "propose", Body: arguments})
		},
	}
}
