policies: policies/claims
register: claims
roles: {ann: [reviewer], rita: [reviewer], rob: [reviewer], carl: [clerk], pat: [reviewer], olga: [owner]}
given: [{key: c1, action: file, actor: ann, body: {amount: 5}}]
anchors:
  - &rita {key: c1, action: approve, actor: rita}
  - &rob {key: c1, action: approve, actor: rob}
  - &pay {key: c1, action: pay, actor: pat}
  - &short {<<: *pay, expect: refuse, by: [reviews]}
excuses:
  - mutant: 'std/weighed: drop ["enrol", "update"].exists(change, c.seq < c.by.last[?change].seq.orValue(0))'
    reason: It only spares reading the history of an actor whom no owner has changed since.
  - mutant: 'std/fit: shift c.seq > intrusion to >='
    reason: The entry that intrudes never counts.
  - mutant: 'std/weighed: shift w.seq > c.seq to >='
    reason: An entry is evidence or a withdrawal, never both.
  - mutant: 'std/crossings: shift m.amount > 0 to >='
    reason: A total has no move of zero.
  - mutant: 'std/crossings: shift m.amount < 0 to <='
    reason: A total has no move of zero.
tests:
  - name: a quorum is of distinct actors, and is used once
    steps:
      - *rita
      - *rita
      - {<<: *short, message: has 1 of 2}
      - *rob
      - *pay
      - {<<: *short, message: by rob was given before the edit or use}

  - name: the use of evidence is no evidence for the next use
    steps:
      - *rita
      - {key: c1, action: renew, actor: rob}
      - {key: c1, action: renew, actor: pat, expect: refuse, by: [fresh]}

  - name: the sender, the creator, the unsigned and those without the role do not count
    steps:
      - *rita
      - {<<: *rob, actor: pat}
      - {<<: *short, message: by pat is the sender's own}
      - {<<: *rob, actor: ann}
      - {<<: *short, message: by ann is the record's creator's own}
      - {<<: *rob, actor: eve}
      - {<<: *short, message: by eve is unsigned}
      - {<<: *rob, actor: carl}
      - {<<: *short, message: by carl is from an actor without the role reviewer}
      - {<<: *rob, actor: zed, signed: true}
      - {<<: *short, message: by zed is from an actor without the role reviewer}

  - name: an approval counts only if its actor had the role then
    steps:
      - *rita
      - {<<: *rob, actor: carl}
      - &promote {register: actors, key: carl, action: update, actor: olga, body: {roles: [reviewer]}}
      - {<<: *short, message: by carl was given before its actor had the role reviewer}
      - {<<: *promote, body: {attributes: {team: web}}}
      - {<<: *rob, actor: carl}
      - {<<: *promote, body: {roles: [reviewer, clerk]}}
      - {<<: *promote, key: rita, body: {attributes: {team: web}}}
      - *pay

  - name: an approval from before its actor was enrolled has no role
    steps:
      - {<<: *rob, actor: eve}
      - {register: actors, key: eve, action: enrol, actor: olga, body: {keys: [ssh-ed25519 AAAA], roles: [reviewer], attributes: {}}}
      - {<<: *promote, key: eve, body: {attributes: {team: web}}}
      - {<<: *pay, action: vouch, expect: refuse, by: [by-name], message: before its actor had the role}

  - name: a refusal does not list the near misses of those who count
    steps:
      - {<<: *rita, body: {seen: -1}}
      - *rita
      - {<<: *rob, body: {seen: -1}}
      - {<<: *short, message: 1 of 2; entry 10 by rob is about something else}

  - name: an edit voids what came before it, but evidence that sets a field voids nothing
    steps:
      - *rita
      - {key: c1, action: edit, actor: ann, body: {amount: 6}}
      - {<<: *rob, body: {seen: 1}}
      - {<<: *short, message: by rita was given before the edit}
      - {<<: *rita, body: {seen: 2}}
      - *pay

  - name: evidence is too old from the very end of its span
    steps:
      - *rita
      - *rob
      - {<<: *short, at: +3d, message: is too old}
      - {<<: *pay, at: "2027-01-03T23:59:59Z"}

  - name: an actor withdraws their own evidence only, and may give it again
    steps:
      - *rita
      - *rob
      - {key: c1, action: retract, actor: rob}
      - {<<: *short, message: by rob was withdrawn}
      - *rob
      - *pay

  - name: a revoked actor's evidence lapses
    given: [*rita, {register: actors, key: rita, action: revoke, actor: olga}]
    steps:
      - {key: c1, action: advance, actor: pat, expect: refuse, by: [nod], message: signed with a key that is revoked}
      - {<<: *rob, actor: carl}
      - {key: c1, action: advance, actor: pat, at: +52w}

  - name: a signature is assumed only for those who are enrolled
    steps:
      - {<<: *rob, actor: eve, signed: assumed}
      - {key: c1, action: advance, actor: pat, expect: refuse, by: [nod], message: is unsigned}

  - name: a gate may take unsigned entries, exclude others, and name what resets it
    given: [{register: actors, key: rita, action: revoke, actor: olga}]
    steps:
      - {<<: *rob, actor: eve}
      - &unheard {key: c1, action: hint, actor: pat, expect: refuse, by: [word], message: is from an excluded actor}
      - {<<: *rob, actor: zed}
      - {key: c1, action: edit, actor: ann, body: {amount: 6}}
      - {key: c1, action: hint, actor: pat}
      - {key: c1, action: hint, actor: pat}
      - {key: c1, action: note, actor: ann}
      - {<<: *unheard, message: was given before}

  - name: a gate that takes unsigned entries takes a revoked actor's too
    given: [*rita, {register: actors, key: rita, action: revoke, actor: olga}]
    steps:
      - {key: c1, action: hint, actor: pat}

  - name: no digest is canon until one is ratified
    steps:
      - {key: c1, action: follow, actor: ann, body: {manual: v1}, expect: refuse, by: [canon], message: none is ratified yet}

  - name: only the ratified digest is canon
    canon: {manual: v2}
    steps:
      - {key: c1, action: follow, actor: ann, body: {manual: v1}, expect: refuse, by: [canon], message: which is v2}
      - {key: c1, action: follow, actor: ann, body: {manual: v2}}

  - name: a total may reach its bounds, and not cross them
    steps:
      - &spend {key: c1, action: spend, actor: ann, body: {sum: 10}}
      - {<<: *spend, body: {sum: 1}, expect: refuse, by: [spent], message: over its maximum of 10}
      - {<<: *spend, body: {sum: -10}}
      - {<<: *spend, body: {sum: -1}, expect: refuse, by: [spent], message: under its minimum of 0}

  - name: a total that is over its maximum may come down
    given: [{<<: *spend, body: {sum: 20}}]
    steps:
      - {<<: *spend, body: {sum: -1}}
      - {<<: *spend, body: {sum: 0}}

  - name: a total that is under its minimum may come up
    given: [{<<: *spend, body: {sum: -20}}]
    steps:
      - {<<: *spend, body: {sum: 1}}
      - {<<: *spend, body: {sum: 0}}
