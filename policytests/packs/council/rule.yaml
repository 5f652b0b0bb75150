use: [council]
register: council_rulings
facts: [fixtures/frozen.yaml]
roles: {wes: [writer], max: [maintainer], mix: [maintainer, writer], val: [verifier], tam: [triager]}
tests:
  - name: the maintainer rules on a page, or on a patch in a round
    steps:
      - &page {key: "page:a.md", action: rule, actor: max, via: council, body: &alone {page: a.md, round: "", purged: false, latest: 1}}
      - &patch {<<: *page, key: r1, body: &admits {<<: *alone, round: r1,
          patch: &p1 {id: p1, finding: v1.1, fragments: [{target: Invariant 1, old: a, new: b}]}}}
      - {<<: *patch, actor: wes, expect: refuse, by: [maintainer]}
      - {<<: *patch, actor: mix, expect: refuse, by: [maintainer-writes]}
      - {key: r1, action: rule, actor: max, body: *admits, expect: refuse, by: [via]}

  - name: the maintainer declines a patch, and says why
    steps:
      - &decline {<<: *patch, action: decline, body: &declines {<<: *admits, reason: it is meant}}
      - {<<: *decline, body: {<<: *declines, reason: " "}, expect: refuse, by: [decline-unexplained]}
      - {<<: *decline, key: "page:a.md", body: {<<: *declines, round: ""}, expect: refuse, by: [ruling-incomplete]}
      - {<<: *decline, actor: wes, expect: refuse, by: [maintainer]}
      - {key: r1, action: decline, actor: max, body: *declines, expect: refuse, by: [via]}

  - name: each refusal answers ahead of the maintainer's credential
    steps:
      - {<<: *page, actor: wes, body: {<<: *alone, page: ""}, expect: refuse, by: [ruling-incomplete]}
      - {<<: *page, actor: wes, body: {<<: *alone, round: r1}, expect: refuse, by: [ruling-incomplete]}
      - {<<: *page, actor: wes, body: {<<: *admits, round: ""}, expect: refuse, by: [ruling-incomplete]}
      - {<<: *patch, actor: wes, body: {<<: *admits, patch: {<<: *p1, fragments: []}}, expect: refuse, by: [ruled-patch-incomplete]}
      - {<<: *patch, actor: wes, body: {<<: *admits, patch: {<<: *p1, id: 7}}, expect: refuse, by: [ruled-patch-incomplete]}
      - {<<: *patch, actor: wes, body: {<<: *admits, patch: {<<: *p1, fragments: [7]}}, expect: refuse, by: [ruled-patch-incomplete]}
      - {<<: *patch, actor: wes, body: {<<: *admits, patch: {<<: *p1, fragments: 7}}, expect: refuse, by: [ruled-patch-incomplete]}
      - {<<: *patch, actor: wes, body: {<<: *admits, round: r9, purged: true}, expect: refuse, by: [ruled-round-purged]}
      - {<<: *patch, actor: wes, body: {<<: *admits, round: r9}, expect: refuse, by: [ruled-round-unknown]}
      - {<<: *patch, actor: wes, body: {<<: *admits, page: b.md}, expect: refuse, by: [another-page]}
      - {<<: *page, actor: wes, body: {<<: *alone, page: b.md}, expect: refuse, by: [no-round-yet]}

  - name: a ruling is filed where it is looked for, with the page's latest round
    steps:
      - {<<: *page, body: {<<: *alone, latest: 2}, expect: refuse, by: [ruling-stamps]}
      - {<<: *page, key: r1, expect: refuse, by: [ruling-stamps]}
      - {<<: *patch, key: "page:a.md", expect: refuse, by: [ruling-stamps]}

  - name: the council escalates, and of patches only those that need a ruling
    steps:
      - &escalate {register: council_escalations, key: r1, action: escalate, actor: val, via: council,
          body: &malformed {cause: malformed, page: a.md, ordinal: 1, round: r1, detail: no model, patches: []}}
      - {<<: *escalate, actor: tam, expect: refuse, by: [escalator]}
      - {register: council_escalations, key: r1, action: escalate, actor: val, body: *malformed, expect: refuse, by: [via]}
      - &gated {<<: *escalate, actor: wes, body: {<<: *malformed, cause: gated, patches: [{patch: *p1, disturbs: [], placed: [
          {site: {kind: rule, name: Invariant 1, family: Invariant, under: [], named_by: []}, declares: [], removes: false}]}]}}
      - *patch
      - {<<: *gated, expect: refuse, by: [nothing-gated]}
