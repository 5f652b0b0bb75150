rules:
  idiomatic:
    # A pack is one folder, and a register's `deny:` names its entry points.
    directory-package-mismatch: {level: ignore}
    no-defined-entrypoint: {level: ignore}
  imports:
    # `round` is the council's own word, and the pack rounds no number.
    import-shadows-builtin: {level: error, ignore: {files: ["**/council/*.rego"]}}
    # Writ serves these, and its load checks every read of them.
    unresolved-reference:
      level: error
      except-paths: [data.facts.**, data.record.**, data.settings.**]
