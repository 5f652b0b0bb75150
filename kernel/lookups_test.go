package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

const invoices = `register: invoices
actions: {file: {schema: {properties: {vendor: {type: string}, amount: {type: number}}}}}
indexes: {vendor: record.fields.vendor}
totals: {billed: {by: record.fields.vendor, sum: record.fields.amount}}`

// withInvoices is a journal in which the rule of r can read two invoices.
func withInvoices(t *testing.T, files policy.Bundle) *kt.Journal {
	j := kt.New(t, nil, files.With("invoices.yaml", invoices))
	j.Expect(`invoices 7 file ann {"vendor":"acme","amount":5}`, "pass")
	j.Expect(`invoices 18446744073709551615 file ann {"vendor":"zeta","amount":5}`, "pass")
	return j
}

func TestRegoFindsNothingUnderAnUnknownValueHoweverItLooks(t *testing.T) {
	for _, body := range []string{
		`data.facts.invoices.total.billed[input.body.vendor] == 0`,
		`data.facts.invoices.index.vendor[input.body.vendor] == []`,
		`billed := data.facts.invoices.total.billed[input.body.vendor]; billed == 0`,
		`all := data.facts.invoices; count(all.index.vendor[input.body.vendor]) == 0`,
		`all := data.facts.invoices; billed := all.total.billed; billed[input.body.vendor] < 1`,
		`billed := data.facts.invoices.total.billed; every vendor in [input.body.vendor] { billed[vendor] == 0 }`,
	} {
		t.Run(body, func(t *testing.T) {
			j := withInvoices(t, regoRule(fmt.Sprintf(`deny contains "unknown vendor" if { %s }`, body)))
			for range 4 {
				j.Expect(`r k do ann {"vendor":"other"}`, "refuse it")
				j.Expect(`r k do ann {"vendor":"acme"}`, "pass")
			}
			j.MustVerify()
		})
	}
}

func TestAskingWhetherOneRecordExistsReadsNoOther(t *testing.T) {
	j := withInvoices(t, regoRule(`deny contains "filed" if data.facts.invoices.records[input.key]`))
	kt.Expect(t, j.Purge("invoices", "18446744073709551615"), "pass") // reading that one is now an error
	j.Expect("r 8 do ann", "pass")
	if d := j.Expect("r 7 do ann", "refuse it"); len(d.Findings) == 1 && fmt.Sprint(d.Findings[0].Cites) != "[3]" {
		t.Errorf("it cites %v", d.Findings[0].Cites)
	}
}

func TestANumberOfAnyKindFindsItsKey(t *testing.T) {
	for _, typ := range []string{"integer", "number"} {
		j := withInvoices(t, celRule("{properties: {n: {type: "+typ+"}}}", "!(input.body.n in facts.invoices.records)"))
		j.Expect(`r k do ann {"n":7}`, "refuse it")
		j.Expect(`r k do ann {"n":18446744073709551615}`, "refuse it")
		j.Expect(`r k do ann {"n":8}`, "pass")
	}
}

func TestANumberIsADoubleWhereverTheSchemaSaysSo(t *testing.T) {
	const order = `{properties: {order: {properties: {n: {type: number}}}}}`
	for _, schema := range []string{
		`{properties: {order: {type: object}}, allOf: [` + order + `]}`,
		`{allOf: [{properties: {order: {type: object, properties: {id: {}}}}}, ` + order + `]}`,
		`{oneOf: [` + order + `, {required: [void], properties: {order: {properties: {n: {const: 0}}}}}]}`,
		`{properties: {order: {type: object}}, if: {required: [order]}, then: ` + order + `}`,
		`{$defs: {money: {$anchor: money, type: number}}, properties: {order: {properties: {n: {$ref: "#money"}}}}}`,
		`{$defs: {"a b": {anyOf: [{type: number}]}}, properties: {order: {properties: {n: {$ref: "#/$defs/a%20b/anyOf/0"}}}}}`,
	} {
		t.Run(schema, func(t *testing.T) {
			kt.Expect(t, judgeOften(t, celRule(schema, "input.body.order.n != 3 && input.body.order.n / 2 == 3.5"), `{"order":{"n":7}}`), "pass")
		})
	}
}

func TestOneBranchOfASchemaDoesNotSpeakForTheOther(t *testing.T) {
	const schema = `{if: {required: [rush]}, then: {properties: {by: {enum: [air]}}}, else: {properties: {by: {enum: [sea]}}}}`
	kt.Expect(t, judgeOften(t, celRule(schema, "input.body.by != 'sea'"), `{"by":"sea"}`), "refuse it")
}

func TestAPurgedRecordMovesInIndexesAsItsStateChanges(t *testing.T) {
	j := kt.New(t, nil, policy.Bundle{"r.yaml": `register: r
actions: {file: {to: filed, schema: {properties: {number: {}}}}, pay: {to: paid}, drop: {to: dropped}}
indexes: {paid: "record.state == 'paid' ? record.fields.number : null", number: record.fields.number}`})
	j.Expect(`r a file ann {"number":7}`, "pass")
	kt.Expect(t, j.Purge("r", "a"), "pass")
	for step, want := range [][]string{{"pay", "a"}, {"drop", ""}} {
		j.Expect("r a "+want[0]+" ann", "pass")
		kt.Must(t, j.View(t.Context(), func(s *kernel.Session) error {
			if paid, all := s.Facts().Keys("r", "paid", "7"), s.Facts().Keys("r", "number", "7"); strings.Join(paid, "") != want[1] || len(all) != 1 {
				t.Errorf("after step %d, it is listed as %v and %v", step, paid, all)
			}
			return nil
		}))
	}
	j.MustVerify()
}

func TestWhatAPurgeKeepsOfATotalDoesNotGrowWithTheHistory(t *testing.T) {
	j := kt.New(t, nil, policy.Bundle{"r.yaml": "register: r\nactions: {pay: {}}\ntotals: {paid: {on: [pay], by: entry.actor, sum: 1, max: 40}}"})
	for range 2 {
		for range 20 {
			j.Expect("r a pay ann", "pass")
		}
		j.Act("owner", func(s *kernel.Session, owner kernel.Signer) (kernel.Decision, error) {
			s.SkipVerify = true
			d, err := s.Purge(owner, "r", "a", "")
			if kept := s.Facts().Record("r", "a").Counted; len(kept) > 2 {
				t.Errorf("the purge keeps %d shares", len(kept))
			}
			return kt.Expect(t, d, "pass"), err
		})
	}
	j.Expect("r b pay ann", "refuse paid")
	j.MustVerify()
}
