register: tasks
use: [fleet]
roles: {olga: [operator]}
tests:
  - name: a task closes only on the commit that the gate has passed on
    settings: &gated {fleet: {gate: &gate [sh, ./ci/check.sh]}}
    given:
      - &a {key: a, action: create, actor: ann, body: {title: A}}
      - &claim {key: a, action: claim, actor: x}
    steps:
      - {key: a, action: close, actor: x, expect: refuse, by: [gate-observed]}
      - {key: a, action: close, actor: x, body: &c1 {commit: c1, uncommitted: []}, expect: refuse, by: [gate-observed]}
      - {key: a, action: close, actor: x, via: fleet, body: *c1, expect: refuse, by: [gate-run]}
      - {key: a, action: check, actor: x, expect: refuse, by: [via], body: &passed {check: &seen {
          commit: c1, command: *gate, status: 0, changed: [main.c, check.sh, xci/check.sh], by_keeper: false}}}
      - {key: a, action: update, actor: x, body: *passed, expect: refuse, by: [schema]}
      - {key: a, action: check, actor: x, via: fleet, expect: refuse, by: [schema]}
      - &check {key: a, action: check, actor: x, via: fleet, body: {check: {<<: *seen, status: 1}}}
      - {key: a, action: close, actor: x, via: fleet, body: *c1, expect: refuse, by: [gate]}
      - {<<: *check, body: {check: {<<: *seen, command: ["true"]}}}
      - {key: a, action: close, actor: x, via: fleet, body: *c1, expect: refuse, by: [gate-run]}
      - &pass {<<: *check, body: *passed}
      - {key: a, action: close, actor: x, via: fleet, body: {commit: c2, uncommitted: []}, expect: refuse, by: [gate-run]}
      - {key: a, action: close, actor: x, via: fleet, body: {commit: c1, uncommitted: [main.c]}, expect: refuse, by: [gate-committed]}
      - &close {key: a, action: close, actor: x, via: fleet, body: *c1}

  - name: only the adapter observes, and only a task that exists
    steps:
      - {<<: *pass, expect: refuse, by: [transition]}
      - &deliver {key: a, action: deliver, actor: x, via: fleet, expect: refuse, by: [transition]}
      - &prepare {key: a, action: prepare, actor: f, via: fleet, body: {base: c0}, expect: refuse, by: [transition]}
      - *a
      - *pass
      - *deliver
      - *prepare
      - *claim
      - *deliver
      - *prepare
      - {key: a, action: release, actor: x}
      - &arm {register: loops, key: l, action: arm, actor: olga, body: {cap: 2, project: null, lease_seconds: null}}
      - &spawn {key: a, action: spawn, actor: x, via: fleet, body: {loop: l}}
      - {key: a, action: deliver, actor: x, expect: refuse, by: [via]}
      - {key: a, action: deliver, actor: x, via: fleet}
      - {key: a, action: prepare, actor: x, body: {base: c0}, expect: refuse, by: [via]}
      - {key: a, action: prepare, actor: f, via: fleet, expect: refuse, by: [schema]}
      - {key: a, action: prepare, actor: f, via: fleet, body: {base: c0}}

  - name: a loop's agent cannot run the gate for itself, even after it claims the task by hand
    settings: *gated
    given: [*a, *arm, *spawn, *pass]
    steps:
      - &unkept {<<: *close, expect: refuse, by: [gate-keeper]}
      - {key: a, action: release, actor: x}
      - *claim
      - *unkept
      - {<<: *check, body: {check: {<<: *seen, by_keeper: true}}}
      - *close

  - name: someone who signs takes a loop's task over, and runs the gate anew
    settings: *gated
    given: [*a, *arm, *spawn, *pass]
    steps:
      - {key: a, action: release, actor: olga}
      - {key: a, action: claim, actor: olga}
      - {<<: *unkept, actor: olga}
      - {<<: *pass, actor: olga}
      - {<<: *close, actor: olga}

  - name: work that changes the gate's script waits for a person
    settings: *gated
    given: [*a, *claim]
    steps:
      - {<<: *check, body: {check: {<<: *seen, changed: [main.c, ci/check.sh]}}}
      - &held {<<: *close, expect: hold, by: [gate-files]}
      - {<<: *check, body: {check: {<<: *seen, reached: [Makefile]}}}
      - *held
      - &made {<<: *check, body: {check: {<<: *seen, targets: [test]}}}
      - &skipped {<<: *held, by: [gate-targets]}

  - name: whoever wrote the task may let a file through that has a target's name
    settings: *gated
    given: [{<<: *a, actor: olga}, *claim, *made]
    steps:
      - *skipped
      - {answer: pass, actor: olga}
      - *close

  - name: whoever wrote the task may let that change through
    settings: *gated
    given: [{<<: *a, actor: olga}, *claim, {<<: *check, body: {check: {<<: *seen, changed: [ci/check.sh]}}}]
    steps:
      - *held
      - {answer: pass, actor: olga}
      - *close

  - name: work whose beginning is not known waits for a person, and no update moves that beginning
    settings: *gated
    given: [{<<: *a, actor: olga}, *claim, {<<: *check, body: {check: {<<: *seen, no_base: true}}}]
    steps:
      - {key: a, action: update, actor: olga, body: {added_on: "1111111111111111111111111111111111111111"}, expect: refuse, by: [schema]}
      - {key: b, action: create, actor: olga, body: {title: B, added_on: HEAD}, expect: refuse, by: [schema]}
      - {<<: *close, expect: hold, by: [gate-base]}
      - {answer: pass, actor: olga}
      - *close

  - name: the gate's files are those of its shell line, of its programs and of the setting
    settings: {fleet: {gate: &line [sh, -c, "cd ci&&'../lint' ./src/ .;/usr/bin/make"], gate_files: [./spec/, golden, "*_test.go"]}}
    given: [*a, *claim]
    steps:
      - {<<: *check, body: {check: &lined {<<: *seen, command: *line, changed: [lint]}}}
      - *held
      - {<<: *check, body: {check: {<<: *lined, changed: [ci/Makefile]}}}
      - *held
      - {<<: *check, body: {check: {<<: *lined, changed: [rules.mk]}}}
      - *held
      - {<<: *check, body: {check: {<<: *lined, changed: [spec/a/b]}}}
      - *held
      - {<<: *check, body: {check: {<<: *lined, changed: [golden/a]}}}
      - *held
      - {<<: *check, body: {check: {<<: *lined, changed: [a/b_test.go]}}}
      - *held
      - {<<: *check, body: {check: {<<: *lined, changed: [src/a.go, splint, respec/a, package.json, golden.go, a.mkv]}}}
      - *close

  - name: a host's work is closed on a commit that has its blockers' work, also without a gate
    given: [*a, *arm, {<<: *spawn, body: {loop: l, branch: writ/a}}]
    steps:
      - {key: a, action: close, actor: x, expect: refuse, by: [gate-observed]}
      - {<<: *close, body: {commit: c1, uncommitted: [main.c]}, expect: refuse, by: [gate-committed]}
      - {<<: *close, body: {commit: c1, uncommitted: [], unmerged: [{task: b, commit: c0}]}, expect: refuse, by: [blockers-merged]}
      - {key: a, action: release, actor: olga}
      - *claim
      - {key: a, action: close, actor: x}
