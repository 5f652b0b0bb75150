register: decisions
anchors:
  - &propose {key: D1, action: propose, actor: ann, body: {title: One}}
  - &accept {key: D1, action: accept, actor: bob}
  - &reject {key: D1, action: reject, actor: bob}
  - &supersede {key: D1, action: supersede, actor: ann, body: {by: D2}}
tests:
  - name: a second member accepts
    steps:
      - *propose
      - {<<: *accept, actor: ann, expect: refuse, by: [second-person]}
      - {<<: *accept, actor: Ann, expect: refuse, by: [member]}
      - *accept

  - name: only another accepted decision replaces one
    given: [*propose, *accept]
    steps:
      - &early {<<: *supersede, expect: refuse, by: [successor]}
      - {<<: *early, body: {by: D1}}
      - {<<: *propose, key: D2}
      - *early
      - {<<: *accept, key: D2}
      - *supersede
      - {<<: *supersede, expect: refuse, by: [terminal]}

  - name: a row is not dated before those that it follows
    given: [{<<: *propose, at: "2027-03-01T00:00:00Z"}]
    steps:
      - {<<: *accept, at: "2027-02-28T00:00:00Z", expect: refuse, by: [in-order]}
      - {<<: *accept, at: "2027-03-01T00:00:00Z"}

  - name: each move has its turn
    steps:
      - {<<: *accept, expect: refuse, by: [transition]}
      - {<<: *reject, expect: refuse, by: [transition]}
      - {<<: *supersede, expect: refuse, by: [transition]}
      - *propose
      - {<<: *propose, expect: refuse, by: [transition]}
      - {<<: *supersede, expect: refuse, by: [transition]}
      - *accept
      - {<<: *propose, expect: refuse, by: [transition]}
      - {<<: *accept, expect: refuse, by: [transition]}
      - {<<: *reject, expect: refuse, by: [transition]}
      - {<<: *propose, key: D2}
      - {<<: *reject, key: D2}
      - {<<: *accept, key: D2, expect: refuse, by: [terminal]}
