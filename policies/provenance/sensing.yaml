register: sensing
description: Questions to the outside world, which carry no address and nothing personal, and their answers.

actions:
  # The schema gives no types, so that each fault is reported by its own rule.
  request:
    to: requested
    schema: {type: object, additionalProperties: false, properties: {actuator: {}, upstream: {}, terms: {}}}
  emit: {from: [requested], to: emitted}
  observe:
    from: [emitted]
    to: observed
    role: sensor
    schema:
      type: object
      required: [text]
      additionalProperties: false
      properties: {text: {type: string}, error: {type: string}, class: {type: string}}

indexes:
  state: record.state

let:
  actuator: "type(input.body.?actuator.orValue(null)) == string ? input.body.actuator : ''"
  upstream: "type(input.body.?upstream.orValue(null)) == string ? input.body.upstream : ''"
  terms: "type(input.body.?terms.orValue(null)) == list ? input.body.terms : []"
  effect: facts.effects.records[input.key]
  # The latest request, whole: the fields would keep the terms of an earlier one.
  asked: facts.sensing.history[input.key][record.count - 1].body
  asked_terms: "asked.?terms.orValue(null) == null ? '' : asked.terms.join(', ')"

rules:
  - id: clean-term
    on: [request]
    deny: data.provenance.terms.unclean

  - id: term-spacing
    on: [request]
    deny: data.provenance.terms.respaced
    effect: warn

  - id: term-count
    on: [request]
    require: size(terms) <= 12
    message: a request has at most 12 terms, and this has {{ size(terms) }}

  - id: actuator-name
    on: [request]
    require: actuator.matches('^[a-z][a-z0-9_]{0,31}$')
    message: an actuator's name has 1 to 32 lowercase letters, digits and underscores, and starts with a letter

  - id: upstream-name
    on: [request]
    require: upstream.matches('^[a-z][a-z0-9-]{0,31}$')
    message: an upstream's name has 1 to 32 lowercase letters, digits and hyphens, and starts with a letter

  - id: sensing-actuator
    on: [request]
    require: settings.provenance.effects.actuators[?actuator].class.orValue('') == 'sensing'
    message: the catalog has no sensing actuator "{{ actuator }}"

  - id: allowed-upstream
    on: [request]
    require: upstream in settings.provenance.upstreams
    message: the upstream "{{ upstream }}" is not allowed; an owner lists it under provenance.upstreams and ratifies

  - id: emitted-once
    on: [request]
    require: "!has(record.last.emit)"
    message: "{{ input.key }} has been emitted; ask again under a new key"

  - id: still-allowed
    on: [emit]
    require: settings.provenance.effects.enabled && asked.upstream in settings.provenance.upstreams
    message: effects are off, or the upstream {{ asked.upstream }} is no longer allowed

  - id: gated
    on: [emit]
    require: >-
      input.key in facts.effects.records && effect.state == 'executed' && effect.last.execute.actor == input.actor &&
      effect.fields.actuator == asked.actuator && effect.fields.params == {'upstream': asked.upstream, 'terms': asked_terms}
    message: >-
      {{ input.actor }} must first execute the effect {{ input.key }}: {{ asked.actuator }} with the params
      upstream "{{ asked.upstream }}" and terms "{{ asked_terms }}"

  - id: always-observed
    on: [observe]
    require: input.body.?class.orValue('observed') == 'observed'
    message: what is sensed is observed, and never {{ input.body.class }}

  - id: observation-size
    on: [observe]
    require: "size(bytes(input.body.text)) <= (input.body.?error.orValue('') == '' ? 512 * 1024 : 0)"
    message: an observation has at most 512 KiB of text, or else an error and no text
