register: tasks
actions:
  claim: {from: [new], to: claimed}
  close: {from: [claimed], to: closed}
terminal: [closed]
rules:
  - id: claimant-only
    on: [close]
    require: record.last.claim.actor == input.actor
    message: "{{ input.key }} is claimed by {{ record.last.claim.actor }}"
