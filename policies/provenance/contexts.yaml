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
              # The key of the claim that a retrieved message quotes. Only such a claim can be cited.
              note: {type: string}

indexes:
  note: record.fields.messages.filter(m, has(m.note)).map(m, m.note).distinct()

let:
  parts: input.body.messages.map(m, m.part)
  speakers: >-
    {'constitution': ['system'], 'role': ['system'], 'retrieved': ['system'], 'history': ['user', 'assistant', 'tool'], 'task': ['user']}
  miscast: input.body.messages.filter(m, !(m.role in speakers[m.part]))
  quoting: input.body.messages.filter(m, has(m.note))
  purged: facts.purges.history[?'claims'].orValue([]).map(purge, purge.body.key)
  inactive: >-
    quoting.map(m, m.note).filter(key, !(key in facts.claims.records) || facts.claims.records[key].state != 'active' ||
    cel.bind(c, facts.claims.records[key].fields, has(c.verdict) ? c.verdict in ['wrong', 'noise'] :
    facts.claims.index.retracted[size(c.text)].exists(original, !(original in purged) && facts.claims.records[original].fields.?text == c.?text)))
  # A quotation is a line with a name that cites the claim, and with its class unless it is authored, and then a part of the claim.
  misquoted: >-
    quoting.filter(m, !(m.note in inactive) && !cel.bind(c, facts.claims.records[m.note].fields,
    cel.bind(class, c.?class.orValue('interpreted'), m.part == 'retrieved' &&
    (has(c.parents) ? ['inference:' + m.note] : [c.?title.orValue(m.note), m.note])
    .map(name, '[[' + name + ']]' + (class.startsWith('authored-') ? '' : ' (' + class + ')') + '\n')
    .exists(line, m.content.startsWith(line) && (c.?properties.orValue('') + '\n\n' + c.text).contains(m.content.substring(size(line)))))))
    .map(m, m.note)

rules:
  - id: constitution
    deny: data.provenance.contexts.unratified

  - id: context-order
    require: parts.join(' ').matches('^constitution( role)?( retrieved)*( history)*( task)?$')
    message: a context is the constitution, at most one role, the retrieved blocks, the history and at most one task, in that order

  - id: message-role
    require: miscast == []
    message: "a {{ miscast[0].part }} message has the role {{ speakers[miscast[0].part].join(' or ') }}, and not {{ miscast[0].role }}"

  - id: active-notes
    require: inactive == []
    message: "{{ inactive.join(', ') }} is no active claim, and cannot be shown as one"

  - id: quoted-notes
    require: misquoted == []
    message: "the message for {{ misquoted.join(', ') }} is not a retrieved part of that claim, as `writ provenance frame --note` prints it"
