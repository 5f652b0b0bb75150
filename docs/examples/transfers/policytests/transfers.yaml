register: transfers
roles: {tess: [teller]}
anchors:
  - &deposit {key: d1, action: deposit, actor: tess, body: {to: ann, amount: 0.3}}
  - &transfer {key: t1, action: transfer, actor: tess, body: {from: ann, to: bob, amount: 0.1}}
  - &overdraft {<<: *transfer, expect: refuse, by: [balance]}
tests:
  - name: an account is spent to the last cent, and no further
    steps:
      - *overdraft
      - *deposit
      - *transfer
      - {<<: *transfer, key: t2, body: {from: ann, to: bob, amount: 0.2}}
      - {<<: *overdraft, key: t3, body: {from: ann, to: bob, amount: 0.01}}
      - {<<: *overdraft, key: t3, body: {from: bob, to: cy, amount: 0.31}}
      - {<<: *transfer, key: t3, body: {from: bob, to: cy, amount: 0.3}}

  - name: a payment is booked once, by a teller, between two accounts
    steps:
      - {<<: *deposit, actor: ann, expect: refuse, by: [role]}
      - *deposit
      - {<<: *deposit, expect: refuse, by: [terminal]}
      - {<<: *transfer, actor: bob, expect: refuse, by: [role]}
      - {<<: *transfer, body: {from: ann, to: ann, amount: 5}, expect: refuse, by: [two-accounts]}
      - {<<: *transfer, body: {from: bob, to: ann, amount: -0.1}, expect: refuse, by: [schema]}
