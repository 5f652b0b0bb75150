register: tasks
use: [fleet]
roles: {olga: [operator], rita: [reviewer]}
excuses:
  - mutant: "tasks/not-given-back: shift record.last.?update.?seq.orValue(0) > record.last.release.seq to >="
    reason: Two entries never have the same seq.
tests:
  - name: a loop's agent claims and changes only its own tasks
    given:
      - &a {key: a, action: create, actor: ann, body: {title: A}}
      - &review {key: review, action: create, actor: ann, body: {title: Review}}
      - &arm {register: loops, key: l, action: arm, actor: olga, body: {cap: 2, project: null, lease_seconds: null}}
      - &spawn {key: a, action: spawn, actor: a.1, via: fleet, body: {loop: l}}
      - &start {register: agents, key: a.1, action: start, actor: a.1, body: {task: a}}
      - &bob {register: agents, key: bob, action: start, actor: bob}
    steps:
      - {key: review, action: claim, actor: a.1, expect: refuse, by: [own-work]}
      - {key: review, action: claim, actor: a.1/kid, expect: refuse, by: [own-work]}
      - {key: review, action: claim, actor: bob}
      - {key: review, action: update, actor: a.1, body: {title: None}, expect: refuse, by: [own-work]}
      - {key: review, action: comment, actor: a.1, body: {text: Ready}}
      - {key: a, action: update, actor: a.1/kid, body: {priority: 1}}
      - {key: part, action: create, actor: a.1, body: {title: Part}}
      - {key: part, action: claim, actor: a.1/kid}
      - &back {key: a, action: release, actor: a.1}
      - {key: a, action: claim, actor: a.1, expect: refuse, by: [own-work]}

  - name: a loop's agent reports only on its own line
    given: [*start, *bob]
    steps:
      - &other {register: agents, key: bob, action: stop, actor: a.1, expect: refuse, by: [own-line]}
      - {<<: *other, action: notify, actor: a.1/kid}
      - {<<: *other, action: budget}
      - {<<: *other, action: conflicted}
      - {<<: *other, action: seen}
      - {<<: *other, action: spend, body: {amount: 1}}
      - {register: agents, key: bob, action: stop, actor: bob}
      - {<<: *other, action: start}
      - {<<: *other, action: abandon}
      - {register: agents, key: bob, action: mail, actor: a.1, body: {text: hi}}
      - {register: agents, key: a.1/kid, action: start, actor: a.1}
      - {register: agents, key: a.1, action: spend, actor: a.1, body: {amount: 1.0e+308}, expect: refuse, by: [schema]}

  - name: only an operator lets loops go on after spend that was not counted
    given: [*start, {register: agents, key: a.1, action: meter, actor: f, via: fleet, body: {amount: 0, uncounted: true}}]
    steps:
      - {register: agents, key: a.1, action: seen, actor: rita, expect: refuse, by: [operator-counts, answers-for]}
      - {register: agents, key: a.1, action: seen, actor: olga}
      - {register: agents, key: x, action: start, actor: bob}
      - {register: agents, key: x, action: seen, actor: bob}

  - name: only its own line, whoever started it and an operator speak for an agent
    given: [*start, *bob, {register: agents, key: a.1/kid, action: start, actor: a.1}]
    steps:
      - &stranger {register: agents, key: a.1, action: stop, actor: bob, expect: refuse, by: [answers-for]}
      - {<<: *stranger, key: a.1/kid}
      - {register: agents, key: a.1/kid, action: stop, actor: fleet, via: fleet}
      - {register: agents, key: a.1, action: exit, actor: fleet, via: fleet, body: {outcome: failed}}
      - {<<: *stranger, action: seen}
      - {<<: *stranger, action: seen, via: fleet}
      - {<<: *stranger, action: seen, actor: rita}
      - {<<: *stranger, action: start}
      - {<<: *stranger, action: start, key: a.1/other}
      - {<<: *stranger, action: abandon}
      - {<<: *stranger, action: spend, body: {amount: 1}}
      - {register: agents, key: a.1, action: notify, actor: bob}
      - {register: agents, key: a.1/kid, action: seen, actor: a.1}
      - {register: agents, key: a.1, action: abandon, actor: olga}
      - {register: agents, key: x, action: start, actor: runner}
      - {register: agents, key: x/kid, action: start, actor: runner}
      - {register: agents, key: x, action: spend, actor: runner, body: {amount: 1}}
      - {register: agents, key: x, action: spend, actor: x, body: {amount: 1}}
      - {<<: *stranger, key: x, action: spend, body: {amount: 1}}

  - name: whoever holds another's task does not drop its blockers alone
    given: [*review, &gated {<<: *a, body: {title: A, blockers: [&waits {id: review, on: close}]}}, {key: a, action: claim, actor: bob}]
    steps:
      - &drop {key: a, action: update, actor: bob, body: {blockers: []}, expect: hold, by: [kept-blockers]}
      - {<<: *drop, actor: bob/kid, body: {blockers: [{id: review, on: claim}]}}
      - {key: a, action: update, actor: bob, body: {priority: 1}}
      - {key: a, action: update, actor: bob, body: {blockers: [*waits]}}
      - {key: a, action: release, actor: bob}
      - *drop
      - {key: a, action: update, actor: cy, body: {blockers: []}}

  - name: nor one that is closed, whose work must still be merged
    given: [*review, *gated, {key: review, action: claim, actor: cy}, {key: review, action: close, actor: cy}, {key: a, action: claim, actor: bob}]
    steps: [*drop]

  - name: whoever wrote the task may let that through
    given: [*review, {<<: *gated, actor: olga}, {key: a, action: claim, actor: bob}]
    steps:
      - *drop
      - {answer: pass, actor: olga}
      - {key: a, action: update, actor: bob, body: {blockers: []}}

  - name: its creator or an operator does
    given: [*review, *gated, {key: a, action: claim, actor: ann}]
    steps:
      - {key: a, action: update, actor: ann, body: {blockers: []}}
      - {key: a, action: update, actor: ann, body: {blockers: [*waits]}}
      - {key: a, action: release, actor: ann}
      - {key: a, action: claim, actor: olga}
      - {key: a, action: update, actor: olga, body: {blockers: []}}

  - name: a task that its agent gave back waits for an update
    given: [*a, *arm, *spawn, *start, *back]
    steps:
      - {<<: *spawn, actor: a.2, expect: refuse, by: [not-given-back]}
      - {key: a, action: update, actor: ann, body: {priority: 1}}
      - {<<: *spawn, actor: a.2}
      - {key: a, action: release, actor: olga}
      - {<<: *spawn, actor: a.3}

  - name: one that the ceiling gave back does not
    given: [*a, *arm, *spawn, *start, *back, {register: agents, key: a.1, action: exit, actor: f, via: fleet, body: {outcome: ceiling}}]
    steps:
      - {<<: *spawn, actor: a.2}
