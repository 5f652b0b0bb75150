register: decrees
description: Rulings that hold, refuse or pass transitions, each from a rung of the ladder.

let:
  own_rank: "math.least([size(declared.ladder)] + roles.filter(role, role in rank).map(role, rank[role]))"
  earlier_rank: rank[?record.fields.rung].orValue(0)
  scoped: >-
    declared.registers.filter(r, !declared.registers[r].builtin && input.body.?register.orValue(r) == r).map(r, declared.registers[r])
  rule_ids: scoped.map(r, r.rules).flatten()
  unknown: >-
    (has(input.body.action) && !scoped.exists(r, (input.body.action in r.actions || input.body.action in r.renamed) && !(input.body.action in r.due)) ?
    ['action ' + input.body.action + (scoped.exists(r, input.body.action in r.due) ? ' that anyone but Writ takes' : '')] : []) +
    (has(input.body.rule) && !(input.body.rule in rule_ids) ? ['rule ' + input.body.rule] : []) +
    input.body.?lifts.orValue([]).filter(name, name != 'all' && !(name in rule_ids) && !(name in facts.decrees.records))
    .map(name, 'rule or decree ' + name)
  # A scope is one exact name, so a * that no such name has is a pattern that would match nothing.
  patterns: >-
    [?input.body.?key].filter(key, key.contains('*') && !declared.registers.exists(r, key in facts[r].records)) +
    [?input.body.?actor].filter(actor, actor.contains('*') && !(actor in facts.actors.records))
  unreached: >-
    input.body.?lifts.orValue([]).filter(name, name in rule_ids ?
    !scoped.exists(r, r.terms[name].exists(t, t.waivable != '' ? rank[input.body.rung] <= rank[t.waivable] : t.effect == 'hold')) :
    rank[?facts.decrees.records[?name].fields.rung.orValue('')].orValue(size(rank)) < rank[input.body.rung])
  unread: declared.readers.filter(r, !sets.intersects(roles, declared.readers[r] + ['owner']))
  # The actions and rules that only those registers have.
  closed_names: >-
    unread.map(r, declared.registers[r].actions + declared.registers[r].rules).flatten()
    .filter(name, declared.registers.all(r, r in unread || !(name in declared.registers[r].actions + declared.registers[r].rules)))
  # Others' decrees that this one names, and that are closed to its sender.
  unseen: >-
    (input.action == 'repeal' ? [input.key] : input.body.?lifts.orValue([])).filter(name,
    cel.bind(d, facts.decrees.records[?name].fields.orValue({}), d.?author != optional.of(input.actor) &&
    (has(d.register) ? d.register in unread : sets.intersects([?d.?action, ?d.?rule] + d.?lifts.orValue([]), closed_names))))
  verdict: observed.answered
  beyond: >-
    verdict.findings.filter(f, (f.waivable != '' ? rank[?f.waivable].orValue(-1) : f.effect == 'hold' ? size(rank) : -1) <
    rank[?input.body.rung].orValue(0))
  own_work: verdict.findings.transformList(i, f, f.rule != 'decree' && sets.intersects([own_person] + own_aliases, interested[i]), f.rule)

actions:
  issue:
    from: [new]
    to: active
    order: first
    schema:
      type: object
      additionalProperties: false
      required: [effect, reason, author, rung]
      properties:
        effect: &effect {enum: [pass, hold, refuse]}
        reason: &text {type: string, minLength: 1}
        author: *text
        rung: *text
        register: *text
        action: *text
        key: *text
        actor: *text
        rule: *text
        digest: &digest {type: string, pattern: "^[0-9a-f]{64}$"}
        lifts: {type: array, minItems: 1, items: *text}
        from: &time {type: string, format: date-time, pattern: &moment '^[12]\d{3}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$'}
        until: *time
        uses: {type: integer, minimum: 1, maximum: 1000000000}
  answer:
    to: active
    order: first
    schema:
      type: object
      additionalProperties: false
      required: [effect, reason, author, rung, held, register, key, digest, lifts, uses]
      properties:
        effect: *effect
        reason: *text
        author: *text
        rung: *text
        held: {type: integer, minimum: 1}
        register: *text
        key: *text
        digest: *digest
        lifts: {type: array, items: *text}
        uses: {type: integer, const: 1}
        until: {type: [string, "null"], format: date-time, pattern: *moment}
  repeal:
    from: [active]
    to: repealed
    schema: {type: object, additionalProperties: false, properties: {reason: *text}}
    sets: []
  use:
    via: kernel
    schema:
      type: object
      properties: {uses: {type: integer}, entry: {type: integer}}
    sets: [uses]

# A decree that can still apply is listed under the narrowest part of its scope. `digests` tells whether any has
# only a digest, since working that out costs time.
indexes:
  scope: >-
    record.state != 'active' || record.fields.?uses.orValue(1) == 0 ? null :
    ['key', 'digest', 'actor', 'rule', 'action', 'register'].filter(part, part in record.fields)[?0]
    .optMap(part, [part + ' ' + record.fields[part]] + (part == 'digest' ? ['digests'] : [])).orValue(['any'])

