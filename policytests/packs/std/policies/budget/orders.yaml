register: orders
description: Findings that can change between a hold and its answer's use.

actions:
  place: {schema: {type: object, required: [cost], properties: {cost: {type: number}}}}
  rush: {}
  pair: {}

totals:
  budget: {on: [place], sum: entry.body.cost, max: 100, effect: hold, message: over budget}

rules:
  - {id: timed, on: [rush], require: "false", effect: hold, message: "{{ input.at }} is after hours"}
  - {id: first, on: [pair], require: "false", effect: hold, message: "{{ 'flip' in facts.orders.records ? 'b' : 'a' }}"}
  - {id: second, on: [pair], require: "false", effect: hold, message: "{{ 'flip' in facts.orders.records ? 'a' : 'b' }}"}
