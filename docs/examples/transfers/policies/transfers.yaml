register: transfers
description: Money that moves between accounts, none of which is ever overdrawn. The key is the payment's reference.

actions:
  deposit:
    from: [new]
    to: booked
    role: teller
    schema:
      type: object
      additionalProperties: false
      required: [to, amount]
      properties:
        to: {type: string}
        amount: &amount {type: number, exclusiveMinimum: 0, multipleOf: 0.01}
  transfer:
    from: [new]
    to: booked
    role: teller
    schema:
      type: object
      additionalProperties: false
      required: [from, to, amount]
      properties:
        from: {type: string}
        to: {type: string}
        amount: *amount
terminal: [booked]

totals:
  # The two lists pair up, so one entry takes from one account and gives to another.
  balance:
    on: [deposit, transfer]
    by: ["entry.body.?from.orValue(null)", entry.body.to]
    sum: [-entry.body.amount, entry.body.amount]
    min: 0

rules:
  - id: two-accounts
    on: [transfer]
    require: input.body.from != input.body.to
    message: "{{ input.body.from }} cannot pay itself"
