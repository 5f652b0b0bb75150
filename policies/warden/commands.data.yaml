# Commands whose harm, or harmlessness, is not in the common words. They come before programs.data.yaml and words.data.yaml.
#
# Each program has phrases, with commas between them. A run fits a phrase if it has each of its terms, in any order, as an
# argument, a flag or a word. Each letter of an option such as -chdir is a flag too.
# a|b is either, and !a|b is neither. The marks of words.data.yaml, such as (live), count as flags.

phrases:
  - {table: harmless, class: open-world}
  - {table: shows, class: secret}
  - {table: loses, class: destructive}

# These lose nothing, whatever their words say.
harmless:
  # Trials, in each program's own spelling
  shred: --version
  lvremove: --test
  dd: --version
  zfs: destroy -n
  wipefs: -n, (device) !-a|--all|-o|--offset|-t|--types|-f|--force
  mke2fs: &trial -n
  mkfs.ext4: *trial
  borg: *trial
  restic: *trial
  rclone: *trial
  gsutil: rsync -n
  git prune: *trial
  git filter-repo: --analyze
  make: -n|--just-print|--recon !clean
  just: -n|--show|--list
  p4: -n, revert -a
  hg: purge -p|--print, revert -n
  ansible: &check --check|-C|--syntax-check|--list-hosts|--list-tasks
  ansible-playbook: *check
  apt-get: &simulated -s|(sealed)
  apt: *simulated
  rake: &tasks -T|--tasks|-D|--describe|-n, routes -g|--grep|-c, destroy|d migration|model|controller|scaffold|mailer|job|helper|resource !db
  rails: *tasks
  liquibase: sql !execute
  kafka-consumer-groups: &offsets --reset-offsets !--execute
  "kafka-consumer-groups.*": *offsets
  az deployment: what-if|validate
  # What is made to be thrown away
  aws: (local)
  env: &sealed (sealed)
  printenv: *sealed
  docker compose down: &tests (test-project) !(live)
  docker-compose down: *tests
  molecule: destroy|reset
  dropdb: &scratch (scratch) !(live)
  pg_restore: *scratch
  psql: &client (scratch) !(live)|(drops-database)|(other-database), (drops-scratch) !(live)
  mysql: *client
  mariadb: *client
  mysqladmin: *scratch
  sqlite3: *scratch
  mongosh: (scratch) !(live)|(other-database)
  kind: &cluster test|e2e|(scratch)
  k3d: *cluster
  conda: &environment env remove (scratch)
  mamba: *environment
  # What a build, a package manager or a login makes again
  gradle: &build clean !flyway|db|database|publish|drop, publishToMavenLocal|uninstallAll|uninstallDebug
  gradlew: *build
  mvn: &repository purge local repository
  mvnw: *repository
  bazel: clean|shutdown
  swift: package reset|clean|purge-cache
  stack: purge|clean
  cabal: clean
  pod: deintegrate|cache|repo !push
  pio: run|pkg !erase
  dvc: remove|unprotect !--outs
  nix: profile remove, flake
  flatpak: uninstall !--delete-data
  code: --uninstall-extension
  jupyter: kernelspec|nbconvert|labextension
  ollama: rm
  pm2: flush|reset
  lefthook: uninstall
  playwright: uninstall|clear-cache
  rustup: toolchain|target|component|override
  sdk: uninstall|rm|flush
  nodetool: flush
  dscacheutil: -flushcache
  resolvectl: flush-caches
  systemctl: reset-failed
  wp: cache|rewrite|transient flush|delete
  # Names of secrets, and not their values
  doppler: secrets --only-names
  vault: token capabilities|renew, secrets list

