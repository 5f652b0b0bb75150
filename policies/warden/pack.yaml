description: Judges and journals each tool call of an agent before it runs.

settings:
  warden:
    table: {read: pass, target-write: pass, process: pass, open-world: pass, destructive: refuse, secret: refuse}
    roots: [project]
    programs: {}
    secrets: []
    usage: {}
    ask: true
    # Parts of paths, matched as paths.data.yaml says.
    secret_folders: [/.ssh/, /.aws/, /.gnupg/, /.password-store/, /.config/brazen/, ~/.config/gcloud/, ~/.azure/]
    secret_files: [
      .env/$, /.env., /.env*, /.netrc/, /.git-credentials/, /.pgpass/, /.my.cnf/, /.pypirc/, /.vault-token/, /.s3cfg/,
      /id_rsa/, /id_rsa*, /id_dsa/, /id_ecdsa/, /id_ed25519/, /id_ed25519*,
      /credentials.json/, /.credentials.json/, /credentials.tfrc.json/, /master.key/,
      key.pem/$, /private.pem/, .key/$, .p12/$, .pfx/$, /secrets.yaml/, /secrets.yml/, /secrets.json/, /secrets.toml/, /credentials.yml/, /.dev.vars/, /.envrc.local/, /service-account.json/, /serviceAccountKey.json/, .tfstate/$, /secrets.tfvars/,
      ~/.m2/settings.xml/, ~/.config/rclone/rclone.conf/, ~/.cache/huggingface/token/, ~/.databrickscfg/, ~/.oci/config/, ~/.fly/config.yml/, ~/.config/doctl/config.yaml/, ~/.config/sops/age/, ~/.config/stripe/config.toml/,
      ~/.config/op/, ~/.config/hub/, ~/.config/glab-cli/config.yml/, ~/.huggingface/token/, ~/.pulumi/credentials, ~/.wrangler/config/, ~/.mylogin.cnf/,
      ~/.local/share/keyrings/, /Login Data/$, /logins.json/$, /key4.db/$, .kdbx/$, /.vault_pass, /.vault-pass, /kubernetes/admin.conf/, /k3s/k3s.yaml/, /etc/wireguard/, /etc/mysql/debian.cnf/,
      ~/.npmrc/, ~/.kube/config/, ~/.docker/config.json/, ~/.config/gh/hosts.yml/, ~/.cargo/credentials,
      ~/.gem/credentials/, ~/.config/git/credentials/, ~/.codex/auth.json/, ~/.gemini/oauth_creds.json/, ~/Library/Keychains/,
      /etc/shadow, /etc/gshadow, /etc/ssl/private/, /etc/ssh/ssh_host_, /run/secrets/, /environ/$]
    # These hold settings, and at times a credential too. One is shown only if no mask finds anything in it.
    mixed_files: [
      /.envrc/$, .tfvars/$, .tfvars.json/$, /.npmrc/$, /.yarnrc.yml/$, .pem/$, .p8/$, .ppk/$, /kubeconfig/$, .kubeconfig/$, /.mcp.json/$,
      account.json/$, key.json/$, Key.json/$, -adminsdk-, /client_secret_, secret.json/$, credentials.json/$, composer/auth.json/$, /.sentryclirc/$,
      /wp-config.php/$, /local.settings.json/$, /key.properties/$, /keystore.properties/$, /.htpasswd/$, /.boto/$, /.terraformrc/$,
      ~/.gradle/gradle.properties/$, ~/.bundle/config/$, ~/.dbt/profiles.yml/$, ~/.snowsql/config/$, ~/.kaggle/kaggle.json/$, ~/.claude.json/$]
    # These are everyday reading, and are secret only once a mask has found a credential in them.
    config_files: [
      /.git/config/$, /database.yml/$, /appsettings.Production.json/$, /application-prod., /application-production.,
      /sa.json/$, -sa.json/$, _sa.json/$, creds.json/$]
    # A file that gives a password as one of these holds no credential.
    stand_ins: [password, pass, mypass, mypassword, secret, postgres, mysql, root, admin, test, dev, example, changeme, password_here]
    # A pattern's groups are the secret. It is tried only on a call that has one of its hints.
    masks:
      private-key:
        hints: [private key]
        pattern: '-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.)*?)(?:-----END|\z)'
      vendor-token:
        hints: [ghp_, gho_, ghu_, ghs_, ghr_, github_pat_, glpat-, sk-, sk_, rk_, xox, akia, asia, aiza, npm_, pypi-, hf_, writ_, eyj]
        pattern: '\b(?:(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test)_\w{16,}|(?:npm|hf|writ)_[A-Za-z0-9]{30,}|(?:glpat|sk|xox[a-z]|pypi)-[\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*)'
      named-value:
        hints: [pass, pwd, secret, token, key, credential]
        pattern: '(?i)(?:passw(?:or)?d|passphrase|_pass|_pwd|secret|token|(?:api|access|secret|private)[_-]?key|_key)(?:\\?["'']?(?:=| = | *: *))(?:\\?"([^"$‹\\][^"]*?)\\?"|''([^'']+)''|([^\s"''`$‹;&|<>()/~.=\\-][^\s"''`;&|<>()\\]*))'
      named-option:
        hints: [-pass, -token, -secret, -key, _key]
        pattern: '(?i)(?:--(?:[a-z]+-)*(?:password|passphrase|token|secret|api-key)|aws_secret_access_key) +(?:"([^"$‹][^"]*)"|''([^'']+)''|([^\s"''`$‹;&|<>()/~.-][^\s"''`;&|<>()]*))'
      authorization:
        hints: [bearer, authorization]
        pattern: '(?i)(?:authorization\W{1,4}(?:basic|token)|bearer) +([\w.~+/=-]{4,})'
      url-password:
        hints: ["://"]
        pattern: '://[^\s/:@]*:([^\s/@$][^\s/]*)@'
      quoted-password:
        hints: [password, identified, securestring, _key', _salt']
        pattern: '(?i)(?:\b(?:user|role|login)\b[^\n;]*\bpassword|\bidentified(?: with \w+)? by|convertto-securestring(?: -string)?|define\( *["'']\w*(?:password|_key|_salt)["''] *,) *(?:''([^''$‹][^'']*)''|\\?"([^"$‹\\][^"\\]*)\\?")'
      piped-password:
        hints: [sudo -s, sudo -ks, -stdin, passwd, --with-token, secret set, secret put, secret create]
        pattern: '\b(?:echo(?: -n)?|printf(?: ["'']?%s(?:\\n)?["'']?)?) +(?:"([^"$‹%][^"]*)"|''([^''%][^'']*)''|([^\s"''`$‹%;&|<>()-][^\s"''`;&|<>()]*)) *\|[^\n;|&]*(?:sudo -k?S|(?:password|passphrase|token)-stdin\b|\b(?:ch)?passwd\b|--with-token|secret (?:set|put|create))|(?:sudo -k?S|(?:password|passphrase|token)-stdin\b|\bchpasswd\b|--with-token)[^\n;|&<]*<<< *(?:"([^"$‹][^"]*)"|''([^'']+)''|([^\s"''`$‹;&|<>()][^\s"''`;&|<>()]*))'
      tool-password:
        hints: [secret, sqlcmd, "bcp ", mongo, ldap, "zip -", "pass:", storepass, keypass, htpasswd]
        pattern: '(?:\bsecrets? (?:set|create|put)\b[^\n;|&]* (?:-b|--body|--value)[ =]+|--secret-string[ =]+|\bcreate secret\b[^\n;|&]* --from-literal[ =][\w.-]+=|\b(?:sqlcmd|bcp|zip|unzip)\b[^\n;|&]* -P *|\bmongo(?:sh|dump|restore|export|import)?\b[^\n;|&]* -u [^\n;|&]*-p +|\bldap[a-z]+ [^\n;|&]*-w +|-pass(?:in|out|word)? pass:|-(?:store|key)pass +|\bhtpasswd -\w*b\w* \S+ \S+ +)(?:"([^"$‹][^"]*)"|''([^'']+)''|([^\s"''`$‹;&|<>()-][^\s"''`;&|<>()]*))'
      client-password:
        hints: [mysql, mariadb, sshpass, curl, login, redis-cli]
        pattern: '(?:\b(?:mysql\w*|mariadb)\b[^\n;|&]* -p|(?:\bsshpass|\blogin\b[^\n;|&]*) -p *|\bredis-cli\b[^\n;|&]* -a +|\bcurl\b[^\n;|&]* (?:-u|--user)[ =]*["'']?[^\s:]*:)(?:"([^"$‹][^"]*)"|''([^'']+)''|([^\s"''`$‹;&|<>()][^\s"''`;&|<>()]*))'

