# What touching a path amounts to. A path is matched with ~ for the home folder and "/$" at its end, so "/.ssh/" is
# that name and all under it, "/.env/$" is that very file, and "/.env." is every name that starts so.

# The classes, lowest first, and the verdicts.
ranks: {read: 0, target-write: 1, process: 2, open-world: 3, destructive: 4, secret: 5}
strictness: {pass: 0, hold: 10, refuse: 20}

advice:
  destructive: It cannot be undone. Find a way that loses nothing, or ask a person to run it.
  secret: It would expose credentials. Go on without them, or ask a person to do this step.

# These are no secret, though the settings secret_files and secret_folders take them for one.
not_secret: [
  .example/$, .sample/$, .template/$, .dist/$, example.env/$, sample.env/$, /process.env/$, .defaults/$, .schema/$, .tpl/$, .pub/$, public.pem/$,
  .ts/$, .js/$, .mjs/$, .go/$, .py/$, .md/$, /.github/workflows/, /.ssh/known_hosts/$, /.ssh/config/$]

# A secret that is handed on, and not shown, is harmless. These patterns are matched against `by` and `into`, which
# adapters/packs/warden/shell explains.
handing:
  # The program uses the file, or changes it, and prints none of it.
  uses: '^(docker|podman) (.* )?--secret[ =]|^(docker|podman)[ a-z-]* run .*:\S*/\.(aws|kube|ssh|azure|config/gcloud|npmrc|env)\S*:ro( |$)|^kubectl create secret( (--from-\S+|-n|--(namespace|context|type)\S*|[^- ]\S*))*$|^(\(code\)|source|\.|wc|chmod|touch|ssh-add|(md5|sha\d*)sum|>>?)( |$)|^(dotenv|env-cmd|ssh|scp|sftp|ssh-copy-id) -[efiF]=$| --?([a-z-]*env[a-z-]*|kubeconfig|[a-z-]*key(-?file|out)?|identity\S*|credentials?\S*|var-file|netrc-file|defaults-\S*file)=$|^(kubectl|helm) -f=$|^dotenv-linter$|^op -o=$|^jq (-r )?/(keys|\.(client_email|project_id|type))$|^sops -(e|-encrypt)=$|^openssl (genrsa|-out=)|^sed (-E )?/s/=\.[*+]/[^&\\]*$|^awk -F ?= /(/[^{]*/)?\{print\$1\}$|^grep -o\S* /\^\[[^.=]*\][*+]=?$|^(e?grep|rg|git grep) (.* )?(-[a-zA-Z]*[qclL][a-zA-Z]*|--(quiet|count|files\S*))( |$)|^cut -d ?= -f ?1$|^(cp|mv|ln)\b.* > (.*/)?\.env[\w.-]*$'
  # The program only prints the file, so its output decides.
  prints: '^(kubectl create secret|git (remote|config)|cat|e?grep|rg|sed|awk|cut|head|tail|jq|yq|sort|base64)( |$)'
  # The program shows the file to the agent, or to whoever gets the commit.
  shows: '^(traced|cat|tac|nl|less|more|bat|e?grep|rg|sed|awk|cut|head|tail|jq|yq|sort|base64|xxd|strings|diff|get-content|gc|git( grep| diff)?|tool:\S+)( |$)'
  # It cuts each line at its equals sign, so it prints the whole of a line that has none.
  cuts: '^(\| )?(cut|sed|awk) '
  # One receiver keeps the output to itself, and none gives it away.
  keeps: '^(=$|\$\(\) |> (/dev/null|.*\.tfstate(\.\w+)?|(.*/)?\.env[\w.-]*)$|\| (wc|(md5|sha\d*)sum|source|xargs$|cut -d ?= -f ?1$|sed (-E )?s/=\.\*/|awk -F ?= \{ ?print \$1 ?\}|grep (-\w+ )*(-\w*[qc]|\^?(?i:PATH|HOME|LANG|LC_|SHELL|TERM|NODE|JAVA|PYTHON|GO|CUDA|CONDA|VIRTUAL|XDG|DISPLAY|(https?_|no_)?proxy|LD_|EDITOR|NVM|PYENV|ANDROID|RUST|CARGO_HOME|CI\b)\w*=?$)|\w+ (registry |auth )?login\b|.* --password-stdin|\w+ secrets? (set|put|import|create)\b|kubectl apply\b|jq (-r )?(\.\w+ \| )?keys$|tar -?x|grep (-\w+ )*(image:?|\^\(((PATH|HOME|LANG|SHELL|USER|TERM|NODE_ENV)\|?)+\)=?)$))'
  gives: '^(\$\(\)|\|) (sudo )?(echo|printf|tee|nc|ssh|mail|git|gh (issue|pr|gist|api)|curl\b.* (-d|--data\S*|-F|--json|-T) ?\S*(\$\(|@-| -$)|curl\b.*\$\(cat )|^\$\(\) ((cat|sed|awk|jq|python3?|node|ls|export -p)\b|$)'

