register: tasks
actions:
  create:
    to: open
    schema:
      type: object
      properties:
        priority: {type: integer}
        title: {type: string}
  claim: {to: claimed}
  comment: {}
  close: {to: closed}
terminal: [closed]
rules:
  - id: claimant-only
    on: [close]
    require: record.last.claim.actor == input.actor
    message: "{{ input.key }} is claimed by {{ record.last.claim.actor }}"
