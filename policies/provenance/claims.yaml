register: claims
description: What is believed, by provenance class, and what each inference rests on.

actions:
  assert:
    from: [new]
    to: active
    schema:
      type: object
      required: [class, text]
      additionalProperties: false
      properties:
        class: {type: string}
        text: &text {type: string, pattern: '\S'}
        title: *text
        source: *text
        # Where `writ provenance ingest` found it, and what its front matter says.
        folder: {type: string, pattern: '\S', maxLength: 256}
        path: *text
        aliases: &aliases {type: array, items: *text}
        properties: {type: string}
  # A new version of a note, or a new name. What rests on the note stands, and so does a verdict on it.
  revise:
    from: [active, superseded]
    schema: &version
      type: object
      required: [text]
      additionalProperties: false
      properties: {text: *text, title: *text, path: *text, aliases: *aliases, properties: {type: string}}
  remove: {from: [active], to: removed, schema: {type: object, additionalProperties: false}}
  restore: {from: [removed], to: active, schema: *version}
  # A derived claim has no class of its own choosing: without one it is interpreted. The views work out the numbers
  # that it leaves out.
  derive:
    from: [new]
    to: active
    schema:
      type: object
      required: [text, parents]
      additionalProperties: false
      properties:
        text: *text
        title: *text
        parents: {type: array, items: {type: string}}
        depth: {type: integer}
        grounding: {type: number}
        confidence: {type: number}
        agreement: {type: integer, minimum: 1}
  supersede:
    from: [active]
    to: superseded
    sets: [conclusion]
    schema:
      type: object
      required: [conclusion, warrant]
      additionalProperties: false
      properties: {conclusion: {type: string}, warrant: *text}
  attach_defeater:
    from: [active]
    sets: []
    schema: {type: object, required: [defeater], additionalProperties: false, properties: {defeater: *text}}
  record_warrant:
    from: [active, superseded]
    sets: []
    schema:
      type: object
      required: [warrant, links]
      additionalProperties: false
      properties:
        warrant: *text
        links: {type: array, minItems: 1, items: {type: string}}
  verdict:
    from: [active, superseded]
    role: owner
    schema:
      type: object
      required: [verdict]
      additionalProperties: false
      properties:
        verdict: {enum: [novel_useful, true_known, plausible, wrong, noise]}
  promote:
    from: [active]
    schema: {type: object, required: [class], additionalProperties: false, properties: {class: {const: derived-stratum}}}
    evidence:
      # Without `when`, the console would ask the owner for a verdict on every claim.
      - id: verdict-stands
        when: is_endorsed
        action: verdict
        role: owner
        # The verdict is the owner's word on their own beliefs.
        admit: [authors, sender]
        match: evidence.seq == record.last.?verdict.seq.orValue(0)

indexes:
  # The view that shows a claim. One that is superseded, removed or retracted is in none.
  view: >-
    record.state != 'active' || record.fields.?verdict.orValue('') in ['wrong', 'noise'] ? optional.none() :
    {'authored-solo': 'mirror', 'authored-dialogue': 'mirror', 'observed': 'observed', 'interpreted': 'dreams'}
    [?record.fields.?class.orValue('interpreted')]
  child_of: record.fields.?parents.orValue([]).distinct()
  folder: record.fields.?folder
  # Retracted notes by the length of their text, so that their copies can be told.
  retracted: >-
    record.fields.?verdict.orValue('') in ['wrong', 'noise'] && !has(record.fields.parents) ? optional.of(size(record.fields.text)) : optional.none()

let:
  authored: "['authored-solo', 'authored-dialogue']"
  retracting: "['wrong', 'noise']"
  class: record.fields.?class.orValue('interpreted')
  is_endorsed: record.fields.?verdict.orValue('') == 'novel_useful'
  roles: "input.signed ? facts.actors.records[input.actor].fields.roles : []"

  # The claims that this transition names.
  named: >-
    input.action == 'derive' ? input.body.parents : input.action == 'supersede' ? [input.body.conclusion] : input.body.links
  unknown: named.filter(key, !(key in facts.claims.records))
  known: named.filter(key, key in facts.claims.records).map(key, facts.claims.records[key])
  purged: facts.purges.history[?'claims'].orValue([]).map(purge, purge.body.key)
  # A copy of a retracted note is retracted too, until it has a verdict of its own.
  inactive: >-
    known.filter(c, c.state != 'active' || (has(c.fields.verdict) ? c.fields.verdict in retracting : has(c.fields.text) &&
    facts.claims.index.retracted[size(c.fields.text)].exists(key, !(key in purged) && facts.claims.records[key].fields.?text == c.fields.?text))).map(c, c.key)
  notes: known.filter(c, c.fields.?class.orValue('') in authored).map(c, c.key)
  foreign: known.filter(c, !has(c.fields.parents) && !(c.key in notes)).map(c, c.key)
  # A rule reads only direct parents, so it cannot tell the depth above one that has stated none.
  unmeasured: known.filter(c, has(c.fields.parents) && !has(c.fields.depth)).map(c, c.key)

  depth: 1 + math.greatest([0] + known.map(c, c.fields.?depth.orValue(0)))
  grounding: "named == [] ? 0.0 : double(size(notes.filter(key, !(key in inactive)))) / double(size(named))"
  bound: math.least(1.0, decay * grounding * (1.0 + settings.provenance.lambda * (input.body.?agreement.orValue(1) - 1)))

  # CEL has no power, so gamma^depth is a product of squares, one for each bit of the depth.
  decay: >-
    (depth % 2 == 1 ? gamma : 1.0) * (depth / 2 % 2 == 1 ? gamma2 : 1.0) *
    (depth / 4 % 2 == 1 ? gamma4 : 1.0) * (depth / 8 % 2 == 1 ? gamma8 : 1.0) * (depth / 16 == 0 ? 1.0 : deep_decay)
  deep_decay: >-
    (depth / 16 % 2 == 1 ? gamma16 : 1.0) * (depth / 32 % 2 == 1 ? gamma32 : 1.0) *
    (depth / 64 % 2 == 1 ? gamma64 : 1.0) * (depth / 128 % 2 == 1 ? gamma128 : 1.0) *
    (depth / 256 % 2 == 1 ? gamma256 : 1.0) * (depth / 512 % 2 == 1 ? gamma512 : 1.0) *
    (depth / 1024 % 2 == 1 ? gamma1024 : 1.0) * (depth / 2048 % 2 == 1 ? gamma2048 : 1.0) * (depth < 4096 ? 1.0 : 0.0)
  gamma: settings.provenance.gamma
  gamma2: gamma * gamma
  gamma4: gamma2 * gamma2
  gamma8: gamma4 * gamma4
  gamma16: gamma8 * gamma8
  gamma32: gamma16 * gamma16
  gamma64: gamma32 * gamma32
  gamma128: gamma64 * gamma64
  gamma256: gamma128 * gamma128
  gamma512: gamma256 * gamma256
  gamma1024: gamma512 * gamma512
  gamma2048: gamma1024 * gamma1024

  conclusion: facts.claims.records[input.body.conclusion].fields
  unfit_anchors: >-
    conclusion.?parents.orValue([]).map(key, facts.claims.records[key])
    .filter(c, !(c.fields.?class.orValue('') in authored) || c.state != 'active' || (has(c.fields.verdict) ? c.fields.verdict in retracting :
    facts.claims.index.retracted[size(c.fields.text)].exists(key, !(key in purged) && facts.claims.records[key].fields.?text == c.fields.?text)))
    .map(c, c.key)

