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
        lease_seconds: {type: [integer, "null"], minimum: 1}
  disband: {from: [armed], to: disbanded}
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
