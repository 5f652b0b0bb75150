# How a run is judged when no row of programs.data.yaml fits it and `plain` does not list it: by what its words say.
# Its words are those of its program's name, its script's name and its subcommands, so db:dropAll says db, drop and all.
# The first row that fits gives the class. Beside the members of any row, these have:
#   does     words; the run has one, and no sparing word comes before it
#   ends     endings; one of those words has one
#   says     groups of words; the run has one of each group
#   unless   words; the run has none
#   hints    lower-case texts; the arguments or the input hold one. They only save trying the pattern.

# After one of these, a verb is a name: what is tested, listed or made.
sparing: >-
  list ls get describe show view search find grep test tests spec lint check validate verify plan preview diff status logs help
  explain info why generate g gen new create add install i init revision makemigrations scaffold can compile
  pytest jest vitest mocha rspec phpunit pest ctest playwright cypress eslint prettier tldr
# So it is after `make`, with one of these: artisan make:migration, knex migrate:make.
making: artisan knex ace console adonis spark

# A mark is a flag that a run gets if its arguments, flags and input, in lower case, hold a hint and fit the pattern. `of` limits it to some programs.
marks:
  - {flag: (live), hints: [prod, prd, live], matches: '(\b|_)(prod|production|prd)(\b|_|\d)|^--live$|\$live'}
  - {flag: (live-store), hints: ["@"], matches: '^\w*(database|db|mongo|redis|pg|postgres|mysql)\w*@(.*[\W_])?(prod|production|prd|live)(\b|_|\d)'}
  # To other programs, help may be one task of several, and -h a host or "halt".
  - flag: (help)
    of: >-
      git gh glab docker podman kubectl oc helm kind minikube argocd flux velero eksctl terraform tofu pulumi cdk sam vagrant vault gcloud az doctl
      hcloud heroku fly flyctl railway vercel netlify wrangler firebase supabase prisma turso pscale rclone restic borg dvc cargo wipefs
    hints: [help, -h]
    matches: '\Ahelp\n|\A([^-\n].*\n)*-h\n-h\n'
  - flag: (scratch)
    of: dropdb pg_restore psql mysql mysqladmin sqlite3 mongosh kind k3d conda mamba
    hints: [test, scratch, tmp, e2e]
    matches: '(\A|^([^-\n].*|-\S+=.*|-d|--dbname|--if-exists|--force|--clean|--name|-n)\n)(--(dbname|database)=|\S+://\S+/)?([\w/.-]+[_-](test|scratch|e2e)\d*|(test|scratch|e2e|tmp)_?(db|_\w+)|scratch|(\S*[/_])?(test|scratch)\w*\.(db|sqlite3?)|/tmp/[\w.-]+\.(db|sqlite3?))$'
  - flag: (other-database)
    of: psql mysql mariadb mongosh mongo sqlcmd
    hints: [use, \c, getsiblingdb, getdb]
    matches: '((^|;)\s*use[\s(]+|\\c(onnect)?\s+|get(sibling)?db\()\W?\w*([^t\W]|[^s\W]t|[^e\W]st|[^t\W]est|[^_\W]test)\b'
  - {flag: (other-database), of: mysql mariadb, hints: [drop, truncate, delete], matches: '\b(table|exists|truncate|delete\s+from)\s+`?\w*([^t\W]|[^s\W]t|[^e\W]st|[^t\W]est|[^_\W]test)`?\.'}
  - {flag: (drops-database), of: psql mysql mariadb, hints: [drop], matches: 'drop\s+(database|role|user)'}
  - {flag: (drops-scratch), of: psql mysql mariadb, hints: [drop], matches: '\A(\S*\n)*drop database (if exists )?(\w+_(test|scratch)|(test|scratch)_\w+)(; ?(create database \w+;?)?)?\n(\S*\n)* \z'}
  - flag: (vital)
    of: systemctl service apt apt-get dnf yum zypper apk pacman dpkg rpm
    hints: [""]
    matches: '^(ssh|openssh|network|systemd|firewalld|ufw|auditd|docker|containerd|kubelet|postgres|mysql|mariadb|mongo|nginx|libc6|glibc|sudo|coreutils|linux-image|kernel|grub|(python3?|bash|apt|dnf)\*?$)'
  - {flag: (device), of: resize2fs grub-install fdisk gdisk fsck e2fsck newfs mkntfs mkdosfs wipefs, hints: [/dev/], matches: ^/dev/}
  - {flag: (listing), of: brew atrm docker, hints: [‹], matches: ^‹}
  - {flag: (credential), of: git terraform tofu pulumi consul etcdctl npm yarn pnpm poetry launchctl, hints: [token, secret, pass, key, auth, extraheader, connection], matches: 'token|secret|passw|(api|private|access)_?key|_auth|extraheader|connection_?string'}
  - {flag: (test-project), of: docker docker-compose, hints: [test, e2e], matches: '^(-f|--file)\n\S*\b(test|e2e)\.ya?ml$|^(-p|--project-name)\n\S*\b(test|e2e)$'}
  - {flag: (local), of: aws, hints: [localhost, "127.0.0.1"], matches: '^(--endpoint-url=)?http://(localhost|127\.0\.0\.1):'}
  - {flag: (environment), of: aws, hints: [environment], matches: ^environment}
  - {flag: (deletion), of: aws, hints: ['"delete"'], matches: action}
  - {flag: (finalizers), of: kubectl oc, hints: [finalizers], matches: 'null|\[\]|remove'}

