policies: policies/claims
register: decrees
roles: {olga: [owner], max: [clerk, maintainer], mia: [maintainer], opal: [operator], carl: [clerk]}
anchors:
  - &issue {key: d1, action: issue, actor: max, body: &hold {effect: hold, reason: why, author: max, rung: maintainer}}
  - &pass {<<: *hold, effect: pass, lifts: [soft]}
  - &held {register: claims, key: c1, action: try, actor: ann, body: {fire: [wait]}, expect: hold, by: [wait]}
  - &file {register: claims, key: c1, action: file, actor: ann}
  - &edit {register: claims, key: c1, action: edit, actor: ann, body: {amount: 2}}
excuses:
  - mutant: 'decrees/scope: drop record.state != "active"'
    reason: The index only spares the ladder some decrees, and `standing` leaves out the same ones.
  - mutant: 'decrees/scope: drop record.fields.?uses.orValue(1) == 0'
    reason: The index only spares the ladder some decrees, and `standing` leaves out the same ones.
  - mutant: 'decrees/answer-lapsed: shift verdict.revised < input.body.held to <='
    reason: The one is a passed entry and the other is not, so they are never equal.
  - mutant: 'decrees/outranked: shift verdict.revised < record.fields.held to <='
    reason: The one is a passed entry and the other is not, so they are never equal.
