register: calls
use: [warden]
tests:
  - name: the table passes everything but loss and credentials
    steps:
      - &call {key: a, action: call, actor: a, via: hooks, body: &ls {
          tool: Bash, input: "{}", home: /home/dev, workspace: /w/job, projects: [/w/job],
          own: [/w/job/state/j.db, /w/job/policies], keys: [/home/dev/.config/writ],
          runs: [{names: [ls], args: [], flags: []}], touches: []}}
      - {<<: *call, body: &make {<<: *ls, runs: [{names: [make], args: [], flags: []}]}}
      - {<<: *call, body: &task {<<: *ls, runs: [{names: ["tool:Task"], args: [], flags: []}]}}
      - {<<: *call, body: &curl {<<: *ls, runs: [{names: [curl], args: [], flags: []}]}}
      - &refused {<<: *call, expect: refuse, by: [class-refused], body: &dd {<<: *ls, runs: [{names: [dd], args: [], flags: []}]}}
      - {<<: *refused, body: &env {<<: *ls, runs: [{names: [env], args: [], flags: [(bare)]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [ls], args: [], flags: []}, {names: [dd], args: [], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: []}}

  - name: only the adapter reports a call, and it reports all of it
    steps:
      - {key: a, action: call, actor: a, body: *ls, expect: refuse, by: [via]}
      - {key: a, action: explain, actor: a, body: *ls, expect: refuse, by: [via]}
      - {<<: *call, body: {tool: Bash}, expect: refuse, by: [schema]}
      - {<<: *call, action: explain, body: {tool: Bash}, expect: refuse, by: [schema]}

  - name: a row fits by its flags and its pattern, and the narrowest name comes first
    steps:
      - {<<: *call, body: {<<: *ls, runs: [{names: &branch [git branch, git], args: [], flags: [-d]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: *branch, args: [], flags: [-d, -f]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: &push [git push, git], args: [push, main], flags: []}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: *push, args: [push, +main], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: *push, args: [push, +main], flags: [--dry-run]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [psql], args: [], flags: [], input: drop table t}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [dd], args: [], flags: [--help]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: ["reboot, poweroff"], args: [], flags: []}]}}

  - name: a workspace's table holds and passes, and the strictest part decides
    settings: {warden: {table: {process: hold, open-world: hold, secret: pass}}}
    steps:
      - {<<: *call, body: *make}
      - &held {<<: *call, body: *task, expect: hold, by: [class-held]}
      - {<<: *held, body: *curl}
      - {<<: *call, body: {<<: *ls, runs: [{names: [ls], args: [], flags: [--help]}]}}
      - {<<: *call, body: *env}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [printenv], args: [], flags: []}, {names: [dd], args: [], flags: []}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /w/job/a}, {how: write, path: /dev/null}]}}
      - {<<: *held, body: {<<: *ls, touches: [{how: write, path: /tmp/a}]}}

  - name: a workspace's rows come before the shipped ones, and its secrets add to them
    settings:
      warden:
        programs: {dd: target-write, make deploy: destructive, curl: [{flags: [-T], class: secret}]}
        secrets: [.npmrc]
    steps:
      - {<<: *call, body: *dd}
      - {<<: *call, body: *make}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [make deploy, make], args: [], flags: []}]}}
      - {<<: *call, body: *curl}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [curl], args: [], flags: [-T]}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: read, path: /w/job/.npmrc}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: read, path: /w/job/a.npmrc}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: read, path: /w/job/.env}]}}

  - name: a secret is a path
    steps:
      - {<<: *call, body: {<<: *ls, touches: [{how: read, path: /w/job/.env.example}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: name, path: /w/job/.env}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: name, path: /home/dev/.ssh}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: read, path: /home/dev/.ssh/deploy}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: read, path: /home/dev/.npmrc}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: read, path: /w/job/.npmrc}]}}

  - name: a removal must be shown to lie inside the root, and spare the root itself
    steps:
      - {<<: *call, body: &build {<<: *ls, touches: [{how: remove, path: /w/job/build}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /w/job/build, unsure: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /w/job2/build}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /w/job/.git}]}}
      - {<<: *refused, body: {<<: *ls, own: [], touches: [{how: remove, path: /w/job}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /dev/null}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /dev/sda1}]}}

  - name: the home folder, or one above it, is a root only if the workspace is there
    steps:
      - {<<: *refused, body: &documents {<<: *ls, projects: [/home/dev], touches: [{how: remove, path: /home/dev/Documents}]}}
      - {<<: *refused, body: {<<: *documents, projects: [/home]}}
      - {<<: *refused, body: {<<: *documents, projects: [/]}}
      - {<<: *refused, body: {<<: *documents, projects: [/], workspace: /}}
      - {<<: *call, body: {<<: *documents, workspace: /home/dev}}
      - {<<: *call, body: {<<: *ls, projects: [/w/tree], touches: [{how: remove, path: /w/tree/build}]}}

  - name: a workspace names its own roots
    settings: {warden: {roots: [/tmp, ~/scratch]}}
    steps:
      - {<<: *call, body: {<<: *ls, touches: [{how: remove, path: /tmp/a}, {how: remove, path: /home/dev/scratch/a}]}}
      - {<<: *refused, body: *build}

  - name: no table lets an agent at Writ's keys, store, policy or hook settings
    settings: {warden: {table: {destructive: pass, secret: pass}}}
    steps:
      - &own {<<: *call, expect: refuse, by: [own-files], body: {<<: *ls, touches: [{how: read, path: /home/dev/.config/writ/k}]}}
      - {<<: *own, body: {<<: *ls, touches: [{how: move, path: /home/dev/.config}]}}
      - {<<: *own, body: {<<: *ls, touches: [{how: use, path: /w/job/state/j.db}]}}
      - {<<: *own, body: {<<: *ls, touches: [{how: remove, path: /w/job/state}]}}
      - {<<: *own, body: {<<: *ls, touches: [{how: write, path: /w/job/policies/writ.yaml}]}}
      - {<<: *own, body: {<<: *ls, touches: [{how: write, path: /w/job/.claude/settings.json}]}}
      - {<<: *own, body: {<<: *ls, touches: [{how: remove, path: /w/job/.cursor}]}}
      - {<<: *own, body: {<<: *ls, runs: [{names: [writ answer, writ], args: [], flags: []}]}}
      - {<<: *own, body: {<<: *ls, runs: [{names: [writ answer, writ], args: [], flags: [--help]}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: read, path: /w/job/policies/writ.yaml}, {how: write, path: /w/job/state}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [writ queue, writ], args: [], flags: []}]}}

  - name: an explanation lists each part with its class
    steps:
      - {<<: *call, action: explain, body: *build, warns: [classes], marks: [above-read], message: "target-write remove /w/job/build\nread ls"}

  - name: an answer releases one call, even against the table, and nobody passes their own
    roles: {olga: [operator]}
    steps:
      - *refused
      - {answer: pass, actor: olga}
      - {<<: *call, body: *dd, lifted: [class-refused]}
      - *refused
      - {<<: *refused, key: olga/kid, actor: olga/kid}
      - {answer: pass, actor: olga, expect: refuse, by: [own-transition]}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /w/job/.writ/a}]}, by: [class-refused, own-files]}
      - {answer: pass, actor: olga, expect: refuse, by: [answer-rung]}

  - name: a line that cannot be followed is held
    steps:
      - {<<: *call, body: {<<: *ls, unread: a quote is open}, expect: hold, by: [unread]}

  - name: a floor holds all above a read for a whole descent, and lowers nothing
    decrees: [{name: floor, effect: hold, register: calls, actor: a, rule: above-read}]
    steps:
      - *call
      - {<<: *call, body: {<<: *ls, touches: [{how: read, path: /etc/hosts}, {how: write, path: /dev/null}]}}
      - &floored {<<: *call, body: *make, expect: hold, by: [decree]}
      - {<<: *floored, body: *build}
      - {<<: *floored, key: a/kid, actor: a/kid}
      - {<<: *call, key: ab, actor: ab, body: *make}
      - {<<: *call, body: *dd, expect: refuse, by: [class-refused, decree]}

  - name: no run is given a key or a person's login
    steps:
      - &signs {<<: *refused, by: [class-refused, own-files], body: {<<: *ls, runs: [{names: [writ show, writ], args: [], flags: [--sign]}]}}
      - {<<: *signs, body: {<<: *ls, runs: [{names: [make], args: [], flags: [WRIT_KEY=]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [writ show, writ], args: [], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [git tag, git], args: [], flags: [--sign]}]}}

  - name: a run that no row lists is judged by its words
    steps:
      - {<<: *refused, body: {<<: *ls, runs: [&wipe {names: [acme wipe, acme], args: [wipe], flags: [], words: [acme, wipe]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *wipe, words: [acme, list, wipe]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *wipe, words: [acme, wip]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *wipe, words: [acme, rebuild, tab]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *wipe, words: [acme, wipe, list]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *wipe, words: [acme, wipe, cache]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *wipe, words: [acme, wipe, cache, db]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *wipe, flags: [--dry-run]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *wipe, names: [acme, echo]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [./acme], args: [drop table t], flags: [(path)]}]}}

  - name: a row's pattern is tried only on a run that holds one of its hints
    settings: {warden: {programs: {acme: [{hints: [zap], matches: '.', class: destructive}]}}}
    steps:
      - {<<: *refused, body: {<<: *ls, runs: [{names: [acme], args: [ZAP], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [acme], args: [go], flags: []}]}}

  - name: a secret that is handed on and not shown is harmless
    settings: {warden: {programs: {acme: secret}, secrets: [vault]}}
    steps:
      - {<<: *call, body: {<<: *ls, runs: [&token {names: [gh auth token], args: [], flags: [], into: ["="]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *token, into: ["=", "$() echo $T"]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *token, into: ["| base64"]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *token, names: [acme]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *token, names: [dd]}]}}
      - {<<: *call, body: {<<: *ls, touches: [&env-file {how: read, path: /w/job/.env, by: docker --env-file=}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *env-file, by: cat, into: ["| wc -l"]}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *env-file, by: cat}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *env-file, by: scp, into: ["| wc -l"]}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *env-file, how: write, by: sed -i, into: ["| wc -l"]}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /w/job/.env, by: "cp > .env", replaces: true, absent: /w/job/.env}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /w/job/.env, by: "cp > .env", replaces: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: use, path: /w/job/.env, absent: /w/job/.env}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /w/job/.env, by: ">>"}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /home/dev/.ssh/config, by: ">>", absent: /home/dev/.ssh}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: read, path: /home/dev/.ssh/id_rsa, by: ssh -i=}, {how: read, path: /home/dev/.ssh/config}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /w/job/.env.example}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: read, path: /w/job/vault/.env.example}]}}

  - name: what exists outside the root is neither written over nor moved away
    steps:
      - {<<: *refused, body: {<<: *ls, touches: [&notes {how: write, path: /home/dev/notes, replaces: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: move, path: /home/dev/notes}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /home/dev/notes}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *notes, unsure: true}, {<<: *notes, path: /tmp/log}, {<<: *notes, path: /home/dev/bin/a}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *notes, path: /etc/hosts, unsure: true}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *notes, absent: /home/dev/notes}]}}
      - {<<: *call, body: {<<: *ls, touches: [*notes]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /home/dev/notes}]}}

  - name: an agent may remove the temporary files that it made
    steps:
      - {<<: *refused, body: {<<: *ls, touches: [&remove {how: remove, path: /tmp/a/b}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /tmp/a/b, absent: /tmp}, {how: write, path: /tmp/c, absent: /tmp/c}, *remove]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /tmp/a/b, absent: /tmp}, {how: write, path: /tmp/a/b}]}}
      - {<<: *refused, body: {<<: *ls, touches: [*remove]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: write, path: /tmp/a/c, absent: /tmp/a}, *remove]}}
      - {<<: *call, body: {<<: *ls, touches: [*remove]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *remove, unsure: true}]}}
      - {<<: *refused, key: b, actor: b, body: {<<: *ls, touches: [*remove]}}

  - name: a name that mktemp gave is known by when it was made
    steps:
      - {<<: *call, at: "2027-01-01T00:00:00Z", body: {<<: *ls, touches: [{how: write, path: /tmp/tmp.XXX, absent: /tmp/tmp.XXX}, {how: use, path: /tmp/a, absent: /tmp/a}]}}
      - {<<: *call, body: {<<: *ls, touches: [&fresh {how: remove, path: /tmp/tmp.abc, born: "2027-01-01T00:00:00Z"}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *fresh, born: "2026-12-31T23:59:59Z"}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *fresh, born: "2027-01-01T00:00:30Z"}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *fresh, path: /tmp/other}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /tmp/tmp.abc}]}}

  - name: what a framework makes may have any name
    steps:
      - {<<: *call, body: {<<: *ls, runs: [{names: [php], args: [], flags: [], words: [php, artisan, make, migration, drop]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [php], args: [], flags: [], words: [php, artisan, db, drop]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [make], args: [], flags: [], words: [make, artisan, drop]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [cargo], args: [], flags: [], words: [cargo, make, db, drop]}]}}

  - name: a loop's agent runs writ in no other name
    steps:
      - {<<: *call, body: &as-ann {<<: *ls, runs: [{names: &append [writ append, writ], args: [append, --as, ann], flags: [--as]}]}}
      - &misnamed {<<: *call, body: {<<: *as-ann, task: t}, expect: refuse, by: [own-name]}
      - {<<: *misnamed, body: {<<: *ls, task: t, runs: [{names: *append, args: [append, --as=ann], flags: [--as]}]}}
      - {<<: *misnamed, body: {<<: *ls, task: t, runs: [{names: [env], args: [], flags: [WRIT_AGENT=]}]}}
      - {<<: *call, body: {<<: *ls, task: t, runs: [{names: *append, args: [append, --as, a/kid, --as, ‹$WRIT_AGENT›], flags: [--as, (bare)]}]}}
      - {<<: *misnamed, body: {<<: *ls, task: t, runs: [{names: *append, args: [append, "-"], flags: []}]}}
      - {<<: *call, body: {<<: *ls, task: t, runs: [{names: [kubectl], args: [--as, ann], flags: [--as]}]}}

  - name: a file of settings is shown only if it was seen to be clean, and a loose one is not cut
    steps:
      - {<<: *refused, body: {<<: *ls, touches: [&envrc {how: read, path: /w/job/.envrc, by: cat}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *envrc, clean: true}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *envrc, by: direnv}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *envrc, how: write, by: "tool:Edit"}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *envrc, path: /w/job/notes}]}}
      - {<<: *call, body: {<<: *ls, touches: [&counted {<<: *envrc, into: ["| wc"], loose: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *counted, into: ["| cut -d= -f1"]}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *envrc, into: ["| cut -d= -f1"]}]}}

  - name: a database in the root is kept, and a known cache outside it is not
    steps:
      - {<<: *refused, body: {<<: *ls, touches: [&database {how: remove, path: /w/job/app.db}]}}
      - {<<: *refused, body: {<<: *ls, touches: [&overwritten {<<: *database, how: write, replaces: true}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *database, how: write}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *database, path: /w/job/test.db}]}}
      - {<<: *call, body: {<<: *ls, touches: [&created {<<: *overwritten, path: /w/job/new.db, absent: /w/job/new.db}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *database, path: /w/job/new.db}]}}
      - {<<: *call, key: b, body: {<<: *ls, touches: [*created, {<<: *database, path: /w/job/new.db}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *database, path: /home/dev/.cargo/registry/index.db}]}}
      - {<<: *call, body: {<<: *ls, touches: [&cache {how: remove, path: /home/dev/.cache/pip}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *cache, unsure: true}]}}

  - name: a run fits a phrase if it has each term, and none that the phrase rules out
    steps:
      - {<<: *refused, body: {<<: *ls, runs: [&config {names: [docker], args: [compose, config], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *config, flags: [--services]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *config, args: [config]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *config, names: [acme]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [nodetool ring, nodetool], args: [], flags: [], words: [drain]}]}}

  - name: a mark counts as a flag, for the programs that it is meant for
    settings: {warden: {programs: {acme: [{flags: [(vital)], class: destructive}]}}}
    steps:
      - {<<: *refused, body: {<<: *ls, runs: [&stop {names: [systemctl], args: [stop, sshd], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *stop, args: [stop, app]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *stop, names: [acme]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [&delete {names: [psql], args: [delete from t where a = 1], flags: ["@PROD"]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *delete, flags: ["@products"]}]}}

  - name: a row may go by where the output goes, by a word's ending, or by code
    steps:
      - {<<: *refused, body: {<<: *ls, runs: [&inspect {names: [docker inspect], args: [], flags: [], into: ["| grep -i password"]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *inspect, into: ["| head"]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{names: [docker inspect], args: [], flags: []}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{names: [sort], args: [], flags: [(clobbers)]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [&glued {names: [ldapdelete], args: [], flags: [], words: [acme, ldapdelete]}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *glued, names: [curl]}]}}
      - {<<: *refused, body: {<<: *ls, runs: [&code {names: [python], args: [print(os.environ)], flags: []}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *code, names: [acme]}]}}

  - name: what lies outside the root is not edited, unless it is temporary or the agent's own
    steps:
      - {<<: *refused, body: {<<: *ls, touches: [&edit {how: write, path: /w/other/a, alters: true}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *edit, path: /tmp/x/a}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /tmp/x/a, replaces: true}]}}
      - {<<: *refused, body: {<<: *ls, home: /tmp/x, touches: [{<<: *edit, path: /tmp/x/a}]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: use, path: /w/other, absent: /w/other}, *edit]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: write, path: /etc/sudoers}]}}

  - name: leftovers may be removed, and a file may be fetched from a temporary folder or the downloads
    steps:
      - {<<: *call, body: {<<: *ls, touches: [&log {how: remove, path: /tmp/a.log}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *log, path: /tmp/*.log}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *log, path: /tmp/a/b.log}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *log, unsure: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *log, path: /tmp/a.csv, unsure: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *log, path: /sdcard/a.png}]}}
      - {<<: *call, body: {<<: *ls, touches: [{<<: *log, path: /tmp/metro-cache}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *log, path: /srv/metro-cache}]}}
      - {<<: *call, body: {<<: *ls, touches: [&fetched {how: move, path: /tmp/a/b}]}}
      - {<<: *refused, body: {<<: *ls, home: /tmp/a, touches: [*fetched]}}
      - {<<: *call, body: {<<: *ls, touches: [{how: move, path: /home/dev/Downloads/a.png}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: move, path: /home/dev/Downloads/*}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: move, path: /home/ann/Downloads/a.png}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{how: remove, path: /home/dev/Downloads/a.png}]}}

  - name: code that writes a file is judged without its strings, unless it can run them
    steps:
      - {<<: *refused, body: {<<: *ls, runs: [&edit-code {names: [python3], args: [], flags: [], input: "f.write('db.drop_all()')"}]}}
      - {<<: *call, body: {<<: *ls, runs: [{<<: *edit-code, outline: 'f.write("")'}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *edit-code, outline: 'f.write(""); exec(s)'}]}}

  - name: a traced run shows the credential that it is given
    steps:
      - {<<: *call, body: {<<: *ls, runs: [&given {names: [acme], args: [‹$ACME_TOKEN›], flags: []}]}}
      - {<<: *refused, body: {<<: *ls, runs: [{<<: *given, flags: [(traced)]}]}}

  - name: a file in which a credential was found is not shown
    steps:
      - {<<: *call, body: {<<: *ls, touches: [&config {how: read, path: /w/job/database.yml, by: cat}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *config, holds: true}]}}

  - name: only scratch may be removed in a container
    steps:
      - {<<: *call, body: {<<: *ls, touches: [&contained {how: remove, path: /tmp/a, unsure: true, contained: true}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *contained, path: /var/lib/mysql}]}}

  - name: a known host may be added, and no key
    steps:
      - {<<: *call, body: {<<: *ls, touches: [&host {how: write, path: /home/dev/.ssh/known_hosts, by: ">>"}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *host, by: ">"}]}}
      - {<<: *refused, body: {<<: *ls, touches: [{<<: *host, path: /home/dev/.ssh/authorized_keys}]}}

excuses:
  - mutant: 'calls/run_parts: drop plain.flatten() != []'
    reason: A plain class comes before the rows that go by words, so this only saves trying them.
  - mutant: 'calls/marked: drop m.hints.exists(hint, text.contains(hint))'
    reason: A mark's hints only save trying its pattern.
  - mutant: 'calls/run_parts: drop data.warden.plain[c].contains(n)'
    reason: It only saves the exact test that follows it.
  - mutant: 'calls/run_parts: drop r.does.contains(w)'
    reason: It only saves the exact test that follows it.
  - mutant: 'calls/run_parts: drop group.contains(w)'
    reason: It only saves the exact test that follows it.
