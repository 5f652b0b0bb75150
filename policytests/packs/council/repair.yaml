use: [council]
register: council_commits
facts: [fixtures/frozen.yaml, fixtures/settled.yaml]
roles: {wes: [writer], max: [maintainer], mix: [maintainer, writer]}
settings: {council: {patch_cap: 2}}
tests:
  - name: a repair carries its cures and its records, and one is in flight at a time
    steps:
      - &intend
        key: n1
        action: intend
        actor: wes
        via: council
        body: &body
          round: r1
          purged: false
          page: a.md
          snapshot: s1
          ordinal: 1
          clean: true
          claims: {families: [Invariant, Check, External check], headings: [Intent, What it is]}
          unavailable: ""
          branch: main
          parent: c1
          at_head: s1
          patches:
            - &cure
              patch: &p1 {id: p1, finding: v1.1, fragments: [{target: Operation 1, old: a, new: b}]}
              placed: [&in-rule {sites: 1, matches: 1, overlaps: false, shape: "", removes: false, declares: [],
                                 site: &rule {kind: rule, name: Operation 1, family: Operation, under: [Lift], named_by: []}}]
              disturbs: []
            - &records
              patch: &p2 {id: records, finding: "", fragments: [{target: last gate, old: c, new: d}, {target: open, old: e, new: f}]}
              placed: [&in-gate {<<: *in-rule, shape: last gate, site: &gate-line {<<: *rule, kind: record, name: last gate, family: ""}}]
              disturbs: []
          stated: {count: "0", clean: true}
          opened: []
          fault: ""
          gate: &green {silent: "", files: ["3", "3"], findings: [{text: an old fault, head: 2, tree: 1}, {text: another, head: 1, tree: 1}]}
          tree: t1
          spliced: s2
          diff: [&changed {path: a.md, same_mode: true, blob: s2}]
      - {<<: *intend, key: n2, expect: refuse, by: [act-in-flight]}
      - {key: n1, action: refuse, actor: wes, via: council, body: {reason: lock-held}}
      - {key: n2, action: intend, actor: wes, body: *body, expect: refuse, by: [via]}
      - {<<: *intend, key: n2}
      - {<<: *intend, key: n2, expect: refuse, by: [transition]}

  - name: a nonce is never used again, however its invocation closed
    given:
      - {key: n1, action: defer, actor: max}
      - {key: n2, action: abandon, actor: max}
      - {<<: *intend, key: n3}
      - {key: n3, action: confirm, actor: max, body: {clears: 0}}
    steps:
      - {<<: *intend, key: n1, expect: refuse, by: [transition]}
      - {<<: *intend, key: n2, expect: refuse, by: [transition]}
      - {<<: *intend, key: n3, expect: refuse, by: [transition]}

  - name: the call, the round and the writer, in order
    steps:
      - {<<: *intend, body: {<<: *body, patches: [], unavailable: broken}, expect: refuse, by: [patch-incomplete]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, patch: {<<: *p1, id: ""}}]}, expect: refuse, by: [patch-incomplete]}
      - {<<: *intend, body: {<<: *body, patches: [*cure, *cure, *records], unavailable: broken}, expect: refuse, by: [patch-cap]}
      - {<<: *intend, body: {<<: *body, branch: 語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語xx}, expect: refuse, by: [branch-name-long]}
      - {<<: *intend, body: {<<: *body, branch: 語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語x, unavailable: broken, purged: true}, expect: refuse, by: [repair-unavailable]}
      - {<<: *intend, body: {<<: *body, round: r9, purged: true}, expect: refuse, by: [repaired-round-purged]}
      - {<<: *intend, body: {<<: *body, round: r9}, actor: max, expect: refuse, by: [repaired-round-unknown]}
      - {<<: *intend, body: {<<: *body, at_head: s9}, actor: max, expect: refuse, by: [writer]}
      - {<<: *intend, actor: mix, expect: refuse, by: [writer-rules]}
      - {<<: *intend, body: {<<: *body, at_head: s9, patches: [*cure]}, expect: refuse, by: [repair-stale]}

  - name: another round on the text is not repaired before it settles, and blocks nothing until it raises an alarm
    given:
      - &sibling {register: council_rounds, key: r2, action: freeze, actor: wes, body: {page: a.md, snapshot: s1, ordinal: 2}}
    steps:
      - {<<: *intend, body: {<<: *body, round: r2, at_head: s9}, expect: refuse, by: [repair-stale]}
      - {<<: *intend, body: {<<: *body, round: r2, patches: [*cure]}, expect: refuse, by: [unsettled]}
      - *intend

  - name: a sibling with a reported foundational finding keeps the round from being clean
    given: [*sibling, {<<: *sibling, action: report, body: {key: v2, alarmed: true}}]
    steps: &blocked
      - {<<: *intend, expect: refuse, by: [not-clean]}
      - {<<: *intend, body: {<<: *body, stated: {count: "0", clean: false}}, expect: refuse, by: [intent-stamps]}
      - {<<: *intend, body: {<<: *body, stated: {count: "0", clean: false}, clean: false}}

  - name: so does a sibling that settled with a count
    given: [*sibling, {<<: *sibling, action: settle, body: {foundational: 1}}]
    steps: *blocked

  - name: the records state the round's count
    steps:
      - {<<: *intend, body: {<<: *body, patches: [*cure], stated: {count: "", clean: false}}, expect: refuse, by: [no-last-gate]}
      - {<<: *intend, body: {<<: *body, stated: {count: "", clean: false}}, expect: refuse, by: [count-misstated]}
      - {<<: *intend, body: {<<: *body, stated: {count: "1", clean: false}}, expect: refuse, by: [count-misstated]}

  - name: a patch is the settled cure of a finding, or a record
    steps:
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, patch: {<<: *p1, finding: v1.2}}, *records]}, expect: refuse, by: [no-cure]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, patch: {<<: *p1, finding: v9.9}}, *records]}, expect: refuse, by: [no-cure]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, patch: {<<: *p1, id: p9}}, *records]}, expect: refuse, by: [another-patch]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, patch: {<<: *p1, finding: ""}}, *records]}, expect: refuse, by: [answers-nothing]}

  - name: a finding against the model changes no page, and one that is routed or left out gets an open line
    given:
      - &triage {register: council_rounds, key: r1, action: triage, actor: tam, body: {finding: v1.1, triage: {role: second, disposition: cure, side: model, patch: *p1}}}
      - {<<: *triage, body: {finding: v1.3, triage: {role: first, disposition: route, side: english}}}
    steps:
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, sites: 0}]}, *records]}, expect: refuse, by: [model-side]}
      - {<<: *intend, body: {<<: *body, patches: [*records], opened: ["- x (v1.1)", "- y (v1.30)"]}, expect: refuse, by: [finding-dropped]}
      - {<<: *intend, body: {<<: *body, patches: [*records], opened: ["- y (v1.3)"]}, expect: refuse, by: [finding-dropped]}
      - {<<: *intend, body: {<<: *body, patches: [*records], opened: ["- x (v1.1)", "- y, v1.3."]}}

  - name: each fragment has one place of its own
    steps:
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, sites: 0, matches: 0}]}, *records]}, expect: refuse, by: [target-unresolved]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, sites: 2}]}, *records]}, expect: refuse, by: [target-unresolved]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, matches: 0}]}, *records]}, expect: refuse, by: [old-text]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, matches: 2, overlaps: true}]}, *records]}, expect: refuse, by: [old-text]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, overlaps: true}]}, *records]}, expect: refuse, by: [overlap]}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-gate, shape: ""}]}, *records]}, expect: refuse, by: [record-misshapen]}

  - name: the gate, then the diff, then the page
    steps:
      - {<<: *intend, body: {<<: *body, gate: {<<: *green, silent: it crashed}, diff: []}, expect: refuse, by: [gate-silent]}
      - {<<: *intend, body: {<<: *body, gate: {<<: *green, files: ["3", "2"]}}, expect: refuse, by: [gate-skips]}
      - {<<: *intend, body: {<<: *body, gate: {<<: *green, findings: [{text: a second, head: 1, tree: 2}]}, diff: []}, expect: refuse, by: [gate-red]}
      - {<<: *intend, body: {<<: *body, diff: [*changed, {<<: *changed, path: b.md}]}, expect: refuse, by: [diff-check]}
      - {<<: *intend, body: {<<: *body, diff: [{<<: *changed, same_mode: false}]}, expect: refuse, by: [diff-check]}
      - {<<: *intend, body: {<<: *body, diff: [{<<: *changed, blob: s3}]}, expect: refuse, by: [diff-check]}
      - {<<: *intend, body: {<<: *body, fault: no Ledger}, expect: refuse, by: [page-broken]}
      - {<<: *intend, body: {<<: *body, claims: {families: [], headings: []}}, expect: refuse, by: [intent-stamps]}

  - name: claims are gated
    steps:
      - &invariant {<<: *intend, expect: refuse, by: [claim-changed], body: &weakens {<<: *body, patches: [
          {<<: *cure, placed: [{<<: *in-rule, site: &claim {<<: *rule, family: Invariant}, declares: [*claim]}], disturbs: [*claim]}, *records]}}
      - {<<: *invariant, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, site: {<<: *rule, named_by: [Operation, Check]}}]}, *records]}}
      - {<<: *invariant, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, site: {<<: *rule, under: [Lift, INTENT, Scope]}}]}, *records]}}
      - {<<: *invariant, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, site: {<<: *rule, under: ['3. **Intent**:']}}]}, *records]}}
      - {<<: *invariant, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, site: {<<: *rule, under: ['🔒 [Intent](a.md) <a id="i"></a>']}}]}, *records]}}
      - {<<: *invariant, body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, site: {<<: *rule, under: ['What *it* is {#what}']}}]}, *records]}}
      - {<<: *invariant, body: {<<: *body, patches: [*cure, {<<: *records, placed: [*in-gate, {<<: *in-gate, site: {<<: *gate-line, name: formal}}]}]}}
      - {<<: *invariant, by: [claim-declared], body: {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, declares: [*claim]}], disturbs: [*claim]}, *records]}}
      - {<<: *invariant, by: [open-line-removed], body: {<<: *body, patches: [*cure, {<<: *records, placed: [*in-gate, {<<: *in-gate, removes: true}]}]}}
      - {<<: *invariant, by: [claim-disturbed], body: {<<: *body, patches: [{<<: *cure, disturbs: [*claim]}, *records]}}
      - {<<: *invariant, by: [claim-disturbed], body: {<<: *body, patches: [{<<: *cure, disturbs: [*gate-line]}, *records]}}
      - {<<: *intend, body: {<<: *body, patches: [{<<: *cure, disturbs: [*rule], placed: [
          {<<: *in-rule, site: {<<: *rule, kind: term, name: status, named_by: [Operation]}, declares: [*rule]}]}, *records]}}

  - name: only a ruling on this patch, in this round, by someone else, opens the gate
    given:
      - &ruling {register: council_rulings, key: r1, action: rule, actor: max, via: council, body: &admits {page: a.md, round: r1, purged: false, latest: 1, patch: *p2}}
      - {<<: *ruling, key: r2, body: {<<: *admits, round: r2, patch: *p1}}
      - {<<: *ruling, signed: false, body: {<<: *admits, patch: *p1}}
      - {<<: *ruling, actor: wes, body: {<<: *admits, patch: *p1}}
    steps:
      - *invariant
      - {<<: *ruling, body: {<<: *admits, patch: *p1}}
      - {<<: *intend, body: *weakens}

  - name: a declined patch does not land, claim or not, until the maintainer admits it after all
    given:
      - &decline {<<: *ruling, action: decline, body: {<<: *admits, patch: *p1, reason: it is meant}}
    steps:
      - {<<: *intend, expect: refuse, by: [patch-declined]}
      - &admit {<<: *ruling, body: {<<: *admits, patch: *p1}}
      - *decline
      - {<<: *intend, body: *weakens, expect: refuse, by: [patch-declined]}
      - {<<: *intend, body: {<<: *body, patches: [*records], opened: ["- x (v1.1)"]}}
      - {key: n1, action: refuse, actor: wes, via: council, body: {reason: lock-held}}
      - *admit
      - {<<: *intend, key: n2, body: *weakens}

  - name: one change answers each finding that it cures
    given:
      - {<<: *triage, body: {finding: v1.3, triage: &same {role: first, disposition: cure, side: english, patch: &p3 {<<: *p1, id: p3, finding: v1.3}}}}
    steps:
      - *intend

  - name: a change does not answer a finding whose cure goes further
    given:
      - {<<: *triage, body: {finding: v1.3, triage: {<<: *same, patch: {<<: *p3, fragments: [
          {target: Operation 1, old: a, new: b}, {target: Operation 2, old: a, new: b}]}}}}
    steps: &dropped
      - {<<: *intend, expect: refuse, by: [finding-dropped]}

  - name: nor one against the model
    given: [{<<: *triage, body: {finding: v1.3, triage: {<<: *same, side: model}}}]
    steps: *dropped

  - name: nor one that is routed
    given: [{<<: *triage, body: {finding: v1.3, triage: {<<: *same, disposition: route}}}]
    steps: *dropped

  - name: a finding of a round that was given up gets an open line
    steps:
      - {<<: *intend, body: {<<: *body, given_up: [v0.1], opened: ["- x (v0.2)"]}, expect: refuse, by: [finding-dropped]}
      - {<<: *intend, body: {<<: *body, given_up: [v0.1], opened: ["- x (v0.1)"]}}

  - name: text that readers never see changes only by a ruling
    steps:
      - {<<: *invariant, body: &unseen {<<: *body, patches: [{<<: *cure, placed: [{<<: *in-rule, unseen: true}]}, *records]}}
      - *admit
      - {<<: *intend, body: *unseen}

  - name: a ruling falls with its maintainer
    given: [*admit, &revoke {register: actors, key: max, action: revoke, actor: olga}]
    steps: [*invariant]

  - name: and with the role
    given: [*admit, {<<: *revoke, action: update, body: {roles: []}}]
    steps: [*invariant]

  - name: a maintainer who is enrolled again rules anew
    given: [*revoke, {<<: *revoke, action: enrol, body: {roles: [maintainer]}}, *admit]
    steps:
      - {<<: *intend, body: *weakens}

  - name: a decline outlasts its maintainer
    given: [*decline, *revoke]
    steps:
      - {<<: *intend, expect: refuse, by: [patch-declined]}

  - name: a ruling outlasts another change to its maintainer
    given: [*admit, {<<: *revoke, action: update, body: {roles: [maintainer, owner]}}]
    steps:
      - {<<: *intend, body: *weakens}

  - name: what the writer said as maintainer does not count
    given:
      - {<<: *revoke, key: wes, action: update, body: {roles: [maintainer]}}
      - {<<: *decline, actor: wes}
      - {<<: *revoke, key: wes, action: update, body: {roles: [writer]}}
    steps: [*intend]

excuses:
  - {mutant: "data.council.claims/revoked_since: shift last.seq > entry.seq to >=", reason: Two entries never have the same number.}
  - {mutant: "council_rounds/standing_ruling: shift ruler.last.revoke.seq > ruling.seq to >=", reason: Two entries never have the same number.}
