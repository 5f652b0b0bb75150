register: contexts
description: What an agent is shown. The ratified constitution comes first, and everything else nests inside it.

actions:
  frame:
    schema:
      type: object
      required: [messages]
      additionalProperties: false
      properties:
        messages:
          type: array
          items:
            type: object
            required: [part, role, content]
            additionalProperties: false
            properties:
              part: {enum: [constitution, role, retrieved, history, task]}
              role: {type: string}
              content: {type: string}

let:
  parts: input.body.messages.map(m, m.part)
  speakers: >-
    {'constitution': ['system'], 'role': ['system'], 'retrieved': ['system'], 'history': ['user', 'assistant', 'tool'], 'task': ['user']}
  miscast: input.body.messages.filter(m, !(m.role in speakers[m.part]))

rules:
  - id: constitution
    deny: data.provenance.contexts.unratified

  - id: context-order
    require: parts.join(' ').matches('^constitution( role)?( retrieved)*( history)*( task)?$')
    message: a context is the constitution, at most one role, the retrieved blocks, the history and at most one task, in that order

  - id: message-role
    require: miscast == []
    message: "a {{ miscast[0].part }} message has the role {{ speakers[miscast[0].part].join(' or ') }}, and not {{ miscast[0].role }}"