tests:
  - name: a decree is issued once, and repealed once
    steps:
      - &early {key: d1, action: repeal, actor: max, expect: refuse, by: [transition]}
      - *issue
      - &again {<<: *issue, expect: refuse, by: [transition]}
      - {key: d1, action: use, actor: max, expect: refuse, by: [via]}
      - {key: d1, action: repeal, actor: opal, expect: refuse, by: [outranked]}
      - {key: d1, action: repeal, actor: carl, expect: refuse, by: [outranked]}
      - {key: d1, action: repeal, actor: mia}
      - *early
      - *again

  - name: one decrees in one's own name, from a rung that one holds
    steps:
      - {<<: *issue, body: {<<: *hold, author: mia}, expect: refuse, by: [rung]}
      - {<<: *issue, body: {<<: *hold, rung: owner}, expect: refuse, by: [rung]}
      - {<<: *issue, body: {<<: *hold, rung: clerk}, expect: refuse, by: [rung]}
      - *held
      - {answer: pass, actor: carl, expect: refuse, by: [rung]}

  - name: a decree's name cannot be taken for something else
    steps:
      - {<<: *issue, key: all, expect: refuse, by: [decree-name]}
      - {<<: *issue, key: answer/1, expect: refuse, by: [decree-name]}
      - {<<: *issue, key: soft, expect: refuse, by: [decree-name]}

  - name: no decree applies to a built-in register
    steps:
      - {<<: *issue, body: {<<: *hold, register: decrees}, expect: refuse, by: [ladder-lock]}
      - {register: actors, key: olga, action: revoke, actor: olga, expect: refuse, by: [last-owner]}
      - {answer: refuse, actor: max, expect: refuse, by: [ladder-lock]}

  - name: a decree that could never apply is refused
    steps:
      - &lost {<<: *issue, body: {<<: *hold, register: clams}, expect: refuse, by: [decree-scope]}
      - {<<: *lost, body: {<<: *hold, action: enrol}}
      - {<<: *lost, body: {<<: *hold, register: memos, action: pay}}
      - {<<: *lost, body: {<<: *hold, rule: sofa}}
      - {<<: *lost, body: {<<: *pass, lifts: [sofa]}}
      - {<<: *issue, body: {<<: *hold, register: claims, action: try, rule: soft}}
      - {<<: *issue, key: d2, body: {<<: *pass, lifts: [all, soft, d1]}}

  - name: a scope is no pattern
    roles: {"a*": []}
    given: [{<<: *file, key: "c*"}]
    steps:
      - &starred {<<: *issue, body: {<<: *hold, key: "d*"}, expect: refuse, by: [decree-pattern]}
      - {<<: *starred, body: {<<: *hold, actor: "b*"}}
      - {<<: *issue, body: {<<: *hold, key: "c*", actor: "a*"}}
      - {<<: *issue, key: d2, body: {<<: *hold, key: d, actor: b}}

  - name: a pass is warned of what its rung cannot lift
    decrees: [{name: high, effect: hold, author: olga}, {name: level, effect: hold, author: mia}]
    steps:
      - {<<: *issue, body: {<<: *pass, lifts: [all, soft, wait, level]}, warns: []}
      - {<<: *issue, key: d2, body: {<<: *pass, lifts: [firm]}, warns: [decree-reach]}
      - {<<: *issue, key: d3, body: {<<: *pass, lifts: [wait-long]}, warns: [decree-reach]}
      - {<<: *issue, key: d4, body: {<<: *pass, lifts: [high]}, warns: [decree-reach]}

  - name: only a pass lifts, and has uses
    steps:
      - {<<: *issue, body: {<<: *hold, lifts: [soft]}, expect: refuse, by: [decree-lifts]}
      - {<<: *issue, body: {<<: *hold, effect: pass}, expect: refuse, by: [decree-lifts]}
      - {<<: *issue, body: {<<: *hold, uses: 1}, expect: refuse, by: [decree-uses]}
      - {<<: *issue, body: {<<: *pass, uses: 1}}

  - name: a decree ends after now, and after its start
    steps:
      - {<<: *issue, body: {<<: *hold, from: "2026-01-01T00:00:00Z", until: "2027-01-01T00:00:00Z"}, expect: refuse, by: [decree-expired]}
      - {<<: *issue, body: {<<: *hold, from: "2027-02-01T00:00:00Z", until: "2027-02-01T00:00:00Z"}, expect: refuse, by: [decree-expired]}
      - {<<: *issue, body: {<<: *hold, until: "2027-01-01T00:00:01Z"}}

  - name: an answer names exactly the verdict that it is about
    steps:
      - *held
      - &amiss {answer: pass, actor: max, body: {held: 99}, expect: refuse, by: [answer-verdict]}
      - {<<: *amiss, key: answer/0, body: {}}
      - {<<: *amiss, body: {key: c2}}
      - {<<: *amiss, body: {lifts: [all]}}
      - {answer: pass, actor: max}

  - name: what has passed takes no answer
    steps:
      - *held # entry 6, after the five actors
      - {answer: pass, actor: max}
      - {<<: *held, expect: pass, by: []}
      - {<<: *amiss, body: {held: 8, lifts: []}}

  - name: an answer comes too late once the record has changed
    given: [*file]
    steps:
      - *held
      - *edit
      - {answer: pass, actor: max, expect: refuse, by: [answer-lapsed]}

  - name: one may refuse one's own transition, and never pass it
    steps:
      - {<<: *held, actor: max/bot}
      - {answer: pass, actor: max, expect: refuse, by: [own-transition]}
      - {answer: refuse, actor: max}

  - name: an answer passes only what its rung may lift, and refuses anything
    steps:
      - {<<: *held, body: {fire: [soft]}, expect: refuse, by: [soft]}
      - {answer: pass, actor: opal, expect: refuse, by: [answer-rung]}
      - {answer: pass, actor: max}
      - {<<: *held, body: {fire: [firm]}, expect: refuse, by: [firm]}
      - {answer: pass, actor: olga, expect: refuse, by: [answer-rung]}
      - {answer: hold, actor: opal}

  - name: an answer ends at its time, and then any rung may answer
    steps:
      - {<<: *held, at: "2100-01-01T00:00:00Z"}
      - {answer: pass, actor: max, body: {until: "2100-01-01T00:00:00Z"}, expect: refuse, by: [decree-expired]}
      - {answer: pass, actor: max, body: {until: "2100-01-02T00:00:00Z"}}
      - {answer: refuse, actor: opal, expect: refuse, by: [outranked]}
      - {<<: *held, at: "2100-01-02T00:00:00Z"}
      - {answer: pass, actor: opal, body: {until: "2100-01-02T00:00:00Z"}, expect: refuse, by: [decree-expired]}
      - key: answer/9585b4695788e446
        action: answer
        actor: opal
        body: {effect: refuse, reason: why, author: opal, rung: operator, held: 10, register: claims, key: c1, lifts: [wait], uses: 1,
          digest: 9585b4695788e4465dbb3b8723ddbea2292e0f8f3c37d4076e2834ff20b80c59}
        expect: refuse
        by: [answer-until]
      - *held
      - {answer: pass, actor: opal}
      - {<<: *held, at: +30d, expect: pass, by: []}

  - name: an answer replaces one of its rung or below
    steps:
      - *held
      - {answer: refuse, actor: max}
      - {<<: *held, expect: refuse, by: [wait, decree]}
      - {answer: pass, actor: opal, expect: refuse, by: [outranked]}
      - {answer: pass, actor: mia}
      - {<<: *held, expect: pass, by: []}

  - name: a higher answer that is spent, lapsed or repealed is in nobody's way
    given: [*file]
    steps:
      - *held
      - {answer: pass, actor: olga}
      - {<<: *held, expect: pass, by: []}
      - *held
      - {answer: hold, actor: max}
      - *edit
      - *held
      - {answer: hold, actor: opal}
      - {answer: hold, actor: olga}
      - {key: answer/9585b4695788e446, action: repeal, actor: olga}
      - {answer: pass, actor: opal}
