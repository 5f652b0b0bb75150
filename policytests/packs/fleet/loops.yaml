register: tasks
use: [fleet]
roles: {olga: [operator], max: [maintainer], owen: [owner], rita: [reviewer]}
tests:
  - name: arming and disbanding take a signed operator
    steps:
      - {register: loops, key: l, action: disband, actor: olga, expect: refuse, by: [transition]}
      - {register: loops, key: l, action: arm, actor: bot, body: &two {cap: 2, project: null, lease_seconds: null}, expect: refuse, by: [operator-only]}
      - {register: loops, key: l, action: arm, actor: rita, body: *two, expect: refuse, by: [operator-only]}
      - {register: loops, key: l, action: arm, actor: olga, body: {cap: 0, project: null, lease_seconds: null}, expect: refuse, by: [schema]}
      - &arm {register: loops, key: l, action: arm, actor: olga, body: *two}
      - {register: loops, key: l, action: arm, actor: max, body: *two}
      - {register: loops, key: l, action: disband, actor: bot, expect: refuse, by: [operator-only]}
      - {register: loops, key: l, action: disband, actor: owen}
      - {register: loops, key: l, action: disband, actor: owen, expect: refuse, by: [transition]}
      - {register: loops, key: l, action: spawn, actor: f, via: fleet, body: {task: a, agent: x}, expect: refuse, by: [transition]}

  - name: only the adapter writes a move, and only for an armed loop
    steps:
      - {register: loops, key: l, action: spawn, actor: f, via: fleet, body: &move {task: a, agent: x}, expect: refuse, by: [transition]}
      - {register: loops, key: l, action: reap, actor: f, via: fleet, body: *move, expect: refuse, by: [transition]}
      - *arm
      - {register: loops, key: l, action: spawn, actor: f, body: *move, expect: refuse, by: [via]}
      - {register: loops, key: l, action: reap, actor: f, body: *move, expect: refuse, by: [via]}
      - {register: loops, key: l, action: spawn, actor: f, via: fleet, expect: refuse, by: [schema]}
      - {register: loops, key: l, action: reap, actor: f, via: fleet, expect: refuse, by: [schema]}
      - {register: loops, key: l, action: spawn, actor: f, via: fleet, body: *move}
      - {register: loops, key: l, action: reap, actor: f, via: fleet, body: *move}

  - name: nothing is spawned unless the loop is armed
    given:
      - &a {key: a, action: create, actor: ann, body: {title: A}}
      - &b {key: b, action: create, actor: ann, body: {title: B}}
    steps:
      - {key: a, action: spawn, actor: x, via: fleet, body: &l {loop: l}, expect: refuse, by: [armed]}
      - *arm
      - {key: a, action: spawn, actor: x, body: *l, expect: refuse, by: [via]}
      - {key: a, action: spawn, actor: x, via: fleet, expect: refuse, by: [schema]}
      - &spawn {key: a, action: spawn, actor: x, via: fleet, body: *l}
      - {key: a, action: spawn, actor: y, via: fleet, body: *l, expect: refuse, by: [transition]}
      - {key: a, action: claim, actor: y, expect: refuse, by: [transition]}
      - {key: a, action: create, actor: y, body: {title: A}, expect: refuse, by: [transition]}
      - {key: absent, action: spawn, actor: y, via: fleet, body: *l, expect: refuse, by: [transition]}
      - {key: absent, action: reap, actor: f, via: fleet, expect: refuse, by: [transition]}
      - {register: loops, key: l, action: disband, actor: olga}
      - {key: b, action: spawn, actor: y, via: fleet, body: *l, expect: refuse, by: [armed]}

  - name: the cap counts what this loop holds now
    given:
      - *a
      - *b
      - {key: c, action: create, actor: ann, body: {title: C}}
      - {key: d, action: create, actor: ann, body: {title: D}}
      - {key: d, action: claim, actor: ann}
      - *arm
    steps:
      - *spawn
      - {key: b, action: spawn, actor: y, via: fleet, body: *l}
      - {key: c, action: spawn, actor: z, via: fleet, body: *l, expect: refuse, by: [cap]}
      - {key: a, action: comment, actor: ann, body: {text: go on}}
      - {key: a, action: update, actor: ann, body: {priority: 1}}
      - {key: a, action: close, actor: y, expect: refuse, by: [holder-closes]}
      - {key: a, action: close, actor: x}
      - {key: c, action: spawn, actor: z, via: fleet, body: *l}
      - {key: b, action: release, actor: olga}
      - {key: b, action: spawn, actor: w, via: fleet, body: *l}

  - name: the ceiling binds the next spawn once spend has reached it
    settings: {fleet: {ceiling: 0.3}}
    given: [*a, *b, *arm]
    steps:
      - &start {register: agents, key: x, action: start, actor: x}
      - {register: agents, key: x, action: spend, actor: x, body: {amount: 0.1}}
      - *spawn
      - {register: agents, key: x, action: spend, actor: x, body: {amount: 0.2}}
      - {key: b, action: spawn, actor: y, via: fleet, body: *l, expect: refuse, by: [ceiling]}
      - {key: b, action: claim, actor: ann}

  - name: required confinement refuses a spawn without a sandbox
    settings: {fleet: {confinement: required}}
    given: [*a, *arm]
    steps:
      - {key: a, action: spawn, actor: x, via: fleet, body: *l, expect: refuse, by: [confinement]}

  - name: required confinement allows a spawn in a sandbox
    settings: {fleet: {confinement: required, sandbox: [jail]}}
    given: [*a, *arm]
    steps: [*spawn]

  - name: a blocked task, a gated one and another project's are not the loop's work
    given:
      - *a
      - {key: b, action: create, actor: ann, body: {title: B, project: web, blockers: [{id: a, on: claim}]}}
      - {key: c, action: create, actor: ann, body: {title: C, project: web, blockers: [{id: a, on: close}]}}
      - {register: loops, key: l, action: arm, actor: olga, body: {cap: 2, project: web, lease_seconds: null}}
    steps:
      - {key: a, action: spawn, actor: x, via: fleet, body: *l, expect: refuse, by: [own-project]}
      - {key: b, action: spawn, actor: x, via: fleet, body: *l, expect: refuse, by: [blocked]}
      - {key: c, action: spawn, actor: x, via: fleet, body: *l, expect: refuse, by: [ungated]}
      - {key: a, action: claim, actor: ann}
      - {key: a, action: close, actor: ann}
      - {key: c, action: spawn, actor: x, via: fleet, body: *l}

  - name: a reap waits until the whole descent has been quiet for the lease
    given:
      - {<<: *a, at: &t0 "2027-01-01T00:00:00Z"}
      - &leased {register: loops, key: l, action: arm, actor: olga, at: *t0, body: {cap: 2, project: null, lease_seconds: 600}}
    steps:
      - {key: a, action: reap, actor: f, via: fleet, at: *t0, expect: refuse, by: [transition]}
      - {<<: *spawn, at: *t0}
      - {key: a, action: reap, actor: f, via: fleet, at: *t0, expect: refuse, by: [never-live]}
      - {<<: *start, at: *t0}
      - {register: agents, key: x/kid, action: start, actor: x, at: *t0}
      - {key: a, action: reap, actor: f, via: fleet, at: &t1 "2027-01-02T00:00:00Z", expect: refuse, by: [never-live]}
      - {register: agents, key: x, action: stop, actor: x, at: *t1}
      - {key: a, action: reap, actor: f, via: fleet, at: &t2 "2027-01-03T00:00:00Z", expect: refuse, by: [never-live]}
      - {register: agents, key: x/kid, action: stop, actor: x/kid, at: *t2}
      - {key: a, action: reap, actor: f, via: fleet, at: &t3 "2027-01-03T00:09:59Z", expect: refuse, by: [lease]}
      - {register: agents, key: x, action: seen, actor: olga, at: *t3}
      - {register: agents, key: x, action: mail, actor: olga, at: *t3, body: {text: still there}}
      - {key: a, action: reap, actor: f, at: &t4 "2027-01-03T00:10:00Z", expect: refuse, by: [via]}
      - {key: a, action: reap, actor: f, via: fleet, at: *t4}
      - {key: a, action: spawn, actor: y, via: fleet, body: *l, at: *t4, expect: refuse, by: [not-reaped]}
      - {key: a, action: update, actor: ann, body: {priority: 1}, at: *t4}
      - {key: a, action: spawn, actor: y, via: fleet, body: *l, at: *t4}

  - name: an agent that ended without a word has been quiet since it last wrote
    given:
      - {<<: *a, at: *t0}
      - *leased
      - {<<: *spawn, at: *t0}
      - {<<: *start, at: *t0}
    steps:
      - {register: agents, key: x, action: stop, actor: f, via: fleet, at: *t3, body: {quiet_since: *t2}}
      - {key: a, action: reap, actor: f, via: fleet, at: *t3, expect: refuse, by: [lease]}
      - {key: a, action: reap, actor: f, via: fleet, at: *t4}

  - name: an update from before a reap does not offer the task again
    given:
      - *a
      - *arm
      - {key: a, action: update, actor: ann, body: {priority: 1}}
      - *spawn
      - {key: a, action: reap, actor: f, via: fleet}
    steps:
      - {key: a, action: spawn, actor: y, via: fleet, body: *l, expect: refuse, by: [not-reaped]}
      - {key: a, action: claim, actor: ann}
      - {key: a, action: reap, actor: f, via: fleet, expect: refuse, by: [transition]}
      - {key: a, action: spawn, actor: y, via: fleet, body: *l, expect: refuse, by: [transition]}

  - name: no lease reaps nothing, and neither does a disbanded loop
    given:
      - {<<: *a, at: *t0}
      - *leased
      - {<<: *spawn, at: *t0}
      - {<<: *start, at: *t0}
      - {register: agents, key: x, action: stop, actor: x, at: *t0}
    steps:
      - {<<: *arm, at: *t1}
      - {key: a, action: reap, actor: f, via: fleet, at: *t1, expect: refuse, by: [lease]}
      - {register: loops, key: l, action: disband, actor: olga, at: *t1}
      - {key: a, action: reap, actor: f, via: fleet, at: *t1, expect: refuse, by: [armed]}
