register: production
description: What runs in production. The key is the service.

let:
  staging: facts.artifacts.records[?input.body.artifact].state.orValue('not staged')

actions:
  deploy:
    role: ci
    schema:
      type: object
      additionalProperties: false
      required: [artifact]
      properties:
        artifact: {type: string}

rules:
  # It has no `waivable`, so no decree lifts it, not even an exception to a freeze that lifts `all`.
  - id: passed-staging
    require: staging == 'passed'
    message: "{{ input.body.artifact }} is {{ staging }}, and only what has passed staging is deployed"
