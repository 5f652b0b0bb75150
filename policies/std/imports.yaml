register: imports
description: An owner's word for the past history that stands just before it, by register.

actions:
  import:
    via: kernel
    role: owner
    order: first
    schema:
      type: object
      required: [entries, root]
      properties: {entries: {type: integer}, root: {type: string}}

rules:
  - id: import-register
    require: "!declared.registers[?input.key].builtin.orValue(true)"
    message: "{{ input.key }} is built in or not declared, and takes no import"

  - id: import-empty
    require: observed.was_empty
    message: "{{ input.key }} already has entries; only an empty register takes an import, so use `writ append`"
