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
        host: *optional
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
  # What a loop's keeper saw of its agent's end.
  exit:
    from: [live, stopped]
    to: stopped
    via: fleet
    schema:
      type: object
      required: [outcome]
      additionalProperties: false
      properties:
        outcome: {enum: [done, unfinished, failed, halted, ceiling]}
        status: {type: integer}
        text: {type: string}
        quiet_since: {type: string, format: date-time}
  halt: {from: [live, stopped, abandoned], schema: &bare {type: object, properties: {}}, description: Tells the keeper of a loop's agent to end it.}
  abandon: {from: [stopped], to: abandoned, schema: *bare}
  notify: &signal {from: [live, stopped], schema: {type: object, additionalProperties: false, properties: {text: {type: string}}}}
  budget: *signal
  conflicted: *signal
  spend:
    from: [live, stopped, abandoned]
    sets: []
    schema: {type: object, required: [amount], additionalProperties: false, properties: {amount: {type: number, minimum: 0, maximum: 1000000000000}}}
  # What a host has reported. The amount adds to the spend, and is below 0 where the host's own figure undercuts an estimate.
  meter:
    from: [live, stopped, abandoned]
    via: fleet
    sets: [tokens, session, uncounted]
    schema:
      type: object
      required: [amount, uncounted]
      additionalProperties: false
      properties:
        amount: {type: number}
        tokens: {type: integer}
        session: {type: string}
        # The model has answered, and the host has not said at what cost.
        uncounted: {type: boolean}
  mail:
    from: [live, stopped]
    sets: []
    schema: {type: object, required: [text], additionalProperties: false, properties: {text: {type: string}}}
  read: {from: [live], schema: *bare, description: Gives the agent its unread mail.}
  seen: {from: [live, stopped, abandoned], schema: *bare}

indexes:
  # An agent is listed under its own name and each ancestor's.
  tree: &lineage >-
    lists.range(size(record.key.split('/'))).map(n, record.key.split('/').slice(0, n + 1).join('/'))
  state: record.state
  # Those that may have a keeper at work, whatever they say of themselves.
  kept: "has(record.fields.task) && !has(record.last.exit) ? true : null"
  # `seen` quiets the signals that came before it. Mail is quiet only while its agent is live, or once it is read.
  attention: >-
    ['notify', 'stop', 'budget', 'conflicted'].filter(signal,
      record.state != 'abandoned' && (signal != 'stop' || record.state == 'stopped')
      && record.last[?signal].?seq.orValue(0) > record.last.?seen.?seq.orValue(0)
    ).map(signal, signal == 'stop' ? 'stopped' : signal)
    + (record.state == 'stopped' && record.last.?exit.?seq.orValue(0) > math.greatest(record.last.start.seq, record.last.?seen.?seq.orValue(0))
      ? {'failed': ['failed'], 'ceiling': ['budget'], 'unfinished': ['stopped']}[?record.fields.?outcome.orValue('')].orValue([]) : [])
    + (record.fields.?uncounted.orValue(false) && record.last.?meter.?seq.orValue(0) > record.last.?seen.?seq.orValue(0) ? ['uncounted'] : [])
    + (record.state != 'live' && record.last.?mail.?seq.orValue(0) > record.last.?read.?seq.orValue(0) ? ['mail'] : [])

totals:
  spend: {on: [spend, meter], by: *lineage, sum: entry.body.amount}
  workspace: {on: [spend, meter], by: "'spend'", sum: entry.body.amount}

let:
  parent: input.key.substring(0, input.key.lastIndexOf('/'))
  line: input.actor.split('/')[0]
  top: input.key.split('/')[0]
  is_loops_agent: line in facts.agents.records && has(facts.agents.records[line].fields.task)
  is_operator: input.signed && sets.intersects(facts.actors.records[input.actor].fields.roles, settings.fleet.operators)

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

  - id: own-line
    on: [start, stop, abandon, notify, budget, conflicted, spend, seen]
    when: is_loops_agent
    require: top == line
    message: a loop's agent reports only on itself and its descendants; send {{ input.key }} mail

  # A start quiets a crash too. A keeper stops the descendants of an agent that has ended.
  - id: answers-for
    on: [start, stop, abandon, spend, seen]
    when: "!is_loops_agent && top in facts.agents.records"
    require: >-
      top == line || facts.agents.records[top].last.start.actor == input.actor || is_operator
      || input.action == 'stop' && input.via == 'fleet'
    message: >-
      {{ input.actor }} did not start {{ top }}; to {{ input.action == 'seen' ? 'quiet' : 'report on' }} another agent,
      sign as one of: {{ settings.fleet.operators.join(', ') }}

  # Quieting this signal lets the loops spend again.
  - id: operator-counts
    on: [seen]
    when: input.key in facts.agents.index.attention['uncounted']
    require: is_operator
    message: "the spend of {{ input.key }} was not counted; to go on, sign as one of: {{ settings.fleet.operators.join(', ') }}"

  - id: operator-halts
    on: [halt]
    require: is_operator
    message: "to stop an agent, sign as one of: {{ settings.fleet.operators.join(', ') }}"

  # What was spent is always journaled. A keeper ends its agent on either of these warnings.
  - id: ceiling
    on: [meter]
    when: settings.fleet.ceiling != null
    require: facts.agents.total.workspace['spend'] + input.body.amount < settings.fleet.ceiling
    effect: warn
    message: spend {{ facts.agents.total.workspace['spend'] + input.body.amount }} has reached the ceiling {{ settings.fleet.ceiling }}
    code: no-room

  - id: counted
    on: [meter]
    when: settings.fleet.ceiling != null
    require: "!input.body.uncounted && record.fields.?host.orValue('') in settings.fleet.prices"
    effect: warn
    message: its host reports no tokens, or has no price, so the ceiling could not bind
    code: no-room
