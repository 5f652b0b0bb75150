register: expenses
description: Expense claims, with approvals by amount, a monthly cap for each person, and each invoice claimed once.

let:
  earlier_claims: facts.expenses.index.invoice[input.body.invoice]

actions:
  submit:
    from: [new]
    to: submitted
    # A role takes a signature, so nobody gets a second cap under a second name.
    role: staff
    schema:
      type: object
      additionalProperties: false
      required: [amount, invoice]
      properties:
        amount: {type: number, exclusiveMinimum: 0, multipleOf: 0.01}
        # One spelling for each invoice, or "a1" would be another than "A1".
        invoice: {type: string, pattern: "^[A-Z0-9-]+$"}
        note: {type: string}
  approve: {from: [submitted], role: manager}
  reject: {from: [submitted], to: rejected, role: manager}
  pay:
    from: [submitted]
    to: paid
    role: finance
    evidence:
      # By default, neither the claimant's approval nor the payer's counts.
      - id: approvals
        when: record.fields.amount > settings.tiers.one_manager
        action: approve
        role: manager
        count: "record.fields.amount > settings.tiers.two_managers ? 2 : 1"
terminal: [paid, rejected]

# A rejected claim gives back its invoice and its share of the cap.
indexes:
  invoice: "record.state == 'rejected' ? null : record.fields.invoice"

totals:
  monthly-cap:
    by: record.last.submit.actor + ' in ' + record.last.submit.at.substring(0, 7)
    sum: "record.state == 'rejected' ? 0 : record.fields.amount"
    max: settings.monthly_cap
    effect: hold

rules:
  - id: invoice-once
    on: [submit]
    require: size(earlier_claims) == 0
    message: "the invoice {{ input.body.invoice }} is on the claim {{ earlier_claims[0] }}"
