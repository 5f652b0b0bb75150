openapi: 3.1.0
info:
  title: Writ
  version: "1"
  description: >-
    Judges transitions by the ratified policy, and serves the journal. A query parameter that is not listed is a 400. An operation needs
    the scope `read` unless it says otherwise, and leaves out what belongs to a register that is closed to the bearer.
security: [{token: []}]
paths:
  /v1/check:
    post:
      operationId: check
      summary: Judge transitions in order, each passed one visible to the next, and write nothing. The scope is read or append.
      parameters:
        - &marks {name: marks, in: query, schema: {type: boolean}, description: Also list the silent findings.}
        - {name: assume_signed, in: query, schema: {type: boolean}, description: Judge unsigned rows as if the bearer had signed them.}
      requestBody: &transitions
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - &transition {$ref: "#/components/schemas/transition"}
                - {type: array, maxItems: 100000, items: *transition}
      responses: &verdicts
        "200":
          description: A verdict of any kind for an object; for an array, an array of them in the same order.
          content:
            application/json:
              schema:
                oneOf:
                  - &verdict {$ref: "#/components/schemas/verdict"}
                  - {type: array, items: *verdict}
        default: &problem {$ref: "#/components/responses/problem"}
  /v1/append:
    post:
      operationId: append
      summary: Judge transitions and journal each verdict, in one transaction. The scope is append.
      description: A row in another's name must bear their valid signature.
      parameters:
        - *marks
        - {name: atomic, in: query, schema: {type: boolean}, description: Write nothing unless every transition passes. Those that would have passed then get the strictest verdict by the rule atomic.}
        - {name: accept_purged, in: query, schema: {type: boolean}, description: Let it ratify a policy whose new indexes or totals cannot count purged records.}
        - {name: unchanged_since, in: query, schema: &position {type: string, pattern: '^[0-9]+(\.[0-9a-f]{64})?$', description: "SEQ, or SEQ.ROOT with the root of the tree that ends there, in hex."},
           description: "Answer 409 if one of the records has a later passed entry, or if the journal does not hold this position."}
      requestBody: *transitions
      responses: *verdicts
  /v1/registers:
    get:
      operationId: listRegisters
      summary: The registers, with their states, their actions, and how many records stand in each state.
      responses:
        "200":
          description: The registers.
          content:
            application/json:
              schema:
                type: object
                required: [origin, size, policy, registers]
                properties:
                  origin: &text {type: string}
                  size: &seq {type: integer, minimum: 0}
                  policy: *text
                  registers:
                    type: array
                    items:
                      type: object
                      properties:
                        register: *text
                        description: *text
                        builtin: {type: boolean}
                        states: &texts {type: array, items: *text}
                        terminal: *texts
                        actions: {type: array, items: {type: object, properties: {action: *text, from: *texts, to: *text, role: *text, via: *text, due: *text, was: *texts}}}
                        counts: {type: object, additionalProperties: {type: integer}}
                        readers: *texts
                        closed: {const: true, description: "The bearer is not among its readers, and gets no counts."}
        default: *problem
  /v1/registers/{register}/records:
    get:
      operationId: listRecords
      summary: A page of records, in the order of their keys.
      parameters:
        - &register {name: register, in: path, required: true, schema: *text}
        - {name: state, in: query, schema: *text}
        - {name: index, in: query, schema: *text, description: "Only the records that an index lists, as NAME=VALUE."}
        - {name: after, in: query, schema: *text, description: The `next` of the page before.}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: The last page has no `next`.
          content:
            application/json:
              schema: {type: object, required: [records], properties: {records: {type: array, items: &record {$ref: "#/components/schemas/record"}}, next: *text}}
        default: *problem
  /v1/registers/{register}/records/{key}:
    get:
      operationId: getRecord
      summary: One record. Its entries are at /v1/journal, by register and key.
      parameters: [*register, {name: key, in: path, required: true, schema: *text}]
      responses: &onerecord
        "200": {description: The record., content: {application/json: {schema: *record}}}
        default: *problem
  /v1/registers/{register}/record:
    get:
      operationId: findRecord
      summary: One record, also for a key such as `..` that no path can hold.
      parameters: [*register, {name: key, in: query, required: true, schema: *text}]
      responses: *onerecord
  /v1/registers/{register}/records/{key}/next:
    get:
      operationId: listOpenings
      summary: Each action, tried on the record without a body, as if the actor had signed it.
      parameters:
        - *register
        - {name: key, in: path, required: true, schema: *text}
        - {name: actor, in: query, schema: *text, description: The default is the bearer. Only those who read every register may name another.}
      responses:
        "200":
          description: "`needs` lists the fields that a body must have, and `undecided` the rules that cannot tell without one."
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [action, open, verdict, findings]
                  properties:
                    action: *text
                    open: {type: boolean}
                    verdict: {enum: [pass, hold, refuse, error]}
                    error: *text
                    findings: {type: array, items: {type: object}}
                    needs: *texts
                    undecided: *texts
        default: *problem
  /v1/registers/{register}/indexes/{name}/{value}:
    get:
      operationId: lookUp
      summary: The keys that an index lists under a value, sorted.
      parameters:
        - *register
        - &name {name: name, in: path, required: true, schema: *text}
        - {name: value, in: path, required: true, schema: *text}
        - {name: after, in: query, schema: *text, description: The `next` of the page before.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
      responses:
        "200":
          description: The last page has no `next`.
          content:
            application/json:
              schema: {type: object, required: [index, value, keys], properties: {index: *text, value: *text, keys: *texts, next: *text}}
        default: *problem
  /v1/registers/{register}/totals/{name}:
    get:
      operationId: getTotal
      summary: The sum of each of a total's groups that is not 0. A total without `by` has one, named "".
      parameters: [*register, *name]
      responses:
        "200":
          description: A window ends now.
          content:
            application/json:
              schema: {type: object, required: [total, groups], properties: {total: *text, groups: {type: object, additionalProperties: {type: number}}}}
        default: *problem
  /v1/registers/{register}/totals/{name}/{group}:
    get:
      operationId: getSum
      summary: The sum of one group, which is 0 for an unknown one.
      parameters: [*register, *name, {name: group, in: path, required: true, schema: *text}]
      responses:
        "200":
          description: A window ends now.
          content: {application/json: {schema: {type: object, required: [total, by, sum], properties: {total: *text, by: *text, sum: {type: number}}}}}
        default: *problem
  /v1/journal:
    get:
      operationId: listEntries
      summary: A page of the journal.
      parameters:
        - {name: after, in: query, schema: *seq}
        - {name: before, in: query, schema: {type: integer, minimum: 2}}
        - {name: order, in: query, schema: {enum: [oldest, newest], default: oldest}}
        - *limit
        - {name: search, in: query, schema: *text, description: "Text in a name, a body or a message, in any case."}
        - &byregister {name: register, in: query, schema: *text, description: "A register, an action or a rule that no policy of the journal has had is a 400."}
        - &bykey {name: key, in: query, schema: *text}
        - &byaction {name: action, in: query, schema: *text, description: Also finds the entries with its other names.}
        - &byactor {name: actor, in: query, schema: *text}
        - &byverdict {name: verdict, in: query, schema: {enum: [pass, hold, refuse]}}
        - &since {name: since, in: query, schema: *text, description: "The first time that counts, or a span before now such as 24h."}
        - &until {name: until, in: query, schema: *text, description: The first time that does not count.}
        - &byrule {name: rule, in: query, schema: *text}
      responses:
        "200":
          description: While there is a `next`, even after an empty page, send it as `after` or, with the newest first, as `before`.
          content:
            application/json:
              schema: {type: object, required: [entries], properties: {entries: &entries {type: array, items: &entry {$ref: "#/components/schemas/entry"}}, next: *seq}}
        default: *problem
  /v1/journal/{seq}:
    get:
      operationId: getEntry
      summary: An entry, the first 100 that its findings cite, and the lines of the policy that judged it.
      parameters: &byseq [{name: seq, in: path, required: true, schema: {type: integer, minimum: 1}}]
      responses:
        "200":
          description: "`sources` has a member for each finding's `policy`."
          content:
            application/json:
              schema:
                type: object
                required: [entry, cited, sources]
                properties:
                  entry: *entry
                  cited: *entries
                  sources: {type: object, additionalProperties: {type: object, properties: {first: *seq, line: *seq, lines: *texts}}}
        default: *problem
  /v1/journal/{seq}/rules:
    get:
      operationId: explainEntry
      summary: Every rule that ran for an entry, with the facts that it read. It replays the journal up to there, and is for those who read every register.
      parameters: *byseq
      responses:
        "200": {description: "The verdict with one more member, `rules`.", content: {application/json: {schema: *verdict}}}
        default: *problem
  /v1/stream:
    get:
      operationId: stream
      summary: New entries, as server-sent events whose id is the seq.
      description: >-
        After each event comes an id without data, SEQ.ROOT, to connect again with. If the journal no longer holds the
        reader's position, the event `reset` comes, with the journal's `size` and `root`, and the entry `after` which the stream goes on.
      parameters:
        - {name: after, in: query, schema: *position, description: Start after this entry. The default is the last.}
        - {name: sizes, in: query, schema: {type: boolean}, description: "Send only the journal's size, as it grows."}
        - *byregister
        - *bykey
        - *byaction
        - *byactor
        - *byverdict
        - *byrule
        - *since
        - *until
        - {name: Last-Event-ID, in: header, schema: *position, description: Takes the place of `after`.}
      responses:
        "200": {description: Each event's data is an entry., content: {text/event-stream: {schema: *text}}}
        default: *problem
  /v1/queue:
    get:
      operationId: listQueue
      summary: What is held, the oldest first, then the moves that fail to run, and then the effects of the provenance pack that wait for approval.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1}, description: The most holds to list. The default is all.}
        - {name: after, in: query, schema: *seq, description: "The `first` of the last hold on the page before. It leaves out the moves and the effects."}
        - *byregister
        - *bykey
        - *byaction
        - *byactor
        - *byrule
      responses:
        "200": {description: "Verdicts, each with `first`, which is the entry that began its wait, `since`, `body` and `answerers`. That of a move is `error`, and has only `since`. An effect has no `verdict`.", content: {application/json: {schema: {type: array, items: {anyOf: [*verdict, {type: object, required: [register, key, seq, actuator, params, approvers], properties: {lapsed: {type: boolean}}}]}}}}}
        default: *problem
  /v1/fleet/board:
    get:
      operationId: getBoard
      summary: The fleet's board, as `writ fleet board --format json` prints it; 404 without the pack.
      responses: &object
        "200": {description: An object., content: {application/json: {schema: {type: object}}}}
        default: *problem
  /v1/registers/{register}/totals:
    get: {operationId: getTotals, summary: "For each of a register's totals, the sum of each group that is not 0.", parameters: [*register], responses: *object}
  /v1/decrees:
    get:
      operationId: listDecrees
      summary: The decrees, each with its `status`, as `writ decree list --all --format json` prints them.
      responses:
        "200": {description: The decrees., content: {application/json: {schema: {type: array, items: {type: object}}}}}
        default: *problem
  /v1/console/inbox:
    get: {operationId: getInbox, summary: "What waits for the bearer. Like all under /v1/console, it serves the console and may change with it.", responses: *object}
  /v1/console/standing:
    get:
      operationId: getStanding
      summary: A record with its gates, and the verdict that each action would get from the bearer. Without a key, the actions that start a record.
      parameters: [{name: register, in: query, required: true, schema: *text}, {name: key, in: query, schema: *text}]
      responses: *object
  /v1/console/answers:
    get:
      operationId: getAnswers
      summary: The answers that some held or refused entries got.
      parameters: [{name: entries, in: query, required: true, schema: *text, description: "Up to 100 seqs, with commas between them."}]
      responses: *object
  /v1/console/agents:
    get: {operationId: getAgents, summary: "The agents that wait for a person, and the fleet's tree of agents.", responses: *object}
  /v1/console/task:
    get:
      operationId: getTask
      summary: What `writ fleet task show` prints, as `task`, if there is such a task. Only the fleet's operators get its work and its agent's log.
      parameters: [{name: key, in: query, schema: *text}]
      responses: *object
  /v1/fleet/attention:
    get:
      operationId: listAttention
      summary: The agents that wait for a person, as `writ fleet attention` lists them; 404 without the pack. It is for those who read every register.
      responses:
        "200":
          description: The agents.
          content: {application/json: {schema: {type: array, items: {type: object, required: [agent, signals], properties: {agent: *text, signals: *texts}}}}}
        default: *problem
  /v1/settings:
    get: {operationId: getSettings, summary: "The `settings` of the policy in force, and the caller's `token`. The scope is read or append.", responses: *object}
  /v1/policy:
    get:
      operationId: getPolicy
      summary: The policy in force. The scope is read or append.
      responses:
        "200":
          description: "`sources` has the text of each file."
          content:
            application/json:
              schema: {type: object, required: [origin, digest, sources], properties: {origin: *text, founder: *text, digest: *text, sources: {type: object, additionalProperties: *text}}}
        default: *problem
  /v1/me:
    get:
      operationId: getMe
      summary: Who the bearer is, with any scope.
      responses:
        "200":
          description: "`login` is there for a login's secret, and `unread` lists the registers that are closed to the bearer."
          content:
            application/json:
              schema:
                type: object
                required: [origin, name, roles, scopes, reads_all, unread]
                properties:
                  origin: *text
                  name: *text
                  roles: *texts
                  keys: *texts
                  scopes: *texts
                  via: *text
                  until: *text
                  reads_all: {type: boolean}
                  unread: *texts
                  has_agents: {type: boolean, description: The policy uses the fleet pack or the warden.}
                  login: {type: object, required: [id, key], properties: {id: *text, key: *text, issuer: *text}}
        default: *problem
  /v1/drafts:
    post:
      operationId: draft
      summary: Work out a decree, a repeal or an answer in the bearer's name, for them to sign. The scope is append, and for an answer also read.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              minProperties: 1
              maxProperties: 1
              additionalProperties: false
              properties:
                answer: {type: object, required: [seq, effect], properties: {seq: *seq, effect: &effect {enum: [pass, hold, refuse]}, reason: *text, until: *text}}
                repeal: {type: object, required: [name], properties: {name: *text, reason: *text}}
                issue:
                  type: object
                  required: [name, effect, reason]
                  properties:
                    {name: *text, effect: *effect, reason: *text, register: *text, action: *text, key: *text, actor: *text, rule: *text, digest: *text,
                     lifts: *texts, from: *text, until: *text, uses: {type: integer}}
      responses:
        "200": {description: "The transition, unsigned.", content: {application/json: {schema: *transition}}}
        default: *problem
  /v1/login:
    get:
      operationId: listIssuers
      summary: The journal's origin, and the issuers of the policy in force.
      security: []
      responses:
        "200":
          description: "`people` is false for an issuer of jobs. `unavailable` says why nobody can log in, if nobody can."
          content:
            application/json:
              schema:
                type: object
                required: [origin, issuers]
                properties:
                  origin: *text
                  unavailable: *text
                  issuers: {type: array, items: {type: object, properties: {name: *text, url: *text, client_id: *text, people: {type: boolean}}}}
        default: *problem
    post:
      operationId: logIn
      summary: Log a key in, with an issuer's token or with the code that it gave a browser. Only a pass is journaled.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [issuer, key, sha256]
              properties:
                issuer: *text
                key: &loginkey {type: string, description: "The public key that will sign: ssh-ed25519 or ecdsa-sha2-nistp256, and its base64."}
                sha256: &secret {type: string, description: "The SHA-256, in hex, of the secret that will be the bearer token."}
                id_token: *text
                code: *text
                code_verifier: *text
                redirect_uri: *text
      responses: &oneverdict
        "200": {description: "A verdict of any kind, whose `actor` is the name and whose `key` is the login's id.", content: {application/json: {schema: *verdict}}}
        default: *problem
  /v1/login/start:
    post:
      operationId: startLogin
      summary: The issuer's page for a browser. Its nonce must be the login's commitment; check that before you go there.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [issuer, key, sha256, redirect_uri, state, code_challenge]
              properties: {issuer: *text, key: *loginkey, sha256: *secret, redirect_uri: *text, state: *text, code_challenge: *text}
      responses:
        "200": {description: The page., content: {application/json: {schema: {type: object, required: [url], properties: {url: *text}}}}}
        default: *problem
  /v1/login/link:
    post:
      operationId: submitLinkStep
      summary: Submit a signed `offer` or `accept` of the register `logins`. Only a pass is journaled.
      security: []
      requestBody: {required: true, content: {application/json: {schema: *transition}}}
      responses: *oneverdict
  /v1/checkpoint:
    get:
      operationId: getCheckpoint
      summary: The journal's tree as it stands, and a signed C2SP checkpoint of it if the server has a key.
      responses:
        "200":
          description: The tree.
          content:
            application/json:
              schema: {type: object, required: [origin, size, root], properties: {origin: *text, size: *seq, root: *text, checkpoint: *text, verifier: *text, actor: *text}}
        default: *problem
  /v1/proofs/{seq}:
    get: {operationId: prove, summary: "A proof for `writ verify`, against a new checkpoint.", parameters: *byseq, responses: *object}
    post:
      operationId: proveAgainst
      summary: A proof against a checkpoint that you kept.
      parameters: *byseq
      requestBody: {required: true, content: {text/plain: {schema: *text}}}
      responses: *object
  /v1/snapshots:
    post:
      operationId: openSnapshot
      summary: Begin a read transaction. Snapshots follow the stored format, and are for the command line of those who read every register.
      parameters: [{name: release, in: query, schema: *text, description: A snapshot to end first.}]
      responses: *object
  /v1/snapshots/{id}:
    parameters: [{name: id, in: path, required: true, schema: *text}]
    post:
      operationId: readSnapshot
      summary: Read stored entries or rows; 410 once the snapshot has expired.
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses: *object
    delete: {operationId: releaseSnapshot, summary: End a read transaction., responses: *object}
  /v1/health:
    get: {operationId: health, summary: "200 while the store answers, else 503.", security: [], responses: *object}
  /v1/openapi.json:
    get: {operationId: getOpenAPI, summary: This document., responses: *object}
  /metrics:
    get:
      operationId: getMetrics
      summary: This server's metrics, for Prometheus. The scope is metrics.
      responses:
        "200": {description: The text format., content: {text/plain: {schema: *text}}}
        default: *problem
  /:
    get:
      operationId: getConsole
      summary: The console. It holds no data.
      security: []
      responses:
        "200": {description: The page., content: {text/html: {schema: *text}}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "From `writ token create`, or a login's secret."}
  responses:
    problem:
      description: >-
        400 bad input; 401 no live token; 403 a name, via, scope or register that is not the token's; 404 no such thing; 409 a condition
        does not hold; 413 too large; 429 overload; 502 an issuer does not answer; 503 the store failed, or the time ran out.
      content:
        application/json:
          schema:
            type: object
            required: [status, error]
            properties:
              status: {type: integer}
              error: *text
              outcome_unknown: {const: true, description: "The append may have been committed; sending the same ids again is safe. Without it, nothing was written."}
  schemas:
    # These two are added to the files in schemas/.
    transition:
      properties:
        via: {type: string, description: The adapter that the token was made for.}
    verdict:
      properties:
        marks: {type: array, items: {type: object}, description: "The silent findings, with `marks=true`."}
    record:
      type: object
      required: [key, state, count]
      properties:
        key: *text
        state: *text
        count: {type: integer}
        fields: {type: object}
        last: {type: object}
        due: {description: The move that is to come., type: object, required: [action, at], properties: {action: *text, at: *text}}
        purged: {const: true}
    entry:
      description: A line of an export.
      type: object
      required: [seq, at, register, key, action, actor, verdict]
      properties:
        seq: *seq
        at: *text
        register: *text
        key: *text
        action: *text
        actor: *text
        verdict: {enum: [pass, hold, refuse]}
        state: *text
        body: {type: object}
        findings: {type: array, items: {type: object}}
