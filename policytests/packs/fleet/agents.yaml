register: agents
use: [fleet]
roles: {olga: [operator], xena: [operator]}
tests:
  - name: an agent starts, stops, starts again, and is abandoned once it rests
    steps:
      - {key: x, action: stop, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: start, actor: x, body: {gaol: typo}, expect: refuse, by: [schema]}
      - &start {key: x, action: start, actor: x}
      - {key: x, action: start, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: abandon, actor: olga, expect: refuse, by: [transition]}
      - {key: x, action: stop, actor: x, body: {text: 1}, expect: refuse, by: [schema]}
      - &stop {key: x, action: stop, actor: x}
      - {key: x, action: stop, actor: x, expect: refuse, by: [transition]}
      - *start
      - *stop
      - {key: x, action: abandon, actor: olga}
      - {key: x, action: stop, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: abandon, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: notify, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: read, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: start, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: mail, actor: ann, body: &hi {text: hi}, expect: refuse, by: [transition]}
      - {key: x, action: spend, actor: x, body: {amount: 1}}
      - {key: x, action: seen, actor: olga}

  - name: a signal, spend or mail aimed at nothing is refused
    steps:
      - {key: x, action: abandon, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: read, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: notify, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: budget, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: conflicted, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: spend, actor: x, body: {amount: 1}, expect: refuse, by: [transition]}
      - {key: x, action: mail, actor: ann, body: *hi, expect: refuse, by: [transition]}
      - {key: x, action: seen, actor: olga, expect: refuse, by: [transition]}

  - name: a live or stopped agent signals and spends, and spend never falls
    given: [*start]
    steps:
      - &notify {key: x, action: notify, actor: x, body: *hi}
      - &budget {key: x, action: budget, actor: x}
      - &conflicted {key: x, action: conflicted, actor: x}
      - &spend {key: x, action: spend, actor: x, body: {amount: 0.5}}
      - {key: x, action: spend, actor: x, body: {amount: -1}, expect: refuse, by: [schema]}
      - {key: x, action: notify, actor: x, body: {text: 1}, expect: refuse, by: [schema]}
      - {key: x, action: budget, actor: x, body: {text: 1}, expect: refuse, by: [schema]}
      - {key: x, action: conflicted, actor: x, body: {text: 1}, expect: refuse, by: [schema]}
      - *stop
      - *notify
      - *budget
      - *conflicted
      - *spend

  - name: a child is born under a known parent
    steps:
      - {key: x/kid, action: start, actor: x, expect: refuse, by: [known-parent]}
      - *start
      - {key: x/kid/kid, action: start, actor: x, expect: refuse, by: [known-parent]}
      - {key: x/kid, action: start, actor: x}
      - {key: x/kid/kid, action: start, actor: x/kid}

  - name: mail stays until its own agent has read it
    given: [*start]
    steps:
      - {key: x, action: mail, actor: ann, expect: refuse, by: [schema]}
      - &mail {key: x, action: mail, actor: ann, body: *hi}
      - {key: x, action: read, actor: ann, expect: refuse, by: [own-mail]}
      - {key: x, action: read, actor: x}
      - *stop
      - *mail
      - {key: x, action: read, actor: x, expect: refuse, by: [transition]}
      - {key: x, action: seen, actor: olga}
      - {key: x, action: abandon, actor: olga, expect: refuse, by: [unread-mail]}
      - *start
      - {key: x, action: read, actor: x}
      - *stop
      - {key: x, action: abandon, actor: olga}

  - name: an agent does not silence its own signals
    given: [*start, *notify]
    steps:
      - {key: x, action: seen, actor: x, expect: refuse, by: [not-own-signal]}
      - {key: x, action: seen, actor: x/kid, expect: refuse, by: [not-own-signal]}
      - {key: x, action: seen, actor: xena}