rules:
  - id: asserted-class
    on: [assert]
    require: input.body.class in settings.provenance.asserters
    message: >-
      {{ input.body.class }} is not a class that can be asserted; those are {{ settings.provenance.asserters.map(c, c).join(', ') }}.
      An inference is made with derive

  - id: asserter
    on: [assert]
    when: input.body.class in settings.provenance.asserters
    require: sets.intersects(roles, settings.provenance.asserters[input.body.class])
    message: >-
      {{ input.body.class }} takes the signature of an actor with one of these roles:
      {{ settings.provenance.asserters[input.body.class].join(', ') }}

  - id: own-notes
    on: [revise, remove, restore]
    require: class in authored && sets.intersects(roles, settings.provenance.asserters[class])
    message: "{{ input.key }} is {{ class }}; only an authored claim has versions, signed by one who may assert it"

  # A claim names only earlier claims, and its parents never change, so no cycle can close.
  - id: known-claims
    on: [derive, supersede, record_warrant]
    require: unknown == []
    message: there is no claim {{ unknown.join(', ') }}; assert or derive it first

  - id: active-claims
    on: [derive, supersede]
    require: inactive == []
    message: "{{ inactive.join(', ') }} is superseded or retracted, or its note is removed, and nothing new may rest on it"

  - id: parent-class
    on: [derive]
    require: foreign == []
    message: "{{ foreign.join(', ') }} is neither authored nor derived, and cannot seed an inference"

  - id: cited-parents
    on: [derive]
    deny: data.provenance.notes.miscited

  - id: measured-parents
    on: [derive]
    when: has(input.body.depth) || has(input.body.confidence)
    require: unmeasured == []
    message: "{{ unmeasured.join(', ') }} left its depth to Writ; leave out depth and confidence here too"

  - id: depth
    on: [derive]
    when: has(input.body.depth) && unmeasured == []
    require: input.body.depth == depth
    message: the depth is {{ depth }}, one more than the deepest parent's, and not {{ input.body.depth }}

  # It may be rounded to four decimals. The bound uses the exact share.
  - id: grounding
    on: [derive]
    when: has(input.body.grounding)
    require: input.body.grounding >= 0 && math.abs(input.body.grounding - grounding) <= 0.00005
    message: the grounding is {{ grounding }}, the share of the parents that are authored and active, and not {{ input.body.grounding }}

  # The margin forgives a client's binary rounding.
  - id: confidence
    on: [derive]
    when: has(input.body.confidence)
    require: input.body.confidence >= 0 && input.body.confidence <= math.least(1.0, bound * 1.000000000001)
    message: the confidence may be from 0 to {{ bound }}, and not {{ input.body.confidence }}

  - id: owner-supersedes
    on: [supersede]
    require: class == 'interpreted' || 'owner' in roles
    message: "{{ input.key }} is {{ class }}, so only an owner's signature supersedes it"

  - id: conclusion
    on: [supersede]
    when: unknown == []
    require: input.body.conclusion != input.key && (has(conclusion.parents) || class in authored && notes != [])
    message: "{{ input.key }} gives way only to another claim that is derived or, if both are, authored"

  - id: anchors
    on: [supersede]
    when: unknown == []
    require: unfit_anchors == []
    message: "a conclusion rests on active authored claims alone, which {{ unfit_anchors.join(', ') }} is not"

  - id: anchored
    on: [supersede]
    when: unknown == []
    require: conclusion.?parents != optional.of([]) || record.fields.?parents == optional.of([])
    message: "{{ input.body.conclusion }} has no anchor; `writ provenance why` lists the notes that {{ input.key }} rests on"

  - id: owner-verdict
    on: [promote]
    require: is_endorsed
    message: "{{ input.key }} is promoted only while its latest verdict is an owner's novel_useful"

  - id: promotable
    on: [promote]
    require: class == 'interpreted'
    message: "{{ input.key }} is {{ class }}, and only an interpreted claim is promoted"