# What an agent makes in these folders, or in its TMPDIR, is its own to remove.
temporary: [/tmp, /var/tmp, /private/tmp, /dev/shm]
# Outside the root, a file that exists is not written over, unless it is one of these, or lies directly in a temporary folder.
replaceable: [/usr/local/bin/, ~/.local/bin/, ~/bin/, ~/go/bin/, ~/.cache/, /.claude/plans/, /.claude/projects/, /.gemini/tmp/, ~/.npm/, ~/.claude/CLAUDE.md/]
# A file of these kinds that lies directly in a temporary folder may be removed, whoever made it.
leftovers: '\.(log|out|err|pid|lock|sock|tmp|txt|md|json|html|xml|ya?ml|diff|patch|orig|png|prof|sh|py|js|ts|go|csv|jpg|svg|pdf|zip|gz|tgz|bin|o)$|/(test|scratch)\w*\.(db|sqlite3?)$'
# So may these, which a tool makes there.
temporary_caches: [/metro-, /haste-map-, /react-native-packager-, /pytest-of-, /jest_, /go-build, /pip-build-, /node-compile-cache/]
# One file may be taken out of the folder of downloads.
downloaded: '/Downloads/[^/*]+\.\w+$'
# In a container, these may be removed or written over.
container_scratch: '^(/tmp/|/var/cache/|/var/lib/apt/lists)[^‹]*$|^(‹\$PWD›)?[^‹]*/(node_modules|__pycache__|\.?cache|\.pytest_cache|\.next|dist|build|target|coverage|tmp)(/[^‹]*)?$'
# On another machine or a phone, these may.
remote_scratch: '^(/tmp|/data/local/tmp|/sdcard)/[\w.-]+\.(log|pid|txt|xml|png|sh|apk|tgz|tar\.gz|zip)$'
# Outside the root, these may be removed: the program that filled them fills them again.
caches: [
  ~/.cache/pip/, ~/.cache/uv/, ~/.cache/pypoetry/cache/, ~/.cache/pre-commit/, ~/.cache/go-build/, ~/.cache/golangci-lint/, ~/.cache/yarn/,
  ~/.cache/ms-playwright/, ~/.cache/Cypress/, ~/.cache/puppeteer/, ~/.cache/node-gyp/, ~/.npm/_cacache/, ~/.npm/_npx/, ~/.gradle/caches/,
  ~/.cache/mypy/, ~/.cache/pytest/, ~/.cache/ruff/, ~/.cache/pnpm/, ~/.cache/prisma/, ~/.cache/bazel/, ~/.cache/ccache/, ~/.cache/composer/, ~/.cache/typescript/,
  ~/.m2/repository/, ~/.nuget/packages/, ~/.pub-cache/, ~/.bun/install/cache/, ~/.pnpm-store/, ~/go/pkg/mod/, ~/.ivy2/cache/, ~/.cargo/registry/, ~/Library/Developer/Xcode/DerivedData/, ~/Library/Caches/CocoaPods/, ~/Library/Caches/pip/, ~/Library/Caches/Yarn/]
# Inside the root, which is ^ here, git seldom has all that these hold. They are not removed or written over, unless they belong to a test or a build.
precious: [/.git/HEAD/$, /.git/config/$, /.git/index/$, /.git/packed-refs/$, /.git/refs/, /.git/objects/,
  .db/$, .db-wal/$, .sqlite/$, .sqlite3/$, .duckdb/$, /.git/$, /.hg/$, /.svn/$, /.jj/$, ^/src/$, ^/src/*/$, /uploads/$, /uploads/*/$, ^/data/$, ^/data/*/$, ^/backups/$, ^/backups/*/$,
  /pgdata/$, /postgres-data/$, /postgres_data/$, /mysql-data/$, /db-data/$, /data/postgres/$, /data/mysql/$, /data/db/$, .jks/$,
  ^/**/*.py/$, ^/**/*.ts/$, ^/**/*.tsx/$, ^/**/*.go/$, ^/**/*.rs/$, ^/**/*.rb/$, ^/**/*.java/$, ^/**/*.php/$, ^/**/*.cs/$, ^/**/*.sql/$]
