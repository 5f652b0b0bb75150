policies: policies/readers
register: decrees
roles: {olga: [owner], hal: [maintainer, hr], mia: [maintainer]}
anchors:
  - &issue {key: d, action: issue, actor: hal, body: &hold {effect: hold, reason: why, author: hal, rung: maintainer}}
  - &repeal {key: d, action: repeal, actor: mia}
  - &closed {<<: *repeal, expect: refuse, by: [decree-readers]}
tests:
  - name: only its readers repeal a decree about a closed register, or lift it by name
    given: [{<<: *issue, body: {<<: *hold, register: pay}}]
    steps:
      - *closed
      - {key: e, action: issue, actor: mia, body: {<<: *hold, author: mia, effect: pass, lifts: [d]}, expect: refuse, by: [decree-readers]}
      - {key: e, action: issue, actor: hal, body: {<<: *hold, effect: pass, lifts: [d]}}
      - {<<: *repeal, actor: olga}

  - name: an action or a rule that only closed registers have closes a decree too
    steps:
      - {<<: *issue, body: {<<: *hold, action: set}}
      - *closed
      - {<<: *issue, key: e, body: {<<: *hold, rule: large}}
      - {<<: *closed, key: e}
      - {<<: *issue, key: f, body: {<<: *hold, effect: pass, lifts: [large]}}
      - {<<: *closed, key: f}

  - name: an open decree is anyone's to repeal, and so is one's own
    steps:
      - {<<: *issue, body: {<<: *hold, action: note}}
      - *repeal
      - {<<: *issue, key: e, body: {<<: *hold, register: memos}}
      - {<<: *repeal, key: e}
      - {key: f, action: issue, actor: mia, body: {<<: *hold, author: mia, register: pay}}
      - {<<: *repeal, key: f}
