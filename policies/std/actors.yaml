register: actors
description: Who is enrolled, with their SSH public keys, roles and attributes.

let:
  quorum: settings.canon.policy.approvals
  is_owner: record.state == 'active' && 'owner' in record.fields.roles
  stays_owner: "input.action != 'revoke' && (has(input.body.roles) ? 'owner' in input.body.roles : is_owner)"
  changes_owners: >-
    is_owner != stays_owner ||
    is_owner && ['keys', 'subjects'].exists(field, field in input.body && input.body[field] != record.fields[?field].orValue([]))
  unfit: >-
    input.body.?keys.orValue([]).filter(key, !(key in record.fields.?keys.orValue([])) &&
    !key.matches('^(ssh-(ed25519|rsa)|ecdsa-sha2-nistp(256|384|521)|sk-(ssh-ed25519|ecdsa-sha2-nistp256)@openssh[.]com) '))
  taken: input.body.?keys.orValue([]).filter(key, facts.actors.index.key[key].exists(name, name != input.key))
  # A subject with a space is one account. The others stand for all the jobs of a shared issuer.
  linked_elsewhere: >-
    input.body.?subjects.orValue([]).filter(subject, subject.contains(' ')).map(subject, facts.actors.index.subject[subject]).flatten()
    .filter(name, name != input.key && facts.actors.records[name].state == 'active')

  # An unlink ends the actor's logins, and takes back what they lent. The record keeps the accounts that it has lost.
  unlinked: record.fields.?subjects.orValue([]).filter(subject, !(subject in input.body.?subjects.orValue([subject])))
  lent: "input.action == 'update' ? record.fields.?lent : optional.none()"
  sequels: >-
    (size(unlinked) == 0 ? [] : [{'key': input.key, 'action': 'lapse', 'body': {'lent': null,
    'roles': input.body.?roles.orValue(record.fields.roles).filter(role, !(role in lent.roles.orValue([]))),
    'attributes': input.body.?attributes.orValue(record.fields.attributes).transformMap(k, v, !(k in lent.attributes.orValue([])), v),
    'unlinked': (record.fields.?unlinked.orValue([]) + unlinked).distinct()}}]) + aliasing

actions:
  enrol:
    from: [new, revoked]
    to: active
    role: owner
    schema:
      type: object
      additionalProperties: false
      required: [keys, roles, attributes]
      properties: &actor
        keys:
          type: array
          uniqueItems: true
          items: {type: string, pattern: "^[a-z0-9@.-]+ [A-Za-z0-9+/]+=*$"}
        roles: {type: array, uniqueItems: true, items: {type: string, minLength: 1}}
        attributes: {type: object}
        # The issuers' accounts that log in under this name, and what of the above only the latest login has brought.
        subjects: {type: array, items: {type: string}}
        lent:
          type: [object, "null"]
          properties:
            roles: {type: array, items: {type: string}}
            attributes: {type: array, items: {type: string}}
        # The other names that one of its accounts has had. They are one person, who cannot approve their own work.
        aliases: &names {type: array, items: {type: string}}
    evidence: &quorum
      - id: owner-quorum
        when: changes_owners
        action: approve
        role: owner
        count: quorum - 1
        # Owners have written these records before, and without their approvals the quorum could never be met again.
        admit: [authors, sender, namesakes]
        exclude: [input.actor]
        # A login changes the record too, and must not void what owners have approved.
        reset_by: [enrol, update, revoke]
        match: evidence.body.action == input.action && evidence.body.change == input.body
        effect: hold
        message: "changing the owners or their keys takes {{ quorum }} owners, the sender among them"
  update:
    from: [active]
    role: owner
    schema: {type: object, additionalProperties: false, minProperties: 1, properties: *actor}
    evidence: *quorum
  revoke:
    from: [active]
    to: revoked
    role: owner
    schema: {type: object, additionalProperties: false, properties: {reason: {type: string}}}
    sets: []
    evidence: *quorum
  approve:
    role: owner
    schema:
      type: object
      additionalProperties: false
      required: [action, change]
      properties:
        action: {enum: [enrol, update, revoke]}
        change: {type: object}
    sets: []
  # The kernel enters this after a login that changes anything; logins.yaml works it out.
  login:
    to: active
    via: kernel
    schema: {type: object, required: [keys, roles, attributes], properties: *actor}
  # The kernel enters these two as the `sequels` of a login, a change of accounts, or a ratification.
  lapse:
    via: kernel
    schema: {type: object, properties: {roles: *names, attributes: {type: object}, lent: {type: "null"}, unlinked: *names}}
  alias:
    via: kernel
    schema: {type: object, properties: {aliases: *names}}

indexes:
  key: record.fields.?keys
  role: "record.state == 'active' ? record.fields.roles : null"
  subject: record.fields.?subjects
  account: record.fields.?subjects.orValue([]) + record.fields.?unlinked.orValue([])
  provider: record.fields.?subjects.orValue([]).map(subject, subject.split(' ')[0])
  alias: record.fields.?aliases.orValue([]).map(name, name.split('/')[0])

rules:
  - id: key-type
    on: [enrol, update]
    require: size(unfit) == 0
    message: "{{ unfit[0].split(' ')[0] }} is not a plain Ed25519, ECDSA, RSA or FIDO key; a certificate could outlive its term, or lend one key to two actors"

  - id: reserved-name
    on: [enrol]
    require: input.key != 'writ'
    message: "the name writ is Writ's own, for the moves that it makes"

  - id: key-taken
    on: [enrol, update]
    require: size(taken) == 0
    message: "that key already serves {{ facts.actors.index.key[taken[0]].join(', ') }}; one key serves one actor"

  - id: keyless
    on: [enrol, update]
    when: input.body.?keys.orValue(record.fields.?keys.orValue([])) == []
    require: "!stays_owner && size(declared.givers[input.key]) > 0"
    message: "{{ input.key }} needs a key, since {{ stays_owner ? 'an owner acts only by one' : 'no issuer gives that name' }}"

  - id: subject-taken
    on: [enrol, update]
    require: size(linked_elsewhere) == 0
    message: "that account is bound to {{ linked_elsewhere[0] }}; one account serves one actor, so `writ actor unlink` that one first"

  - id: enrol-afresh
    on: [enrol]
    require: "['subjects', 'lent'].all(field, !(field in record.fields) || field in input.body)"
    message: "{{ input.key }} has logged in before, so the enrolment must set `subjects` and `lent` anew, as `writ actor add` does"

  - id: last-owner
    on: [update, revoke]
    when: is_owner && !stays_owner
    require: size(facts.actors.index.role.owner) > quorum
    message: "without {{ input.key }}, fewer owners would be left than the {{ quorum }} that a change of policy needs"
