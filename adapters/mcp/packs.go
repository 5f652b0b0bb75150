package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/writ-policy/writ/adapters/packs/fleet"
	"github.com/writ-policy/writ/adapters/packs/provenance"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// barred tells which actions a pack's rules refuse to these roles on every record. It only shortens the list of tools.
func barred(p *kernel.Policy, roles []string) (func(register, action string) bool, error) {
	actions := map[string][]string{}
	holdsAny := func(needed []string) bool {
		return slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(needed, role) })
	}
	if fleet.IsUsedBy(p) {
		if !fleet.IsOperator(p, roles) {
			actions[fleet.Loops], actions[fleet.Agents] = []string{"arm", "disband"}, []string{"halt"}
		}
	}
	if provenance.InForce(p) {
		settings, err := provenance.SettingsOf(p)
		if err != nil {
			return nil, err
		}
		if !holdsAny(slices.Concat(slices.Collect(maps.Values(settings.Asserters))...)) {
			actions[provenance.Claims] = []string{"assert", "revise", "remove", "restore"}
		}
		if !holdsAny(slices.Collect(maps.Values(settings.Effects.Approvers))) {
			actions[provenance.Effects] = []string{"approve", "approve_in_full", "deny", "grant"}
		}
		if !settings.Effects.Enabled {
			actions[provenance.Effects] = append(actions[provenance.Effects], "propose", "approve", "approve_in_full", "grant", "attest")
		}
	}
	return func(register, action string) bool { return slices.Contains(actions[register], action) }, nil
}

// closeTask goes through the fleet's gate, if there is one.
func (a Agent) closeTask(ctx context.Context, t kernel.Transition) (any, error) {
	if a.GateView == nil {
		d, err := a.Send(ctx, t)
		if slices.ContainsFunc(d.Findings, func(f facts.Finding) bool { return f.Rule == "gate-observed" }) {
			return nil, errors.New("the task is not closed: its commit must be looked at, and this token may not report that; " +
				"ask an owner for one that reads every register, from `writ token create NAME --via fleet`")
		}
		return d, err
	}
	d, output, err := fleet.Closer{
		Machine: fleet.Machine{Workspace: a.Workspace}, Signer: a.Signer, View: a.GateView, Send: a.Send, Note: func(string) {},
	}.Close(ctx, t)
	if output != "" {
		output = "The gate printed:\n" + output
	}
	return withOutput{d, output}, err
}

// readMail gives the letters that its pass marks as read.
func (a Agent) readMail(ctx context.Context, t kernel.Transition) (any, error) {
	var record struct {
		Last map[string]struct {
			Seq int64 `json:"seq"`
		} `json:"last"`
	}
	if err := a.get(ctx, &record, pathOf(t.Register, "record"), url.Values{"key": {t.Key}}); err != nil {
		return nil, err
	}
	d, err := a.Send(ctx, t)
	var letters strings.Builder
	for after, hasMore := record.Last["read"].Seq, d.Passed(); hasMore && err == nil; hasMore = after > 0 {
		var page struct {
			Entries []struct {
				Actor string            `json:"actor"`
				Body  map[string]string `json:"body"`
			} `json:"entries"`
			Next int64 `json:"next"`
		}
		err = a.get(ctx, &page, "/v1/journal", url.Values{
			"register": {t.Register}, "key": {t.Key}, "action": {"mail"}, "verdict": {string(facts.Pass)}, "after": {fmt.Sprint(after)},
		})
		for _, e := range page.Entries {
			fmt.Fprintf(&letters, "Mail from %s: %s\n", e.Actor, e.Body["text"])
		}
		after = page.Next
	}
	return withOutput{d, letters.String()}, err
}

func (a Agent) get(ctx context.Context, into any, path string, query url.Values) error {
	answer, err := a.Journal.Get(ctx, path, query)
	return cmp.Or(err, value.Into(answer, into))
}
