register: tasks
tests:
  - name: only the claimant releases or closes
    steps:
      - {key: t1, action: create, actor: ann, body: {title: Write the docs}}
      - {key: t1, action: claim, actor: ann}
      - {key: t1, action: release, actor: bob, expect: refuse, by: [claimant-only]}
      - {key: t1, action: close, actor: bob, expect: refuse, by: [claimant-only]}
      - {key: t1, action: release, actor: ann}
      - {key: t1, action: claim, actor: bob}
      - {key: t1, action: close, actor: bob}
      - {key: t1, action: claim, actor: ann, expect: refuse, by: [terminal]}

  - name: each move has its turn
    steps:
      - {key: t1, action: claim, actor: ann, expect: refuse, by: [transition]}
      - {key: t1, action: release, actor: ann, expect: refuse, by: [transition]}
      - {key: t1, action: close, actor: ann, expect: refuse, by: [transition]}
      - {key: t1, action: create, actor: ann}
      - {key: t1, action: create, actor: ann, expect: refuse, by: [transition]}
      - {key: t1, action: release, actor: ann, expect: refuse, by: [transition]}
      - {key: t1, action: close, actor: ann, expect: refuse, by: [transition]}
      - {key: t1, action: claim, actor: ann}
      - {key: t1, action: claim, actor: bob, expect: refuse, by: [transition]}
      - {key: t1, action: create, actor: bob, expect: refuse, by: [transition]}
