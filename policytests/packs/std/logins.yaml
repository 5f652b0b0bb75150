policies: policies/logins
register: notes
roles: {olga: [owner]}
anchors:
  - &k1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEoKRg/ztZyNOlMYVdGBSXJLcEMOK5d/D3zYFJyC10YQ
  - &k2 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB1m+5yIjn8L8VBr8YoWpKjF74OPzY4OaPCjDQ0yxX6V
  - &secret aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  - &ann {sub: "1", name: ann@x, ok: true, groups: [reviewer]}
  - &login {login: corp, claims: *ann}
  - &refused {login: corp, expect: refuse}
  - &job {login: jobs, claims: {sub: a, name: ci, nonce: null}}
  - &write {key: n, action: write, actor: ann@x}
  - &ended {<<: *write, expect: refuse, by: [signature], message: log in again}
  - &tell {key: n, action: tell, actor: ann@x, warns: [told]}
  - &publish {key: n, action: publish, actor: bob}
  - &change {register: actors, key: ann@x, action: update, actor: olga}
  - &enrol {<<: *change, action: enrol, body: &keyless {keys: [], roles: [], attributes: {}}}
  - &revoke {<<: *change, action: revoke}
  - &linked [https://login.example.com 1]
excuses:
  - {mutant: "logins/login-body: drop has(input.body.until)", reason: "The kernel gives every login an until, and nobody else can send one."}
  - {mutant: "std/logged_in: shift sender.last.lapse.seq < l.last.login.seq to <=", reason: &one No two entries have one seq.}
  - {mutant: "std/logged_in: shift sender.last.revoke.seq < l.last.login.seq to <=", reason: *one}
  - {mutant: "std/logged_in: shift e.seq < l.last.offer.seq to <=", reason: *one}
  - {mutant: "std/weighed: shift c.seq < c.by.last.?revoke.seq.orValue(0) to <=", reason: *one}
  - {mutant: "std/weighed: shift c.seq < c.by.last[?change].seq.orValue(0) to <=", reason: *one}
  - {mutant: "std/weighed: shift e.seq < c.seq to <=", reason: *one}
  - mutant: 'std/withheld: drop !("owner" in sender.fields.?roles.orValue([])) && sender.last.?login.seq.orValue(0) <= log…'
    reason: &spares It only spares the latest login, which brought all that is lent, the comparison.
  - {mutant: "std/withheld: shift sender.last.?login.seq.orValue(0) <= logins[0].last.login.seq + 1 to <", reason: *spares}
tests:
  - name: a login signs as its actor, with its roles, for as long as its issuer says
    steps:
      - {<<: *write, expect: refuse, by: [signature], message: only a login gives the name}
      - {<<: *login, body: {key: *k1}}
      - {<<: *write, action: review}
      - {<<: *write, signed: false, expect: refuse, by: [signature]}
      - {<<: *write, signer: *k2, expect: refuse, by: [signature], message: "not, or no longer, a key"}
      - {<<: *ended, actor: olga, signer: *k1}
      - {<<: *write, at: +119m}
      - {<<: *ended, at: +1m}

  - name: other names are as they are without issuers
    steps:
      - {<<: *write, actor: bob}
      - {<<: *write, actor: bob/ann@x}
      - {<<: *write, actor: bob, id: x, salt: "00000000000000000000000000000000", signature: bad, expect: refuse, by: [signature]}
      - {<<: *write, actor: olga, signed: false, expect: refuse, by: [signature]}

  - name: nobody asserts Writ's own name, though no issuer gives it
    policies: policies/one-issuer
    steps: [{<<: *write, actor: writ, expect: refuse, by: [signature]}]

  - name: a token comes from its issuer, for this audience and this key, in time
    steps:
      - {<<: *refused, claims: {<<: *ann, iss: https://jobs.example.com}, by: [token-issuer]}
      - {<<: *refused, claims: {<<: *ann, sub: null}, by: [token-issuer]}
      - {<<: *refused, claims: {<<: *ann, aud: null}, by: [token-audience]}
      - {<<: *refused, claims: {<<: *ann, aud: vault}, by: [token-audience]}
      - {<<: *refused, claims: {<<: *ann, aud: [writ, vault]}, by: [token-audience]}
      - {<<: *refused, claims: {<<: *ann, aud: "writ:other"}, by: [token-audience]}
      - {<<: *refused, claims: {<<: *ann, nonce: other}, by: [token-bound]}
      - {<<: *refused, claims: {<<: *ann, nonce: null}, by: [token-bound]}
      - {<<: *refused, claims: {<<: *ann, exp: null}, by: [token-time]}
      - {<<: *refused, claims: {<<: *ann, exp: 1798761600}, by: [token-time]}
      - {<<: *refused, claims: {<<: *ann, nbf: 1798761661}, by: [token-time]}
      - {<<: *refused, claims: {<<: *ann, iat: 1798761661}, by: [token-time]}
      - {<<: *refused, claims: {<<: *ann, azp: vault}, by: [token-party]}
      - {<<: *refused, claims: *ann, body: {issuer: gone}, by: [token-signature]}
      - {login: corp, claims: {<<: *ann, exp: 1798761601, nbf: 1798761660, iat: 1798761660, azp: writ, aud: [writ]}}
      - {login: corp, claims: {<<: *ann, aud: "writ:", nonce: null}}
      - *job

  - name: a token, a key and a secret each log in once
    given:
      - {register: tokens, key: t, action: create, actor: olga, body: {sha256: &taken bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}}
      - {<<: *enrol, key: bob, body: {<<: *keyless, keys: [*k2]}}
    steps:
      - &once {login: jobs, claims: {sub: a, name: ci, nonce: null, jti: one}, body: {key: *k1, sha256: *secret}}
      - {<<: *once, body: {}, expect: refuse, by: [token-used]}
      - {<<: *once, body: {}, key: another, expect: refuse, by: [token-used]}
      - {<<: *job, body: {key: *k1}, expect: refuse, by: [login-key-taken]}
      - {<<: *job, body: {key: *k2}, expect: refuse, by: [login-key-taken]}
      - {<<: *job, body: {sha256: *secret}, expect: refuse, by: [login-secret-taken]}
      - {<<: *job, body: {sha256: *taken}, expect: refuse, by: [login-secret-taken]}
      - {<<: *job, body: {key: ssh-rsa AAAA}, expect: refuse, by: [schema]}

  - name: an issuer admits whom it says, under its own names
    steps:
      - {<<: *refused, claims: {<<: *ann, ok: false}, by: [issuer-when]}
      - {login: corp, claims: {<<: *ann, ok: null}, expect: error, message: "the issuer's `when`"}
      - {<<: *refused, claims: {<<: *ann, name: ci}, by: [issuer-names]}
      - {<<: *refused, claims: {<<: *ann, name: bob/ann@x}, by: [issuer-names]}
      - {<<: *refused, claims: {<<: *ann, name: writ}, by: [issuer-names]}
      - {<<: *refused, claims: *ann, actor: bob@x, by: [issuer-names]}

  - name: only the kernel makes a login, and it says what its token gives
    steps:
      - {register: logins, key: l, action: login, actor: bob, body: {issuer: corp, key: *k1, sha256: *secret}, expect: refuse, by: [via]}
      - {<<: *enrol, action: login, expect: refuse, by: [via]}
      - {<<: *change, action: lapse, body: {roles: [owner]}, expect: refuse, by: [via]}
      - {<<: *change, action: alias, body: {aliases: []}, expect: refuse, by: [via]}
      - {<<: *refused, claims: *ann, body: {grants: {roles: [owner]}}, by: [login-body]}
      - {<<: *refused, claims: *ann, body: {actor: olga}, by: [login-body]}
      - {<<: *refused, claims: *ann, body: {account: other}, by: [login-body]}
      - {<<: *refused, claims: *ann, body: {claimed: {roles: [clerk]}}, by: [login-body]}
      - {<<: *refused, claims: *ann, body: {proof: other}, by: [login-body]}
      - {<<: *refused, claims: *ann, body: {until: "2027-01-01T02:00:01Z"}, by: [login-body]}

  - name: a name and an account are bound both ways, until an owner changes that
    steps:
      - *login
      - {<<: *refused, claims: &renamed {<<: *ann, name: anne@x}, by: [subject-bound]}
      - {<<: *refused, claims: &other {<<: *ann, sub: "2"}, by: [name-bound], message: "bound to another account; if this is the same one, an owner says so with `writ actor link ann@x --issuer corp --subject 2`"}
      - {<<: *enrol, key: anne@x, body: {<<: *keyless, subjects: *linked}, expect: refuse, by: [subject-taken]}
      - {<<: *change, body: {subjects: [https://login.example.com 1, https://login.example.com 2]}}
      - {login: corp, claims: *other}
      - {<<: *change, key: olga, body: {subjects: *linked}, expect: refuse, by: [subject-taken]}
      - {<<: *change, body: {subjects: []}}
      - *ended
      - {login: corp, claims: *renamed}

  - name: an actor who is enrolled by key logs in only once an owner has linked the two
    roles: {ann@x: [clerk], ci: []}
    steps:
      - {<<: *refused, claims: *ann, by: [name-bound], message: enrolled by key}
      - {<<: *job, expect: refuse, by: [name-bound], message: "`writ actor link ci --issuer jobs`"}
      - {<<: *change, body: {subjects: *linked}}
      - *login
      - {<<: *tell, message: 'roles ["clerk","reviewer"]'}

  - name: the jobs of a shared issuer share names
    steps:
      - *job
      - {login: jobs, claims: {sub: b, name: ci}}
      - {login: jobs, claims: {sub: a, name: ci2}}
      - {<<: *change, key: ci, body: {subjects: [https://jobs.example.com]}}

  - name: the latest login lends roles and attributes, and takes none that an owner gave
    steps:
      - {<<: *enrol, body: {<<: *keyless, roles: [clerk], attributes: {team: web}}}
      - {login: corp, claims: {<<: *ann, groups: [reviewer, clerk, owner], about: {team: data, site: Oslo}}}
      - {<<: *tell, message: 'roles ["clerk","reviewer"], attributes {"site":"Oslo","team":"web"}'}
      - {login: corp, claims: {<<: *ann, groups: []}}
      - {<<: *tell, message: 'roles ["clerk"], attributes {"team":"web"}'}

  - name: an approval outlives its login, and not its role, link or actor
    steps:
      - *login
      - {<<: *write, action: nod}
      - {login: corp, claims: {<<: *ann, groups: []}, at: +1d}
      - {<<: *publish, expect: refuse, by: [reviewed], message: without the role reviewer}
      - *login
      - {<<: *change, body: {subjects: []}}
      - {<<: *publish, expect: refuse, by: [reviewed], message: key that is revoked}
      - {<<: *change, body: {subjects: *linked}}
      - {<<: *publish, expect: refuse, by: [reviewed], message: without the role reviewer}
      - *login
      - {<<: *publish, at: +1d}

  - name: a revoked actor cannot log in, and no earlier login comes back
    steps:
      - *login
      - *revoke
      - {<<: *refused, claims: *ann, by: [login-revoked]}
      - {<<: *refused, claims: *renamed, by: [subject-bound]}
      - {<<: *enrol, expect: refuse, by: [enrol-afresh]}
      - {<<: *enrol, body: {<<: *keyless, subjects: *linked, lent: null}}
      - *ended
      - *login
      - *write
      - *revoke
      - {<<: *enrol, key: anne@x, body: {<<: *keyless, subjects: *linked}}
      - {login: corp, claims: *renamed}

  - name: a login that an unlink has ended does not come back with the link
    steps:
      - {<<: *change, action: enrol, body: {<<: *keyless, subjects: []}}
      - {<<: *change, body: {subjects: []}}
      - *login
      - {<<: *change, body: {attributes: {team: web}}}
      - {<<: *change, body: {subjects: *linked}}
      - *write
      - {<<: *change, body: {subjects: []}}
      - {<<: *change, body: {subjects: *linked}}
      - *ended
      - *login
      - *write

  - name: an approval from before a revocation does not count again
    steps:
      - *login
      - {<<: *write, action: nod}
      - *revoke
      - {<<: *enrol, body: {<<: *keyless, subjects: *linked, lent: null}}
      - *login
      - {<<: *publish, expect: refuse, by: [reviewed], message: before its actor was revoked}
      - {<<: *write, action: nod}
      - *publish

  - name: an issuer's login never acts as owner
    roles: {ann@x: [owner]}
    given: [{<<: *change, body: {subjects: *linked}}, *login]
    steps:
      - {<<: *write, action: rule, expect: refuse, by: [role]}
      - {<<: *tell, message: 'roles ["reviewer"], attributes {}, owners ["olga"]'}
      - {<<: *write, action: nod}
      - {<<: *publish, action: enact, expect: refuse, by: [ruled], message: never acts as owner}
      - *publish
      - {<<: *write, action: rule, signed: true}

  - name: only a name that an issuer gives does without a key, and no owner
    steps:
      - {<<: *enrol, key: bob, expect: refuse, by: [keyless], message: no issuer gives}
      - {<<: *enrol, body: {<<: *keyless, roles: [owner]}, expect: refuse, by: [keyless]}
      - *enrol
      - {<<: *change, body: {roles: [owner]}, expect: refuse, by: [keyless]}

  - name: linking an owner takes the owners' quorum, and a login does not void their approvals
    settings: {canon: {policy: {approvals: 2}}}
    roles: {ann@x: [owner], otto: [owner]}
    steps:
      - {<<: *change, body: {subjects: []}}
      - &link {<<: *change, body: {subjects: *linked}, expect: hold, by: [owner-quorum]}
      - {<<: *change, action: approve, actor: otto, body: {action: update, change: {subjects: *linked}}}
      - {<<: *change, body: {subjects: *linked}}
      - {<<: *change, action: approve, actor: otto, body: {action: revoke, change: {}}}
      - *login
      - *revoke

  - name: a login is worth nothing without its issuer
    given:
      - {<<: *enrol, body: {<<: *keyless, subjects: *linked}}
      - {register: logins, key: a, action: login, actor: ann@x, body: {issuer: gone, actor: ann@x, key: *k1, proof: https://login.example.com 1, until: "2028-01-01T00:00:00Z"}}
    steps:
      - {<<: *ended, signer: *k1}

  - name: a policy that changes or drops an issuer ends its logins, and takes back what they lent
    given:
      - {<<: *enrol, body: {<<: *keyless, keys: [*k2], roles: [clerk], attributes: {team: web}, subjects: *linked}}
      - {login: corp, claims: {<<: *ann, about: {site: Oslo}}}
    steps:
      - *job
      - {proposes: policies/one-issuer, action: propose, actor: olga}
      - {proposes: policies/one-issuer, key: draft, action: ratify, actor: olga}
      - {<<: *write, action: review}
      - {proposes: policies/one-issuer, action: ratify, actor: olga}
      - *ended
      - {<<: *ended, actor: ci}
      - {<<: *tell, signer: *k2, message: 'roles ["clerk"], attributes {"team":"web"}'}
      - *login
      - {<<: *write, action: review}

  - name: a policy that leaves an issuer as it is ends no login
    steps:
      - *login
      - {proposes: policies/logins, action: ratify, actor: olga}
      - {<<: *write, action: review}

  - name: an unlink takes back what logins lent, however it is spelt
    given:
      - {<<: *enrol, body: {<<: *keyless, keys: [*k2], roles: [clerk], attributes: {team: web}, subjects: *linked}}
    steps:
      - &lend {login: corp, claims: {<<: *ann, about: {site: Oslo}}}
      - {<<: *change, body: {subjects: [], lent: null}}
      - &bare {<<: *tell, signer: *k2, message: 'roles ["clerk"], attributes {"team":"web"}'}
      - {<<: *change, body: {subjects: *linked}}
      - *lend
      - {<<: *change, body: {subjects: [], roles: [reviewer, cook], attributes: {site: Oslo, desk: 4}}}
      - {<<: *bare, message: 'roles ["cook"], attributes {"desk":4}'}
      - {<<: *change, body: {subjects: *linked}}
      - *lend
      - *revoke
      - {<<: *enrol, body: {<<: *keyless, keys: [*k2], roles: [reviewer], subjects: [], lent: null}}
      - {<<: *bare, message: 'roles ["reviewer"], attributes {}'}

  - name: a login acts with no more than its own claims gave
    steps:
      - {<<: *enrol, key: ci, body: {<<: *keyless, roles: [clerk], attributes: {team: web}}}
      - {login: jobs, claims: {sub: a, name: ci, groups: [cook], about: {run: 1, site: Oslo}}, body: {key: *k1}}
      - {login: jobs, claims: {sub: b, name: ci, groups: [cook, reviewer], about: {run: 2, site: Oslo, stage: live}}}
      - {<<: *tell, actor: ci, signer: *k1, message: 'roles ["clerk","cook"], attributes {"site":"Oslo","team":"web"}'}
      - {<<: *tell, actor: ci, message: 'roles ["clerk","cook","reviewer"], attributes {"run":2,"site":"Oslo","stage":"live","team":"web"}'}
      - {<<: *write, action: review, actor: ci, signer: *k1, expect: refuse, by: [role]}
      - {<<: *write, action: nod, actor: ci, signer: *k1}
      - {<<: *publish, expect: refuse, by: [reviewed], message: did not bring the role reviewer}
      - {<<: *change, key: ci, body: {lent: null}}
      - *publish

  - name: what a user's own register of this name has left is no login
    given: [{register: logins, key: a, action: login, actor: bob, body: {key: *k1, sha256: *secret}}]
    steps:
      - {<<: *job, body: {key: *k1, sha256: *secret}}
