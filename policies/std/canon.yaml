register: canon
description: The ratified digest of each canonical text. The one named `policy` is the policy in force.

let:
  approvals: settings.canon[?input.key].approvals.orValue(1)
  approver: settings.canon[?input.key].role.orValue('owner')
  ratified: record.fields.?sha256.orValue(null)
  # Reading `observed.incoming` compiles the policy, which only an approver may make Writ do.
  brings_policy: input.key == 'policy' && approver in roles && observed.has_sources
  incoming: observed.incoming
  stranded: >-
    declared.registers.map(r, declared.registers[r].live
    .filter(state, state != 'new' && !(state in incoming.states[?r].orValue([])) && state in observed.standing[r])
    .map(state, r + ' ' + state)).flatten()

  # A policy that drops or changes an issuer ends the logins of that provider's users, and takes back what those lent.
  changed_issuers: >-
    input.key != 'policy' || input.action != 'ratify' ? [] :
    declared.issuers.filter(name, incoming.terms[?name].orValue([]) != observed.terms[name])
  sequels: >-
    changed_issuers.map(name, declared.issuers[name].url).distinct().sort().map(url, facts.actors.index.provider[url]).flatten()
    .map(name, cel.bind(actor, facts.actors.records[name].fields, {'key': name, 'action': 'lapse', 'body': {'lent': null,
    'roles': actor.roles.filter(role, !(role in actor.?lent.roles.orValue([]))),
    'attributes': actor.attributes.transformMap(k, v, !(k in actor.?lent.attributes.orValue([])), v)}}))

actions:
  propose:
    schema: &proposal
      type: object
      additionalProperties: false
      required: [sha256, replaces]
      properties:
        sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
        replaces: {type: [string, "null"]}
        sources: {type: object, additionalProperties: {type: string}}
    sets: []
  approve:
    schema: *proposal
    sets: []
  ratify:
    to: ratified
    schema: *proposal
    sets: [sha256, replaces]
    evidence:
      - id: canon-quorum
        action: [propose, approve]
        role: "{{ approver }}"
        count: approvals - 1
        # Owners have written these records before, and without their approvals the quorum could never be met again.
        admit: [authors, sender, namesakes]
        exclude: [input.actor]
        match: evidence.body.sha256 == input.body.sha256
        effect: hold
        message: "{{ input.key }} takes {{ approvals }} approvals, the sender's among them"

rules:
  - id: approver
    require: approver in roles
    message: "only the role {{ approver }} approves {{ input.key }}, and {{ input.actor }} does not hold it"

  - id: replaces
    require: input.body.replaces == ratified
    message: "the ratified {{ input.key }} is {{ ratified == null ? 'none' : ratified }}, which this does not say that it replaces"

  - id: sources
    when: input.key == 'policy'
    require: observed.has_sources
    message: "no proposal carries the policy with that digest; `writ ratify` makes one"

  - id: stranded-records
    on: [propose, ratify]
    when: brings_policy
    require: size(stranded) == 0
    message: >-
      the new policy drops a state in which records stand: {{ stranded.join(', ') }}; give its new name in `renamed_states`,
      keep it under `states:`, or move them on first

  - id: ratifiable
    on: [propose, ratify]
    when: brings_policy
    require: incoming.settings.canon.policy.approvals <= size(facts.actors.index.role.owner)
    message: >-
      nobody could ever ratify again: the new policy asks for {{ incoming.settings.canon.policy.approvals }} owners, and
      there are {{ size(facts.actors.index.role.owner) }}; enrol the others first
