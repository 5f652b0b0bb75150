register: claims
description: Declares one of everything that std gives a meaning to.

actions:
  file:
    from: [new]
    to: filed
    schema: &claim {type: object, properties: {amount: {type: integer}}}
  edit: {from: [filed], schema: *claim}
  note: {}
  sync: {via: bank}
  audit: {role: auditor}
  follow: {canon: {manual: input.body.manual}}
  park: {from: [filed], to: parked}
  close: {to: closed}

  approve:
    schema: {type: object, properties: {seen: {type: integer}}}
  retract: {}
  pay:
    evidence:
      - id: reviews
        action: approve
        count: 2
        role: reviewer
        within: 3d
        match: evidence.body.?seen.orValue(0) >= 0
        withdrawn_by: retract
  advance:
    evidence: [{id: nod, action: approve}]
  renew:
    evidence: [{id: fresh, action: [approve, renew]}]
  vouch:
    evidence: [{id: by-name, action: approve, signed: false, role: reviewer}]
  hint:
    evidence: [{id: word, action: approve, signed: false, exclude: "['eve']", reset_by: [note]}]

  spend:
    schema: {type: object, required: [sum], properties: {sum: {type: integer}}}
  # The body says which of the rules below fire.
  try:
    sets: []
    schema: {type: object, properties: {fire: {type: array}}}

terminal: [closed]

totals:
  spent: {on: [spend], sum: entry.body.sum, min: 0, max: 10}

let:
  fire: input.body.?fire.orValue([])

rules:
  - {id: firm, on: [try], require: "!('firm' in fire)"}
  - {id: soft, on: [try], require: "!('soft' in fire)", waivable: maintainer}
  - {id: wait, on: [try], require: "!('wait' in fire)", effect: hold}
  - {id: wait-long, on: [try], require: "!('wait-long' in fire)", effect: hold, waivable: owner}
  - {id: odd, on: [try], require: "!('odd' in fire)", effect: warn, waivable: operator}
