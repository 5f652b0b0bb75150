policies: policies/renamed
register: orders
roles: {olga: [owner]}
tests:
  - name: an earlier name is refused, and is told the new one
    steps: [{key: o1, action: place, actor: ann, expect: refuse, by: [action], message: it is now named create}]

  - name: a decree on an earlier name stops the action
    decrees: [{name: stop, effect: refuse, action: place}]
    steps:
      - {key: o1, action: create, actor: ann, expect: refuse, by: [stop]}
      - {key: o1, action: note, actor: ann}

  - name: so does a decree on the digest that the content had under that name
    decrees: [{name: stop, effect: refuse, key: o1, digest: c3a299fe9d93b5096c6d1b737fc099fd2ce53aa743727a3469c2b670bf110c82}]
    steps:
      - {key: o1, action: create, actor: ann, expect: refuse, by: [stop]}
      - {key: o1, action: create, actor: bob}

  - name: only Writ takes an action that is due, and nobody takes its name
    steps:
      - {key: o1, action: create, actor: writ, expect: refuse, by: [signature], message: Writ's own}
      - {key: o1, action: create, actor: writ, signed: true, expect: refuse, by: [signature]}
      - {register: actors, key: writ, action: enrol, actor: olga, body: {keys: [ssh-ed25519 AAAA], roles: [], attributes: {}}, expect: refuse, by: [reserved-name]}
      - {key: o1, action: create, actor: ann}
      - {key: o1, action: lapse, actor: ann, expect: refuse, by: [via], message: when it is due}
      - register: decrees
        key: stay
        action: issue
        actor: olga
        body: {effect: refuse, reason: none, author: olga, rung: owner, action: lapse}
        expect: refuse
        by: [decree-scope]
        message: no action lapse that anyone but Writ takes
      - {key: o1, action: note, actor: ann, at: +1h, state: lapsed}
