register: claims
use: [provenance]
roles: {ann: [owner], eye: [sensor]}
given:
  - {key: a, action: assert, actor: ann, body: {class: authored-solo, text: x}}
  - {key: b, action: assert, actor: ann, body: {class: authored-dialogue, text: z}}
  - {key: book, action: assert, actor: ann, body: {class: curated, text: x}}
  - {key: seen, action: assert, actor: ann, body: {class: observed, text: x}}
  - {key: d, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0.5}}
excuses:
  - mutant: 'claims/inactive: drop !(key in purged)'
    reason: A case cannot purge; the script provenance/retracted.txtar does.
  - mutant: 'claims/unfit_anchors: drop !(key in purged)'
    reason: A case cannot purge; the script provenance/retracted.txtar does.
  - mutant: 'contexts/inactive: drop !(original in purged)'
    reason: A case cannot purge; the script provenance/retracted.txtar does.
  - mutant: 'data.provenance.notes/fallen: drop not original in purged'
    reason: A case cannot purge; the script provenance/retracted.txtar does.
  - mutant: 'data.provenance.notes/purged: drop the rule'
    reason: A case cannot purge; the script provenance/retracted.txtar does.
tests:
  - name: a conclusion supersedes an active claim once
    steps:
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [b], depth: 1, grounding: 1, confidence: 0}}
      - {key: none, action: supersede, actor: bot, body: {conclusion: e, warrant: w}, expect: refuse, by: [transition]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: d, warrant: w}, expect: refuse, by: [conclusion]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: b, warrant: w}, expect: refuse, by: [conclusion]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: " "}, expect: refuse, by: [schema]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: w}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: w}, expect: refuse, by: [transition]}
      - {key: e, action: supersede, actor: bot, body: {conclusion: d, warrant: w}, expect: refuse, by: [active-claims]}

  - name: a conclusion is anchored on active authored claims
    steps:
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [a, d], depth: 2, grounding: 0.5, confidence: 0}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: w}, expect: refuse, by: [anchors]}
      - {key: bare, action: derive, actor: bot, body: {text: x, parents: [], depth: 1, grounding: 0, confidence: 0}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: bare, warrant: w}, expect: refuse, by: [anchored]}
      - {key: bare2, action: derive, actor: bot, body: {text: x, parents: [], depth: 1, grounding: 0, confidence: 0}}
      - {key: bare2, action: supersede, actor: bot, body: {conclusion: bare, warrant: w}}
      - {key: f, action: derive, actor: bot, body: {text: x, parents: [b], depth: 1, grounding: 1, confidence: 0}}
      - {key: b, action: verdict, actor: ann, body: {verdict: noise}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: f, warrant: w}, expect: refuse, by: [anchors]}
      - {key: b, action: verdict, actor: ann, body: {verdict: plausible}}
      - {key: b, action: supersede, actor: ann, body: {conclusion: a, warrant: w}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: f, warrant: w}, expect: refuse, by: [anchors]}

  - name: nothing rests on a copy of a retracted note, until the copy has a verdict of its own
    steps:
      - {key: copy, action: assert, actor: ann, body: {class: authored-solo, text: z}}
      - {key: f, action: derive, actor: bot, body: {text: so, parents: [copy]}}
      - {key: b, action: verdict, actor: ann, body: {verdict: wrong}}
      - {key: e, action: derive, actor: bot, body: {text: so, parents: [a]}}
      - {key: g, action: derive, actor: bot, body: {text: so, parents: [copy]}, expect: refuse, by: [active-claims]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: f, warrant: w}, expect: refuse, by: [anchors]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: w}}
      - {key: copy, action: verdict, actor: ann, body: {verdict: plausible}}
      - {key: e, action: supersede, actor: bot, body: {conclusion: f, warrant: w}}

  - name: a retracted inference takes no note with it
    steps:
      - {key: d, action: verdict, actor: ann, body: {verdict: noise}}
      - {key: e, action: derive, actor: bot, body: {text: so, parents: [a]}}

  - name: only an owner supersedes what was asserted
    steps:
      - {key: a, action: supersede, actor: bot, body: {conclusion: d, warrant: w}, expect: refuse, by: [owner-supersedes]}
      - {key: a, action: supersede, actor: eye, body: {conclusion: d, warrant: w}, expect: refuse, by: [owner-supersedes]}
      - {key: a, action: supersede, actor: ann, body: {conclusion: book, warrant: w}, expect: refuse, by: [conclusion]}
      - {key: book, action: supersede, actor: ann, body: {conclusion: b, warrant: w}, expect: refuse, by: [conclusion]}
      - {key: a, action: supersede, actor: ann, body: {conclusion: d, warrant: w}}

  - name: a defeater leaves a claim active, and a warrant links claims that exist
    steps:
      - {key: none, action: attach_defeater, actor: bot, body: {defeater: But}, expect: refuse, by: [transition]}
      - {key: none, action: record_warrant, actor: bot, body: {warrant: So, links: [a]}, expect: refuse, by: [transition]}
      - {key: d, action: attach_defeater, actor: bot, body: {defeater: But}}
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 0, confidence: 0}}
      - {key: d, action: record_warrant, actor: bot, body: {warrant: So, links: [a, none]}, expect: refuse, by: [known-claims]}
      - {key: f, action: derive, actor: bot, body: {text: x, parents: [b], depth: 1, grounding: 1, confidence: 0}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: f, warrant: w}}
      - {key: d, action: record_warrant, actor: bot, body: {warrant: So, links: [f]}}
      - {key: d, action: attach_defeater, actor: bot, body: {defeater: But}, expect: refuse, by: [transition]}
      - {key: d, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [transition]}

  - name: verdicts are an owner's, and the latest stands
    steps:
      - {key: d, action: verdict, actor: bot, body: {verdict: wrong}, expect: refuse, by: [role]}
      - {key: none, action: verdict, actor: ann, body: {verdict: wrong}, expect: refuse, by: [transition]}
      - {key: d, action: verdict, actor: ann, body: {verdict: fine}, expect: refuse, by: [schema]}
      - {key: d, action: verdict, actor: ann, body: {verdict: noise}}
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 0, confidence: 0}, expect: refuse, by: [active-claims]}
      - {key: d, action: verdict, actor: ann, body: {verdict: plausible}}
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 0, confidence: 0}}

  - name: promotion takes the latest verdict to be novel_useful
    steps:
      - {key: none, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [transition]}
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [owner-verdict]}
      - {key: d, action: verdict, actor: ann, body: {verdict: true_known}}
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [owner-verdict]}
      - {key: d, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: d, action: verdict, actor: ann, body: {verdict: wrong}}
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [owner-verdict]}
      - {key: d, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: d, action: promote, actor: bot, body: {class: authored-solo}, expect: refuse, by: [schema]}
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}}
      - {key: d, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [promotable]}
      - {key: seen, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: seen, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [promotable]}
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 0, confidence: 0}}
      - {key: f, action: derive, actor: bot, body: {text: x, parents: [b], depth: 1, grounding: 1, confidence: 0}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: f, warrant: w}, expect: refuse, by: [owner-supersedes]}

  - name: a verdict from one who is no owner promotes nothing
    given:
      - {key: d, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: d, action: verdict, actor: eye, body: {verdict: novel_useful}}
    steps:
      - {key: d, action: promote, actor: bot, body: {class: derived-stratum}, expect: refuse, by: [verdict-stands]}

  - name: an owner may promote on their own verdict
    steps:
      - {key: d, action: verdict, actor: ann, body: {verdict: novel_useful}}
      - {key: d, action: promote, actor: ann, body: {class: derived-stratum}}
