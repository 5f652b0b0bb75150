register: agents
description: Agents, their signals and their spend. A name spells its descent, as in lead/tester.

actions:
  start:
    from: [new, stopped]
    to: live
    schema:
      type: object
      additionalProperties: false
      properties:
        goal: {type: string}
        task: {type: string}
        # A spawned agent holds a lock on its log for as long as it runs there.
        machine: &optional {type: [string, "null"]}
        log: *optional
        quiet_since: {type: "null"}
  stop:
    from: [live]
    to: stopped
    schema:
      type: object
      additionalProperties: false
      properties:
        text: {type: string}
        # For an agent that ended without a word: when it last wrote to its log.
        quiet_since: {type: string, format: date-time}
  abandon: {from: [stopped], to: abandoned}
  notify: &signal {from: [live, stopped], schema: {type: object, additionalProperties: false, properties: {text: {type: string}}}}
  budget: *signal
  conflicted: *signal
  spend:
    from: [live, stopped, abandoned]
    sets: []
    schema: {type: object, required: [amount], additionalProperties: false, properties: {amount: {type: number, minimum: 0}}}
  mail:
    from: [live, stopped]
    sets: []
    schema: {type: object, required: [text], additionalProperties: false, properties: {text: {type: string}}}
  read: {from: [live]}
  seen: {from: [live, stopped, abandoned]}

indexes:
  # An agent is listed under its own name and each ancestor's.
  tree: &lineage >-
    lists.range(size(record.key.split('/'))).map(n, record.key.split('/').slice(0, n + 1).join('/'))
  state: record.state
  # `seen` quiets the signals that came before it. Mail is quiet only while its agent is live, or once it is read.
  attention: >-
    ['notify', 'stop', 'budget', 'conflicted'].filter(signal,
      record.state != 'abandoned' && (signal != 'stop' || record.state == 'stopped')
      && record.last[?signal].?seq.orValue(0) > record.last.?seen.?seq.orValue(0)
    ).map(signal, signal == 'stop' ? 'stopped' : signal)
    + (record.state != 'live' && record.last.?mail.?seq.orValue(0) > record.last.?read.?seq.orValue(0) ? ['mail'] : [])

totals:
  spend: {on: [spend], by: *lineage, sum: entry.body.amount}
  workspace: {on: [spend], by: "'spend'", sum: entry.body.amount}

let:
  parent: input.key.substring(0, input.key.lastIndexOf('/'))

rules:
  - id: known-parent
    on: [start]
    when: input.key.contains('/')
    require: parent in facts.agents.records
    message: there is no agent {{ parent }}; start it before its children

  - id: own-mail
    on: [read]
    require: input.actor == input.key
    message: only {{ input.key }} reads its mail

  - id: unread-mail
    on: [abandon]
    require: record.last.?mail.?seq.orValue(0) <= record.last.?read.?seq.orValue(0)
    message: "{{ input.key }} has unread mail; start it, so that it reads it"

  - id: not-own-signal
    on: [seen]
    require: "!(input.actor + '/').startsWith(input.key + '/')"
    message: "{{ input.key }} and its descendants cannot mark its signals as seen"
