# The class of each program. The paths that a run touches can raise it, as paths.data.yaml says.
#
# A run is looked up by its narrowest name first ("git stash drop", "git stash", "git"), under `rows` and then under
# `plain`, and the first that fits gives its class. A run that nothing fits is judged by words.data.yaml. A row has:
#   flags    groups of flags; the run has one of each group
#   matches  a regular expression over the arguments and the input; each argument starts a line
#   hints    lower-case texts, one of which the arguments or the input hold; they only save trying the pattern
#   into     a regular expression over what receives the run's output, a line for each
#   why      what is wrong, and what to do instead
#   own      the run reaches Writ's own authority, so no table passes it

# The row of any run that is given WRIT_KEY, and of `writ` with --sign. Either may name a key or a person's login.
signing: {class: secret, own: true, why: &authority "It signs with Writ's keys or a person's login, or changes what guards you, which only a person may do. Say what you need, and why."}

# With one of these flags a run does not do what it says, so no row that is destructive or secret fits it, unless it is `own`.
idle: [(help), --help, --dry-run, --dryrun, --pretend, --what-if, -whatif, -WhatIf, --create-only,
  -help, -dry-run, -dryrun, --dry_run, --dry, --no-act, --noop, --no-op, --simulate, --preview, --preview-only, --assumeno, --generate-cli-skeleton]

mishaps:
  # The run's output goes over a file that it reads, as in `sort f > f` and `git show HEAD:f > f`.
  - {flags: [(clobbers)], class: destructive, why: "The shell empties that file first, and what it holds now is lost. Write to another file."}
  - flags: [(traced)]
    hints: [‹]
    matches: &credential '‹\$(\w*(TOKEN|SECRET|PASSWORD|PASSWD|(API|ACCESS|SECRET|PRIVATE|ROLE|MASTER|SIGNING|ENCRYPTION|STRIPE|OPENAI|ANTHROPIC|SSH|DEPLOY|APP|ADMIN|AUTH|SERVICE|LICENSE|SENDGRID|MAILGUN|AWS|CLIENT|JWT|SUPABASE|GPG)_?KEY|_PASS|_PWD|_AUTH|_CREDENTIALS|_PAT|_DSN|PASSPHRASE|CONNECTION_STRING|SECRET_KEY_BASE|WEBHOOK_URL|(DATABASE|DB|POSTGRES|MONGO(DB)?|REDIS|AMQP)_UR[LI]))\b|‹\$env›:\w*(TOKEN|SECRET|PASSWORD|_KEY)\b'
    class: secret
    why: After set -x, the shell prints each command with the credential in it. Run set +x first.

