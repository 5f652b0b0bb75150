register: checks
description: The records that hold the evidence.

actions:
  record: {from: [new], to: open, schema: &check {type: object, properties: {drift: {type: number}}}}
  correct: {schema: *check}
  # Nothing else sets `ok`.
  sign:
    to: signed
    schema: {type: object, properties: {drift: {type: number}, ok: {type: [boolean, "null"]}}}
  note: {}
  keep: {from: [signed], to: signed}
  cancel: {to: cancelled}
