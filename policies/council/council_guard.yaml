register: council_guard
description: What the repository's hook asks before the branch moves. It is only ever checked, and stays empty.

actions:
  move:
    via: council
    sets: []
    schema:
      type: object
      required: [deletes, descends, committers]
      properties:
        deletes: {type: boolean}
        descends: {type: boolean}
        committers: {type: array, items: {type: string}, description: Those of the new commits that have no council trailer.}
  # One new commit with a council trailer.
  admit:
    via: council
    order: first
    sets: []
    schema:
      type: object
      required: [commit, committer, tree, parents, nonce, intent, carriers]
      properties:
        commit: {type: string}
        committer: {type: string}
        tree: {type: string}
        parents: {type: array}
        nonce: {type: string}
        intent: {type: integer}
        carriers: {type: integer, description: How many commits of the branch would carry the nonce.}

let:
  writers: input.body.committers.filter(name, name in facts.actors.index.role['writer'])
  invocation: facts.council_commits.records[input.body.nonce]

rules:
  - {id: branch-deleted, on: [move], code: hook-rejected, ref: Capability requirement 11,
     require: "!input.body.deletes",
     message: the council's branch cannot be deleted}
  - {id: history-rewritten, on: [move], code: hook-rejected, ref: Capability requirement 20,
     require: input.body.descends,
     message: "the council's branch only moves forward; undo a commit with `git revert`"}
  - {id: writer-unmarked, on: [move], code: hook-rejected, ref: Capability requirement 22,
     require: size(writers) == 0,
     message: "{{ writers[0] }} is the council's writer, and commits only through `writ council repair`"}

  - {id: no-intent, on: [admit], code: hook-rejected, ref: Capability requirement 21,
     require: input.body.nonce in facts.council_commits.records && invocation.last.intend.seq == input.body.intent,
     message: "the council trailer of {{ input.body.commit }} names no intent in the journal"}
  - {id: not-the-writer, on: [admit], code: hook-rejected, ref: Capability requirement 18,
     require: input.body.committer == invocation.last.intend.actor,
     message: "{{ input.body.commit }} has a council trailer, and {{ input.body.committer }} is not the writer"}
  - {id: nonce-used, on: [admit], code: hook-rejected, ref: Capability requirement 19,
     require: input.body.carriers == 1,
     message: "another commit carries the nonce of {{ input.body.commit }}"}
  - {id: not-as-intended, on: [admit], code: hook-rejected, ref: Invariant 2.2,
     require: "input.body.tree == invocation.fields.tree && input.body.parents == [invocation.fields.parent]",
     message: "{{ input.body.commit }} is not the commit that its intent describes"}
  # This stops a writer that stalled until after the sweep.
  - {id: intent-closed, on: [admit], code: hook-rejected, ref: Indeterminate outcome 1,
     require: "invocation.state == 'open' || invocation.fields.?commit == optional.of(input.body.commit)",
     message: "invocation {{ input.body.nonce }} has closed without {{ input.body.commit }}"}
