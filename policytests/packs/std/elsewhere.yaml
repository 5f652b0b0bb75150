policies: policies/elsewhere
register: samples
roles: {max: [maintainer]}
given: [{key: k, action: log, actor: ann}]
anchors:
  - &record {register: checks, key: k, action: record, actor: tom, body: {drift: 1}}
  - &correct {<<: *record, action: correct, body: {drift: 2}}
  - &sign {register: checks, key: k, action: sign, actor: quin}
  - &release {key: k, action: release, actor: ann}
  - &held {<<: *release, expect: hold, by: [checked]}
  - &two {<<: *release, action: release_by_two}
  - &if_ok {<<: *release, action: release_if_ok}
tests:
  - name: the finding names the other record
    steps: [{<<: *held, message: 0 of 1 on checks/k}]

  - name: the other record's creator does not count
    steps:
      - *record
      - {<<: *sign, actor: tom/bot}
      - {<<: *held, message: is from an author of checks/k}
      - {<<: *release, action: release_own}
      - *sign
      - *release

  - name: nor does its editor
    steps: [*record, {<<: *correct, actor: quin}, *sign, *held]

  - name: evidence that edits the other record makes an author, and voids what came before
    steps:
      - *record
      - *sign
      - {<<: *sign, actor: rob, body: {drift: 2}}
      - {<<: *held, message: by quin was given before the edit}
      - {<<: *release, action: release_own}
      - {<<: *sign, actor: sue, body: {ok: true}}
      - {<<: *sign, actor: una, body: {ok: false}}
      - *two

  - name: the other record's author cannot lift the gate
    steps:
      - {<<: *record, actor: max}
      - *held
      - {answer: pass, actor: max, expect: refuse, by: [own-record]}

  - name: evidence that creates the other record counts
    steps: [{<<: *sign, body: {drift: 1, ok: true}}, *release, *if_ok]

  - name: an edit of the other record voids the evidence
    steps:
      - *record
      - *sign
      - *correct
      - {<<: *held, message: was given before the edit}
      - {<<: *release, action: release_edited}
      - *sign
      - *release

  - name: so does a change of its state
    steps:
      - *record
      - *sign
      - {<<: *sign, action: cancel}
      - {<<: *held, message: was given before checks/k became cancelled}
      - {<<: *release, action: release_moved}
      - {<<: *sign, actor: rob}
      - {<<: *two, expect: refuse, by: [twice]}
      - {<<: *release, action: release_moved}

  - name: entries that change nothing void nothing
    steps: [*record, *sign, {<<: *sign, action: note}, {<<: *sign, action: keep}, {<<: *correct, body: {drift: 1}}, *release]

  - name: a later result that does not match voids an earlier one
    steps:
      - {<<: *sign, body: {ok: true}}
      - {<<: *sign, body: {ok: false}}
      - {<<: *if_ok, expect: refuse, by: [found-ok]}
      - {<<: *release, action: release_edited}
      - {<<: *sign, body: {ok: true}}
      - *if_ok
      - {<<: *sign, body: {ok: null}}
      - {<<: *if_ok, expect: refuse, by: [found-ok]}

  - name: a result that changes no field voids nothing
    steps: [{<<: *sign, body: {ok: true}}, *sign, *if_ok]

  - name: someone who does not count voids evidence by setting its field
    steps: [*record, {<<: *sign, body: {ok: true}}, {<<: *sign, actor: tom, body: {ok: false}}, *held]

  - name: another key of the same register is another record
    steps:
      - {key: parent, action: log, actor: tom}
      - {key: parent, action: approve, actor: tom}
      - {<<: *release, action: release_by_parent, expect: refuse, by: [parent], message: an author of samples/parent}
      - {key: parent, action: approve, actor: quin}
      - {key: parent, action: reject, actor: quin}
      - {<<: *release, action: release_by_parent, expect: refuse, by: [parent]}
      - {<<: *release, key: parent, action: release_by_parent}

  - name: an approval does not outlast a fresh start
    steps:
      - {key: k, action: approve, actor: quin}
      - {key: k, action: reject, actor: quin}
      - {key: k, action: reopen, actor: ann}
      - {<<: *release, action: release_approved, expect: refuse, by: [approved], message: started over in entry}
      - {<<: *release, action: release_ever_approved}
      - {key: k, action: approve, actor: quin}
      - {<<: *release, action: release_approved}

  - name: nor does one that lies on another record
    steps:
      - *record
      - *sign
      - {key: k, action: reject, actor: quin}
      - {key: k, action: reopen, actor: ann}
      - {<<: *release, action: release_moved, expect: refuse, by: [any-state], message: started over in entry}
      - *sign
      - {<<: *release, action: release_moved}

  - name: an answer is for the other record as it stood
    steps:
      - *record
      - {<<: *release, expect: hold, by: [checked]}
      - {answer: pass, actor: max}
      - *correct
      - {<<: *release, expect: hold, by: [checked], message: on checks/k as of entry}
      - {answer: pass, actor: max}
      - {<<: *release, lifted: [checked]}
