policies: policies/budget
register: orders
roles: {max: [maintainer]}
anchors:
  - &large {key: o1, action: place, actor: ann, body: {cost: 101}}
  - &pass {answer: pass, actor: max}
tests:
  - name: a pass is for the amounts that were shown
    steps:
      - {<<: *large, expect: hold, by: [budget], message: "over budget: budget would go from 0 to 101"}
      - *pass
      - {key: o2, action: place, actor: bob, body: {cost: 100}}
      - {<<: *large, expect: hold, by: [budget], message: from 100 to 201}
      - *pass
      - {<<: *large, lifted: [budget]}

  - name: a decree lifts whatever the rule finds
    decrees: [{name: once, effect: pass, key: o1, lifts: [budget], uses: 1, author: max}]
    steps: [{key: o2, action: place, actor: bob, body: {cost: 100}}, {<<: *large, lifted: [budget]}]

  - name: the time of sending may differ
    steps:
      - {key: o1, action: rush, actor: ann, expect: hold, by: [timed]}
      - *pass
      - {key: o1, action: rush, actor: ann, at: +1h, lifted: [timed]}

  - name: one rule's words do not stand for another's
    steps:
      - {key: o1, action: pair, actor: ann, expect: hold, by: [first, second]}
      - *pass
      - {key: flip, action: place, actor: bob, body: {cost: 1}}
      - {key: o1, action: pair, actor: ann, expect: hold, by: [first, second]}
