register: tasks
use: [fleet]
roles: {olga: [operator], max: [maintainer], owen: [owner], rita: [reviewer]}
excuses:
  - mutant: "data.fleet/nodes: drop the rule"
    reason: The branch after it reads every linked task, and gives the same answer more slowly.
  - mutant: 'tasks/linked: drop record.state != "closed"'
    reason: A closed task adds no edge to the graph; leaving it out only saves reading it.
  - mutant: "tasks/linked: drop has(record.fields.parent) || record.fields.?blockers.orValue([]) != []"
    reason: A task without links adds no edge to the graph; leaving it out only saves reading it.
  - mutant: "tasks/no-cycle: drop links != []"
    reason: An update without links closes no cycle; the guard only saves compiling the Rego.
  - mutant: "tasks/no-cycle: drop facts.tasks.index.blocker_of[input.key] + facts.tasks.index.child_of[input.key] != []"
    reason: No path leads to a task that nothing names; the guard only saves reading the graph.
  - mutant: "tasks/not-reaped: shift record.last.update.seq > record.last.reap.seq to >="
    reason: Two entries never have the same seq.
tests:
  - name: a task is claimed once, and closed by its holder alone
    steps:
      - &a {key: a, action: create, actor: ann, body: {title: A}}
      - {key: a, action: create, actor: ann, body: {title: A}, expect: refuse, by: [transition]}
      - {key: a, action: close, actor: ann, expect: refuse, by: [transition]}
      - {key: a, action: release, actor: ann, expect: refuse, by: [transition]}
      - {key: a, action: claim, actor: ann}
      - {key: a, action: claim, actor: bob, expect: refuse, by: [transition]}
      - {key: a, action: create, actor: bob, body: {title: A}, expect: refuse, by: [transition]}
      - {key: a, action: update, actor: bob, body: {priority: 1}}
      - {key: a, action: comment, actor: bob, body: {text: soon}}
      - {key: a, action: close, actor: bob, expect: refuse, by: [holder-closes]}
      - {key: a, action: close, actor: olga, expect: refuse, by: [holder-closes]}
      - {key: a, action: close, actor: ann}
      - {key: a, action: update, actor: ann, body: {priority: 2}, expect: refuse, by: [terminal]}

  - name: a task that does not exist takes nothing but its creation
    steps:
      - {key: a, action: update, actor: ann, body: {priority: 1}, expect: refuse, by: [transition]}
      - {key: a, action: comment, actor: ann, body: {text: hello}, expect: refuse, by: [transition]}
      - {key: a, action: claim, actor: ann, expect: refuse, by: [transition]}
      - {key: a, action: release, actor: ann, expect: refuse, by: [transition]}
      - {key: a, action: close, actor: ann, expect: refuse, by: [transition]}
      - {key: a, action: create, actor: ann, expect: refuse, by: [schema]}
      - *a
      - {key: a, action: comment, actor: ann, body: {text: hello}}
      - {key: a, action: comment, actor: ann, body: {blockers: []}, expect: refuse, by: [schema]}
      - {key: a, action: update, actor: ann, body: {blockers: [{id: a, on: merge}]}, expect: refuse, by: [schema]}

  - name: an id is safe in a command and in an agent's name
    steps:
      - {key: bl-9c01.a_b, action: create, actor: ann, body: {title: A}}
      - {key: a b, action: create, actor: ann, body: {title: A}, expect: refuse, by: [task-id]}
      - {key: a.lock, action: create, actor: ann, body: {title: A}, expect: refuse, by: [task-id]}
      - {key: a..b, action: create, actor: ann, body: {title: A}, expect: refuse, by: [task-id]}
      - {key: a., action: create, actor: ann, body: {title: A}, expect: refuse, by: [task-id]}
      - {key: a.locks, action: create, actor: ann, body: {title: A}}
      - {key: -a, action: create, actor: ann, body: {title: A}, expect: refuse, by: [task-id]}

  - name: a claim is released by its holder or by someone on the ladder
    given: [*a]
    steps:
      - &claim {key: a, action: claim, actor: ann}
      - {key: a, action: release, actor: bob, expect: refuse, by: [holder-releases]}
      - {key: a, action: release, actor: rita, expect: refuse, by: [holder-releases]}
      - {key: a, action: release, actor: ann}
      - *claim
      - {key: a, action: release, actor: olga}
      - *claim
      - {key: a, action: release, actor: max}
      - *claim
      - {key: a, action: release, actor: owen}

  - name: a blocker stops its own verb until its task is closed
    given: [*a]
    steps:
      - {key: b, action: create, actor: ann, body: {title: B, blockers: [{id: a, on: claim}]}}
      - {key: c, action: create, actor: ann, body: {title: C, blockers: [{id: a, on: close}]}}
      - {key: b, action: claim, actor: bob, expect: refuse, by: [blocked]}
      - {key: c, action: claim, actor: bob}
      - {key: c, action: close, actor: bob, expect: refuse, by: [blocked]}
      - *claim
      - {key: b, action: claim, actor: bob, expect: refuse, by: [blocked]}
      - {key: a, action: close, actor: ann}
      - {key: b, action: claim, actor: bob}
      - {key: c, action: close, actor: bob}

  - name: a link names a task that exists
    given: [*a]
    steps:
      - {key: b, action: create, actor: ann, body: {title: B, parent: typo}, expect: refuse, by: [known-task]}
      - {key: b, action: create, actor: ann, body: {title: B, blockers: [{id: b, on: claim}]}, expect: refuse, by: [known-task]}
      - {key: a, action: update, actor: ann, body: {blockers: [{id: typo, on: close}]}, expect: refuse, by: [known-task]}
      - {key: a, action: update, actor: ann, body: {parent: null}}

  - name: blockers make no cycle
    given:
      - *a
      - {key: b, action: create, actor: ann, body: {title: B, blockers: [{id: a, on: claim}]}}
      - {key: c, action: create, actor: ann, body: {title: C, blockers: [{id: b, on: close}]}}
      - {key: d, action: create, actor: ann, body: {title: D}}
    steps:
      - {key: d, action: update, actor: ann, body: {blockers: [{id: d, on: claim}]}, expect: refuse, by: [no-cycle]}
      - {key: a, action: update, actor: ann, body: {blockers: [{id: typo, on: claim}]}, expect: refuse, by: [known-task]}
      - {key: a, action: update, actor: ann, body: {blockers: [{id: c, on: close}]}, expect: refuse, by: [no-cycle]}
      - {key: a, action: update, actor: ann, body: {blockers: [{id: d, on: claim}]}}
      - {key: b, action: update, actor: ann, body: {blockers: []}}
      - {key: a, action: update, actor: ann, body: {blockers: [{id: c, on: close}]}}

  - name: a long chain makes no cycle either
    facts: [fixtures/chains.jsonl]
    steps:
      - {key: b0, action: update, actor: ann, body: {blockers: [{id: b19, on: claim}]}, expect: refuse, by: [no-cycle]}
      - {key: p0, action: update, actor: ann, body: {parent: p19}, expect: refuse, by: [no-cycle]}
      - {key: p0, action: update, actor: ann, body: {blockers: [{id: b19, on: claim}]}}

  - name: a closed task is no part of a cycle
    given:
      - *a
      - {key: b, action: create, actor: ann, body: {title: B}}
      - {key: b, action: claim, actor: ann}
      - {key: b, action: update, actor: ann, body: {parent: a, blockers: [{id: a, on: claim}]}}
      - {key: c, action: create, actor: ann, body: {title: C, blockers: [{id: a, on: claim}]}}
    steps:
      - {key: b, action: close, actor: ann}
      - {key: a, action: update, actor: ann, body: {parent: b, blockers: [{id: b, on: claim}]}}

  - name: parents make no cycle, and an epic may wait for its children
    given:
      - *a
      - {key: b, action: create, actor: ann, body: {title: B, parent: a}}
      - {key: c, action: create, actor: ann, body: {title: C, parent: b}}
      - {key: d, action: create, actor: ann, body: {title: D}}
    steps:
      - {key: a, action: update, actor: ann, body: {parent: c}, expect: refuse, by: [no-cycle]}
      - {key: d, action: update, actor: ann, body: {parent: d}, expect: refuse, by: [no-cycle]}
      - {key: a, action: update, actor: ann, body: {parent: d, blockers: [{id: c, on: close}]}}
