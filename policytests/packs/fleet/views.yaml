register: agents
use: [fleet]
roles: {olga: [operator]}
policies: fixtures/probe
tests:
  - name: seen quiets the signals before it, and no later one
    steps:
      - &start {key: x, action: start, actor: x}
      - &quiet {register: probe, key: x, action: signals, actor: t, body: {are: []}}
      - &notify {key: x, action: notify, actor: x}
      - {key: x, action: budget, actor: x}
      - {key: x, action: conflicted, actor: x}
      - &stop {key: x, action: stop, actor: x}
      - {<<: *quiet, body: {are: [notify, stopped, budget, conflicted]}}
      - &seen {key: x, action: seen, actor: olga}
      - *quiet
      - *notify
      - {<<: *quiet, body: {are: [notify]}}

  - name: a stop stirs until the agent starts again or is abandoned
    given: [*start, *stop]
    steps:
      - {<<: *quiet, body: {are: [stopped]}}
      - *start
      - *quiet
      - *notify
      - {<<: *quiet, body: {are: [notify]}}
      - *stop
      - {key: x, action: abandon, actor: olga}
      - *quiet

  - name: mail that nobody is driving cannot be silenced
    given: [*start]
    steps:
      - {key: x, action: mail, actor: ann, body: {text: hi}}
      - *quiet
      - *stop
      - *seen
      - {<<: *quiet, body: {are: [mail]}}
      - *start
      - {key: x, action: read, actor: x}
      - *stop
      - *seen
      - *quiet

  - name: a closed task leaves the board
    register: tasks
    steps:
      - {key: a, action: create, actor: ann, body: {title: A}}
      - {key: b, action: create, actor: ann, body: {title: B}}
      - {key: a, action: claim, actor: ann}
      - {register: probe, key: p, action: live, actor: t, body: {are: [a, b]}}
      - {key: a, action: close, actor: ann}
      - {register: probe, key: p, action: live, actor: t, body: {are: [b]}}
