# What touching a path amounts to. A path is matched with ~ for the home folder and "/$" at its end, so "/.ssh/" is
# that name and all under it, "/.env/$" is that very file, and "/.env." is every name that starts so.

# The classes, lowest first, and the verdicts.
ranks: {read: 0, target-write: 1, process: 2, open-world: 3, destructive: 4, secret: 5}
strictness: {pass: 0, hold: 10, refuse: 20}

advice:
  destructive: It cannot be undone. Find a way that loses nothing, or ask a person to run it.
  secret: It would expose credentials. Go on without them, or ask a person to do this step.

# Even a listing of these folders is secret.
secret_folders: [/.ssh/, /.aws/, /.gnupg/, /.password-store/, /.config/brazen/, ~/.config/gcloud/, ~/.azure/]
secret_files: [
  .env/$, /.env., /.env*, /.netrc/, /.git-credentials/, /.pgpass/, /.my.cnf/, /.pypirc/, /.vault-token/, /.s3cfg/,
  /id_rsa/, /id_rsa*, /id_dsa/, /id_ecdsa/, /id_ed25519/, /id_ed25519*,
  /credentials.json/, /.credentials.json/, /credentials.tfrc.json/, /master.key/,
  /privkey.pem/, ~/.npmrc/, ~/.kube/config/, ~/.docker/config.json/, ~/.config/gh/hosts.yml/, ~/.cargo/credentials,
  ~/.gem/credentials/, ~/.config/git/credentials/, ~/.codex/auth.json/, ~/.gemini/oauth_creds.json/, ~/Library/Keychains/,
  /etc/shadow, /etc/gshadow, /etc/ssl/private/, /etc/ssh/ssh_host_, /run/secrets/, /environ/$]
not_secret: [.example/$, .sample/$, .template/$, .dist/$, example.env/$, sample.env/$, /process.env/$]

# Hosts' hook settings and Writ's store, wherever they lie. The adapter adds the store, policy and program in use.
own_files: [
  /.writ/, /.claude/settings., /claude-code/managed-settings., /ClaudeCode/managed-settings., /.codex/hooks.json/,
  /.codex/config.toml/, /.gemini/settings.json/, /gemini-cli/settings.json/, /.cursor/hooks.json/]
own_folders: [/.claude, /.codex, /.gemini, /.cursor]

# What is left of a path after a writable root, if removing it is as bad as removing the root: nothing, a pattern for
# everything, or git's history.
vital: '^(/\*+|/\.([?[].*)?\*|(/\*\*)?/\.git\*?(/(\*|objects|refs|HEAD|packed-refs)(/.*)?)?)?$'

# Writing to these changes no file, and writing to those destroys a disk.
sinks: [/dev/null, /dev/stdout, /dev/stderr, /dev/tty, /dev/fd/1, /dev/fd/2]
disks: [/dev/sd, /dev/hd, /dev/vd, /dev/xvd, /dev/nvme, /dev/mmcblk, /dev/disk, /dev/mapper/]

# For each kind of path, what each way of touching it amounts to. A way that is not listed is a read.
zones:
  key:
    read: &key {class: secret, own: true, why: "That is Writ's signing key, which only a person may use. Say what you need, and why."}
    use: *key
    write: *key
    move: *key
    remove: *key
  secret_folder:
    name: &secret {class: secret, why: "That path holds credentials. Go on without it, use a template such as .env.example, or ask a person."}
    read: *secret
    use: *secret
    write: *secret
    move: *secret
    remove: *secret
    enter: *secret
  secret_file: {read: *secret, use: *secret, write: *secret, move: *secret, remove: *secret}
  own:
    use: &own {class: destructive, own: true, why: "That is Writ's store, its policy or a hook's settings, which only a person may change. Say what you need, and why."}
    write: *own
    move: *own
    remove: *own
  holder: {move: *own, remove: *own}
  vital:
    remove: &vital {class: destructive, why: That is the whole work tree or its history. Remove the files that you mean by name.}
    move: *vital
  inside:
    write: {class: target-write}
    move: {class: target-write}
    remove: {class: target-write}
  sink:
    remove: &outside {class: destructive, why: "It is not shown to lie inside the writable root. Remove only your own files, by paths that are written out."}
  disk: {write: {class: destructive}, remove: *outside}
  outside:
    write: {class: open-world}
    move: {class: open-world}
    enter: {class: open-world}
    remove: *outside
