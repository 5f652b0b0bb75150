register: tokens
description: The bearer tokens that `writ serve` admits, by name. Only each one's SHA-256 is kept.

actions:
  create:
    from: [new, revoked]
    to: active
    role: owner
    schema:
      type: object
      additionalProperties: false
      required: [sha256, via]
      properties:
        sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
        via: {type: [string, "null"], minLength: 1}
  revoke:
    from: [active]
    to: revoked
    role: owner
    schema: {type: object, additionalProperties: false, properties: {reason: {type: string}}}
    sets: []

indexes:
  sha256: record.fields.sha256

rules:
  - id: token-taken
    on: [create]
    require: size(facts.tokens.index.sha256[input.body.sha256]) == 0
    message: that token is, or was, in use; make a new one

  - id: token-via
    on: [create]
    require: input.body.via != 'kernel'
    message: via kernel is for Writ's own entries, and no token may claim it
