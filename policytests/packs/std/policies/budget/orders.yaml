register: orders
description: Findings that can change between a hold and its answer's use.

let:
  age: timestamp(input.at) - timestamp('2000-01-01T00:00:00Z')

actions:
  place: {schema: {type: object, required: [cost], properties: {cost: {type: number}}}}
  rush: {}
  pair: {}
  count: {}
  ramble: {}

totals:
  budget: {on: [place], sum: entry.body.cost, max: 100, effect: hold, message: over budget}

rules:
  - {id: timed, on: [rush], require: "false", effect: hold, message: "{{ input.at }} is after hours"}
  - {id: aged, on: [rush], require: "false", effect: hold, message: "it is {{ age }} old"}
  - {id: aged-in-rego, on: [rush], deny: data.orders.aged, effect: hold}
  - {id: counted, on: [count], require: "false", effect: hold, message: "there are {{ size(facts.orders.records) }}"}
  - {id: first, on: [pair], require: "false", effect: hold, message: "{{ 'flip' in facts.orders.records ? 'b' : 'a' }}"}
  - {id: second, on: [pair], require: "false", effect: hold, message: "{{ 'flip' in facts.orders.records ? 'a' : 'b' }}"}
  - {id: long, on: [ramble], require: "false", effect: hold, message: "{{ lists.range(2000) }} {{ size(facts.orders.records) }}"}
