package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/secrets"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

func saying(text string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: text}} }

func failure(err error) *sdk.CallToolResult {
	text := "error: " + secrets.Hide(err.Error())
	if errors.Is(err, facts.ErrOutcomeUnknown) {
		text += "\nLook at the record with `show` before you send it again."
	}
	return &sdk.CallToolResult{IsError: true, Content: saying(text)}
}

// withOutput is a verdict, and a text that comes with it.
type withOutput struct {
	decision kernel.Decision
	output   string
}

// withOrder is the verdict on an effect, and what to do if it is a pass.
type withOrder struct {
	decision kernel.Decision
	order    provenance.Order
}

func (w withOrder) result() *sdk.CallToolResult {
	told := result(w.decision)
	if !w.decision.Passed() {
		return told
	}
	verdict, err := w.order.Beside(w.decision)
	if err != nil {
		return failure(err)
	}
	told.Content = append(told.Content, saying("Carry out exactly this:\n"+strings.Join(w.order.Lines(), "\n"))...)
	told.StructuredContent = verdict
	return told
}

func result(answer any) *sdk.CallToolResult {
	if with, hasOrder := answer.(withOrder); hasOrder {
		return with.result()
	}
	if with, hasOutput := answer.(withOutput); hasOutput {
		told := result(with.decision)
		if with.output != "" {
			told.Content = append(told.Content, saying(with.output)...)
			told.StructuredContent = nil // a host would show the model that alone
		}
		return told
	}
	d, isVerdict := answer.(kernel.Decision)
	if !isVerdict {
		return &sdk.CallToolResult{Content: saying(string(value.Append(nil, answer)))}
	}
	text := reports.Palette{}.Decision(new(warningsLast(d)))
	switch d.Verdict {
	case facts.Pass:
		text += reports.Line(fmt.Sprintf("%s/%s is now %s.", d.Register, d.Key, d.State))
	case facts.Hold:
		text += fmt.Sprintf("Nothing has changed yet. A person must rule on it with `writ answer %d pass|refuse`. "+
			"Once `queue` no longer lists it, repeat this call with the same arguments.", d.Seq)
	default:
		text += "Nothing has changed."
	}
	return &sdk.CallToolResult{IsError: !d.Passed(), Content: saying(text), StructuredContent: d}
}

// warningsLast puts first what the agent must mend.
func warningsLast(d kernel.Decision) kernel.Decision {
	var stopping, others []facts.Finding
	for _, f := range d.Findings {
		if f.Effect == facts.Refuses || f.Effect == facts.Holds {
			stopping = append(stopping, f)
		} else {
			others = append(others, f)
		}
	}
	d.Findings = slices.Concat(stopping, others)
	return d
}
