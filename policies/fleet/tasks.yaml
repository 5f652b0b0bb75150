register: tasks
description: The board. A task is claimed by hand or spawned by a loop, and its holder closes it.

actions:
  create:
    from: [new]
    to: open
    schema:
      type: object
      required: [title]
      additionalProperties: false
      properties:
        # The workspace's commit, which Writ fills in. Work that is done by hand counts from there, so no update changes it.
        added_on: {type: string, pattern: "^([0-9a-f]{40}|[0-9a-f]{64})$", description: "Leave this out; Writ fills it in."}
        <<: &fields
          title: {type: string, minLength: 1}
          body: {type: [string, "null"]}
          priority: {type: [integer, "null"]}
          project: {type: [string, "null"], minLength: 1, maxLength: 200}
          parent: {type: [string, "null"]}
          tags: {type: array, items: {type: string}}
          blockers:
            type: array
            items:
              type: object
              required: [id, on]
              additionalProperties: false
              properties:
                id: {type: string}
                on: {enum: [claim, close]}
          # What an imported file said beyond these.
          extra: {type: object}
  update:
    from: [open, claimed, spawned]
    schema: {type: object, additionalProperties: false, properties: *fields}
  comment:
    from: [open, claimed, spawned]
    sets: []
    schema: {type: object, required: [text], additionalProperties: false, properties: {text: {type: string}}}
  claim: {from: [open], to: claimed, schema: &bare {type: object, properties: {}}}
  release: {from: [claimed, spawned], to: open, schema: *bare}
  # With a gate or a host, the adapter sends it, with the work's `commit`, the files that are `uncommitted`, and the
  # blockers whose work is `unmerged`.
  close:
    from: [claimed, spawned]
    to: closed
    order: first
    sets: []
    schema:
      type: object
      properties:
        commit: &text {type: string}
        uncommitted: &texts {type: array, items: *text}
        unmerged: {type: array, items: {type: object, required: [task, commit], properties: {task: *text, commit: *text}}}
    description: Finishes a task. If a gate is set, it first runs on the last commit, so commit everything before.

  # A loop's two moves. The new agent is the actor of a spawn.
  spawn:
    from: [open]
    to: spawned
    via: fleet
    schema: {type: object, required: [loop], properties: {loop: *text, worktree: *text, base: *text, branch: {type: [string, "null"]}}}
  reap: {from: [spawned], to: open, via: fleet}

  # The work of the task's blockers was merged, so its own begins at another commit.
  prepare: {from: [spawned], via: fleet, schema: {type: object, required: [base], properties: {base: *text}}}
  # An agent asks its keeper to run the gate.
  deliver: {from: [spawned], via: fleet}
  # The gate has run on a fresh checkout.
  check:
    via: fleet
    from: [open, claimed, spawned]
    schema:
      type: object
      required: [check]
      properties:
        check:
          type: object
          required: [commit, command, status, changed, by_keeper]
          additionalProperties: false
          properties:
            commit: *text
            command: *texts
            status: {type: integer}
            problem: *text
            # The files that differ from where the work began, other than by a merge of the main branch.
            changed: *texts
            # Those of them that the gate's command leads to, through the files that it runs.
            reached: *texts
            # The targets of the gate's Makefiles that the work has added as files or folders.
            targets: *texts
            by_keeper: {type: boolean}
            # Where the work began is not known, and so neither is what it has changed.
            no_base: {const: true}

terminal: [closed]

indexes:
  live: "record.state == 'closed' ? null : true"
  # The tasks that a live task names.
  blocker_of: "record.state == 'closed' ? [] : record.fields.?blockers.orValue([]).map(b, b.id)"
  child_of: "record.state == 'closed' ? null : record.fields.?parent.orValue(null)"
  linked: "record.state != 'closed' && (has(record.fields.parent) || record.fields.?blockers.orValue([]) != []) ? true : null"
  held_by: "record.state == 'spawned' ? record.fields.loop : null"

let:
  holder: "record.state == 'spawned' ? record.last.spawn.actor : record.last.claim.actor"
  is_operator: input.signed && sets.intersects(facts.actors.records[input.actor].fields.roles, settings.fleet.operators)
  # A blocker stands until its task is closed.
  standing: record.fields.?blockers.orValue([]).filter(b, facts.tasks.records[b.id].state != 'closed')
  blocking: "standing.filter(b, b.on == (input.action == 'close' ? 'close' : 'claim')).map(b, b.id)"
  links: "input.body.?blockers.orValue([]).map(b, b.id) + (input.body.?parent.orValue(null) == null ? [] : [input.body.parent])"
  unknown_links: links.filter(id, !(id in facts.tasks.records))
  loop_name: "input.action == 'spawn' ? input.body.loop : record.fields.loop"
  is_armed: loop_name in facts.loops.records && facts.loops.records[loop_name].state == 'armed'
  armed: facts.loops.records[loop_name].fields
  crew: facts.agents.index.tree[holder].map(name, facts.agents.records[name])
  is_gated: settings.fleet.gate != []
  is_hosted: record.state == 'spawned' && has(record.fields.branch)
  # An agent acts for its whole line: lead/tester for lead.
  line: input.actor.split('/')[0]
  is_loops_agent: line in facts.agents.records && has(facts.agents.records[line].fields.task)
  line_holds: record.state != 'open' && holder.split('/')[0] == line
  line_created: record.last.create.actor.split('/')[0] == line
  line_held: "['claim', 'spawn'].exists(action, record.last[?action].?actor.orValue('').split('/')[0] == line)"
  # A closed blocker counts too, as its work must be merged.
  dropped: "has(input.body.blockers) ? record.fields.?blockers.orValue([]).filter(b, !(b in input.body.blockers)).map(b, b.id) : []"
  unmerged: input.body.?unmerged.orValue([])
  check: record.fields.?check.orValue({})
  commit: input.body.?commit.orValue('')
  uncommitted: input.body.?uncommitted.orValue([])
  # A gate may be a shell line, so its words are split again.
  gate_words: >-
    lists.range(size(settings.fleet.gate.join(' '))).map(i, settings.fleet.gate.join(' ').charAt(i))
    .map(c, ' \t\n;&|()<>=\'"`'.contains(c) ? ' ' : c).join('').split(' ').filter(word, word != '')
  # Each is the end of a path. One that ends in a slash stands for a file or a whole folder, anywhere.
  gate_files: >-
    gate_words.map(word, '/' + word.split('/').filter(part, !(part in ['', '.', '..', '{worktree}', '$PWD'])).join('/')).filter(end, end != '/')
    + (settings.fleet.gate_files + gate_words.map(word, settings.fleet.gate_reads[?word.substring(word.lastIndexOf('/') + 1)].orValue([])).flatten())
      .map(name, ('/' + name.split('/').filter(part, !(part in ['', '.'])).join('/') + '/').replace('/*', ''))
  changed_gate_files: >-
    check.?reached.orValue([]) + check.changed.filter(path, gate_files.exists(file,
      file.endsWith('/') ? ('/' + path + '/').contains(file) : ('/' + path).endsWith(file)))

rules:
  # An id stands in a spawn's command, in an agent's name and in a branch's.
  - id: task-id
    on: [create]
    require: input.key.matches('^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$') && !input.key.matches('[.]([.]|$|lock$)')
    message: >-
      a task's id has up to 100 letters, digits, dots, hyphens and underscores, and starts with a letter or a digit;
      as it names a branch, it has no `..`, and does not end in `.` or `.lock`

  - id: known-task
    on: [create, update]
    require: unknown_links == []
    message: there is no task {{ unknown_links.join(', ') }}; create it first

  # Only a task that another names can close a cycle longer than itself.
  - id: no-cycle
    on: [update]
    when: >-
      input.key in links || links != [] && facts.tasks.index.blocker_of[input.key] + facts.tasks.index.child_of[input.key] != []
    deny: data.fleet.cycles

  - id: blocked
    on: [claim, spawn, close]
    require: blocking == []
    message: "{{ input.key }} waits for {{ blocking.join(', ') }}"

  - id: holder-closes
    on: [close]
    require: input.actor == holder
    message: "{{ input.key }} is claimed by {{ holder }}, who alone closes it"

  - id: own-work
    on: [claim, update]
    when: is_loops_agent
    require: line_created || line_holds
    message: "{{ line }} was started for one task, and may {{ input.action }} no other unless it added that itself; leave a comment"

  - id: kept-blockers
    on: [update]
    when: line_held && !line_created && !is_operator
    require: dropped == []
    effect: hold
    admit: [authors]
    message: "{{ input.key }} depends on {{ dropped.join(', ') }}, and whoever works on a task does not lift that alone"

  - id: blockers-merged
    on: [close]
    require: unmerged == []
    message: >-
      the work lacks that of its blockers; run
      {{ unmerged.map(work, '`git merge ' + work.commit + '` for ' + work.task).join(' and ') }}, and close again

  - id: gate-observed
    on: [close]
    when: is_gated || is_hosted
    require: input.via == 'fleet'
    message: its commit must be looked at, so close it with `writ fleet task close` or the tool tasks_close

  - id: gate-committed
    on: [close]
    require: uncommitted == []
    message: "a task is closed on a commit; commit or remove {{ uncommitted.join(', ') }}"

  - id: gate-run
    on: [close]
    when: is_gated
    require: has(record.fields.check) && check.commit == commit && check.command == settings.fleet.gate
    message: the gate has not run on the commit {{ commit }}; close the task again
    code: needs-check

  - id: gate
    on: [close]
    when: is_gated
    require: check.status == 0
    message: >-
      `{{ check.command.join(' ') }}` failed on the commit {{ check.commit }}:
      {{ check.?problem.orValue('exit status ' + string(check.status)) }}
    code: needs-check

  # An agent that ran the gate itself could choose its PATH, and so its programs.
  - id: gate-keeper
    on: [close]
    when: is_gated && has(record.last.spawn)
    require: check.by_keeper || input.signed && record.last.?check.?actor.orValue('') == input.actor
    message: a loop has worked on {{ input.key }}, so the gate counts only if an agent's keeper ran it, or someone who signs the close
    code: needs-check

  - id: gate-files
    on: [close]
    when: is_gated
    require: changed_gate_files == []
    effect: hold
    admit: [authors]
    message: >-
      the work changes the gate itself: {{ changed_gate_files.distinct().join(', ') }};
      undo that, or wait for a person to look at it

  - id: gate-targets
    on: [close]
    when: is_gated
    require: check.?targets.orValue([]) == []
    effect: hold
    admit: [authors]
    message: >-
      the work adds {{ check.targets.join(', ') }}, so make may skip the target of that name, which is not .PHONY;
      choose another name, or wait for a person to look at it

  - id: gate-base
    on: [close]
    when: is_gated
    require: "!has(check.no_base)"
    effect: hold
    admit: [authors]
    message: the commit at which {{ input.key }} was added is not known here, so a person must look whether the work changes the gate

  - id: holder-releases
    on: [release]
    require: input.actor == holder || is_operator
    message: "{{ input.key }} is claimed by {{ holder }}; only they or an operator can release it"

  - id: armed
    on: [spawn, reap]
    require: is_armed
    message: the loop {{ loop_name }} is not armed; arm it with `writ fleet arm`

  - id: cap
    on: [spawn]
    when: is_armed
    require: size(facts.tasks.index.held_by[loop_name]) < armed.cap
    message: "{{ loop_name }} holds {{ size(facts.tasks.index.held_by[loop_name]) }} of {{ armed.cap }}"
    code: no-room

  - id: ceiling
    on: [spawn]
    require: settings.fleet.ceiling == null || facts.agents.total.workspace['spend'] < settings.fleet.ceiling
    message: >-
      spend {{ facts.agents.total.workspace['spend'] }} has reached the ceiling {{ settings.fleet.ceiling }};
      raise fleet.ceiling and ratify
    code: no-room

  - id: priced
    on: [spawn]
    when: settings.fleet.ceiling != null && is_armed && has(armed.host)
    require: armed.host in settings.fleet.prices
    message: "{{ armed.host }} reports tokens and no money, so the ceiling could not bind; set fleet.prices.{{ armed.host }} and ratify"
    code: no-room

  - id: counted
    on: [spawn]
    when: settings.fleet.ceiling != null
    require: facts.agents.index.attention['uncounted'] == []
    message: >-
      the host of {{ facts.agents.index.attention['uncounted'].join(', ') }} reported no spend, so the ceiling could not bind;
      add it with `writ fleet agent spend`, and run `writ fleet seen`
    code: no-room

  - id: confinement
    on: [spawn]
    require: settings.fleet.confinement != 'required' || settings.fleet.sandbox != []
    message: confinement is required and no sandbox is configured; set fleet.sandbox and ratify
    code: no-room

  - id: own-project
    on: [spawn]
    when: is_armed
    require: record.fields.?project.orValue('') == armed.?project.orValue('')
    message: "{{ input.key }} belongs to another project than {{ loop_name }} works on"

  - id: ungated
    on: [spawn]
    require: "!standing.exists(b, b.on == 'close')"
    message: "{{ input.key }} could not be closed until {{ standing.map(b, b.id).join(', ') }} is"

  # Without this a task that kills its agents would be spawned and reaped for ever.
  - id: not-reaped
    on: [spawn]
    when: has(record.last.reap)
    require: has(record.last.update) && record.last.update.seq > record.last.reap.seq
    message: "{{ input.key }} was reaped; update it to offer it to the loop again"

  # Nor is one that its agent gave back, unless the ceiling did that for it.
  - id: not-given-back
    on: [spawn]
    when: >-
      has(record.last.spawn) && record.last.?release.?actor.orValue('') == record.last.spawn.actor
      && facts.agents.records[?record.last.spawn.actor].?fields.?outcome.orValue('') != 'ceiling'
    require: record.last.?update.?seq.orValue(0) > record.last.release.seq
    message: "{{ record.last.spawn.actor }} gave {{ input.key }} back; update it to offer it to the loop again"

  - id: never-live
    on: [reap]
    require: crew != [] && crew.all(agent, agent.state != 'live')
    message: "{{ holder }} or an agent under it is live, or it never started"

  - id: lease
    on: [reap]
    when: is_armed
    require: >-
      has(armed.lease_seconds) && crew.all(agent, agent.last.all(action, action in ['mail', 'seen']
        || (timestamp(input.at) - timestamp(action in ['stop', 'exit'] ? agent.fields.?quiet_since.orValue(agent.last[action].at)
          : agent.last[action].at)).getSeconds() >= armed.lease_seconds))
    message: the loop has no lease, or {{ holder }} has not been quiet for that long
