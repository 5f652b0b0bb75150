register: loops
description: Loops that take work from the board by themselves, with a row for each move that landed.

actions:
  arm:
    to: armed
    schema:
      type: object
      # Arming again states the whole loop, so no lease or project is left over.
      required: [cap, project, lease_seconds]
      additionalProperties: false
      properties:
        cap: {type: integer, minimum: 1}
        project: {type: [string, "null"], minLength: 1}
        host: {enum: [claude, codex, gemini, null]}
        lease_seconds: {type: [integer, "null"], minimum: 1}
  disband: {from: [armed], to: disbanded, schema: {type: object, properties: {}}}
  spawn: &move
    from: [armed]
    via: fleet
    sets: []
    schema:
      type: object
      required: [task, agent]
      properties: {task: {type: string}, agent: {type: string}, reason: {type: string}}
  reap: *move

indexes:
  state: record.state

rules:
  - id: operator-only
    on: [arm, disband]
    require: input.signed && sets.intersects(facts.actors.records[input.actor].fields.roles, settings.fleet.operators)
    message: "to {{ input.action }} a loop, sign as one of: {{ settings.fleet.operators.join(', ') }}"

  - id: priced
    on: [arm]
    when: settings.fleet.ceiling != null && input.body.?host.orValue(null) != null
    require: input.body.host in settings.fleet.prices
    message: >-
      {{ input.body.host }} reports tokens and no money, so the ceiling could not bind; set fleet.prices.{{ input.body.host }}
      to the price of a million tokens, as `input` and `output`, and ratify
