register: tasks
description: A small task board. Change it (`writ help policy` tells how), run `writ test`, then `writ ratify`.

actions:
  create:
    from: [new]
    to: open
    schema:
      type: object
      additionalProperties: false
      properties:
        title: {type: string}
        priority: {type: integer, minimum: 1}
  claim: {from: [open], to: claimed}
  release: {from: [claimed], to: open}
  close: {from: [claimed], to: closed}

terminal: [closed]

rules:
  - id: claimant-only
    on: [release, close]
    require: record.last.claim.actor == input.actor
    message: "{{ input.key }} is claimed by {{ record.last.claim.actor }}"
