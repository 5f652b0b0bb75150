register: council_rounds
description: One frozen page, the verdicts on it and the triage of their findings. The key is the round's id.

# What a caller may get wrong is refused by a rule, not by a schema, so that it has its place in the order.
actions:
  freeze:
    via: council
    from: [new]
    to: open
    order: first
    sets: [page, base, snapshot, ordinal, position, budget, pins]
    schema:
      type: object
      required: [page, base, snapshot, at_head, unavailable, fault, ordinal, position, budget]
      properties:
        page: {type: string}
        base: {type: string}
        snapshot: {type: string, description: The SHA-256 of the page at the base commit; empty if it is absent.}
        at_head: {type: string, description: The same at the head.}
        unavailable: {type: string, description: Why the repository could not be read.}
        fault: {type: string, description: Why the page is malformed.}
        ordinal: {type: integer, description: Its place among all of the page's rounds.}
        position: {type: integer, description: Its place among the page's rounds since the latest clean one.}
        budget: {type: integer}
        pins: {type: string, description: The branch of a first round. It stays the council's while no setting names one.}
  report:
    via: council
    order: first
    sets: [alarmed]
    schema:
      type: object
      required: [purged, key, position, report]
      properties:
        purged: {type: boolean}
        key: {type: string, description: The verdict key. Finding N has the id KEY.N.}
        position: {type: integer}
        alarmed: {const: true, description: A reader reports a foundational finding.}
        report:
          type: object
          required: [verdict, snapshot, base, verifier, pass, bound, findings]
          properties:
            verdict: {type: string}
            snapshot: {type: string}
            base: {type: string}
            verifier: {type: string}
            pass: {type: string}
            bound: {type: string}
            twin:
              type: object
              description: An engine's run on a copy of its model with a bug put in.
              required: [name, verdict]
              properties: {name: {type: string}, verdict: {type: string}}
            states: {type: array, items: {type: integer}, description: How many states it had explored at each depth up to the bound.}
            findings: {type: array, maxItems: 200, items: {type: object}}
  triage:
    via: council
    order: first
    sets: []
    schema:
      type: object
      required: [purged, finding, triage]
      properties:
        purged: {type: boolean}
        finding: {type: string}
        triage:
          type: object
          required: [role, class, kind, blame, side, disposition, reason, settles]
          properties:
            role: {type: string}
            class: {type: string}
            kind: {type: string}
            blame: {type: string}
            side: {type: string}
            disposition: {type: string}
            reason: {type: string}
            settles: {type: string}
            patch: {type: object}
        fit:
          type: object
          description: How the patch falls on the frozen page.
          required: [unavailable, placed, changes, fault]
          properties:
            unavailable: {type: string, description: Why the page could not be read.}
            placed:
              type: array
              items:
                type: object
                required: [sites, matches, overlaps]
                properties: {sites: {type: integer}, matches: {type: integer}, overlaps: {type: boolean}}
            changes: {type: boolean, description: The patched page differs from the frozen one.}
            fault: {type: string, description: Why the patched page is malformed.}
  # The adapter offers this after each verdict and triage, in the same transaction. What refuses it is what is owed.
  settle: # lint:ignore dead-end a rule refuses what would follow, since it answers with a code
    via: council
    from: [open]
    to: settled
    schema:
      type: object
      required: [foundational]
      properties:
        foundational: {type: integer}

indexes:
  pinning: record.fields.?pins.optMap(name, 'branch')
  nth: string(record.fields.ordinal) + ' ' + record.fields.page

totals:
  frozen: {on: [freeze], by: entry.body.page, sum: 1}
  verdicts: {on: [report], by: entry.body.key, sum: 1}
  # The rounds that keep any round on the same text from being clean.
  blocking:
    by: record.fields.snapshot + ' ' + record.fields.page
    sum: "(record.state == 'open' ? has(record.fields.alarmed) : record.fields.foundational > 0) ? 1 : 0"

let:
  roles: "input.actor in facts.actors.records ? facts.actors.records[input.actor].fields.roles : []"
  frozen: facts.council_rounds.total.frozen[input.body.page]
  round_count: frozen - facts.council_commits.total.cleared[input.body.page]
  ruling: facts.council_rulings.records['page:' + input.body.page].last.rule
  ruler: facts.actors.records[ruling.actor]
  standing_ruling: >-
    'page:' + input.body.page in facts.council_rulings.records &&
    facts.council_rulings.records['page:' + input.body.page].fields.latest == frozen &&
    'maintainer' in ruler.fields.roles && !(has(ruler.last.revoke) && ruler.last.revoke.seq > ruling.seq)
  engine_holds: input.body.report.pass == 'formal' && input.body.report.verdict == 'holds'
  states: input.body.report.?states.orValue([])
  alarming: input.body.report.findings.exists(f, f.?class.orValue('') == 'foundational')

rules:
  - {id: freeze-blank, on: [freeze], code: invalid-request, ref: Primitive policy 1,
     require: "input.body.page.trim() != '' && input.body.base.trim() != ''",
     message: name a page and a base commit}
  - {id: page-name-long, on: [freeze], code: invalid-request, ref: Primitive policy 1,
     require: size(bytes(input.body.page)) <= 900,
     message: the page's path is longer than the limit of 900 bytes}
  - {id: freeze-unavailable, on: [freeze], code: repository-unavailable, ref: Primitive policy 10,
     require: input.body.unavailable == '',
     message: "{{ input.body.unavailable }}"}
  - {id: page-unknown, on: [freeze], code: not-known, ref: Primitive policy 2,
     require: input.body.snapshot != '',
     message: "the repository has no file {{ input.body.page }} at {{ input.body.base }}; commit it, and name it from the repository's top"}
  - {id: page-malformed, on: [freeze], code: invalid-request, ref: Primitive policy 1,
     require: input.body.fault == '',
     message: "{{ input.body.page }} is malformed: {{ input.body.fault }}"}
  - {id: freeze-stale, on: [freeze], code: stale, ref: Action wiring 57,
     require: input.body.snapshot == input.body.at_head,
     message: "{{ input.body.page }} has changed since {{ input.body.base }}; freeze it at the head"}
  - {id: budget-spent, on: [freeze], code: budget-spent, ref: Action wiring 34,
     require: round_count < settings.council.round_budget || standing_ruling,
     message: "{{ input.body.page }} has run {{ round_count }} rounds without a clean one; another needs the maintainer's ruling"}
  - {id: freezer, on: [freeze], code: invalid-credential, ref: Primitive policy 12,
     require: "'writer' in roles || 'maintainer' in roles",
     message: "{{ input.actor }} is enrolled neither as writer nor as maintainer"}
  - id: round-stamps
    on: [freeze]
    code: invalid-request
    ref: Action wiring 2
    require: >-
      [input.body.ordinal, input.body.position, input.body.budget] ==
      [frozen + 1, round_count + 1, settings.council.round_budget]
    message: the round's ordinal, position or budget is not the journal's

  - {id: verdict-incomplete, on: [report], code: invalid-request, ref: Primitive policy 3, deny: data.council.report.incomplete}
  - {id: verdict-contradicts, on: [report], code: invalid-request, ref: Primitive policy 3,
     when: input.body.report.verdict != 'malformed',
     require: alarming == (input.body.report.verdict == 'counterexample'),
     message: "a verdict is counterexample if it has a foundational finding, and holds if it has none"}
  - {id: finding-incomplete, on: [report], code: invalid-request, ref: Verdict 3, deny: data.council.report.finding_incomplete}
  - {id: bound-missing, on: [report], code: invalid-request, ref: Verdict 8,
     when: engine_holds,
     require: input.body.report.bound.trim() != '',
     message: an engine's holds needs the bound that its run explored}
  - {id: twin-not-caught, on: [report], code: invalid-request, ref: Verdict 11,
     when: engine_holds,
     require: "has(input.body.report.twin) && input.body.report.twin.name.trim() != '' && input.body.report.twin.verdict == 'counterexample'",
     message: "an engine's holds needs a `twin` with its `name` and the `verdict` counterexample; if the engine misses that bug, report malformed"}
  - {id: states-growing, on: [report], code: invalid-request, ref: Verdict 12,
     when: engine_holds,
     require: "size(states) >= 2 && states[size(states) - 1] > 0 && states[size(states) - 1] == states[size(states) - 2]",
     message: "an engine's holds needs `states`, whose last two counts are equal and above zero; if the count still grows, report malformed"}

  - {id: triage-incomplete, on: [triage], code: invalid-request, ref: Primitive policy 16, deny: data.council.triage.incomplete}
  - {id: disposition-unpaired, on: [triage], code: invalid-request, ref: Primitive policy 18, deny: data.council.triage.unpaired}
  - {id: cure-without-patch, on: [triage], code: invalid-request, ref: Primitive policy 19, deny: data.council.triage.patchless}

  - {id: round-purged, on: [report, triage], code: purged, ref: Primitive policy 21,
     require: "!input.body.purged",
     message: "round {{ input.key }} was purged"}
  - {id: round-unknown, on: [report, triage], code: not-known, ref: Primitive policy 9,
     require: record.state != 'new',
     message: "there is no round {{ input.key }}; `writ council status` lists them"}
  - {id: round-closed, on: [report, triage], code: round-closed, ref: Action wiring 47,
     require: record.state != 'settled',
     message: "round {{ input.key }} has settled"}

  - {id: verdict-stale, on: [report], code: stale, ref: Action wiring 4,
     require: input.body.report.snapshot == record.fields.snapshot && input.body.report.base == record.fields.base,
     message: "the verdict is about another text: the round's snapshot is {{ record.fields.snapshot }} and its base {{ record.fields.base }}"}
  - {id: already-counted, on: [report], code: already-counted, ref: Action wiring 5, deny: data.council.report.counted}
  - {id: verdict-repeated, on: [report], code: already-counted, ref: Action wiring 5, deny: data.council.report.repeated}
  - {id: verifier, on: [report], code: invalid-credential, ref: Primitive policy 12,
     require: "'verifier' in roles",
     message: "{{ input.actor }} is not enrolled as verifier"}
  - {id: verdict-key-used, on: [report], code: invalid-request, ref: Capability requirement 24,
     require: "facts.council_rounds.total.verdicts[input.body.key] == 0",
     message: "another verdict has the key {{ input.body.key }}; report again"}
  - id: verdict-stamps
    on: [report]
    code: invalid-request
    ref: Action wiring 7
    require: >-
      input.body.position == record.fields.position &&
      has(input.body.alarmed) == (alarming && input.body.report.pass != 'formal')
    message: the verdict's position or alarm is not the journal's

  - {id: model-unexplained, on: [triage], code: invalid-request, ref: Action wiring 9, deny: data.council.triage.unexplained}
  - {id: same-triager, on: [triage], code: invalid-request, ref: Action wiring 37, deny: data.council.triage.same_triager}
  - {id: second-before-first, on: [triage], code: invalid-request, ref: Action wiring 43, deny: data.council.triage.no_first}
  - {id: third-unparted, on: [triage], code: invalid-request, ref: Action wiring 44, deny: data.council.triage.unparted}
  - {id: already-triaged, on: [triage], code: already-triaged, ref: Action wiring 36, deny: data.council.triage.repeated}
  - {id: finding-unknown, on: [triage], code: not-known, ref: Action wiring 35, deny: data.council.triage.unknown}
  - {id: triager, on: [triage], code: invalid-credential, ref: Action wiring 10,
     require: "'triager' in roles",
     message: "{{ input.actor }} is not enrolled as triager"}
  - {id: patch-unplaced, on: [triage], code: repository-unavailable, ref: Primitive policy 10,
     when: has(input.body.triage.patch),
     require: has(input.body.fit) && input.body.fit.unavailable == '',
     message: "the patch cannot be checked: {{ input.body.?fit.unavailable.orValue('it was not tried on the page') }}"}
  - {id: patch-misfits, on: [triage], code: mismatch, ref: Action wiring 18, deny: data.council.triage.misfit}

  # `writ council status` reads what is owed from these ids.
  - {id: pass-owed, on: [settle], code: unsettled, ref: Verdict 9, deny: data.council.settle.pass_owed}
  - {id: first-owed, on: [settle], code: unsettled, ref: Action wiring 69, deny: data.council.settle.first_owed}
  - {id: second-owed, on: [settle], code: unsettled, ref: Action wiring 11, deny: data.council.settle.second_owed}
  - {id: third-owed, on: [settle], code: unsettled, ref: Action wiring 14, deny: data.council.settle.third_owed}
  - {id: miscounted, on: [settle], code: mismatch, ref: Invariant 5.1, deny: data.council.settle.miscounted}
