register: tasks
tests:
  - name: tasks are taken in order, and closed by their claimant
    steps:
      - {key: api, action: create, actor: ann}
      - {key: docs, action: create, actor: ann, body: {after: [api]}}
      - {key: docs, action: claim, actor: bob, expect: refuse, by: [in-order]}
      - {key: api, action: claim, actor: ann}
      - {key: api, action: close, actor: bob, expect: refuse, by: [claimant-only]}
      - {key: api, action: close, actor: ann}
      - {key: docs, action: claim, actor: bob}
