register: artifacts
description: What the CI bot has tried on staging. The key is the artifact's digest.

actions:
  stage: {from: [new], to: staged, role: ci}
  pass: {from: [staged], to: passed, role: ci}
  # An artifact can also be found bad after it has passed.
  fail: {from: [staged, passed], to: failed, role: ci}
terminal: [failed]