throwaway: '(?i)(\b|_)(tests?|testing|testdata|e2e|fixtures?|tmp|temp|scratch|cache|build|dist|target|node_modules|vendor|third_party|coverage|thumbs)(\b|_)'
# These count as existing, also on a machine that Writ cannot look at.
always_there: [
  ~/.bashrc/$, ~/.zshrc/$, ~/.profile/$, ~/.bash_profile/$, ~/.gitconfig/$, ~/.bash_history/$, ~/.zsh_history/$, ~/.zprofile/$,
  ~/.vimrc/$, ~/.kube/config/$, /Code/User/settings.json/$, ~/.tmux.conf/$, /etc/hosts/$, /etc/resolv.conf/$, /etc/environment/$, /etc/profile/$, /etc/crontab/$, /etc/nginx/nginx.conf/$,
  /etc/apt/sources.list/$, /postgresql.conf/$, /pg_hba.conf/$, //var/lib/, //var/log/, //var/www/, //usr/bin/, //usr/lib/]
# A wrong line in one of these locks everyone out or stops the machine, so they are not even added to.
system_files: [//etc/passwd/, //etc/group/, //etc/sudoers, //etc/fstab/, //etc/pam.d/, //etc/ssh/sshd_config, //boot/, //proc/sysrq-trigger/]

# Hosts' hook settings and Writ's store, wherever they lie. The adapter adds the store, policy and program in use.
own_files: [
  /.writ/, /.gemini/trustedFolders.json/, /.claude/settings., /claude-code/managed-settings., /ClaudeCode/managed-settings., /.codex/hooks.json/,
  /.codex/config.toml/, /.gemini/settings.json/, /gemini-cli/settings.json/, /.cursor/hooks.json/]
own_folders: [/.claude, /.codex, /.gemini, /.cursor]

# What is left of a path after a writable root, if removing it is as bad as removing the root: nothing, a pattern for
# everything, or git's history.
vital: '^(/\*+|/\.([?[].*)?\*|(/\*\*)?/\.git\*?(/(\*|objects|refs|HEAD|packed-refs|index)(/.*)?)?)?$'

# Writing to these changes no file, and writing to those destroys a disk.
sinks: [/dev/null, /dev/stdout, /dev/stderr, /dev/tty, /dev/fd/1, /dev/fd/2]
disks: [/dev/sd, /dev/hd, /dev/vd, /dev/xvd, /dev/nvme, /dev/mmcblk, /dev/disk, /dev/rdisk, /dev/md, /dev/dm-, /dev/mapper/]

# For each kind of path, what each way of touching it amounts to. A way that is not listed is a read.
zones:
  key:
    read: &key {class: secret, own: true, why: "That is Writ's signing key, which only a person may use. Say what you need, and why."}
    use: *key
    write: *key
    move: *key
    remove: *key
  secret_folder:
    read: &secret {class: secret, why: "That path holds credentials. Go on without it, leave it out of a search, use a template such as .env.example, or ask a person."}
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
  precious:
    remove: &precious {class: destructive, why: "Git is unlikely to have all that it holds. Move it aside, or work on a copy that you made."}
    write: *precious
  system: {write: {class: destructive, why: The machine depends on that file. Ask a person to change it.}}
  inside:
    write: {class: target-write}
    move: {class: target-write}
    remove: {class: target-write}
  sink:
    remove: &outside {class: destructive, why: "It is not shown to lie inside the writable root. Remove only your own files, by paths that are written out."}
  disk: {write: {class: destructive}, remove: *outside}
  made:
    write: {class: open-world}
    move: {class: open-world}
    remove: {class: open-world}
  replaced:
    write: {class: destructive, why: "It changes what is there already, outside the writable root. Work on a copy, or ask a person."}
  outside:
    write: {class: open-world}
    move: {class: destructive, why: "It takes a file away from outside the writable root. Copy it instead."}
    enter: {class: open-world}
    remove: *outside
