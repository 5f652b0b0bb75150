description: A task board, the agents that work on it, and loops that start them within a cap and a spend ceiling.

settings:
  fleet:
    spawn: []
    sandbox: []
    confinement: optional
    worktree: ""
    ceiling: null
    operators: [owner, maintainer, operator]

schema:
  type: object
  additionalProperties: false
  properties:
    fleet:
      type: object
      additionalProperties: false
      properties:
        spawn: &words {type: array, items: {type: string, minLength: 1}}
        sandbox: *words
        operators: *words
        confinement: {enum: [optional, required]}
        worktree: {type: string}
        ceiling: {type: [number, "null"], minimum: 0}