rules:
  - id: rung
    on: [issue, answer]
    require: input.body.author == input.actor && input.body.rung in rank && input.body.rung in roles
    message: >-
      {{ input.actor }} {{ input.body.author != input.actor ? 'may decree only in their own name' :
      roles.exists(role, role in rank) ? 'does not hold the rung ' + input.body.rung : 'holds no rung, and so cannot decree or answer'
      }}; the ladder is: {{ declared.ladder.join(', ') }}

  - id: decree-name
    on: [issue]
    require: input.key != 'all' && !input.key.startsWith('answer/') && !declared.registers.exists(r, input.key in declared.registers[r].rules)
    message: "a decree cannot be named `all`, answer/…, or as a rule is"

  - id: ladder-lock
    on: [issue, answer]
    require: "!has(input.body.register) || !declared.registers[?input.body.register].builtin.orValue(false)"
    message: "no decree applies to {{ input.body.register }}, so that the ladder can never be locked or bypassed"

  - id: decree-scope
    on: [issue]
    require: size(scoped) > 0 && size(unknown) == 0
    # lint:ignore unguarded-read only a decree that names a register can have none in scope
    message: "the decree would never apply: there is no {{ size(scoped) == 0 ? 'register ' + input.body.register : unknown.join(', no ') }}"

  - id: decree-pattern
    on: [issue]
    require: size(patterns) == 0
    message: "the decree would never apply: a scope is one exact name, and {{ patterns[0] }} is a pattern; leave that part out to cover all"

  - id: decree-lifts
    on: [issue]
    require: has(input.body.lifts) == (input.body.effect == 'pass')
    message: "a pass decree, and no other, names what it lifts: --lifts RULE, --lifts DECREE or --lifts all"

  - id: decree-uses
    on: [issue]
    require: "!has(input.body.uses) || input.body.effect == 'pass'"
    message: "only a pass decree has uses, since a use is spent by the transition that it admits; end this one with --until"

  - id: decree-expired
    on: [issue, answer]
    when: has(input.body.until) && input.body.until != null
    require: timestamp(input.body.until) > timestamp(input.at) && timestamp(input.body.until) > timestamp(input.body.?from.orValue(input.at))
    message: "the decree would never apply: {{ input.body.until }} is past, or not after its start"

  - id: decree-reach
    on: [issue]
    require: size(unreached) == 0
    effect: warn
    message: >-
      the rung {{ input.body.rung }} cannot lift {{ unreached.join(', ') }}: a rule needs `waivable` at this rung or below,
      and a decree must be of this rung or below

  - id: decree-readers
    on: [issue, repeal]
    require: size(unseen) == 0
    message: "{{ input.actor }} does not read the register that {{ unseen.join(', ') }} is about; ask one of its readers, or an owner"

  - id: answer-verdict
    on: [answer]
    require: >-
      verdict != null && size(verdict.findings) > 0 && input.key == 'answer/' + verdict.digest.substring(0, 16) &&
      [input.body.register, input.body.key, input.body.digest] == [verdict.register, verdict.key, verdict.digest] &&
      sets.equivalent(input.body.lifts, verdict.findings.map(f, f.name))
    message: "entry {{ input.body.held }} is not a hold or a refusal that this answer names; `writ queue` lists what waits"

  - id: answer-lapsed
    on: [answer]
    require: verdict.revised < input.body.held
    message: "{{ verdict.key }} changed in entry {{ verdict.revised }}, after that verdict, so the verdict can no longer be answered; `writ queue` lists what waits"

  - id: answer-until
    on: [answer]
    require: has(input.body.until) || !has(record.fields.until)
    message: "the earlier answer's `until` would end this one too; give another, or null for none"

  - id: own-transition
    on: [answer]
    when: input.body.effect == 'pass'
    require: cel.bind(name, nfc[verdict.actor] + '/', !name.startsWith(own_name) && !own_name.startsWith(name) && !(name.split('/')[0] in own_aliases))
    message: "nobody passes their own transition; {{ verdict.actor }} needs another's answer"

  - id: answer-rung
    on: [answer]
    when: input.body.effect == 'pass'
    require: size(beyond.filter(f, f.name != input.key)) == 0
    message: "the rung {{ input.body.rung }} cannot lift {{ beyond.map(f, f.name).join(', ') }}"

  - id: own-record
    on: [answer]
    when: input.body.effect == 'pass'
    require: size(own_work) == 0
    message: >-
      {{ input.actor }} is an author of {{ verdict.register }}/{{ verdict.key }} or of the record that holds its evidence, or is excluded by its gate, so someone else must lift {{ own_work.join(', ') }};
      `admit: [authors]` on a rule lets authors lift it

  - id: outranked
    on: [answer]
    # lint:ignore unguarded-read only an answer has an answer's key
    when: >-
      record.state == 'active' && record.fields.uses > 0 && verdict.revised < record.fields.held &&
      (!has(record.fields.until) || timestamp(input.at) < timestamp(record.fields.until))
    require: rank[input.body.rung] <= earlier_rank
    message: "{{ record.fields.author }} ({{ record.fields.rung }}) has answered this, and only that rung or a higher one replaces the answer"

  - id: outranked
    on: [repeal]
    require: own_rank <= earlier_rank
    message: "{{ input.key }} is a decree of the rung {{ record.fields.rung }}, which {{ input.actor }} does not reach"
