register: council_commits
description: Each attempt to commit a repair, from its intent to its closing. The key is the nonce in the commit's trailer.

actions:
  intend:
    via: council
    from: [new]
    to: open
    order: first
    sets: [round, page, ordinal, clean, branch, parent, tree]
    schema:
      type: object
      required: [round, purged, page, snapshot, ordinal, clean, claims, unavailable, branch, parent, at_head,
                 patches, stated, opened, fault, gate, tree, spliced, diff]
      properties:
        round: {type: string}
        purged: {type: boolean}
        page: {type: string}
        snapshot: {type: string}
        ordinal: {type: integer}
        clean: {type: boolean, description: The round is clean if this commit lands.}
        prose: {const: true, description: A heading's site is named by the rules that its prose explains. An audit reads it.}
        claims: {type: object, description: The setting of that name as it stands. An audit reads it.}
        unavailable: {type: string, description: Why the repository could not be read.}
        branch: {type: string}
        parent: {type: string, description: The head that was read.}
        at_head: {type: string, description: The SHA-256 of the page there.}
        patches:
          type: array
          description: Each patch whole with where its fragments fall.
          items:
            type: object
            required: [patch, placed, disturbs]
            properties:
              patch: {type: object, required: [id, finding, fragments],
                      properties: {id: {type: string}, finding: {type: string}, fragments: {type: array}}}
              placed:
                type: array
                items:
                  type: object
                  required: [sites, site, matches, overlaps, shape, removes, declares]
                  properties:
                    sites: {type: integer}
                    site: &site {type: object, required: [kind, name, family, under, named_by], properties: {
                      kind: {type: string}, name: {type: string}, family: {type: string}, under: {type: array}, named_by: {type: array}}}
                    matches: {type: integer}
                    overlaps: {type: boolean}
                    shape: {type: string}
                    removes: {type: boolean}
                    unseen: {const: true}
                    declares: {type: array, items: *site}
              disturbs: {type: array, items: *site}
        stated:
          type: object
          description: What the new last gate line says.
          required: [count, clean]
          properties: {count: {type: string}, clean: {type: boolean}}
        opened: {type: array, items: {type: string}, description: The new open lines.}
        given_up: {type: array, items: {type: string}, description: The foundational findings of earlier rounds that no commit has answered.}
        fault: {type: string, description: Why the repaired page is malformed.}
        gate:
          type: object
          required: [silent, files, findings]
          properties:
            silent: {type: string, description: Why the gate gave no answer.}
            files: {type: array, minItems: 2, description: How many it checked at the head and in the repair tree.}
            findings:
              type: array
              description: Those that it reports more often in one tree than in the other.
              items: {type: object, required: [text, head, tree], properties: {text: {type: string}, head: {type: integer}, tree: {type: integer}}}
        tree: {type: string}
        spliced: {type: string, description: The blob id that Writ works out for the snapshot with the fragments applied.}
        diff: {type: array, description: The files in which the repair tree differs from the head according to git.}

  # The writer's closings.
  close: {via: council, from: [open], to: committed, schema: &landed {
    type: object, required: [commit, clears], properties: {commit: {type: string}, clears: {type: integer}}}}
  refuse: {via: council, from: [open], to: refused, schema: {
    type: object, required: [reason], properties: {reason: {enum: [lock-held, conflict, hook-rejected]}}}}

  # The sweep's. `found` lists the commits that carry the nonce.
  recover: {via: council, from: [open], to: committed, role: sweeper, order: first, schema: &recovered {
    type: object, required: [commit, clears, found],
    properties: {commit: {type: string}, clears: {type: integer}, found: {type: array}}}}
  escalate: {via: council, from: [open], to: escalated, role: sweeper, order: first, schema: &doubted {
    type: object, required: [reason, found], properties: {reason: {type: string}, found: {type: array}}}}

  # The maintainer's.
  # lint:ignore dead-end rules refuse what would follow, since they answer with a code
  confirm: {via: council, to: confirmed, role: maintainer, order: first, schema: *recovered}
  abandon: {via: council, to: abandoned, role: maintainer, order: first, schema: *doubted}
  defer: {via: council, to: escalated, role: maintainer, order: first, schema: *doubted}

terminal: [committed, refused]

indexes:
  in_flight: "record.state == 'open' ? 'open' : null"
  round: record.fields.?round

totals:
  # The ordinal of each page's latest clean round.
  cleared: {on: [close, recover, confirm], by: record.fields.page, sum: entry.body.clears}

let:
  roles: "input.actor in facts.actors.records ? facts.actors.records[input.actor].fields.roles : []"
  round: facts.council_rounds.records[input.body.round].fields
  clean: facts.council_rounds.total.blocking[round.snapshot + ' ' + round.page] == 0
  in_flight: facts.council_commits.index.in_flight['open']
  expiry: >-
    timestamp(record.last.intend.at) + duration(settings.council.completion_bound) + duration(settings.council.clock_allowance)
  expired: timestamp(input.at) >= expiry
  uncleared: record.fields.ordinal - facts.council_commits.total.cleared[record.fields.page]

rules:
  - {id: patch-incomplete, on: [intend], code: invalid-request, ref: Primitive policy 4, deny: data.council.repair.incomplete}
  - {id: patch-cap, on: [intend], code: invalid-request, ref: Primitive policy 5,
     require: size(input.body.patches) <= settings.council.patch_cap,
     message: "{{ size(input.body.patches) }} patches are more than the cap of {{ settings.council.patch_cap }}"}
  - {id: branch-name-long, on: [intend], code: invalid-request, ref: Primitive policy 7,
     require: size(bytes(input.body.branch)) <= 1024,
     message: the branch's name is longer than the limit of 1 KiB}
  - {id: repair-unavailable, on: [intend], code: repository-unavailable, ref: Primitive policy 10,
     require: input.body.unavailable == '',
     message: "{{ input.body.unavailable }}"}
  - {id: repaired-round-purged, on: [intend], code: purged, ref: Primitive policy 21,
     require: "!input.body.purged",
     message: "round {{ input.body.round }} was purged"}
  - {id: repaired-round-unknown, on: [intend], code: not-known, ref: Primitive policy 9,
     require: input.body.round in facts.council_rounds.records,
     message: "there is no round {{ input.body.round }}; `writ council status` lists them"}
  - {id: writer, on: [intend], code: invalid-credential, ref: Action wiring 49,
     require: "'writer' in roles",
     message: "{{ input.actor }} is not enrolled as writer"}
  - {id: writer-rules, on: [intend], code: invalid-credential, ref: Wiring decision 2,
     require: "!('maintainer' in roles)",
     message: "{{ input.actor }} is both writer and maintainer; give the roles to two actors"}
  - {id: repair-stale, on: [intend], code: stale, ref: Action wiring 15,
     require: input.body.at_head == round.snapshot,
     message: "{{ round.page }} has changed since the round froze it; freeze a new round"}
  - {id: unsettled, on: [intend], code: unsettled, ref: Action wiring 31,
     require: "facts.council_rounds.records[input.body.round].state == 'settled'",
     message: "round {{ input.body.round }} has not settled; `writ council status` says what it is owed"}
  - {id: no-last-gate, on: [intend], code: invalid-request, ref: Action wiring 61,
     require: "input.body.patches.exists(p, p.placed.exists(f, f.shape == 'last gate'))",
     message: "no fragment rewrites the Ledger's last gate line, within that one line; `--draft` prints one that does"}
  - {id: count-misstated, on: [intend], code: mismatch, ref: Action wiring 53,
     require: input.body.stated.count == string(round.foundational),
     message: "the last gate line's leading entry must say \"foundational count {{ round.foundational }}\""}
  - {id: not-clean, on: [intend], code: mismatch, ref: Action wiring 53,
     require: clean || !input.body.stated.clean,
     message: "the last gate line says clean, but a foundational finding stands in this round or another on the same text"}
  - {id: no-cure, on: [intend], code: unresolved, ref: Action wiring 40, deny: data.council.repair.no_cure}
  - {id: another-patch, on: [intend], code: unresolved, ref: Action wiring 62, deny: data.council.repair.another_patch}
  - {id: answers-nothing, on: [intend], code: unresolved, ref: Action wiring 41, deny: data.council.repair.answers_nothing}
  - {id: model-side, on: [intend], code: gated, ref: Action wiring 20, deny: data.council.repair.model_side}
  - {id: patch-declined, on: [intend], code: unresolved, ref: Wiring decision 2, deny: data.council.claims.declined}
  - {id: target-unresolved, on: [intend], code: unresolved, ref: Action wiring 17, deny: data.council.repair.unresolved}
  - {id: old-text, on: [intend], code: mismatch, ref: Action wiring 18, deny: data.council.repair.unmatched}
  - {id: overlap, on: [intend], code: mismatch, ref: Action wiring 55, deny: data.council.repair.overlapping}
  - {id: record-misshapen, on: [intend], code: mismatch, ref: Invariant 2.2, deny: data.council.repair.misshapen}
  - {id: gate-silent, on: [intend], code: gate-red, ref: Action wiring 24,
     require: input.body.gate.silent == '',
     message: "{{ input.body.gate.silent }}"}
  - {id: gate-skips, on: [intend], code: gate-red, ref: Action wiring 24,
     require: "input.body.gate.files[0] == input.body.gate.files[1]",
     message: "the gate checks {{ input.body.gate.files[0] }} files at the head and {{ input.body.gate.files[1] }} after the repair"}
  - {id: gate-red, on: [intend], code: gate-red, ref: Action wiring 24, deny: data.council.repair.gate_red}
  - {id: diff-check, on: [intend], code: mismatch, ref: Action wiring 25,
     require: "input.body.diff == [{'path': round.page, 'same_mode': true, 'blob': input.body.spliced}]",
     message: the repair tree differs from the head in something other than the change set}
  - {id: claim-changed, on: [intend], code: gated, ref: Action wiring 19, deny: data.council.claims.targeted}
  - {id: claim-declared, on: [intend], code: gated, ref: Action wiring 56, deny: data.council.claims.declared}
  - {id: open-line-removed, on: [intend], code: gated, ref: Action wiring 63, deny: data.council.claims.removed}
  - {id: claim-disturbed, on: [intend], code: gated, ref: Invariant 3.1, deny: data.council.claims.disturbed}
  - {id: page-broken, on: [intend], code: mismatch, ref: Invariant 2.2,
     require: input.body.fault == '',
     message: "the repaired page would be malformed: {{ input.body.fault }}"}
  - {id: finding-dropped, on: [intend], code: unresolved, ref: Invariant 7.1, deny: data.council.repair.dropped}
  - {id: act-in-flight, on: [intend], code: act-in-flight, ref: Concurrency 1,
     require: size(in_flight) == 0,
     message: "invocation {{ in_flight[0] }} has not closed; try again, or run `writ council sweep` if its writer died"}
  - id: intent-stamps
    on: [intend]
    code: invalid-request
    ref: Action wiring 22
    require: >-
      [input.body.page, input.body.snapshot, input.body.ordinal, input.body.clean, input.body.claims] ==
      [round.page, round.snapshot, round.ordinal, clean, settings.council.claims]
    message: what the intent says of its round is not the journal's

  - {id: another-writer, on: [close, refuse], code: invalid-credential, ref: Action wiring 27,
     require: input.actor == record.last.intend.actor,
     message: "the intent is {{ record.last.intend.actor }}'s"}

  - {id: sweeper-apart, on: [recover, escalate], code: invalid-credential, ref: Capability requirement 10,
     require: "!sets.intersects(roles, ['writer', 'maintainer', 'verifier', 'triager'])",
     message: "{{ input.actor }} has another role in the council; the sweeper needs an actor of its own"}
  - {id: resolver-apart, on: [confirm, abandon, defer], code: invalid-credential, ref: Capability requirement 14,
     require: "!('writer' in roles)",
     message: "{{ input.actor }} is both writer and maintainer; give the roles to two actors"}
  - {id: invocation-unknown, on: [confirm, abandon, defer], code: not-known, ref: Capability requirement 14,
     require: record.state != 'new',
     message: "there is no invocation {{ input.key }}; `writ council queue` lists those that wait"}
  - {id: already-abandoned, on: [abandon, defer], code: invalid-request(already-abandoned), ref: Capability requirement 14,
     require: record.state != 'abandoned',
     message: the invocation is abandoned; only a commit that turns up can change that}
  - {id: already-confirmed, on: [abandon, defer], code: already-accounted, ref: Capability requirement 14,
     require: record.state != 'confirmed',
     message: the invocation's commit is confirmed}
  - {id: lease-held, on: [recover, escalate, defer], code: section-unavailable, ref: Indeterminate outcome 1,
     require: expired,
     message: "its writer may be at work until {{ string(expiry) }}"}
  - {id: too-young, on: [abandon], code: invalid-request(too-young), ref: Indeterminate outcome 1,
     require: expired,
     message: "its writer may be at work until {{ string(expiry) }}"}
  - {id: undecidable, on: [recover], code: invalid-request, ref: Indeterminate outcome 1,
     require: "input.body.found == [input.body.commit]",
     message: the sweep closes an invocation only on the one commit that carries its nonce}
  - {id: commit-not-found, on: [confirm], code: invalid-request, ref: Capability requirement 14,
     require: input.body.commit in input.body.found,
     message: "{{ input.body.commit }} is not a commit of the branch that carries this nonce"}
  - {id: commit-found, on: [abandon], code: invalid-request, ref: Capability requirement 14,
     require: size(input.body.found) == 0,
     message: "{{ input.body.found[0] }} carries this nonce, so the commit landed"}
  - {id: closing-stamps, on: [close, recover, confirm], code: invalid-request, ref: Invariant 8.1,
     require: "input.body.clears == (record.fields.clean ? math.greatest(uncleared, 0) : 0)",
     message: the number of rounds that the commit clears is not the journal's}
