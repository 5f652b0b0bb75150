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

  - name: a time or an age may differ
    steps:
      - {key: o1, action: rush, actor: ann, expect: hold, by: [timed, aged, aged-in-rego]}
      - *pass
      - {key: o1, action: rush, actor: ann, at: +90m, lifted: [timed, aged, aged-in-rego]}

  - name: the words around an age may not
    steps:
      - {key: o1, action: rush, actor: ann, expect: hold, by: [timed, aged, aged-in-rego]}
      - *pass
      - {key: flip, action: place, actor: bob, body: {cost: 1}}
      - {key: o1, action: rush, actor: ann, expect: hold, by: [aged-in-rego], message: flipped, lifted: [timed, aged]}
      - *pass
      - {key: o1, action: rush, actor: ann, lifted: [timed, aged, aged-in-rego]}

  - name: nor may any other number
    steps:
      - {key: o1, action: count, actor: ann, expect: hold, by: [counted]}
      - *pass
      - {key: o2, action: place, actor: bob, body: {cost: 1}}
      - {key: o1, action: count, actor: ann, expect: hold, by: [counted]}

  - name: one rule's words do not stand for another's
    steps:
      - {key: o1, action: pair, actor: ann, expect: hold, by: [first, second]}
      - *pass
      - {key: flip, action: place, actor: bob, body: {cost: 1}}
      - {key: o1, action: pair, actor: ann, expect: hold, by: [first, second]}

  - name: what is cut from a long message counts too
    steps:
      - {key: o1, action: ramble, actor: ann, expect: hold, by: [long]}
      - *pass
      - {key: o2, action: place, actor: bob, body: {cost: 1}}
      - {key: o1, action: ramble, actor: ann, expect: hold, by: [long]}
