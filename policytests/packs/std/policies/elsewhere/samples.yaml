register: samples
description: Gates whose evidence lies on another record.

actions:
  log: {from: [new], to: open}
  approve: {}
  reject: {from: [open], to: rejected}
  reopen: {from: [rejected], to: open}
  release:
    evidence: [{id: checked, register: checks, action: sign, signed: false, reset_by: [], effect: hold}]
  release_by_two:
    evidence: [{id: twice, register: checks, action: sign, signed: false, reset_by: [], count: 2}]
  release_if_ok:
    evidence: [{id: found-ok, register: checks, action: sign, signed: false, reset_by: [], match: "evidence.body.?ok.orValue(false) == true"}]
  release_own:
    evidence: [{id: by-anyone, register: checks, action: sign, signed: false, reset_by: [], admit: [authors]}]
  release_edited:
    evidence: [{id: any-fields, register: checks, action: sign, signed: false, reset_by: [], admit: [later_edits], match: "evidence.body.?ok.orValue(true) == true"}]
  release_moved:
    evidence: [{id: any-state, register: checks, action: sign, signed: false, admit: [later_states]}]
  release_by_parent:
    evidence: [{id: parent, key: "'parent'", action: approve, signed: false}]
  release_approved:
    evidence: [{id: approved, action: approve, signed: false}]
  release_ever_approved:
    evidence: [{id: ever-approved, action: approve, signed: false, reset_by: []}]
