register: expenses
roles: {ann: [staff], mia: [staff, manager], max: [manager], fay: [finance], olga: [owner]}
anchors:
  - &submit {key: e1, action: submit, actor: ann, body: {amount: 100, invoice: A1}}
  - &approve {key: e1, action: approve, actor: mia}
  - &reject {key: e1, action: reject, actor: mia}
  - &pay {key: e1, action: pay, actor: fay}
  - &unapproved {<<: *pay, expect: refuse, by: [approvals]}
tests:
  - name: a small claim needs no approval, and is paid once
    steps:
      - *submit
      - *pay
      - {<<: *pay, expect: refuse, by: [terminal]}

  - name: a middling claim needs one manager
    steps:
      - {<<: *submit, body: {amount: 1000, invoice: A1}}
      - *unapproved
      - *approve
      - *pay

  - name: a large claim needs two managers, and neither is the claimant
    roles: {meg: [manager]}
    steps:
      - {<<: *submit, actor: mia, body: {amount: 1000.01, invoice: A1}}
      - *approve
      - {<<: *approve, actor: max}
      - {<<: *approve, actor: max}
      - *unapproved
      - {<<: *approve, actor: meg}
      - *pay

  - name: an approval counts only from someone who is a manager
    given:
      - {<<: *submit, body: {amount: 500, invoice: A1}}
      - {<<: *approve, actor: olga}
    steps: [*unapproved]

  - name: an invoice is claimed once, unless the claim is rejected
    steps:
      - *submit
      - {<<: *submit, key: e2, actor: mia, expect: refuse, by: [invoice-once]}
      - {<<: *submit, key: e2, body: {amount: 1, invoice: a1}, expect: refuse, by: [schema]}
      - *reject
      - {<<: *reject, expect: refuse, by: [terminal]}
      - {<<: *submit, key: e2}

  - name: the cap is for one person and one month, and an answer lifts it once
    steps:
      - {<<: *submit, body: {amount: 2000, invoice: A1}}
      - {<<: *submit, key: e2, actor: mia, body: {amount: 2000, invoice: A2}}
      - &over {<<: *submit, key: e3, body: {amount: 0.01, invoice: A3}, expect: hold, by: [monthly-cap]}
      - {answer: pass, actor: olga}
      - {<<: *submit, key: e3, body: {amount: 0.01, invoice: A3}}
      - {<<: *over, key: e4, body: {amount: 0.01, invoice: A4}}
      - {<<: *submit, key: e4, body: {amount: 2000, invoice: A4}, at: "2027-02-01T00:00:00Z"}

  - name: each move has its role and its turn
    steps:
      - {<<: *approve, expect: refuse, by: [transition]}
      - {<<: *reject, expect: refuse, by: [transition]}
      - {<<: *pay, expect: refuse, by: [transition]}
      - {<<: *submit, actor: stranger, expect: refuse, by: [role]}
      - *submit
      - {<<: *submit, expect: refuse, by: [transition]}
      - {<<: *approve, actor: ann, expect: refuse, by: [role]}
      - {<<: *reject, actor: ann, expect: refuse, by: [role]}
      - {<<: *pay, actor: ann, expect: refuse, by: [role]}
