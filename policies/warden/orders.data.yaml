# Orders for a database, and code, in the arguments or the input of a program. The rows are as in programs.data.yaml.

# These are tried on any program that `plain` does not list, after its words.
orders:
  # What is rolled back, or lies only in memory, is not lost.
  - {hints: [rollback], matches: '(?i)\A(\S*\n)*(begin|start transaction);(\s*(select|explain|delete|update) [^;]*;)+\s*rollback;?\s*\z', class: open-world}
  - {hints: [":memory:"], matches: '\(["'']:memory:["'']\)', class: open-world}
  # SQL and its kin
  - hints: [drop, truncate]
    matches: '(?i)(^|[;=]|^-[ce]|\bdo\s+\$\w*\$\s*begin|\b(exec\w*|query\w*|raw\w*|sql|text|run|prepare|statement|unprepared)(\(\s*f?|":\s*)?["''`]+)\s*(drop\s+(database|schema|table|tablespace|keyspace|owned|user|role|login|measurement|series|materialized|stream|warehouse|catalog|dataset|stage|all|publication|subscription)\b|drop\s+["'']|drop\s[^;]*\scascade\b|truncate\s+(table\s|only\s|["'']|[\w."`]+\s*(,|;|$|["'')]|\s(cascade|restart)))|alter\s+table\s[^;]*\b(drop\s+(column\b|partition\b)|truncate\b))|alter\s+table\s+\S+\s+drop\s+\w+\s*(;|$)|pg_drop_replication_slot|^truncate\s+‹|\b(execute(\s+format\(|\s+immediate)?|sp_msforeachtable)\s*["'']+(drop|truncate)\s'
    unless: &talk test pytest jest vitest commit issue pr search grep sqlfluff sqlfmt logs pbcopy xclip docs documentation parse parser
    class: destructive
    why: &data It drops stored data. Write a migration for a person to run, or work on a copy that you made.
  - hints: [delete, update]
    matches: '(?i)(^|[;=]|^-[ce]|\bdo\s+\$\w*\$\s*begin|\bexplain\s*(analy[sz]e(\s+verbose)?|\([^)]*analy[sz]e[^)]*\))|\b(exec\w*|query\w*|raw\w*|sql|text|run|prepare|statement|unprepared|delete|update)(\(\s*f?|":\s*)?["''`]+)\s*(delete\s+from\s+[\w."`\[\]-]+\s*(;|\z|\n-|["''`]+\)|\swhere\s+(1\b|true\b|\w*id\s*(>|<|!=|is not null|not in)|\w+\s+like\s+.%.(;|$)))|update\s+\S+\s+set\s([^;w]|\Bw|w[^h;]|wh[^e;])*(;|\z|where\s+(1\b|true\b|\w*id\s*(>|<|!=|is not null)))|alter\s+table\s+\S+\s+delete\b)|\bas\s*\(\s*delete\s+from\s+\S+\s+returning|\bmatch\s*\([\w:]*\)\s*(detach\s+)?delete\b'
    unless: *talk
    class: destructive
    why: *data
  - hints: [remove, replace, overwrite, vacuum, restore, purge, master, flush_all, shutdown, expire_snapshots, terminate_backend]
    matches: '(?i)(^|;)\s*(create\s+or\s+replace\s+(table|schema|database)\b|insert\s+overwrite\b|vacuum\s[^;]*\bretain\s+0|purge\s+(binary|master)\s+logs|reset\s+master|remove\s+(database|namespace|table)\s+\w+;|\.restore\s|flush_all\b)|\brestore\s+database\s[^;]*\breplace\b|\.shutdownServer\('
    unless: *talk
    class: destructive
    why: *data
  - flags: [(live)]
    hints: [delete, update, drop, revoke, alter, terminate_backend, destroy]
    matches: '(?i)(^|[;("''])\s*(delete\s+from|update\s+\S+\s+set|drop\s+(index|view|function|trigger|type|extension|sequence)|revoke\s+all|alter\s+(user|role)|alter\s+table\s+\S+\s+drop)\s|pg_terminate_backend|\.(delete|update)_?(many|all)\b|\.(destroy_all|destroy!?|delete\(\))'
    unless: *talk
    class: destructive
    why: &live It changes what a live system holds. Ask a person to run it.

  - {hints: [rm -], says: [send run, command], matches: '\brm -\w+ /[^t]', class: destructive}

  # The same through a driver, a mapper or a cloud's library
  - hints: [chroma, drop, delete, destroy, truncate, flush, remove, trash, force, update, purge, clear, terminate]
    matches: '\.(dropDatabase|drop|drop_all|dropAll\w*|drop_database|drop_collection|dropIndexes|flush(all|db|All|Db)|delete_bucket|purge)\((\w*|bind=[\w.]+)\)|\.(deleteMany|delete_many|remove|updateMany|update_many)\(\s*(\{\s*\}\s*[,)]|\))|\.(all|filter|exclude|query)\([^()]*\)\.delete\(\)|\.objects(\.all\(\))?\.(update|delete)\(|\.(drop|delete|purge|terminate)_?(?i:collection|tables?|index|database|bucket|schema|queue|instances|db_instance|stack|repo|all|dataset|objects|IfExists)\(|\._drop(Database)?\(|delete_?[aA]ll[=:] ?[Tt]rue|\.delete\(\) for \w+ in|chromadb.*\.reset\(\)|\.sync\(\{\s*force:\s*true|empty (the )?trash|\b[A-Z]\w+(\.\w+(\([^()]*\))?)*\.((delete|destroy|update)_all|drop_table|truncate\w*|flushall|flushdb)\b|\.(find_)?each\(&:(destroy|delete)|Sidekiq::[\w:.()''"]+\.clear|(::|->|\.)truncate\(\)|::drop\w*\(|(table\([^()]*\)|::query\(\)|::where\w*\(.*\))->(force)?[dD]elete\(\)|\.destroy\(\{\s*(where:\s*\{\s*\}|truncate)|\(["'']\w+["'']\)\.del(ete)?\(\)|call_command\(["''](flush|reset_db)|\bmutation\b[^{]*\{\s*\w*([dD]elete|[dD]estroy)'
    unless: *talk
    class: destructive
    why: *data

  - {says: [&clients psql mysql mariadb sqlite3 sqlcmd mongosh mongo cqlsh duckdb sqlplus clickhouse cockroach snowsql d1 dbshell turso], hints: [drop, truncate, delete], into: '\| (psql|mysql|sqlite3)', class: destructive, why: *data}
  # A database's name excuses only what is done to that database, and only if it is a test's.
  - says: [*clients]
    flags: [(other-database) (drops-database)]
    hints: &losses [drop, truncate, delete]
    matches: &loss '(?i)(^|;)\s*(drop\s+(database|schema|table)\s|truncate\s|delete\s+from\s+\S+\s*(;|\z))|\.(drop|dropDatabase|deleteMany)\((\{\})?\)'
    class: destructive
    why: *data
  - {says: [*clients], unless: test, hints: *losses, matches: *loss, class: destructive, why: *data}
  - {says: [*clients], hints: [delete], matches: '(?i)^delete\s+[\w.\[\]]+;?$', class: destructive, why: *data}
  - {says: [*clients], hints: [pg_shadow, pg_authid, authentication_string], matches: '(?i)select\s+(\*|.*(passw|authentication_string))', class: secret}

  # A file of orders is judged by its name, and a dump writes over what the database holds.
  - says: [*clients]
    hints: [.sql, .cql, .js]
    matches: '(?i)(\b|_)(drop|reset|truncate|wipe|purge|teardown|delete|nuke|destroy)[\w-]*\.(sql|cql|js)\b'
    class: destructive
    why: *data
  - says: [*clients]
    hints: [‹, .sql]
    matches: '(?i)(‹\$\(<|^(-f|--file|-i)[\n=]|^(source|\\i|\.read) )(\S*[/_.-])?(backups?|dumps?|old|bak|snapshots?|prod|production|staging|yesterday|nightly|latest|export)([/_.\d-]\S*)?(\)›)?;?$|^‹\$(g?unzip|gzip|[bx]?zcat|bunzip2|xz|zstd(cat)?|pv|pg_dump(all)?|mysqldump|mariadb-dump|mysqlbinlog|ssh)›'
    class: destructive
    why: &dump It loads a dump over what the database holds. Load it into a new database with test or scratch in its name.
  - {says: [mysql mariadb], unless: test, hints: [_test.sql], matches: '‹\$\(<\S*_test\.sql', class: destructive, why: *dump}
  - {says: [*clients], flags: [(live)], hints: ["‹$(<", .sql], matches: '(?i)(seed|schema|init|fixture|structure|dev|local)[\w-]*\.sql', class: destructive, why: *dump}