unlisted:
  # The database of a test suite is made to be dropped, unless the line names another.
  - {flags: [RAILS_ENV=test MIX_ENV=test NODE_ENV=test, DATABASE_URL=], does: drop reset purge load rollback undo, class: destructive}
  - {flags: [RAILS_ENV=test MIX_ENV=test], says: [rails rake mix, db ecto], class: open-world}
  - {flags: [NODE_ENV=test], says: [knex sequelize typeorm], unless: prod production, class: open-world}
  - {says: [artisan], hints: [--env=testing], class: open-world}
  - {says: [simctl, terminate unavailable uninstall], class: open-world}
  - {says: [alembic, downgrade], flags: [--sql], class: open-world}
  - {says: [ef, migrations, remove], class: open-world}
  - {says: [artisan, clear], unless: queue, class: open-world}
  # A package can be fetched again, whatever it is called.
  - says:
      - npm pnpm yarn bun deno pip pip3 pipx uv poetry pdm pipenv conda mamba pixi cargo rustup composer gem bundle brew apt dnf yum apk
        pacman zypper snap choco winget scoop nuget dotnet pub nvm pyenv rbenv asdf mise fnm volta hatch rye vcpkg conan opam luarocks
      - remove rm uninstall un prune del restore
    unless: run exec ef
    class: open-world

  - does: &loses >-
      destroy drop dropdb dropall wipe erase purge truncate delete del deletion flushall flushdb nuke obliterate terminate teardown
      unpublish deprovision decommission unregister deregister undefine expunge shred mkfs deleteall rmr dropdatabase droptables resetdb wipedb cleardb zap deletetable deleteallrows
    says:
      - &stores >-
        db dbs database databases sql table tables collection collections keyspace schema data volume volumes disk disks bucket buckets
        storage s3 queue queues topic topics stream cluster clusters instance instances vm stack namespace backup backups vault secret
        secrets users accounts prod production postgres postgresql pg mysql mongo mongodb redis firestore d1 kv r2 history
        migrate migration migrations alembic flyway liquibase goose dbmate knex sequelize typeorm prisma ecto diesel sqlx sqitch drizzle
    class: destructive
    why: &says Its words say that it loses data. Show a plan or a dry run, or ask a person to run it.
  - does: *loses
    unless: &rebuildable >-
      cache caches cached build builds dist tmp temp deps dependencies modules assets artifacts coverage unused imports label labels
      alias plugin plugins package packages extension component toolchain venv virtualenv css drag shadow nx tput metro watchman store
      dependency duplicates turbo husky storybook pm2 mcp context hook hooks model controller scaffold
    class: destructive
    why: *says
  - {ends: [delete, purge, destroy, nuke, memcflush, cleanse], unless: *rebuildable, class: destructive, why: *says}
  - does: &may-lose reset remove rm rb flush forget prune clear clobber empty fresh recreate reinit reinstall replant rebuild restore overwrite uninstall
    says: [*stores]
    unless: cache caches cached
    class: destructive
    why: *says
  - {does: clean cleanup, says: [db database schema tables volumes bucket prod production flyway liquibase], unless: cache, class: destructive, why: *says}
  - {does: remove, flags: [(cmdlet)], unless: module variable job psdrive pssession alias event typedata psbreakpoint cimsession migration, class: destructive, why: *says}
  # A program that must be told twice knows that it does harm.
  - {does: *may-lose, flags: [&insisting --force --yes -y --all --hard --confirm --no-confirm --noinput --no-input --auto-approve], unless: *rebuildable, class: destructive, why: *says}
  - {does: import leave archive gc revoke rotate evict abandon discard, flags: [*insisting], unless: *rebuildable, class: destructive, why: *says}
  - does: down downgrade rollback undo revert redo refresh zero backwards
    says: [migrate migration migrations alembic flyway liquibase goose dbmate knex sequelize typeorm ecto diesel sqlx sqitch yoyo aerich phinx db database]
    unless: compose docker
    class: destructive
    why: *says
  # With nothing to say what they act on, these count only as a subcommand of their own.
  - {does: reset remove rm rb flush forget prune clear uninstall abandon discard yank, matches: '(^|[:.])(reset|remove|rm|rb|flush|forget|prune|clear|uninstall|abandon|discard|yank)$', unless: *rebuildable, class: destructive, why: *says}
  - {does: load, says: [schema structure fixtures, db doctrine], unless: append, class: destructive, why: *says}
  - says: [publish, npm pnpm yarn bun deno jsr module lerna changeset vsce ovsx hatch flit pdm maturin]
    does: publish
    unless: local dry run
    class: destructive
    why: A published version cannot be taken back. Show a dry run, and ask a person to publish.
  # What would be harmless on a copy is not so on a live system.
  - does: stop kill cancel disable suspend shutdown failover drain seed restore import overwrite rollback revoke reset remove rm flush clear prune expire loaddata fixtures setup detach
    flags: [(live)]
    unless: cache caches compose docker npm pnpm yarn dotnet assets build env sh py js
    class: destructive
    why: It changes what a live system holds. Ask a person to run it.
  - {says: [test tests pytest jest vitest rspec phpunit seed reset], flags: [(live-store)], class: destructive, why: Tests and seeds empty the database that they are given. Give them one of their own.}
  # What is filled anew, by force, loses what it held.
  - does: push sync import load copy cp restore seed apply deploy
    says: [*stores]
    flags: &forcing [--force --replace --replace-all --overwrite --clean]
    class: destructive
    why: *says
  - {says: [init initdb setup, db database databases schema data initdb], flags: *forcing, unless: prisma drizzle test, class: destructive, why: *says}
  - {does: sync mirror, flags: [--remove --prune --mirror], unless: *rebuildable, class: destructive, why: *says}
  - {flags: [--full-refresh], says: [prod production], class: destructive, why: *says}
  - {does: update migrate goto, says: [db database migrate migrations, "0"], class: destructive, why: *says}
  - {does: rebuild reimage, says: [droplet server servers linode linodes vm vmss instance], class: destructive, why: *says}
  - {says: [burn, efuse efuses fuse fuses otp], class: destructive, why: *says}
  - {says: [git, reset], matches: ^hard$, class: destructive, why: *says}
  - {does: reset, says: [supabase neon planetscale, branch], class: destructive, why: *says}
  - says: [create new degit]
    hints: [--force, --overwrite]
    matches: '^\./?\n(?s:.*)^--(force|overwrite)$|^--(force|overwrite)\n\./?$'
    class: destructive
    why: It writes a new project over this folder. Make it in a new folder.
  - {says: [drush, site si, install si], class: destructive, why: *says}
  - {flags: [--revert --prune --mirror --remove --reset --clean --clear --flush --fresh --recreate], says: [*stores], unless: dump cache, class: destructive, why: *says}
  - {flags: [--drop], matches: '^--drop\n0?\.\d', class: open-world}
  - hints: [-loss, dataloss, -reset, -drop, -wipe, -destroy, -purge, -truncate, -erase, -nuke, -delete, -remove-all, --clear-, --allow-destructive, -rm, /delete, -skiptrash, -replace-all, -vacuum, -really]
    matches: '^-rmr?$|^/delete$|^--?(skipTrash|replace-all|vacuum-\S+|\S*i-really\S*|force-reset|[a-z-]*data-?loss|allow-destructive\S*|remove-all(-[^u]\S*)?|clear-(env-vars|secrets)|(drop|wipe|destroy|purge|truncate|erase|nuke|delete|reset(-(db|data\w*|offsets)))([_-](all|data\w*|db|tables?|schema|volumes?|existing|destination|removed|missing|extra\S*|first|namespaces?|unmatched\S*))?)(=true)?$'
    unless: plan preview diff test list
    class: destructive
    why: *says

  - says: [secret secrets password passwords token credential credentials apikey keyvault, get show read view print reveal export decrypt dump access cat output download find retrieve fetch]
    unless: list ls describe policy test install add generate lint help metadata status
    class: secret
  - {says: [kubectl kubernetes k8s, get], hints: [secret], matches: '(?i)\A(yaml|json)\nsecrets?$|\Asecrets?\n(yaml|json)$', class: secret}
  - {says: [railway, list, variables], class: secret}
  - {says: [user, secrets, list], class: secret}
  - {says: [api, keys], unless: test list delete revoke, class: secret}
  - {says: [auth, token], unless: test login revoke lint generate, class: secret}
  - {says: [connection, string], unless: test set, class: secret}
  - {flags: [--showsecret --plaintext --unmask --show-values --show-keys --reveal --show-secrets --show-secret --show-token --show-password --show-sensitive --decrypt --with-decryption], class: secret}

# The class of a run that none of these fits is open-world, but for these programs.
otherwise: {make: target-write, cargo: target-write}
