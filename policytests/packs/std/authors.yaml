policies: policies/claims
register: changes
roles: {max: [maintainer], max/phone: [maintainer], mia: [maintainer], wes: [web]}
given: [{key: c1, action: open, actor: ann, body: {commit: a}}]
anchors:
  - &approve {key: c1, action: approve, actor: bob}
  - &replace {key: c1, action: replace, actor: bob, body: {commit: b}}
  - &merge {key: c1, action: merge, actor: ci}
  - &unmet {<<: *merge, expect: hold, by: [reviewed]}
  - &apply {key: c1, action: apply, actor: ci}
  - &held {<<: *apply, expect: hold, by: [looked-at]}
  - &own {answer: pass, actor: max, expect: refuse, by: [own-record]}
excuses:
  - mutant: 'std/editors: drop !(w.action in rule.actions)'
    reason: It matters only after a change of policy, which a test here cannot enact. One of the kernel's does.
  - mutant: 'std/edits: drop w.action == c.action'
    reason: An edit by another action resets the gate at least as late already.
  - mutant: 'std/edits: drop c.action in gate.actions'
    reason: An edit by another action resets the gate at least as late already.
tests:
  - name: an editor's approval does not count, before or after the edit
    steps:
      - *approve
      - *replace
      - *approve
      - {<<: *unmet, message: by bob is an author's own}
      - {<<: *approve, actor: cy}
      - *merge

  - name: an edit that changes nothing makes no author
    steps: [{<<: *replace, body: {commit: a}}, *approve, *merge]

  - name: an editor stays an author when another undoes the edit
    steps: [*replace, {<<: *replace, actor: ann, body: {commit: a}}, *approve, *unmet]

  - name: a name above, under or beside an author's is an author's
    steps:
      - {<<: *replace, actor: bob/bot}
      - *approve
      - {<<: *approve, actor: bob/other}
      - {<<: *approve, actor: ann/aide}
      - *unmet
      - {<<: *approve, actor: bobby}
      - *merge

  - name: a name above, under or beside the sender's is the sender's
    steps:
      - {<<: *approve, actor: ci/test}
      - {<<: *unmet, message: is the sender's own}
      - {<<: *unmet, actor: ci/test/retry}
      - {<<: *unmet, actor: ci/deploy}
      - {<<: *merge, actor: cid}

  - name: names with one first part count once, and any of them withdraws
    steps:
      - *approve
      - {<<: *approve, actor: bob/bot}
      - &two {<<: *merge, action: merge_by_two, expect: refuse, by: [two-people], message: has 1 of 2}
      - {<<: *approve, actor: cy}
      - {key: c1, action: retract, actor: cy/phone}
      - *two
      - {<<: *approve, actor: cy}
      - {<<: *merge, action: merge_by_two}

  - name: a gate may admit namesakes, and still no name above or under the sender's
    steps:
      - {<<: *approve, actor: ci/test}
      - {<<: *approve, actor: ci/scan}
      - &jobs {<<: *merge, action: merge_by_jobs, expect: refuse, by: [two-jobs]}
      - {<<: *jobs, actor: ci/test/retry}
      - {key: c1, action: retract, actor: ci/scan}
      - {<<: *jobs, actor: ci/deploy, message: has 1 of 2}
      - {<<: *approve, actor: ci/lint}
      - {key: c1, action: retract, actor: ci/lint}
      - {<<: *jobs, actor: ci/deploy, message: has 1 of 2}
      - {<<: *approve, actor: ci/lint}
      - {<<: *merge, action: merge_by_jobs, actor: ci/deploy}

  - name: the gated action cannot swap what was approved
    steps:
      - *approve
      - {<<: *merge, action: merge_as_approved, body: {commit: b}, expect: refuse, by: [as-approved], message: does not cover the field commit}
      - {<<: *merge, action: merge_as_approved, body: {commit: a, note: x}}
      - *approve
      - {<<: *merge, action: merge_as_approved, body: {note: y}}

  - name: a match that reads one field of the body frees no other
    steps:
      - *approve
      - {<<: *merge, action: merge_tagged, body: {commit: b, tag: x}, expect: refuse, by: [tagged], message: does not cover the field commit}
      - {<<: *merge, action: merge_tagged, body: {commit: a, tag: x}}

  - name: an approval that edits is named as the edit
    steps:
      - *approve
      - {<<: *approve, actor: cy, body: {commit: b}}
      - {<<: *two, message: entry 6 by bob was given before the edit or use in entry 7}

  - name: with reset_by, an approval that edits is not named
    steps:
      - *approve
      - {key: c1, action: retract, actor: bob}
      - {<<: *approve, actor: cy, body: {commit: b}}
      - {<<: *merge, action: merge_unretracted, expect: refuse, by: [unretracted], message: by bob was given before the edit or use in entry 7}

  - name: a gate with reset_by lets its action change the fields
    steps: [*approve, {<<: *merge, body: {commit: b}}]

  - name: the gated action cannot add a field that the approvers could have been shown
    steps:
      - {key: c2, action: open, actor: ann}
      - {<<: *approve, key: c2}
      - {<<: *merge, key: c2, action: merge_as_approved, body: {commit: b}, expect: refuse, by: [as-approved], message: does not cover the field commit}

  - name: an approval that does not count resets those before it, if it changes one of the evidence's own fields
    steps:
      - {<<: *approve, body: {remark: one hour}}
      - {<<: *approve, actor: cy}
      - {<<: *approve, actor: ann}
      - {<<: *approve, actor: ann, body: {remark: one hour}}
      - {<<: *merge, action: merge_by_two}
      - *approve
      - {<<: *approve, actor: ann, body: {remark: a year}}
      - {<<: *approve, actor: cy}
      - {<<: *two, message: by bob was given before the edit in entry}
      - *approve
      - {<<: *merge, action: merge_by_two}
      - *approve
      - {<<: *approve, actor: ci, body: {remark: null}}
      - *merge
      - {<<: *approve, actor: cy}
      - *two

  - name: exclude takes lists of names, and covers the names above them
    steps:
      - *approve
      - &for {<<: *merge, action: merge_for, body: {people: [cy, bob/bot]}, expect: hold, by: [not-for-them], message: is from an excluded actor}
      - {<<: *merge, action: merge_for, body: {people: [7]}, expect: error, message: where an actor's name is needed}
      - {<<: *merge, action: merge_for, body: {people: [cy, null]}}

  - name: whoever a gate excludes cannot lift it, by an answer or a decree
    decrees: [{name: wide, effect: pass, lifts: [all], author: max}]
    steps:
      - {<<: *for, body: {people: max/phone}, message: has 0 of 1}
      - *own
      - {answer: pass, actor: mia}
      - {<<: *merge, action: merge_for, body: {people: max/phone}}
      - {<<: *merge, action: merge_for, body: {people: cy}}

  - name: a count of 0 needs nobody, and one below 0 is never met
    steps:
      - {<<: *merge, action: merge_for, body: {people: [], needs: 0}}
      - {<<: *for, body: {people: [], needs: -1}, message: of -1}

  - name: an approval that edits resets the approvals before it, and one that only remarks does not
    steps:
      - *approve
      - {<<: *approve, actor: cy, body: {commit: b}}
      - {<<: *approve, actor: dee, body: {remark: fine}}
      - {<<: *two, message: by bob was given before the edit}
      - {<<: *approve, actor: eve, body: {remark: good}}
      - {<<: *merge, action: merge_by_two}

  - name: a field that only the evidence sets makes no author for that gate, and any other does
    steps:
      - {<<: *approve, body: {remark: fine}}
      - *merge
      - {<<: *approve, body: {commit: b}}
      - *unmet

  - name: such a field makes an author for other gates and for rules
    steps:
      - {<<: *approve, actor: max, body: {remark: fine}}
      - {<<: *approve, register: memos, actor: max}
      - {<<: *unmet, action: merge_by_memo, expect: refuse, by: [by-memo]}
      - *held
      - *own

  - name: a gate may admit authors, and still not the sender
    steps:
      - {<<: *approve, actor: ann}
      - {<<: *unmet, action: merge_own, actor: ann, by: [anyone-else]}
      - {<<: *merge, action: merge_own}

  - name: a gate may admit the sender, who becomes an author by changing the record
    steps:
      - *approve
      - {<<: *unmet, action: merge_now, actor: bob, body: {commit: b}, expect: refuse, by: [any-reviewer]}
      - {<<: *merge, action: merge_now, actor: bob, body: {commit: a}}

  - name: whoever creates a record is its author already
    steps:
      - {register: memos, key: sponsored, action: write, actor: bob}
      - {key: sponsored, action: open, actor: bob, expect: refuse, by: [sponsored]}
      - {key: sponsored, action: open, actor: cy, body: {commit: a}}

  - name: exclude adds to the authors, and covers the names under those that it lists
    steps:
      - {<<: *approve, actor: ann}
      - {<<: *approve, actor: eve/bot}
      - {<<: *unmet, action: merge_now, expect: refuse, by: [any-reviewer], message: is from an excluded actor}

  - name: a candidate whose match fails does not count, and blocks no other
    steps:
      - *approve
      - {<<: *unmet, action: merge_by_team, expect: refuse, by: [same-team], message: failed to run on it}
      - {<<: *approve, actor: wes}
      - {<<: *merge, action: merge_by_team}

  - name: an author cannot answer pass, and anyone else on the ladder can
    steps:
      - {<<: *replace, actor: max/bot}
      - *held
      - *own
      - {<<: *own, actor: max/phone}
      - {answer: hold, actor: max}
      - {answer: pass, actor: mia}

  - name: a held change makes authors too
    steps:
      - {<<: *held, actor: max/bot, body: {commit: b}}
      - {<<: *own, actor: max/phone}

  - name: a name under the sender's does not pass the sender's transition
    decrees: [{name: wide, effect: pass, lifts: [all], author: max/phone}]
    steps:
      - {<<: *held, actor: max/phone/app}
      - {<<: *held, actor: max}
      - {<<: *own, actor: max/phone, by: [own-transition]}
      - *apply

  - name: an author's decree lifts nothing on their record, however broad or early
    decrees: [{name: wide, effect: pass, lifts: [all], author: max}]
    steps:
      - *apply
      - *merge
      - {<<: *replace, actor: max}
      - *held
      - *unmet

  - name: a rule or a gate may let authors lift it
    given: [{<<: *replace, actor: max}]
    steps:
      - {<<: *held, action: tidy, by: [tidied]}
      - {answer: pass, actor: max}
      - {<<: *apply, action: tidy}
      - {<<: *unmet, action: merge_own, by: [anyone-else]}
      - {answer: pass, actor: max}
      - {<<: *merge, action: merge_own}

  - name: an author may lift a decree that they could repeal
    decrees: [{name: pause, effect: hold, action: replace, author: mia}]
    given: [{<<: *replace, actor: max}]
    steps:
      - {<<: *replace, expect: hold, by: [pause]}
      - {answer: pass, actor: max}
      - *replace

  - name: a warn rule that fails to run is a warning, which wakes no pass decree
    decrees: [{name: lenient, effect: pass, lifts: [probed], rule: large, author: mia}]
    steps:
      - {key: c1, action: probe, actor: ci, body: {size: 0}, expect: hold, by: [probed], warns: [large], message: failed to run}
      - {key: c1, action: probe, actor: ci, body: {size: 10}, lifted: [probed], warns: [large]}

  - name: a sender cannot slip past a decree by making the warn rule that it aims at fail
    decrees: [{name: strict, effect: refuse, rule: large}]
    steps:
      - {key: c1, action: probe, actor: ci, body: {size: 0}, expect: refuse, by: [probed, strict]}

  - name: a decree covers every spelling of a name
    decrees:
      - {name: her, effect: refuse, actor: "Zoe\u0308"}
      - {name: that, effect: refuse, key: "caf\u00e9"}
    steps:
      - {<<: *approve, actor: "Zo\u00eb", expect: refuse, by: [her]}
      - {<<: *approve, actor: "Zoe\u0308/bot", expect: refuse, by: [her]}
      - {<<: *approve, key: "cafe\u0301", expect: refuse, by: [that]}