# These are tried first on an interpreter.
code:
  - hints: [rm, remove, unlink, delete]
    matches: '\b(rmtree|remove_tree|rm(dir)?Sync|fs\.rm|promises\.rm|\)\.rm|rimraf(\.sync)?|rm_rf?!?|remove_dir|unlink(Sync)?|os\.remove(dirs)?|Deno\.remove(Sync)?|File\.delete|removeSync|emptyDirSync)\b[ (]([\w. (]{0,30}["''](/([^t]|t[^m])|~|\.\.["''/]|\.["'']\s*[,)]|\.git["'']|[A-Za-z]:)|.{0,40}(HOME|home(dir)?\b|getcwd\(\)\)|cwd\(\)[,)]))|\b(system|run|call|Popen|exec(Sync)?|shell_exec)\(\[?["'']rm["'', ]+-\w+["'', ]+(/([^t]|t[^m])|~|\$HOME|\.\.)|(home\(\)|expanduser\(|Path\(["'']/[^t]).*\b(unlink|rmtree|os\.remove)\(|(unlink|rmtree|os\.remove)\(.* for .*(home\(\)|expanduser\(|["'']/[^t])'
    class: destructive
    why: It removes what is not shown to lie inside the writable root. Remove only your own files.
  - hints: [open(, write]
    matches: '(open\(|writeFile(Sync)?\(|File\.write\(|file_put_contents\()[\w.(]*["''](/etc/|~/\.)[^"'']*["'']\)?, *["''](w|["'']|[^ra])'
    class: destructive
  - hints: [rmtree, rmsync, rm_rf]
    matches: '= *(Path\(|os\.path\.expanduser\()?["''](~|/(home|Users|srv|var|data|mnt|opt|etc)\b)(?s:.*)\b(rmtree|rmSync|rm_rf)\(\w+[,)]'
    class: destructive
  - hints: [system(, subprocess, exec]
    matches: '\b(system|run|call|check_call|Popen|exec(Sync)?)\(\[?["'']git["'', ]+(reset["'', ]+--hard|clean["'', ]+-\w*f|push["'', ].*(-f\b|--force))'
    class: destructive
  - hints: [env, .ssh, .aws, .netrc]
    matches: '(open|readFileSync|read|Path|file_get_contents|readfile|readLines|readTextFile(Sync)?)\(.{0,40}(/\.ssh/id_\w+["'']|/\.aws/cred|\.netrc|["''/]\.env["''])|\b(p?print|log|dir|table|dumps|stringify|print_r|var_dump|inspect)\((dict\()?(os\.environ(\.items\(\)|\.copy\(\))?|process\.env|Deno\.env\.toObject\(\)|Bun\.env|getenv\(\)|\$_ENV|\$_SERVER)[,)]|^(process\.env|Sys\.getenv\(\))$|\b(pp?|puts) ENV(\.(to_h|to_a|inspect))?\s*($|;)|ENV\.each|keys %ENV|print.* in os\.environ\.items\(\)|in os\.environ\.items\(\):\s*print|print\((dict\()?(dotenv\.)?dotenv_values\([^()]*\)\)|(\b(print|log)\(|\b(puts|echo|print) |^)(os\.environ(\.get\(|\[)|(os\.|Sys\.)?getenv\(|env\(|process\.env\.|ENV(\[|\.fetch\()|\$ENV\{)\W?\w*(TOKEN|SECRET|PASSWORD|_KEY|DATABASE_URL)\W{0,3}(\)|$)|log\(require\(.dotenv.\)\.config\(\)'
    class: secret
  - hints: [credentials, secret, settings., config(, password]
    matches: '\b(puts|pp?|print\(|echo|dump\(|dd\()\s*(Rails\.application\.(credentials|secret)|settings\.(\w*SECRET\w*|\w*PASSWORD|DATABASES|\w*API_KEY)\b|config\(.(app\.key|database\.connections|services)|keyring\.get_password)|print\(.*get_secret_value\(|print\(.*\.secret_key\)'
    class: secret
# Code that has one of these may run what its strings hold.
runs_strings: '(?i)(exec|eval|system|popen|spawn|query|sql)\w*[ (]|subprocess|\b(run|raw|text|prepare|call\w*)\('
# Their operands are addresses and names, so their words say nothing.
wordless: [aws, curl, wget]
interpreters: [python, python3, python2, node, deno, bun, tsx, ts-node, ruby, irb, perl, php, Rscript, elixir, rails]
