description: A task board, the agents that work on it, and loops that start them within a cap and a spend ceiling.

settings:
  fleet:
    spawn: []
    sandbox: []
    confinement: optional
    worktree: ""
    ceiling: null
    # Of a million tokens. Claude Code's is an estimate, which its own figure replaces when it ends.
    prices:
      claude: {input: 5, cached: 0.5, output: 25}
    arguments: {}
    gate: []
    gate_seconds: 1800
    gate_files: []
    # The files that tell a gate's program what to do, under a word of the gate or of one of its files.
    gate_reads:
      make: &make [Makefile, makefile, GNUmakefile, "*.mk"]
      gmake: *make
      cmake: &cmake [CMakeLists.txt, CMakePresets.json, "*.cmake"]
      ctest: *cmake
      just: [justfile, Justfile, .justfile, "*.just"]
      task: [Taskfile.yml, Taskfile.yaml, taskfile.yml, taskfile.yaml]
      npm: &node [package.json, .npmrc, .yarnrc, .yarnrc.yml, bunfig.toml]
      npx: *node
      pnpm: *node
      yarn: *node
      bun: *node
      jest: [jest.config.js, jest.config.cjs, jest.config.mjs, jest.config.ts, jest.config.json]
      vitest: [vitest.config.js, vitest.config.mjs, vitest.config.ts, vitest.config.mts]
      mocha: [.mocharc.js, .mocharc.cjs, .mocharc.json, .mocharc.yaml, .mocharc.yml]
      turbo: [turbo.json]
      deno: [deno.json, deno.jsonc, package.json]
      pytest: &python [conftest.py, pytest.ini, pyproject.toml, setup.cfg, tox.ini, noxfile.py]
      tox: *python
      nox: *python
      pre-commit: [.pre-commit-config.yaml]
      rspec: [.rspec]
      composer: [composer.json]
      phpunit: [phpunit.xml, phpunit.xml.dist]
      cargo: [.cargo, Cargo.toml]
      rake: [Rakefile, "*.rake"]
      mvn: &maven [pom.xml, .mvn]
      mvnw: *maven
      gradle: &gradle ["*.gradle", "*.gradle.kts", gradle]
      gradlew: *gradle
    # The file that is named after one of these words is run by the gate. Letter case and a version do not count.
    gate_runs: [sh, bash, dash, zsh, pwsh, source, ., python, node, tsx, ts-node, bun, ruby, perl, php, lua, rscript,
      go run, uv run, poetry run, deno run, bun run, make, just, include, -include, --config, --require, --import, sys.executable, process.execpath]
    # These belong to the gate wherever it names them: by path, glob, folder or module.
    gate_scripts: ["**/*.{sh,bash}", "**/{ci,.ci}/**", "{scripts,script,tools,hack,.github}/**"]
    # Tests and the code under test, which stay free to change even where the gate runs them.
    gate_free:
      - "**/src/**/*.{py,js,mjs,cjs,ts,rb,php}"
      - "{,bin/}{main,index,app,server,cli}.{py,js,mjs,cjs,ts,rb,php,go}"
      - "cmd/**/*.go"
      - "{test,tests,test_*,*_test}.{py,js,mjs,cjs,ts,rb}"
      - "**/{test,tests,spec}/**/{test_*,*_test.*,*_spec.*,*.bats}"
      - "**/*.{test,spec}.*"
      - "**/*.md"
    operators: [owner, maintainer, operator]

schema:
  type: object
  additionalProperties: false
  properties:
    fleet:
      type: object
      additionalProperties: false
      properties:
        spawn: &words {type: array, items: {type: string, minLength: 1}}
        sandbox: *words
        operators: *words
        confinement: {enum: [optional, required]}
        worktree: {type: string}
        ceiling: {type: [number, "null"], minimum: 0}
        gate: *words
        gate_seconds: {type: integer, minimum: 1, maximum: 604800}
        gate_files: &files {type: array, items: {type: string, pattern: '^\*?[^*?\[\\]+$'}}
        gate_runs: *words
        gate_scripts: *words
        gate_free: *words
        gate_reads: {type: object, additionalProperties: *files}
        arguments: {type: object, propertyNames: &hosts {enum: [claude, codex, gemini]}, additionalProperties: *words}
        prices:
          type: object
          propertyNames: *hosts
          additionalProperties:
            type: object
            required: [input, output]
            additionalProperties: false
            properties:
              input: &price {type: number, exclusiveMinimum: 0}
              output: *price
              cached: {type: number, minimum: 0}