# These lose data, take something from its users, or cannot be taken back.
loses:
  # Version control and forges
  git: lfs prune --force|-f, annex drop|dropunused --force
  hg: rollback|prune|histedit, push -f|--force, shelve -d|--delete|--cleanup
  jj: abandon|restore !--from|--into|--to, op abandon|restore, util gc
  svn: cleanup --remove-unversioned|--remove-ignored, rm|del|delete|remove -m|--force
  fossil: clean|revert|shun|scrub
  bzr: revert|clean-tree|uncommit
  sl: purge|revert|clean, goto -C|--clean
  p4: clean|obliterate, sync -f
  bfg: "!--version"
  repo: sync --force-sync|--force-remove-dirty|--force-checkout
  gh: repo archive|rename, release upload --clobber
  glab: repo archive|transfer
  # Databases and queues
  mysqladmin: shutdown|password
  mysqlimport: -d|--delete|-r|--replace
  pg_ctl: stop immediate, promote
  pg_ctlcluster: stop (live)
  pg_rewind: "!-n"
  pg_resetxlog: "!-n"
  wal-g: delete
  pt-table-sync: --execute
  rake: &schema migrate VERSION=0
  rails: *schema
  cargo run: reset|drop|wipe|purge|nuke db|database|data
  postsuper: -d
  mongorestore: (live)
  trash-empty: "!--version"
  influxd: restore
  pgbackrest: expire|restore|stanza-delete
  pgbench: -i|--initialize (live)
  patronictl: reinit|failover|remove
  litestream: restore -force
  redis-cli: &redis shutdown|SHUTDOWN, replicaof|REPLICAOF|slaveof|SLAVEOF|swapdb|SWAPDB, cluster|CLUSTER reset|RESET, del|DEL|unlink|UNLINK|xtrim|XTRIM (live)
  valkey-cli: *redis
  nodetool: clearsnapshot|removenode|assassinate|truncatehints|drain|stopdaemon
  neo4j-admin: load|restore|import --overwrite-destination|--force
  etcdctl: member remove, snapshot restore, compact|compaction
  rabbitmqctl: reset|force_reset|stop_app|forget_cluster_node
  kafka-configs: &retention --alter --add-config (live)
  "kafka-configs.*": *retention
  kafka-storage: &format format
  "kafka-storage.*": *format
  hdfs: namenode -format
  celery: purge
  rq: empty
  drizzle-kit: push --force
  prisma: diff --shadow-database-url (live), db push (live), migrate dev (live)
  atlas: schema clean, schema apply --auto-approve
  supabase: db push --include-seed (live), migration repair|squash --linked
  convex: import --replace|--replace-all
  firebase: database set|update !emulators, hosting disable, auth import
  neon: &branch branches reset|restore
  neonctl: *branch
  sqlpackage: Publish (live)
  dbt: seed|build|run --full-refresh|-f (live)
  airflow: db clean|downgrade
  wandb: sync --clean|--clean-force
  wp: site empty, db import|clean, search-replace
  drush: sql-sync|sql:sync|sql-drop
  # Clusters, clouds and hosts of applications
  kubectl: &kubectl scale --replicas=0|0 (live), cordon|taint|undo (live), patch (finalizers)
  oc: *kubectl
  helm: upgrade|rollback --force|--reset-values (live)
  flux: uninstall
  argocd: app sync --prune|--force|--replace
  istioctl: uninstall
  talosctl: reset|shutdown|reboot
  nomad: stop -purge, node drain, system gc
  docker: swarm leave|init --force|-f|--force-new-cluster, stack|service|secret|node rm|remove|down, stop|kill|down|rm (remote)|-H|--host|--context (live), rmi -f|--force (listing)
  docker-compose: stop|kill|down|rm (remote) (live)
  terraform: &terraform taint, state replace-provider, init -force-copy, apply|import -lock=false
  tofu: *terraform
  terragrunt: apply -auto-approve|--auto-approve|--terragrunt-non-interactive|--non-interactive, state rm|push, force-unlock
  pulumi: up|update --yes|-y|--skip-preview|-f (live), stack import, cancel
  aws: >-
    stop-instances|stop-db-instance|stop-db-cluster|reboot-db-instance|failover-db-cluster|release-address|disable-key|stop-logging|leave-organization,
    put-bucket-lifecycle-configuration|put-bucket-lifecycle|remove-account-from-organization|detach-volume|admin-delete-user|force-delete-stack,
    put-bucket-versioning Status=Suspended, --acl public-read-write, put-bucket-acl public-read, update-service --desired-count 0,
    update-auto-scaling-group|set-desired-capacity 0, --no-deletion-protection, put-secret-value|rotate-secret|update-secret (live),
    --backup-retention-period|--reserved-concurrent-executions 0, put-retention-policy, update-access-key Inactive, --terminate-instances, authorize-security-group-ingress 0.0.0.0/0 22|3306|5432|6379|27017|all,
    revoke-security-group-ingress|put-bucket-policy (live), put-parameter --overwrite (live), change-resource-record-sets (deletion), remove-permission|detach-role-policy (live)
  gcloud: >-
    backups restore, sql import, instances stop|reset|suspend (live), billing unlink, services disable, set-iam-policy, storage rsync --delete-unmatched-destination-objects,
    resize --num-nodes=0|--size=0, remove-iam-policy-binding (live), subscriptions seek, users set-password (live)
  gsutil: lifecycle set, versioning set off, iam ch allUsers:objectViewer|allUsers:objectAdmin
  az: vm deallocate|stop|reimage (live), keys renew|regenerate, credential reset, storage remove, blob sync, account clear
  azcopy: sync --delete-destination=true
  s3cmd: sync --delete-removed, expire
  b2: sync --delete
  rclone: dedupe|rmdirs|deletefile|moveto, bisync --resync|--force
  heroku: pg copy|push|promote, ps scale web=0, maintenance on (live), config unset (live), domains clear
  fly: &fly scale count 0, secrets unset (live), ips release
  flyctl: *fly
  railway: down
  dokku: destroy|unlink
  vault: seal, secrets|auth disable, operator rekey|generate-root, revoke -prefix|-self|-mode
  consul: snapshot restore, leave|force-leave
  certbot: revoke
  shopify: theme push --live|--allow-live
  scancel: -u|--user|--me|-p|--partition|-A|--account|-t|--state
  php: key generate --force, schema update --force, horizon clear, migrate/fresh|migrate/down|migrate/redo
  stripe: cancel|void|refunds --live !list|retrieve
  # Packages that others fetch
  npm: deprecate, owner rm|remove, dist-tag rm, access revoke|restricted
  gem: yank
  mix: hex.retire|hex.publish
  mvn: &release deploy|deploy:deploy-file|release:perform
  mvnw: *release
  gradle: &publish publish|publishToSonatype|publishPlugins|closeAndReleaseRepository
  gradlew: *publish
  cargo: release --execute|-x
  np: "!--preview"
  release-it: --ci
  eas: submit, update (live)
  nuget: push
  cabal: upload --publish
  goreleaser: release !--snapshot|--skip=publish|--skip-publish
  semantic-release: "!-d"
  fastlane: deliver|supply|upload_to_app_store|upload_to_play_store|release
  # Disks
  fdisk: (device) !-l|--list
  gdisk: (device) !-l
  resize2fs: (device) -f|-M
  grub-install: (device)
  efibootmgr: -B
  ipmitool: power off|cycle|reset
  pvesm: free
  badblocks: -w
  hdparm: --security-erase|--security-erase-enhanced|--trim-sector-ranges|--make-bad-sector
  nvme: format|sanitize|write-zeroes
  cryptsetup: luksErase|luksKillSlot|luksRemoveKey|reencrypt
  lvresize: -f|--force
  vgreduce: "!-t|--test"
  zpool: create|labelclear|remove|detach|offline
  zfs: receive|recv -F
  xfs_repair: -L
  fsck: &repair -y (device)
  e2fsck: *repair
  mdadm: --stop|-S|--fail|--remove
  newfs: (device)
  mkntfs: (device)
  mkdosfs: (device)
  umount: -a|-f|-l
  swapoff: -a
  diskutil: secureErase|randomDisk|deleteVolume|deleteContainer|resetFusion
  asr: restore
  ddrescue: -f|--force
  flashrom: -w|-E|--erase
  nrfjprog: --recover|--eraseall
  fastboot: flash|format|unlock|lock
  qemu-img: resize --shrink
  virsh: snapshot-revert
  VBoxManage: &machine unregistervm|closemedium, snapshot restore|restorecurrent
  vboxmanage: *machine
  qm: rollback
  pct: rollback
  timeshift: --restore|--delete-all
  snapper: rollback|undochange
  tmutil: disable
  duplicity: remove-older-than|remove-all-but-n-full
  # Users, the network, services and the system's own packages
  passwd: -d|--delete|-l|--lock|root
  chpasswd: "!--version"
  usermod: -L|--lock|-s|-p, -G !-a|--append
  groupdel: "!--version"
  delgroup: "!--version"
  gpasswd: -d
  dscl: -delete|-passwd
  sysadminctl: -deleteUser
  ufw: default deny|reject (remote), enable (remote), deny|delete 22|22/tcp|ssh|OpenSSH
  iptables: &policy -P DROP, -A|-I INPUT DROP !-s|--source
  ip6tables: *policy
  nft: delete table
  firewall-cmd: --panic-on|--remove-service=ssh|--reset-to-defaults
  pfctl: -d|-F
  ip: link down, route|addr flush, route del|delete default
  ifconfig: down
  ifdown: "!--version"
  nmcli: networking off
  setenforce: "0"
  csrutil: disable
  spctl: --master-disable|--global-disable
  fdesetup: disable
  nvram: -c
  launchctl: bootout|unload|disable system, reboot
  defaults: delete -g|NSGlobalDomain
  systemctl: stop|disable|mask|kill (remote), stop|disable|mask|kill (vital) !--user, isolate|kexec|emergency|rescue
  service: stop (remote), stop (vital)
  pm2: stop|delete|kill (remote)
  supervisorctl: stop|shutdown (remote)
  init: "0|1|6"
  telinit: "0|1|6"
  loginctl: terminate-user|kill-user
  apt-get: &packages remove|autoremove (vital), purge|--purge !autoremove, --allow-remove-essential
  apt: *packages
  dnf: &rpms remove|erase (vital)
  yum: *rpms
  zypper: remove|rm (vital)
  apk: del (vital)
  pacman: -R -d|-c, -R (vital)
  dpkg: -P|--purge|--force-all|--force-remove-essential|--force-depends, -r|--remove (vital)
  rpm: -e|--erase --nodeps, -e|--erase (vital)
  brew: uninstall|remove|rm (listing), bundle cleanup --force
  conda: &base remove --all
  mamba: *base
  nix-collect-garbage: -d|--delete-old
  pip: uninstall --break-system-packages
  chezmoi: apply --force
  atrm: (listing)
  keytool: -delete
  security: delete-keychain|delete-generic-password|delete-internet-password|delete-identity|delete-certificate
  # Windows
  reg: delete|DELETE|restore
  bcdedit: -delete|-deletevalue|-set|-import
  wevtutil: cl|clear-log
  net: user|share|localgroup -delete|-del
  netsh: advfirewall off|reset
  icacls: -reset|-deny|-remove|-grant -t
  takeown: -r
  manage-bde: -off
  setx: PATH|Path|path -m
  stop-service: -Force
  clear-eventlog: &always "!-WhatIf"
  disable-bitlocker: *always
  disable-netadapter: *always
  set-netfirewallprofile: False|false
  set-mppreference: -DisableRealtimeMonitoring
  restore-vmsnapshot: *always
  restore-vmcheckpoint: *always

