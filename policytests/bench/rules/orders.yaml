register: orders
actions:
  place:
    from: [new]
    to: placed
    schema:
      type: object
      properties:
        amount: {type: integer}
        currency: {type: string}
        team: {type: string}
        frozen: {type: boolean}
  pay: {from: [placed], to: paid}
terminal: [paid]
rules:
