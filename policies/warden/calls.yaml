register: calls
description: Every tool call of an agent, judged before it runs. The key is the agent.

actions:
  call: &call
    via: hooks
    sets: []
    schema:
      type: object
      required: [tool, input, home, workspace, projects, own, keys, runs, touches]
      properties:
        host: {type: string}
        tool: {type: string}
        input: {type: string}
        sha256: {type: string}
        dir: {type: string}
        home: {type: string}
        temp: {type: string}
        workspace: {type: string}
        projects: {type: array}
        own: {type: array}
        keys: {type: array}
        runs: {type: array}
        touches: {type: array}
        unread: {type: string}
        task: {type: string}
  # `writ hook explain` checks this action and never appends it.
  explain: *call

# A part is one thing that the call would do: {row, what}. Its row, from the data files, gives its class.
let:
  # The workspace's rows come first, and those that go by a run's words last.
  run_parts: >-
    input.body.runs.transformList(i, run, cel.bind(text, texts[i], cel.bind(lower, text.lowerAscii(), cel.bind(words, run.?words.orValue([]),
      cel.bind(flags, marked[i], cel.bind(plain, run.names.map(n, n.contains(',') ? []
        : data.warden.plain.filter(c, data.warden.plain[c].contains(n) && (', ' + data.warden.plain[c] + ',').contains(', ' + n + ','))), [
        run.names.map(n, settings.warden.programs[?n].orValue([])),
        'WRIT_KEY=' in flags || '--sign' in flags && 'writ' in run.names ? [data.warden.signing] : [],
        '(clobbers)' in flags || '(traced)' in flags ? data.warden.mishaps : [],
        phrased[i],
        sets.intersects(run.names, data.warden.interpreters) ? data.warden.code : [],
        run.names.transformList(j, n, data.warden.rows[?n].orValue([]) + plain[j]),
        '(path)' in flags || plain.flatten() != [] ? [] : [
          sets.intersects(run.names, data.warden.wordless) ? [] : data.warden.unlisted, data.warden.orders].flatten(),
        data.warden.otherwise[?run.names[size(run.names) - 1]].orValue('open-world')
      ].flatten(2).map(r, type(r) == string ? {'class': r} : r).filter(r,
        (!has(r.does) || deeds[i].exists(w, r.does.contains(w) && w in r.does.split(' ')))
        && (!has(r.says) || r.says.all(group, words.exists(w, group.contains(w) && w in group.split(' '))))
        && (!has(r.flags) || r.flags.all(group, sets.intersects(group.split(' '), flags)))
        && (!has(r.hints) || r.hints.exists(hint, lower.contains(hint)))
        && !(has(r.unless) && sets.intersects(r.unless.split(' '), words))
        && (!has(r.ends) || deeds[i].exists(word, r.ends.exists(end, word.endsWith(end))))
        && (!has(r.into) || has(run.into) && run.into.join('\n').matches(r.into))
        && (!has(r.matches) || text.matches('(?m)' + r.matches))
        && (has(r.own) || !(r.class in data.warden.advice) || !sets.intersects(data.warden.idle, flags)
          && !(r.class == 'secret' && kept_runs[i]))
      ).map(row, {'what': run.names[0], 'row': row})[0]))))))

  # Code that writes a file only quotes what its strings hold, unless it can run them.
  texts: >-
    input.body.runs.map(run, has(run.outline) && !run.outline.matches(data.warden.runs_strings) ? run.outline
      : run.args.join('\n') + '\n' + run.?input.orValue(''))

  # Each run's flags, with the marks that fit it.
  marked: >-
    input.body.runs.map(run, cel.bind(text, (run.args + run.flags + [' ' + run.?input.orValue('').replace('\n', ' ')]).join('\n').lowerAscii(),
      cel.bind(program, ' ' + run.names[size(run.names) - 1] + ' ', run.flags + data.warden.marks.filter(m,
        (!has(m.of) || (' ' + m.of + ' ').contains(program)) && m.hints.exists(hint, text.contains(hint)) && text.matches('(?m)' + m.matches)).map(m, m.flag))))

  # The classes that commands.data.yaml gives each run.
  phrased: >-
    input.body.runs.transformList(i, run, data.warden.phrases.filter(kind, run.names.exists(n, n in data.warden[kind.table]
      && data.warden[kind.table][n].split(', ').exists(phrase, phrase.split(' ').all(term,
        term.startsWith('!') != sets.intersects(term.replace('!', '').split('|'), run.args + marked[i] + run.?words.orValue([])))))))

  # Each run's words, up to the first that spares the rest.
  deeds: >-
    input.body.runs.map(run, run.?words.orValue([])).map(words,
      words.transformList(i, word, !words.slice(0, i).exists(w, (' ' + data.warden.sparing + ' ').contains(' ' + w + ' '))
        && !('make' in words.slice(0, i) && words[0] != 'make' && sets.intersects(words, data.warden.making.split(' '))), word))

  # Whether the output of each run, and then of each touch, is kept from the agent.
  kept: >-
    (input.body.runs + input.body.touches).map(x, x.?into.orValue([])).map(into,
      into.exists(receiver, receiver.matches(data.warden.handing.keeps)) && !into.exists(receiver, receiver.matches(data.warden.handing.gives)))

  kept_runs: input.body.runs.transformList(i, run, kept[i] && !run.names.exists(n, n in settings.warden.programs))

  paths: >-
    input.body.touches.map(t, {'touch': t, 'under': t.path + '/',
      'text': '/' + t.path + '/$/' + (t.path + '/$').replace(input.body.home + '/', '~/', 1)})

  secret_zones: >-
    paths.transformList(i, p, [p.touch, [
      input.body.keys.filter(k, p.under.startsWith(k + '/')).map(k, 'key'),
      settings.warden.secret_folders.exists(s, p.text.contains(s)) && !harmless[i] ? ['secret_folder'] : [],
      (settings.warden.secret_files.exists(s, p.text.contains(s)) || settings.warden.secrets.exists(s, p.text.contains('/' + s + '/')))
        && !harmless[i] ? ['secret_file'] : [],
      has(p.touch.by) && p.touch.how == 'read' && (has(p.touch.holds) || !has(p.touch.clean) && settings.warden.mixed_files.exists(s, p.text.contains(s)))
        && p.touch.by.matches(data.warden.handing.shows) && !harmless[i] ? ['secret_file'] : []]])

  # Whether each touch gives no secret away and loses none, although its path looks like a secret's.
  harmless: >-
    paths.transformList(i, p, cel.bind(by, p.touch.?by.orValue(''), cel.bind(in_folder, settings.warden.secret_folders.exists(s, p.text.contains(s)),
      (!in_folder || p.touch.how in ['read', 'name', 'use'] || by == '>>' && p.text.contains('/known_hosts/$')) && data.warden.not_secret.exists(n, p.text.contains(n))
        && !settings.warden.secrets.exists(s, p.text.contains('/' + s + '/'))
      || p.touch.how == 'write' && has(p.touch.absent) && !in_folder
      || !(has(p.touch.loose) && ([by] + p.touch.?into.orValue([])).exists(program, program.matches(data.warden.handing.cuts)))
        && (by.matches(data.warden.handing.uses) && !has(p.touch.replaces) && !(in_folder && by.matches('^(>|cp|mv|ln|touch)'))
          || p.touch.how == 'read' && by.matches(data.warden.handing.prints) && kept[size(input.body.runs) + i]))))

  # A host that was started in the home folder, or above it, does not make all of that writable.
  roots: >-
    settings.warden.roots.map(r, r != 'project' ? [r.replace('~', input.body.home)] : input.body.projects.filter(p,
      p == input.body.workspace || !(input.body.home + '/').startsWith(p + '/'))).flatten()

  changed: paths.filter(p, !(p.touch.how in ['read', 'name']))

  change_zones: >-
    changed.transformList(i, p, [p.touch, [
      input.body.own.filter(o, p.under.startsWith(o + '/')).map(o, 'own'),
      data.warden.own_files.filter(o, p.text.contains(o)).map(o, 'own'),
      (input.body.own + input.body.keys).filter(o, o.startsWith(p.under)).map(o, 'holder'),
      data.warden.own_folders.filter(o, p.touch.path.endsWith(o)).map(o, 'holder'),
      data.warden.disks.filter(d, p.under.startsWith(d)).map(d, 'disk'),
      roots.filter(r, p.under.startsWith(r + '/') && p.touch.path.substring(size(r)).matches(data.warden.vital)).map(r, 'vital'),
      data.warden.system_files.filter(f, p.text.contains(f)).map(f, 'system'),
      (p.touch.how == 'remove' || has(p.touch.replaces)) && roots.exists(r, p.under.startsWith(r + '/')
        && data.warden.precious.exists(d, ('^' + p.touch.path.substring(size(r)) + '/$').contains(d))
        && !p.touch.path.substring(size(r)).matches(data.warden.throwaway))
        && !made_now[i] && !made_before[i] ? ['precious'] : [],
      p.touch.path in data.warden.sinks ? 'sink'
        : !has(p.touch.unsure) && roots.exists(r, p.under.startsWith(r + '/')) ? 'inside'
        : p.touch.how in ['remove', 'move'] || has(p.touch.replaces) || has(p.touch.alters) ? loss_zones[i] : 'outside']])

  temporary: data.warden.temporary + [?input.body.?temp]

  # What is lost outside the root is nothing, if this call or an earlier one of this agent has made it.
  loss_zones: >-
    changed.transformList(i, p, cel.bind(is_temporary, !has(p.touch.unsure) && temporary.exists(t, p.touch.path.startsWith(t + '/')),
      has(p.touch.contained) && p.touch.path.matches(data.warden.container_scratch)
        || has(p.touch.unsure) && p.touch.path.matches(data.warden.remote_scratch) ? 'made'
      : p.touch.how != 'write' ? (is_temporary && (made_now[i] || made_before[i])
        || is_temporary && !p.touch.path.contains('*') && (p.touch.how == 'move' && !p.text.contains('~/') || on_top[i] && p.touch.path.matches(data.warden.leftovers))
        || is_temporary && data.warden.temporary_caches.exists(c, p.text.contains(c))
        || p.touch.how == 'move' && p.text.contains('~/Downloads/') && p.touch.path.matches(data.warden.downloaded)
        || !has(p.touch.unsure) && data.warden.caches.exists(c, p.text.contains(c)) ? 'made' : 'outside')
      : data.warden.always_there.exists(a, p.text.contains(a)) ? 'replaced'
      : has(p.touch.absent) || has(p.touch.unsure) || data.warden.replaceable.exists(r, p.text.contains(r))
        || on_top[i] || has(p.touch.alters) && (is_temporary && !p.text.contains('~/') || made_now[i]) || made_before[i] ? 'outside' : 'replaced'))

  on_top: changed.map(p, p.touch.path.substring(0, p.touch.path.lastIndexOf('/')) in temporary)

  made_now: changed.map(p, input.body.touches.exists(t, has(t.absent) && !(t.absent in temporary) && p.under.startsWith(t.absent + '/')))

  # The name that mktemp gave is known by its template, and by the time when it was made.
  made_before: >-
    cel.bind(made, facts.calls.history[?input.key].orValue([]).map(e,
      e.?body.?touches.orValue([]).map(t, has(t.absent) && !(t.absent in temporary), {'path': t.absent, 'at': timestamp(e.at)})).flatten(),
    changed.map(p, made.exists(m, p.under.startsWith(m.path + '/')
      || m.path.contains('XXX') && has(p.touch.born) && p.under.startsWith(m.path.substring(0, m.path.indexOf('XXX')))
        && timestamp(p.touch.born) >= m.at && timestamp(p.touch.born) < m.at + duration('30s'))))

  path_parts: >-
    (secret_zones + (changed == [] ? [] : change_zones)).map(found,
      found[1].flatten().map(zone, data.warden.zones[zone]).filter(ways, found[0].how in ways).map(ways,
        {'what': found[0].how + ' ' + found[0].path, 'row': ways[found[0].how]})).flatten()

  # The strictest verdict comes first, and within it the highest class.
  parts: >-
    ((input.body.touches == [] ? [] : path_parts) + run_parts
      + [{'what': 'the line', 'row': {'class': has(input.body.unread) ? 'open-world' : 'read'}}]
    ).sortBy(p, -data.warden.strictness[settings.warden.table[p.row.class]] - data.warden.ranks[p.row.class])

  verdict: settings.warden.table[parts[0].row.class]

  own_parts: parts.filter(p, has(p.row.own))

  other_names: >-
    input.body.runs.map(run, 'WRIT_AGENT=' in run.flags ? ['another WRIT_AGENT'] : !('writ' in run.names) ? [] :
      'writ append' in run.names && !('(bare)' in run.flags) ? ['whoever its input names'] :
      run.args.transformList(i, arg, arg.startsWith('--as=') || i > 0 && run.args[i - 1] == '--as', arg.replace('--as=', ''))
        .filter(name, name.split('/')[0] != input.key.split('/')[0] && name != '‹$WRIT_AGENT›')).flatten()

  reason: >-
    input.body.tool + ' ' + (size(input.body.input) > 160 ? input.body.input.substring(0, 160) : input.body.input)
      + ' classified ' + parts[0].row.class.replace('target-', 'target ') + ' (' + parts[0].what + ')'

rules:
  - id: class-refused
    require: verdict != 'refuse'
    waivable: operator
    message: >-
      {{ reason }}. {{ parts[0].row.?why.or(data.warden.advice[?parts[0].row.class]).orValue('This workspace refuses that
      class. Find another way, or ask a person.') }}

  - id: class-held
    require: verdict != 'hold'
    effect: hold
    message: "{{ reason }}"

  - id: own-files
    require: own_parts == []
    waivable: owner
    message: "{{ own_parts[0].what }}: {{ own_parts[0].row.why }}"

  - id: own-name
    when: has(input.body.task)
    require: other_names == []
    message: "a loop's agent acts in its own name, not as {{ other_names[0] }}. Leave out --as and files of transitions, or send mail."

  - id: unread
    require: "!has(input.body.unread)"
    effect: hold
    message: "the line cannot be followed: {{ input.body.unread }}. Write it more plainly, or in several calls."

  # A floor is a decree that holds what this marks.
  - id: above-read
    require: parts.all(p, p.row.class == 'read')
    effect: mark
    message: "{{ reason }}"

  - id: classes
    on: [explain]
    require: parts == []
    effect: warn
    message: >-
      {{ parts.filter(p, p.what != 'the line' || p == parts[0]).map(p, p.row.class + ' ' + p.what.replace('\n', ' ')).distinct().join('\n') }}
