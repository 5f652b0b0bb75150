register: changes
description: A record that several actors write, for who is an author.

actions:
  open:
    from: [new]
    to: open
    schema: &change {type: object, properties: {commit: {type: string}}}
    evidence: [{id: sponsored, when: input.key == 'sponsored', register: memos, action: write, admit: [sender], signed: false}]
  replace: {from: [open], schema: *change}
  # Nothing else sets `remark`.
  approve:
    schema: {type: object, properties: {commit: {type: string}, remark: {type: [string, "null"]}}}
  merge:
    schema: *change
    evidence: [{id: reviewed, action: approve, signed: false, reset_by: [], effect: hold}]
  merge_own:
    schema: *change
    evidence: [{id: anyone-else, action: approve, signed: false, reset_by: [], admit: [authors], effect: hold}]
  merge_now:
    schema: *change
    evidence: [{id: any-reviewer, action: approve, signed: false, reset_by: [], admit: [sender], exclude: ["'eve'", "null"]}]
  merge_by_team:
    evidence: [{id: same-team, action: approve, signed: false, match: "facts.actors.records[evidence.actor].fields.roles == ['web']"}]
  merge_by_memo:
    evidence: [{id: by-memo, register: memos, action: approve, signed: false, reset_by: []}]
  merge_by_two:
    evidence: [{id: two-people, action: approve, count: 2, signed: false, withdrawn_by: retract}]
  merge_by_jobs:
    evidence: [{id: two-jobs, action: approve, count: 2, signed: false, withdrawn_by: retract, admit: [namesakes]}]
  merge_as_approved:
    schema: {type: object, properties: {commit: {type: string}, note: {type: string}}}
    evidence: [{id: as-approved, action: approve, signed: false, admit: [authors]}]
  merge_tagged:
    schema: {type: object, required: [tag], properties: {commit: {type: string}, tag: {type: string}}}
    evidence: [{id: tagged, action: approve, signed: false, match: "input.body.tag != ''"}]
  merge_for:
    schema: {type: object, properties: {people: {}, needs: {type: integer}}}
    sets: []
    evidence: [{id: not-for-them, action: approve, signed: false, exclude: [input.body.people], count: "input.body.?needs.orValue(1)", effect: hold}]
  merge_unretracted:
    evidence: [{id: unretracted, action: approve, signed: false, reset_by: [retract]}]
  retract: {}
  apply: {schema: *change}
  tidy: {}
  probe: {schema: {type: object, properties: {size: {type: integer}}}, sets: []}

rules:
  - {id: looked-at, on: [apply], require: "false", effect: hold}
  - {id: tidied, on: [tidy], require: "false", effect: hold, admit: [authors]}
  - {id: large, on: [probe], require: "10 / input.body.?size.orValue(1) > 1", effect: warn}
  - {id: probed, on: [probe], require: "false", effect: hold}
