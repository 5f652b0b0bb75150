register: purges
description: An owner's order to erase one key's bodies, by register, with what the record leaves behind.

actions:
  purge:
    via: kernel
    role: owner
    schema:
      type: object
      required: [key, remains]
      properties: {key: {type: string}, reason: {type: string}, remains: {type: object}}
    sets: []

rules:
  - id: purge-register
    require: "!declared.registers[?input.key].builtin.orValue(false)"
    message: "{{ input.key }} is built in, and cannot be purged"
