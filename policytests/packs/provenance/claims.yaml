register: claims
use: [provenance]
roles: {ann: [owner], eye: [sensor]}
given:
  - {key: a, action: assert, actor: ann, body: {class: authored-solo, text: x}}
  - {key: b, action: assert, actor: ann, body: {class: authored-dialogue, text: z}}
  - {key: book, action: assert, actor: ann, body: {class: curated, text: x}}
  - {key: seen, action: assert, actor: ann, body: {class: observed, text: x}}
  - {key: d, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0.5}}
tests:
  - name: each class has those who may assert it
    steps:
      - {key: n, action: assert, actor: ann, body: {class: authored-solo, text: x}}
      - {key: m, action: assert, actor: ann, body: {class: authored-dialogue, text: x}}
      - {key: c, action: assert, actor: ann, body: {class: curated, text: x}}
      - {key: o, action: assert, actor: eye, body: {class: observed, text: x}}
      - {key: s, action: assert, actor: eye, body: {class: code, text: x}}
      - {key: x, action: assert, actor: bot, body: {class: authored-solo, text: x}, expect: refuse, by: [asserter]}
      - {key: x, action: assert, actor: eye, body: {class: authored-solo, text: x}, expect: refuse, by: [asserter]}
      - {key: x, action: assert, actor: ann, body: {class: observed, text: x}, expect: refuse, by: [asserter]}
      - {key: x, action: assert, actor: ann, body: {class: authored, text: x}, expect: refuse, by: [asserted-class]}
      - {key: x, action: assert, actor: ann, body: {class: interpreted, text: x}, expect: refuse, by: [asserted-class]}
      - {key: x, action: assert, actor: ann, body: {class: derived-stratum, text: x}, expect: refuse, by: [asserted-class]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0, class: authored-solo}, expect: refuse, by: [schema]}

  - name: a folder's name fits its index
    steps:
      - {key: n, action: assert, actor: ann, body: {class: authored-solo, text: x, folder: ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff}}
      - {key: x, action: assert, actor: ann, body: {class: authored-solo, text: x, folder: fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff}, expect: refuse, by: [schema]}

  - name: a claim is made once, from claims that exist
    steps:
      - {key: a, action: assert, actor: ann, body: {class: authored-solo, text: x}, expect: refuse, by: [transition]}
      - {key: d, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0}, expect: refuse, by: [transition]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [x], depth: 1, grounding: 0, confidence: 0}, expect: refuse, by: [known-claims]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a, A], depth: 1, grounding: 0.5, confidence: 0}, expect: refuse, by: [known-claims]}
      - {key: d, action: supersede, actor: bot, body: {conclusion: n, warrant: w}, expect: refuse, by: [known-claims]}
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [b], depth: 1, grounding: 1, confidence: 0}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: w}}
      - {key: d, action: assert, actor: ann, body: {class: authored-solo, text: x}, expect: refuse, by: [transition]}
      - {key: d, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0}, expect: refuse, by: [transition]}

  - name: only active claims that are authored or derived seed an inference
    steps:
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a, book], depth: 1, grounding: 0.5, confidence: 0}, expect: refuse, by: [parent-class]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [seen], depth: 1, grounding: 0, confidence: 0}, expect: refuse, by: [parent-class]}
      - {key: a, action: verdict, actor: ann, body: {verdict: wrong}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0}, expect: refuse, by: [active-claims, grounding]}
      - {key: e, action: derive, actor: bot, body: {text: so, parents: [b], depth: 1, grounding: 1, confidence: 0}}
      - {key: d, action: supersede, actor: bot, body: {conclusion: e, warrant: w}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 0, confidence: 0}, expect: refuse, by: [active-claims]}

  - name: depth and grounding are those of the direct parents
    steps:
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [], depth: 1, grounding: 0, confidence: 0}}
      - {key: f, action: derive, actor: bot, body: {text: x, parents: [a, b, d], depth: 2, grounding: 0.6667, confidence: 0}}
      - {key: g, action: derive, actor: bot, body: {text: x, parents: [a, a, a, f], depth: 3, grounding: 0.75, confidence: 0}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a, d], depth: 1, grounding: 0.5, confidence: 0}, expect: refuse, by: [depth]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 2, grounding: 1, confidence: 0}, expect: refuse, by: [depth]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 1, confidence: 0}, expect: refuse, by: [grounding]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a, d], depth: 2, grounding: 0.4999, confidence: 0}, expect: refuse, by: [grounding]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [], depth: 1, grounding: -1e-05, confidence: 0}, expect: refuse, by: [grounding]}
      - {key: h, action: derive, actor: bot, body: {text: x, parents: [], depth: 1, grounding: 5e-05, confidence: 0}}

  - name: confidence decays with depth, and agreement multiplies it
    steps:
      - {key: e, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0.5}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0.500001}, expect: refuse, by: [confidence]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: -0.1}, expect: refuse, by: [confidence]}
      - {key: f, action: derive, actor: bot, body: {text: x, parents: [a, d], depth: 2, grounding: 0.5, confidence: 0.125}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a, d], depth: 2, grounding: 0.5, confidence: 0.126}, expect: refuse, by: [confidence]}
      - {key: g, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0.6000000000000001, agreement: 3}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0.61, agreement: 3}, expect: refuse, by: [confidence]}
      - {key: h, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 1, agreement: 30}}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 1.0000000000001, agreement: 30}, expect: refuse, by: [confidence]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [d], depth: 2, grounding: 0, confidence: 0.001, agreement: 30}, expect: refuse, by: [confidence]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a], depth: 1, grounding: 1, confidence: 0, agreement: 0}, expect: refuse, by: [schema]}

  - name: the bound holds at every depth
    settings: {provenance: {gamma: 0.999}}
    given:
      - {key: p15, action: derive, actor: bot, body: {parents: [], depth: 14}}
      - {key: p16, action: derive, actor: bot, body: {parents: [], depth: 15}}
      - {key: p1365, action: derive, actor: bot, body: {parents: [], depth: 1364}}
      - {key: p2730, action: derive, actor: bot, body: {parents: [], depth: 2729}}
      - {key: p4095, action: derive, actor: bot, body: {parents: [], depth: 4094}}
      - {key: p4096, action: derive, actor: bot, body: {parents: [], depth: 4095}}
    steps:
      - {key: at15, action: derive, actor: bot, body: {text: x, parents: [a, p15], depth: 15, grounding: 0.5, confidence: 0.492503}}
      - {key: over, action: derive, actor: bot, body: {text: x, parents: [a, p15], depth: 15, grounding: 0.5, confidence: 0.492602}, expect: refuse, by: [confidence]}
      - {key: at16, action: derive, actor: bot, body: {text: x, parents: [a, p16], depth: 16, grounding: 0.5, confidence: 0.492011}}
      - {key: over, action: derive, actor: bot, body: {text: x, parents: [a, p16], depth: 16, grounding: 0.5, confidence: 0.492109}, expect: refuse, by: [confidence]}
      - {key: at1365, action: derive, actor: bot, body: {text: x, parents: [a, p1365], depth: 1365, grounding: 0.5, confidence: 0.12759}}
      - {key: over, action: derive, actor: bot, body: {text: x, parents: [a, p1365], depth: 1365, grounding: 0.5, confidence: 0.127616}, expect: refuse, by: [confidence]}
      - {key: at2730, action: derive, actor: bot, body: {text: x, parents: [a, p2730], depth: 2730, grounding: 0.5, confidence: 0.0325619}}
      - {key: over, action: derive, actor: bot, body: {text: x, parents: [a, p2730], depth: 2730, grounding: 0.5, confidence: 0.0325684}, expect: refuse, by: [confidence]}
      - {key: at4095, action: derive, actor: bot, body: {text: x, parents: [a, p4095], depth: 4095, grounding: 0.5, confidence: 0.00831}}
      - {key: over, action: derive, actor: bot, body: {text: x, parents: [a, p4095], depth: 4095, grounding: 0.5, confidence: 0.00831166}, expect: refuse, by: [confidence]}
      - {key: x, action: derive, actor: bot, body: {text: x, parents: [a, p4096], depth: 4096, grounding: 0.5, confidence: 1e-09}, expect: refuse, by: [confidence]}
      - {key: y, action: derive, actor: bot, body: {text: x, parents: [a, p4096], depth: 4096, grounding: 0.5, confidence: 0}}