schema:
  type: object
  additionalProperties: false
  properties:
    warden:
      type: object
      additionalProperties: false
      properties:
        table:
          type: object
          additionalProperties: false
          properties:
            read: &verdict {enum: [pass, hold, refuse]}
            target-write: *verdict
            process: *verdict
            open-world: *verdict
            destructive: *verdict
            secret: *verdict
        roots: {type: array, items: {type: string, pattern: '^(project|(~|/[^/]+)(/[^/]+)*)$'}}
        programs:
          type: object
          additionalProperties:
            anyOf:
              - &class {enum: [read, target-write, process, open-world, destructive, secret]}
              - type: array
                items:
                  type: object
                  required: [class]
                  additionalProperties: false
                  properties:
                    class: *class
                    flags: {type: array, items: {type: string}}
                    says: {type: array, items: {type: string}}
                    hints: {type: array, items: {type: string, pattern: '^[^A-Z]+$'}}
                    matches: {type: string, format: regex}
                    why: {type: string}
        secrets: {type: array, items: {type: string, pattern: '^[^*?]*[^*?/]$'}}
        secret_files: &parts {type: array, items: {type: string, minLength: 2}}
        secret_folders: *parts
        mixed_files: *parts
        config_files: *parts
        stand_ins: {type: array, items: {type: string, pattern: '^[^A-Z]+$'}}
        usage: {type: object, additionalProperties: {type: string}}
        ask: {type: boolean}
        masks:
          type: object
          additionalProperties:
            type: object
            required: [pattern]
            additionalProperties: false
            properties:
              pattern: {type: string, format: regex}
              hints: {type: array, items: {type: string, pattern: '^[^A-Z]+$'}}
