register: tasks
description: A task board that people and agents share.

actions:
  create:
    from: [new]
    to: open
    schema:
      type: object
      additionalProperties: false
      properties:
        title: {type: string}
        after: {type: array, items: {type: string}}
  claim: {from: [open], to: claimed}
  close: {from: [claimed], to: closed}

terminal: [closed]

rules:
  - id: claimant-only
    on: [close]
    require: record.last.claim.actor == input.actor
    message: "{{ input.key }} is claimed by {{ record.last.claim.actor }}"

  - id: in-order
    on: [claim]
    deny: data.tasks.waiting