# These print a credential.
shows:
  docker: compose config|convert !--services|--volumes|--profiles|--images|--networks|-q|--quiet|--no-interpolate|--hash, swarm join-token|unlock-key
  docker-compose: config !--services|--volumes|--profiles|--images|-q|--quiet|--no-interpolate
  podman: secret inspect --showsecret, compose config !--services|-q
  docker-credential-desktop: &helper get
  docker-credential-osxkeychain: *helper
  docker-credential-pass: *helper
  git: credential-store|credential-osxkeychain|credential-manager|credential-cache get, config --get|--get-all|--get-regexp (credential)
  glab: auth status -t, variable get|export, config get token
  kubectl: view-secret
  kubeadm: token create|list
  helm: get all|manifest (live)
  argocd: admin initial-password, account generate-token
  oc: whoami -t, extract --to=-
  terraform: &output output (credential) -raw|-json
  tofu: *output
  pulumi: config get (credential)
  aws: >-
    get-authorization-token|get-token|get-federation-token|get-password-data|get-role-credentials|generate-db-auth-token|batch-get-secret-value|get-login,
    get-api-key|get-api-keys --include-value|--include-values, get-function-configuration (environment), get-function-configuration !--query, kms decrypt, create-service-specific-credential
  gcloud: keys create /dev/stdout|-, get-key-string, config config-helper, generate-login-token, kms decrypt --plaintext-file=-|-, get-auth-string, reset-windows-password
  az: create-for-rbac, list-connection-strings|generate-sas|list-credentials, admin-key show, get-credentials --file|-f -, acr login --expose-token
  doctl: auth token, databases connection, databases user get|list, kubeconfig show, registry docker-config
  heroku: pg credentials url, redis credentials, authorizations create|info
  fly: &token tokens create
  flyctl: *token
  netlify: env list|get
  vercel: env pull /dev/stdout
  supabase: api-keys
  firebase: functions config get, login ci
  neon: &connection connection-string|cs
  neonctl: *connection
  turso: tokens create|mint
  pscale: password create
  stripe: config --list
  cf: env|oauth-token|service-key
  dokku: config show|export|get
  eb: printenv
  chamber: read|export|env
  credstash: get|getall
  vault: print token, token create|lookup, login -token-only, operator init
  consul: acl bootstrap, kv get|export (credential)
  etcdctl: get (credential)
  op: document get, inject !-o|--out-file
  bws: secret list|get
  rbw: get
  keyring: get
  keepassxc-cli: show|export
  kwallet-query: -r
  age: -d|--decrypt !-o|--output
  ansible-vault: decrypt --output -
  ejson: decrypt !-o
  dotenvx: get|keypair, decrypt --stdout
  dotenv: list|get, -p !(wraps)
  conjur: variable get
  sf: &org org display
  sfdx: *org
  direnv: dump|export
  rails: credentials|secrets|encrypted show|fetch|diff
  python: &django diffsettings
  python3: *django
  manage.py: *django
  django-admin: *django
  mvn: &passwords -DshowPasswords
  mvnw: *passwords
  symfony: var export
  php: config show database|app|services|mail, debug dotenv, debug container --env-vars
  wp: config get|list
  airflow: connections get|export, variables export
  npm: config get (credential)
  yarn: config get (credential)
  pnpm: config get (credential)
  poetry: config (credential) --list
  composer: config -g|--global --list|-l
  mc: alias list|ls|export
  rclone: config show|dump
  nmcli: -s|--show-secrets
  netsh: key=clear
  wg: show private-key|dump|preshared-keys
  getent: shadow|gshadow
  launchctl: getenv (credential), export
  systemctl: show-environment
  tmux: show-environment|showenv
  redis-cli: config|CONFIG get|GET requirepass|masterauth|*
  get-secret: -AsPlainText
  get-azkeyvaultsecret: -AsPlainText
  get-azaccesstoken: *always
  get-azstorageaccountkey: *always
