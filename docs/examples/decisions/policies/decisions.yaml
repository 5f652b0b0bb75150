register: decisions
description: A team's decisions. A second person accepts each, and only an accepted one replaces another.

actions:
  propose:
    from: [new]
    to: proposed
    schema: {type: object, additionalProperties: false, required: [title], properties: {title: {type: string}}}
  accept: {from: [proposed], to: accepted}
  reject: {from: [proposed], to: rejected}
  supersede:
    from: [accepted]
    to: superseded
    schema: {type: object, additionalProperties: false, required: [by], properties: {by: {type: string}}}
terminal: [rejected, superseded]

rules:
  # Names in a file are not signed, and "Ann" must not pass for someone other than "ann".
  - id: member
    require: input.actor in settings.team
    message: "{{ input.actor }} is not one of {{ settings.team.join(', ') }}"

  - id: second-person
    on: [accept]
    require: input.actor != record.last.propose.actor
    message: "{{ input.actor }} proposed {{ input.key }}, so someone else accepts it"

  - id: successor
    on: [supersede]
    require: input.body.by != input.key && facts.decisions.records[?input.body.by].state.orValue('') == 'accepted'
    message: "{{ input.body.by }} is not another accepted decision"

  # A row's date is its author's word.
  - id: in-order
    require: record.last.all(action, timestamp(record.last[action].at) <= timestamp(input.at))
    message: "this row is dated before an earlier row of {{ input.key }}"