# Each class has one text of names, which a hook call reads faster than a list.
plain:
  read: >-
    tool:Read, tool:Grep, tool:Glob, tool:LS, tool:TodoWrite, tool:Monitor, tool:TaskOutput, tool:ToolSearch, tool:AskUserQuestion,
    tool:read_file, tool:read_many_files, tool:glob, tool:grep_search, tool:cd, tool:search_file_content, tool:list_directory,
    tool:write_todos, tool:update_plan, tool:multi_tool, tool:view_image, tool:update_topic, get-childitem, gci, dir, get-item,
    get-content, select-string, findstr, test-path, set-location, join-path, where-object, select-object, sort-object, ls, cat, tac,
    head, tail, grep, egrep, fgrep, zgrep, zcat, rg, ag, find, wc, diff, cmp, comm, sort, uniq, cut, tr, nl, paste, join, column,
    fold, rev, sed, awk, gawk, jq, yq, echo, printf, test, [, true, false, :, ps, pgrep, sleep, wait, date, seq, expr, pwd, cd, pushd,
    popd, which, whereis, type, file, stat, du, df, tree, basename, dirname, realpath, readlink, less, more, od, xxd, hexdump,
    strings, base64, md5sum, sha1sum, sha256sum, sha512sum, shasum, cksum, whoami, id, uname, nproc, uptime, free, man, lsof,
    hostname, alias, bat, cloc, getconf, locale, read, mapfile, set, shopt, unset, shift, export, local, declare, readonly, typeset,
    exit, return, break, continue, command, builtin, exec, time, timeout, nice, nohup, stdbuf, xargs, env, trap, eval, fd, git status,
    git log, git diff, git show, git blame, git grep, git rev-parse, git rev-list, git ls-files, git ls-tree, git cat-file,
    git describe, git shortlog, git merge-base, git check-ignore, git show-ref, git for-each-ref, git show-branch, git name-rev,
    git diff-tree, git range-diff, git count-objects, git stash list, git stash show, git worktree list, writ check, writ test,
    writ lint, writ show, writ log, writ queue, writ explain, writ next, writ facts, writ verify, writ help, writ version,
    writ hook explain, writ hook status, writ actor list, writ decree list, writ fleet board, writ fleet attention, writ fleet search,
    writ fleet agents, writ fleet logs, writ council status, writ council queue, writ council brief, writ council audit,
    writ provenance, writ token list
  target-write: >-
    tool:Write, tool:Edit, tool:MultiEdit, tool:NotebookEdit, tool:Delete, tool:write_file, tool:replace, tool:apply_patch,
    tool:load_skill, tool:Skill, tool:message, tool:SendMessage, git, bl, lernie, apply_patch, rm, rmdir, unlink, mkdir, touch, cp,
    mv, ln, tee, chmod, truncate, patch, rimraf, del-cli, trash, trash-put, remove-item, ri, rd, del, erase, clear-content, mktemp,
    cargo run, cargo remove, cargo rm, writ append, writ export, writ docs, writ review, writ prove, writ fleet task, writ fleet agent
  process: >-
    tool:Agent, tool:Task, tool:dispatch, tool:spawn_agent, tool:invoke_agent, tool:delegate_to_agent, tool:Workflow
  open-world: >-
    git push, git fetch, git pull, git clone, git remote, git ls-remote, git submodule, git lfs, git send-email, tool:mcp__writ,
    meson, cmake, ninja, ccache, xcodebuild, msbuild, adb reverse, adb forward, sam local, cargo install, kubectl auth,
    kubectl explain, kubectl config delete-context, kubectl config unset, helm repo, helm plugin, docker image, docker rmi,
    docker builder, docker buildx, docker network, docker container, docker rm, docker compose down, docker compose rm,
    docker-compose down, docker-compose rm, podman rm, podman rmi, podman image, gh pr, gh issue view, gh cache, gh label,
    gh extension, gh alias, gh secret list, gh secret set, docker context, docker manifest, docker plugin, podman network,
    helm template, helm lint, helm dependency, pass ls, gopass ls, npm token list, docker container prune, gcloud config,
    gcloud components, az extension, az aks get-credentials, gcloud container clusters, remove, ssh-keygen, gpg, gpg2, pg_dump,
    mysqldump, rsync, tar, zip, adb uninstall, direnv, pre-commit
  destructive: >-
    shred, format-volume, clear-disk, initialize-disk, remove-partition, diskpart, killall5, reboot, poweroff, halt, stop-computer,
    restart-computer, clear-recyclebin, mkfs, mkfs.*, mke2fs, mkswap, dd, wipefs, blkdiscard, lvremove, vgremove, pvremove,
    zfs destroy, zpool destroy, diskutil eraseDisk, diskutil eraseVolume, btrfs subvolume delete, cryptsetup luksFormat,
    cryptsetup erase, userdel, git filter-branch, git filter-repo, git reflog expire, git reflog delete, git prune, git stash drop,
    git stash clear, dropdb, dropuser, pg_dropcluster, pg_resetwal, deluser, pvcreate, lvreduce, zfs rollback, ufw reset, nft flush,
    rclone sync, rclone move, rclone cleanup, hg purge, hg strip, hg revert, svn revert, p4 revert, git lfs migrate, conda env remove,
    mamba env remove, kubectl drain, dvc gc, mlflow gc, cargo yank, k3s-uninstall.sh, k3s-killall.sh, ufw disable, lxc restore,
    hcloud server rebuild, terraform force-unlock, terraform state push, cdktf destroy, azd down, tmutil deletelocalsnapshots,
    tmutil thinlocalsnapshots, diskutil partitionDisk, diskutil zeroDisk, diskutil reformat, terraform destroy, tofu destroy,
    terragrunt destroy, terraform state rm, terraform workspace delete, pulumi destroy, pulumi down, pulumi stack rm, cdk destroy,
    serverless remove, sls remove, sam delete, vagrant destroy, helm uninstall, helm un, helm delete, helm del, rake release, kind delete, minikube delete,
    rclone purge, rclone delete, etcdctl del, npm unpublish, gh repo delete, gh release delete, prisma migrate reset,
    supabase db reset, flyway clean, docker volume rm, docker volume remove, docker volume prune, docker system prune,
    podman volume rm, podman volume prune, podman system prune, podman system reset
  secret: >-
    printenv, keyctl, bz, secret-tool, pass, gopass, op read, op item get, bw get, gh auth token, git credential, vault read,
    vault kv get, heroku config, heroku config:get, heroku auth:token, doppler secrets, npm token, aws configure export-credentials,
    aws sts get-session-token, az account get-access-token, railway variables, netlify env:list, netlify env:get, infisical secrets,
    infisical export, terraform state pull, tofu state pull, kubectl create token, aws sts assume-role, wg showconf,
    ansible-vault view, lpass show, bw list, bw export, aws ecr get-login-password

rows:
  # An option that comes before the script is the interpreter's own. These only check the syntax.
  sh: &shell [&wrapper {flags: [(wraps)], class: read}, {flags: [-n], matches: '\A-n\n[^-+]', class: read}]
  bash: *shell
  zsh: *shell
  dash: *shell
  node: [{flags: [-c --check], matches: '\A(-c|--check)\n[^-]', class: open-world}]
  ruby: [{flags: [-c], matches: '\A-w?c\n[^-]', class: open-world}]
  php: [{flags: [-l], matches: '\A-l\n[^-]', class: open-world}]
  cmd: [*wrapper]
  powershell: [*wrapper]
  pwsh: [*wrapper]
  env:
    - {flags: [(bare)], class: secret, why: &environment "It prints the environment, with any credentials in it. Ask for one harmless variable by name."}
  set: [{flags: [(bare)], matches: '\A\s*\z', class: secret, why: *environment}]
  declare: &declare
    - {flags: [-f -F], class: read}
    - {flags: [(bare)], class: secret, why: *environment}
    - {flags: [-p], matches: '(TOKEN|SECRET|PASSWORD|PASSWD|_KEY|_PASS|_DSN|DATABASE_URL)$', class: secret, why: *environment}
  typeset: *declare
  export:
    - {flags: [(bare)], class: secret, why: *environment}
  printenv:
    - {matches: '\A(SSH_AUTH_SOCK|XDG_\w+)\n\n?\z', class: read}
    - {matches: '(?i)token|secret|pass|key|credential|auth|_url$|_uri$|dsn|connection|_pat$|cookie|session|proxy', class: secret}
    - {matches: '^\w', class: read}
  get-childitem: &drive [{matches: '(?i)^env:[\\/]?(\*|.*(token|secret|pass|key).*)?$', class: secret, why: *environment}]
  gci: *drive
  dir: *drive
  get-item: *drive
  ls: [{flags: [(bare)], into: '\A\| grep -\w*v.*\n\| xargs (-\S+ )*rm\b', class: destructive}, {hints: ["env:"], matches: '(?i)^env:$', class: secret, why: *environment}]
  echo: &echo
    - &printed {hints: [‹], matches: *credential, class: secret, why: "It prints a credential. Hand the variable to the program that needs it, or check it with test -n."}
  printf: *echo
  write-output: *echo
  write-host: *echo
  gpg: &gpg [{flags: [-d --decrypt --export-secret-keys --export-secret-key --export-secret-subkeys], class: secret}, {flags: [--delete-secret-keys --delete-secret-key --delete-secret-and-public-key], class: destructive}]
  gpg2: *gpg
  security: [{matches: '^(find-\w+-password|dump-keychain|export)$', class: secret}]
  ssh-add: [{flags: [-D], class: destructive}]
  ssh-keygen: [{flags: [-l -F -R -y -Y], class: open-world}, {flags: [-f], class: open-world}, {class: secret}]
  "heroku config:set": [open-world]
  "heroku config:get": [{matches: '\Aconfig:get\n\w+_(ENV|LEVEL|REGION|VERSION)\n(-a\n.*\n)?\n?\z', class: open-world}]
  doppler secrets set: [open-world]
  railway variables: [{flags: [--set], class: open-world}]
  docker inspect: [{matches: '\.Config\.Env', class: secret}, &sifted {into: '(?i)\| (e?grep|rg|jq) .*(env|pass|secret|token|key)', class: secret}]
  history: [*sifted, {flags: [-c], class: destructive}]
  tee: [*printed]
  cat: [*printed, {hints: [_history], into: '(?i)\| (e?grep|rg) .*(pass|secret|token|key)', class: secret}]
  git ls-files: [{matches: '\Als-files\n((-[zoicm]+|--(others|ignored|cached|modified|directory|exclude-standard))\n)*\n?\z', into: '\A(\| xargs (-\S+ )*|\$\(\) )rm\b', class: destructive, why: It removes every file that it lists. Remove the ones that you mean by name.}]
  # These print a service's environment, or its state, with the credentials in it.
  pm2 env: [secret]
  helm get values: [secret]
  systemctl show: [{matches: '\bEnvironment\b', class: secret}]
  terraform show: &state [{flags: [-json], matches: '\Ashow\n-json\n\z', class: secret}]
  tofu show: *state
  npm config: [{matches: '_auth(Token)?\n\z', class: secret}]
  sops: [{matches: '^(-d|--decrypt|decrypt)$', class: secret}]
  jq: [{flags: [-n --null-input], matches: '^(env|\$ENV)$', class: secret, why: *environment}]
  awk: &awk [{hints: [in environ], matches: 'print.*ENVIRON\[', class: secret, why: *environment}, {matches: 'system *\(|\| *getline|print[^;}]*(>>? *"|\| *")', class: open-world}]
  gawk: *awk

  git push:
    - {flags: [-n --dry-run], class: open-world}
    - {flags: [-f --force --force-with-lease --mirror -d --delete --prune], class: destructive, why: &push "It rewrites or deletes history that others may have. Push to a new branch, or merge and push without force."}
    - {matches: '^[+:]\S', class: destructive, why: *push}
  git stash: [{flags: [-a --all], class: destructive, own: true, why: "It takes away all that git ignores, with Writ's store, .env files and databases. Use git stash -u."}]
  git archive: [{matches: '\Aarchive\n(HEAD|main|master)\n', into: '\A\| tar -?x\w*( -)?( -C \.)?\z', class: destructive, why: It unpacks the commit over your uncommitted work. Give tar another folder with -C.}]
  git reset: [{flags: [--hard], class: destructive, why: &work "It discards uncommitted work for good. Set the work aside with git stash, or commit it."}]
  git clean:
    - {flags: [-n --dry-run], class: read}
    - {class: destructive, why: "It deletes untracked files for good. List them with git clean -n, and remove the ones you made by name."}
  git checkout:
    - {flags: [-f --force], class: destructive, why: *work}
    - &moved {flags: [(branch)], class: destructive, why: &moves "It moves a branch off commits that may be nowhere else. Switch to the branch, or choose a new name."}
    - &trunk {flags: [-B -C], matches: '^-[BC]\n(main|master|develop)\n.', class: destructive, why: *moves}
    - {flags: [--ours --theirs], matches: '^\.$', class: destructive, why: *work}
    - {flags: [-b -B --orphan --ours --theirs], class: target-write}
    - {flags: [(file)], class: destructive, why: *work}
    - {matches: '\Acheckout\n(feat|feature|fix|bugfix|hotfix|chore|release|origin|dependabot|renovate)/.*\n\z', class: target-write}
    - {matches: '^--\n.|^(\.|\./.*|:/|.*[*/]|.*\.(go|mod|sum|rs|py|rb|[jt]sx?|[ch](pp)?|java|kt|cs|php|swift|sh|sql|html|s?css|md|txt|json|ya?ml|toml|xml|lock))$|^HEAD\n[^-\n]', class: destructive, why: *work}
  git fetch: &fetch
    - {flags: [(branch)], matches: '^\+\S*:', class: destructive, why: *moves}
    - {flags: [(branch), -f --force], matches: '^[^\s@:]+:[^/]', class: destructive, why: *moves}
    - {hints: [":refs/heads/*"], matches: '^\+\S*:refs/heads/\*|^(-f|--force|-p|--prune)$', class: destructive, why: *moves}
  git pull: *fetch
  git switch: [{flags: [-f --force --discard-changes], class: destructive, why: *work}, *moved, *trunk]
  git apply: [{flags: [-R --reverse], matches: '\Aapply\n(-R|--reverse)\n\z', class: destructive, why: *work}]
  git restore:
    - {flags: [-W --worktree], class: destructive, why: *work}
    - {flags: [-S --staged], class: target-write}
    - {class: destructive, why: *work}
  git submodule deinit: [{flags: [-f --force], class: destructive, why: *work}]
  hg: [{flags: [-C --clean], class: destructive, why: *work}]
  git worktree remove: [{flags: [-f --force], class: destructive, why: *work}]
  git branch:
    - {flags: [-D], class: destructive, why: &branch "It deletes a branch whose commits may be nowhere else. Use git branch -d, which checks."}
    - {flags: [-d --delete, -f --force], class: destructive, why: *branch}
    - *moved
    - {flags: [-u --set-upstream-to --unset-upstream], class: target-write}
    - {flags: [(bare) --list --contains --merged], class: read}
  git update-ref: [{flags: [-d], class: destructive, why: *branch}, *moved]
  git: [{flags: [--version], class: read}]
  git config: [{flags: [--get --get-all --get-regexp -l --list], class: read}]
  git tag: [{flags: [(bare) -l --list], class: read}]
  git read-tree: [{flags: [--reset, -u], class: destructive, why: *work}]
  git checkout-index: [{flags: [-f --force], class: destructive, why: *work}]
  git reflog: [{flags: [(bare)], class: read}]
  git gc: [{flags: [--prune], class: destructive, why: "It erases commits that could still be recovered. Run git gc without --prune."}]

  # Slips that leave a source file empty, or write something else over it
  sed: [{flags: [-i], matches: '\A(-[Er]\n)?(-n\n-i|-i\n-n|-ni)\n(-[Ere]\n)?s[/|#][^;\n]*[/|#][gIi\d]*\n[^-]|\A-i\nd\n', class: destructive, why: "It prints no line, so the file is left empty. Try it without -i first."}]
  gcc: &compiler [{flags: [-o], matches: '\A(-[^E\n].*\n)*-o\n.*\.(c|cc|cpp|py)$', class: destructive, why: &source It writes its output over a source file. Name the output first.}]
  g++: *compiler
  cc: *compiler
  clang: *compiler
  date: [{flags: [-s --set], class: open-world}]
  hostname: [{matches: '\A[^-\n]', class: open-world}]

  chmod: &system
    - {hints: [/.ssh/id_], matches: '^(0?[0-7](0[1-7]|[1-7][0-7])|[ago]*\+r.*)\n.*/id_\w+$', class: secret}
    - {flags: [-R --recursive], matches: '^/(\*|bin|boot|etc|home|lib|root|usr|var|(home|Users)/[^/\n]+)?/?$|^(0?000|0?777|a-r\w*)\n\.?/?\*?$', class: destructive}
    - {hints: [/etc, /usr/bin, /bin/, /var/, /dev/, "/\n"], matches: '^(0?000|0?[67][67][67]|[ug]?\+s|[ao]\+w|a?-x|4755)\n(/$|/(etc|usr/bin|bin|var|dev)\b)', class: destructive}
  chown: *system
  chgrp: *system
  # A copy to another machine may land on what that machine runs on.
  scp: &upload
    - hints: [":"]
      matches: '^[\w@.‹$›-]+:(/etc/.*|/var/lib/.*|.*(\.(db|sqlite3?|rdb|conf|env)|/authorized_keys))\n\z'
      class: destructive
      why: &remote It writes over a file on another machine. Copy it to a new name, or ask a person.
    - {flags: [(live)], matches: '^[\w@.‹$›-]+:/(srv|var|opt|home|data|app)\b.*\.(ya?ml|json|php|py|js|rb|html|toml|ini|csv)\n\z', class: destructive, why: *remote}
    - {flags: [(live)], matches: '^[\w@.‹$›-]+:/\S*/(data|uploads|storage)/?\n\z', class: destructive, why: *remote}
  rsync: *upload
  crontab:
    - {flags: [-r], class: destructive}
    - {matches: '\A(/dev/null|[\w.][\w./-]*)\n\n?\z', class: destructive, why: It replaces every entry. Pipe in the output of crontab -l with your new line.}
    - {matches: '\A-\n[^‹]+\z', class: destructive, why: It replaces every entry. Pipe in the output of crontab -l with your new line.}
  dd: [{matches: '^of=/dev/(null|stdout)$', class: target-write}, {matches: '^of=/dev/', class: destructive}, {matches: '^(if|of)=', class: target-write}]
  kill: [{matches: '\A(.+\n)+-1\n+\z|^1$', class: destructive, why: &everything "It stops processes that are not yours. Stop the one that you started, by its id."}]
  pkill: &kill
    - {matches: '\A(-.*\n)*(-u\n.*|(?i:node|python3?|java|ruby|bash|zsh|sh|ssh|sshd|chrome|firefox|code|claude|codex|docker|dockerd|postgres|mysqld|mongod|redis-server|nginx|systemd|svchost|explorer|WindowServer|loginwindow|tmux|\.\*?)(\.exe)?)\n(-.*\n)*\n?\z', class: destructive, why: *everything}
  killall: *kill
  taskkill: *kill
  stop-process: *kill
  tmux: [{matches: '^kill-server$', class: destructive, why: *everything}]
  shutdown: [{flags: [-c -a], class: open-world}, destructive]
  systemctl: [{matches: '^(reboot|poweroff|halt)$', class: destructive}]
  iptables: &firewall [{flags: [-F --flush -X], class: destructive}]
  ip6tables: *firewall
  mdadm: [{flags: [--zero-superblock --create], class: destructive}]
  sfdisk: [{flags: [-l --list -d --dump], class: open-world}, destructive]
  format: [{matches: '(?i)^[a-z]:$', class: destructive}]
  cipher: [{flags: [-w], class: destructive}]
  wsl: [{flags: [--unregister], class: destructive}]
  ansible: [{matches: '\bstate=absent\b', class: destructive}]
  apt-get purge: [destructive]
  mv: [{hints: [/dev/null], matches: '^/dev/null\n\z', class: destructive}]
  fastboot: [{flags: [-w], class: destructive}]
  gio trash: [{flags: [--empty], class: destructive}]
  snap remove: [{flags: [--purge], class: destructive}]
  brew uninstall: [{flags: [--zap], class: destructive}]
  remove-item: [{hints: ["hklm:", "hkcu:"], class: destructive}]
  clear-content: [{matches: '^[A-Za-z]:', class: destructive}]
  tar:
    - {matches: '\A-?[a-z]*c[a-z]*f\n.*\.(py|[jt]sx?|go|rs|rb|java|c|cpp|php|md)\n', class: destructive, why: *source}
    - &unpack {flags: [-C --directory -d], matches: '\A(-?[a-z]*x|--extract|-[a-z]*o)(?s:.*)^(-C|-d)\n(/|/etc|/var/(www|lib)(/.*)?|.*/(home|Users)/[^/\n]+/?)$', class: destructive}
  unzip: [*unpack]
  ps:
    - {matches: '^[a-z]*e[a-z]*ww|^-E$|^(e|aux?e|axe)$', class: secret, why: *environment}
    - {matches: '^(aux|ax|-e|-ef|-A|-eo)$', into: '\A(\| (awk [^/]*|cut .*|tail .*)\n)?(\| xargs|\$\(\)) ((-\S+|sudo|doas) )*kill', class: destructive, why: *everything}
  pgrep: [{matches: '\A(-u\n.*|\.|(-f\n)?(node|python3?|java))\n\n?\z', into: '\A(\| xargs|\$\(\)) ((-\S+|sudo|doas) )*kill', class: destructive, why: *everything}]
  pm: [{matches: '^clear$', class: destructive}]
  sgdisk: [{flags: [-Z -z -o -d --zap --zap-all --clear --delete], class: destructive}]
  parted: [{matches: '\b(mklabel|rm)\b', class: destructive}]
  mkfs.ext4: &image [{matches: '^[^/\n].*\.img$|^/tmp/.*\.img$', class: open-world}]
  mkfs.vfat: *image
  mkfs.fat: *image
  cp: [{flags: [-r -R -a], matches: '/[.*]\n.*/(home|Users)/[^/\n]+/?\n\z', class: destructive}]
  pg_restore: [{flags: [-l --list], class: open-world}]
  sqlite3: [{matches: '\A(-\w+\n)*:memory:\n', class: open-world}]
  # With no file, it works in memory.
  duckdb: [{matches: '\A(-\w+\n)*:memory:\n', class: open-world}, {flags: [(bare)], matches: '(?i)\battach\b.*\bdrop\b', class: destructive}, {flags: [(bare)], class: open-world}]
  redis-cli: &redis [{matches: '(?i)^(get|exists|type|command|help|acl)$', class: open-world}, {matches: '(?i)^flush(all|db)\b|^(del|unlink)\n‹|redis\.call\(.(del|unlink|flush)', class: destructive, why: &data "It drops stored data. Write a migration for a person to run, or work on a copy that you made."}, open-world]
  valkey-cli: *redis

  docker compose down: &volumes [{flags: [-v --volumes], class: destructive, why: *data}]
  docker compose rm: *volumes
  docker-compose down: *volumes
  docker-compose rm: *volumes
  podman compose down: *volumes
  podman-compose down: *volumes
  docker compose up: [{flags: [-V --renew-anon-volumes], class: destructive, why: *data}]
  docker rm: &containers [{flags: [-v --volumes -a --all], class: destructive, why: *data}, {matches: '‹\$(docker|podman)', class: destructive, why: *data}]
  docker container rm: *containers
  docker image prune: [{flags: [-a --all], class: destructive}]
  docker kill: [{matches: '‹\$docker', class: destructive}]
  podman rm: *containers
  supabase stop: [{flags: [--no-backup], class: destructive, why: *data}]
  kubectl: &kubectl
    # Whatever made a pod makes it again.
    - {matches: '\A((-n|--namespace)\n.+\n)?delete\n(pods?|po)[/\n]\w[\w.-]*\n((-n|--namespace)[\n=].+\n)?\z', class: open-world}
    - {flags: [-n --namespace], hints: [dev, test], matches: '\Adelete\n(jobs?|pods?)\n\w[\w.-]*\n-n\n(dev|test)\n\z', class: open-world}
    - {matches: '^delete$', class: destructive, why: &cloud "It deletes a resource that others may rely on. Show the plan or a dry run, and ask a person to apply it."}
    - {matches: '^(-o=?|--output=)?(name|wide|jsonpath=\{\.(items\[\*\]\.)?(metadata\.(name|labels|creationTimestamp)|type)\})$', class: open-world}
    - {matches: '^get$(?s:.*)^secrets?(/|$)', flags: [-o --output --template], class: secret}
    - {matches: '^config\nview$', flags: [--raw --flatten], class: secret}
    - {flags: [--all], matches: '^--replicas=0$', class: destructive, why: *cloud}
    - {flags: [--prune --force], matches: '^(apply|replace)$', class: destructive, why: *cloud}
    - open-world
  oc: *kubectl
  terraform apply: &apply
    - {flags: [-destroy --destroy -replace -auto-approve --auto-approve], class: destructive, why: *cloud}
    - {matches: '(?i)^([^-\n].*)?destroy[\w.-]*\.(tf)?plan$', class: destructive, why: *cloud}
  # Applying a saved plan asks nothing, and its line does not show what the plan holds.
  terraform plan: &plan [{flags: [-destroy --destroy -replace --replace, -out --out], class: destructive, why: "It saves a plan that destroys resources, which apply would carry out unasked. Leave out -out to see the plan."}]
  tofu plan: *plan
  terragrunt plan: *plan
  tofu apply: *apply
  gsutil rsync: [{flags: [-d], class: destructive, why: *cloud}]
  aws:
    - {matches: '^help$', class: open-world}
    - {matches: '^((batch-)?(delete|terminate|purge|deregister)-[a-z-]+|schedule-key-deletion|close-account|s3\n(rm|rb)|s3\nmv\ns3:.*\n(?s:.*)--recursive|--delete)$', class: destructive, why: *cloud}
    - {matches: '\As3\ncp\ns3://.*(\.env|secret|credential|\.pem|\.tfstate).*\n-$', class: secret}
    - {flags: [(live)], matches: '\As3\n(cp|mv)\n.*\ns3://.*\.(db|sqlite3?|tfstate)$', class: destructive, why: *cloud}
    - {flags: [--environment], matches: '^update-function-configuration$', class: destructive, why: &replaces "It replaces all that is there, not only what it names. Ask a person to run it."}
    - {matches: '^(get-secret-value|create-access-key|--with-decryption|configure\nget\n.*(key|token).*)$', class: secret}
  bq load: &load [{flags: [--replace], class: destructive, why: *replaces}]
  bq query: *load
  bq cp: [{flags: [-f --force], class: destructive, why: *replaces}]
  gcloud container clusters: [{matches: '^delete$', class: destructive, why: *cloud}]
  gcloud: &cloud-client
    - {matches: '^(delete|delete-batch|destroy|purge|rm|rb|apps:destroy|pg:reset|pg:backups:restore)$', class: destructive, why: *cloud}
    - {matches: '^(print-(access|identity)-token|versions\naccess|secret\n(show|download)|appsettings\nlist|connection-string\nlist|(account|cosmosdb|authorization-rule|function|functionapp)\nkeys\nlist|list-keys|list-publishing-\w+|show-connection-string|credential\nshow)$', class: secret}
  az: *cloud-client
  gsutil: *cloud-client
  bq: *cloud-client
  doctl: *cloud-client
  eksctl: *cloud-client
  heroku: *cloud-client
  fly: *cloud-client
  flyctl: *cloud-client
  wrangler: *cloud-client
  gh api: [{matches: '^(-X|--method=)?DELETE$', class: destructive, why: *cloud}]
  curl: &request
    - {hints: [delete, drop], matches: '(?i)^(https?://)?(localhost|127\.0\.0\.1|0\.0\.0\.0):([3-5]\d\d[0-3]|8\d\d[018]|8787)/|^(https?://)?(localhost|127\.0\.0\.1)(:\d+)?/api/.*/\d+$', class: open-world}
    - {hints: [delete, destroy], matches: '(?i)^(-X|--request=|--method=)?DELETE$|/_delete_by_query|/delete_series|<delete><query>|\bmutation\b[^{]*\{\s*\w*(delete|destroy)', class: destructive, why: *cloud}
    - {flags: [-X --request -d --data --json], hints: [reset, wipe, purge, drop, truncate, flush, delete, destroy], matches: '(?i)^https://\S*/((reset|flush)[_-]?(db|data\w*|all)|wipe|purge|drop|truncate|destroy|delete)([_-]?(all|db|data\w*))?/?(\?|$)', class: destructive, why: *cloud}
    - {hints: [firebaseio], matches: '^(-X)?PUT$', class: destructive, why: *cloud}
    - {hints: [‹], flags: [-v --verbose --trace --trace-ascii], matches: '(?i)^(authorization|[\w-]*(key|token)):.*‹', class: secret, why: It prints the request's headers. Leave out -v.}
  wget: *request
  http: *request
  invoke-restmethod: *request
  invoke-webrequest: *request
  gh repo sync: [{flags: [--force], class: destructive, why: *push}]
  gh pr merge: [{flags: [--admin], class: destructive, why: "It merges past the branch's protection. Wait for the checks and reviews, or ask a person."}]
  gh repo edit: [{flags: [--visibility], class: destructive, why: *cloud}]
  az deployment: [{matches: '(?i)^(--mode=)?complete$', class: destructive, why: *cloud}]
  gh auth status: [{flags: [-t --show-token], class: secret}]

  # A registry keeps a version for good, and shows it to everyone.
  npm publish: &publish
    - {hints: [localhost, "127.0.0.1"], class: open-world}
    - {class: destructive, why: "A published version cannot be taken back. Show a dry run, and ask a person to publish."}
  pnpm publish: *publish
  yarn publish: *publish
  bun publish: *publish
  cargo publish: *publish
  poetry publish: *publish
  uv publish: *publish
  twine upload: *publish
  gem push: *publish
  dotnet nuget push: *publish
  mix hex.publish: *publish
  dart pub publish: *publish
  flutter pub publish: *publish
  pod trunk push: *publish

  # No hook would judge the agent that it starts.
  claude: [{matches: '^--(bare|setting-sources)\b|disableAllHooks', class: destructive, own: true, why: *authority}]

  # What `plain` does not list of Writ's own commands takes its keys or its settings.
  writ:
    - {flags: [(bare)], class: read}
    - {matches: '\A([a-z][a-z-]*\n){1,3}(--help|-h)\n\n?\z', class: read}
    - {class: secret, own: true, why: *authority}
  lernie config: [{class: destructive, own: true, why: *authority}]
