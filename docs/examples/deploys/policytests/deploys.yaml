register: artifacts
roles: {bot: [ci], mia: [maintainer]}
anchors:
  - &stage {key: a1, action: stage, actor: bot}
  - &pass {key: a1, action: pass, actor: bot}
  - &fail {key: a1, action: fail, actor: bot}
  - &deploy {register: production, key: web, action: deploy, actor: bot, body: {artifact: a1}}
  - &untried {<<: *deploy, expect: refuse, by: [passed-staging]}
tests:
  - name: only the very artifact that passed is deployed, until it fails
    steps:
      - *untried
      - *stage
      - *untried
      - *pass
      - {<<: *untried, body: {artifact: a2}}
      - *deploy
      - *deploy
      - *fail
      - *untried
      - {<<: *pass, expect: refuse, by: [terminal]}

  - name: an exception lifts a freeze once, for one service, and lifts nothing else
    decrees:
      - {name: freeze, effect: refuse, register: production, author: mia, until: +3d}
      - {name: hotfix, effect: pass, register: production, key: web, lifts: [all], uses: 1}
    given: [*stage, *pass]
    steps:
      - {<<: *deploy, key: api, expect: refuse, by: [freeze]}
      - {<<: *untried, body: {artifact: a2}}
      - {<<: *deploy, lifted: [freeze]}
      - {<<: *deploy, expect: refuse, by: [freeze]}
      - {<<: *deploy, at: +3d}

  - name: only the bot reports and deploys
    steps:
      - {<<: *stage, actor: mia, expect: refuse, by: [role]}
      - {<<: *pass, actor: mia, expect: refuse, by: [role]}
      - {<<: *fail, actor: mia, expect: refuse, by: [role]}
      - {<<: *deploy, actor: mia, expect: refuse, by: [role]}
      - {<<: *deploy, signed: false, expect: refuse, by: [signature]}

  - name: each report has its turn
    steps:
      - {<<: *pass, expect: refuse, by: [transition]}
      - {<<: *fail, expect: refuse, by: [transition]}
      - *stage
      - {<<: *stage, expect: refuse, by: [transition]}
      - *pass
      - {<<: *stage, expect: refuse, by: [transition]}
      - {<<: *pass, expect: refuse, by: [transition]}
