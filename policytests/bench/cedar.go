package main

import (
	"fmt"
	"strings"

	"github.com/cedar-policy/cedar-go"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// manyRules gives each of 20 actions five rules, in Writ and in Cedar.
func manyRules(b *bench) {
	const actions = 20
	register := strings.Replace(strings.TrimSuffix(rule("orders.yaml"), "terminal: [paid]\nrules:\n"), "  pay: {from: [placed], to: paid}\n", "", 1)
	ownRules, policies := "rules:\n", "permit (principal, action, resource);\n"
	for a := range actions {
		register += fmt.Sprintf("  act%d: {}\n", a)
		for r, twin := range [][2]string{
			{"record.last.place.actor != input.actor", "resource.placed_by != principal"},
			{"!record.fields.frozen", "!resource.frozen"},
			{"input.body.amount <= record.fields.amount", "context.amount <= resource.amount"},
			{fmt.Sprintf("input.body.amount <= %d", 5000+a), fmt.Sprintf("context.amount <= %d", 5000+a)},
			{"input.body.currency == record.fields.currency", "context.currency == resource.currency"},
		} {
			ownRules += fmt.Sprintf("  - {id: r%d-%d, on: [act%d], require: %q, message: refused}\n", a, r, a, twin[0])
			policies += fmt.Sprintf("forbid (principal, action == Action::\"act%d\", resource) unless { %s };\n", a, twin[1])
		}
	}
	o := newOrders()
	journal, _ := inMemory(map[string]string{"orders.yaml": register + ownRules}, o.history)
	set := must(cedar.NewPolicySetFromBytes("orders.cedar", []byte(policies)))
	entities, requests := cedar.EntityMap{}, []cedar.Request{}
	for n := range o.payments {
		t := &o.payments[n]
		t.Action = fmt.Sprintf("act%d", n%actions)
		entity, request := cedarTwin(t, o.byKey[t.Key].(value.Object))
		entities[entity.UID], requests = entity, append(requests, request)
	}
	forbidden := func(n int) int {
		decision, diagnostic := cedar.Authorize(set, entities, requests[n%len(requests)])
		if decision == cedar.Allow {
			return len(diagnostic.Errors)
		}
		return len(diagnostic.Reasons)
	}
	for n := range o.payments {
		agree("100 rules", o.findings(journal, n), forbidden(n))
	}
	times := raceEach(21, 10_000, func(n int) { o.findings(journal, n) }, func(n int) { forbidden(n) })
	b.faster("one decision under 100 rules over 20 actions", times[0], "cedar-go", times[1], 2)
}

func cedarTwin(t *kernel.Transition, order value.Object) (cedar.Entity, cedar.Request) {
	user := func(name string) cedar.EntityUID { return cedar.NewEntityUID("User", cedar.String(name)) }
	entity := cedar.Entity{UID: cedar.NewEntityUID("Order", cedar.String(t.Key)), Attributes: cedar.NewRecord(cedar.RecordMap{
		"placed_by": user(order["placed_by"].(string)), "frozen": cedar.Boolean(order["frozen"].(bool)),
		"amount": cedar.Long(order["amount"].(int64)), "currency": cedar.String(order["currency"].(string)),
	})}
	return entity, cedar.Request{
		Principal: user(t.Actor), Action: cedar.NewEntityUID("Action", cedar.String(t.Action)), Resource: entity.UID,
		Context: cedar.NewRecord(cedar.RecordMap{"amount": cedar.Long(t.Body["amount"].(int64)), "currency": cedar.String(t.Body["currency"].(string))}),
	}
}
