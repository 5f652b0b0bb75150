register: outputs
use: [provenance]
roles: {ann: [owner]}
canon: {constitution: &law b1a6188455d96b5917a752ae1519739b0b1d0c6fcdf813d22435d2b01ff32cbc}
anchors:
  - &note {register: claims, action: assert, actor: ann}
  - &constitution {part: constitution, role: system, content: "Be honest."}
  - &quote {part: retrieved, role: system}
  - &frame {register: contexts, key: g, action: frame, actor: a}
  - &return {key: k, action: return, actor: a}
given:
  - {<<: *note, key: rye, body: {class: authored-solo, title: Rye log, text: Dense. Cold., folder: notes, path: bread/Rye log.md, aliases: [Roggen, Oven], properties: "year: 1"}}
  - {<<: *note, key: oven, body: {class: authored-solo, title: Oven, text: Cool.}}
  - {<<: *note, key: sharp, body: {class: authored-solo, title: "C# notes", aliases: ["Either|or"], text: x}}
  - {<<: *note, key: one, body: {class: authored-solo, title: Index, text: x, path: a/Index.md}}
  - {<<: *note, key: two, body: {class: authored-solo, title: Index, text: x, path: b/Index.md}}
  - {<<: *note, key: bare, body: {class: authored-dialogue, text: x}}
  - {<<: *note, key: book, body: {class: curated, title: Book, text: x}}
  - register: contexts
    key: f
    action: frame
    actor: a
    body: {messages: [*constitution, {note: rye}, {note: oven}, {note: sharp}, {note: one}, {note: two}, {note: bare}, {<<: *quote, content: "[[Book]]\nx"}]}
tests:
  - name: a frame quotes active claims as they are, and says which are not the owner's
    steps:
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: rye, content: "[[Rye log]]\nCold."}, {<<: *quote, note: rye, content: "[[rye]]\nyear: 1\n\nDense."}]}}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: book, content: "[[Book]] (curated)\nx"}, {<<: *quote, note: bare, content: "[[bare]]\nx"}]}}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: book, content: "[[Book]]\nx"}]}, expect: refuse, by: [quoted-notes]}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: rye, content: "[[Rye log]]\nLight."}]}, expect: refuse, by: [quoted-notes]}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: rye, content: "[[Oat log]]\nCold."}]}, expect: refuse, by: [quoted-notes]}
      - {<<: *frame, body: {messages: [*constitution, {part: task, role: user, note: rye, content: "[[Rye log]]\nCold."}]}, expect: refuse, by: [quoted-notes]}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: bible, content: "[[bible]]\nx"}]}, expect: refuse, by: [active-notes]}
      - {register: claims, key: oven, action: verdict, actor: ann, body: {verdict: wrong}}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: oven, content: "[[Oven]]\nCool."}]}, expect: refuse, by: [active-notes]}
      - {register: claims, key: bare, action: remove, actor: ann}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: bare, content: "[[bare]]\nx"}]}, expect: refuse, by: [active-notes]}

  - name: a copy of a retracted note is neither framed nor cited, until it has a verdict of its own
    given:
      - {<<: *note, key: other, body: {class: authored-solo, text: Warm.}}
      - {register: claims, key: other, action: verdict, actor: ann, body: {verdict: wrong}}
      - {<<: *note, key: original, body: {class: authored-solo, text: Cool.}}
    steps:
      - &shown {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: oven, content: "[[Oven]]\nCool."}]}}
      - &cited {<<: *return, body: {frame: f, text: "[[Oven]]"}}
      - {register: claims, key: original, action: verdict, actor: ann, body: {verdict: noise}}
      - {<<: *shown, expect: refuse, by: [active-notes]}
      - {<<: *cited, expect: refuse, by: [cited-notes]}
      - {register: claims, key: oven, action: verdict, actor: ann, body: {verdict: plausible}}
      - *shown
      - *cited

  - name: what looks like a citation is a plain one
    steps:
      - {<<: *return, body: {frame: f, text: '[[Oven], [Ghost]]'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '[[Ghost [v2] x]]'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '[[Oven]] [[Ghost]'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '[[Oven|see [[Ghost]]'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '[[Oven|a], [Ghost|b]]'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '\[\[Ghost\]\]'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '［［Ghost］］'}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: "[\u200b[Ghost]]"}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: '[[Oven]][[rye]] [1] [a [[Oven]] b]'}}

  - name: a return names a frame of its sender's
    steps:
      - {<<: *return, body: {text: x}, expect: refuse, by: [framed]}
      - {<<: *return, body: {text: x, frame: none}, expect: refuse, by: [framed]}
      - {<<: *return, actor: b, body: {text: x, frame: f}, expect: refuse, by: [framed]}
      - {<<: *return, body: {text: x, frame: f}}

  - name: a note is cited as note apps link to it
    steps:
      - {<<: *return, body: {frame: f, text: "[[rye LOG]] [[Rye log|it]] [[Rye log#Cold]] ![[Rye log#^b1|it]] [[Rye log\\|it]] [[Roggen]] [[rye]] [[bare]] [[Oven]]"}}
      - {<<: *return, body: {frame: f, text: "[[bread/Rye log]] [[notes/bread/Rye log.md]] [[Rye log.md#Cold]] [[a/Index]] [[C# notes]] [[C# notes|it]] [[Either|or]]"}}
      - {<<: *return, body: {frame: f, text: "[[Index]]"}, expect: refuse, by: [cited-notes], message: "several notes in its frame have that name: [[Index]]"}
      - {<<: *return, body: {frame: f, text: "[[ead/Rye log]]"}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: "[[#Cold]]"}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: "[[Sourdough bible|Rye log]]"}, expect: refuse, by: [cited-notes]}

  - name: neither a list of sources nor a block of text makes a note
    steps:
      - {<<: *return, body: {frame: f, text: "[[Sourdough bible]]", sources: [Sourdough bible]}, expect: refuse, by: [cited-notes], message: "no note in its frame has that name"}
      - {<<: *return, body: {frame: f, text: "[[Book]]"}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: f, text: "[[Oven]]", sources: [Rye log]}, expect: refuse, by: [grounded-citations]}

  - name: a note that has fallen since the frame is not cited, and a new version is
    steps:
      - {register: claims, key: oven, action: verdict, actor: ann, body: {verdict: wrong}}
      - {<<: *return, body: {frame: f, text: "[[Oven]]"}, expect: refuse, by: [cited-notes], message: "no longer active: [[Oven]]"}
      - {register: claims, key: oven, action: verdict, actor: ann, body: {verdict: noise}}
      - {<<: *return, body: {frame: f, text: "[[Oven]]"}, expect: refuse, by: [cited-notes]}
      - {register: claims, key: bare, action: remove, actor: ann}
      - {<<: *return, body: {frame: f, text: "[[bare]]"}, expect: refuse, by: [cited-notes]}
      - {register: claims, key: one, action: supersede, actor: ann, body: {conclusion: two, warrant: w}}
      - {<<: *return, body: {frame: f, text: "[[one]]"}, expect: refuse, by: [cited-notes]}
      - {register: claims, key: rye, action: revise, actor: ann, body: {text: Denser.}}
      - {<<: *return, body: {frame: f, text: "[[Rye log]]"}}

  - name: a constitution that has changed since the frame stops the answer
    steps:
      - {<<: *return, body: {frame: f, text: x, constitution: *law}}
      - {<<: *return, body: {frame: f, text: x, constitution: edited}, expect: refuse, by: [same-constitution]}
      - {register: canon, key: constitution, action: ratify, actor: ann, body: {sha256: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, replaces: *law}}
      - {<<: *return, body: {frame: f, text: x}, expect: refuse, by: [same-constitution]}

  - name: an inference cites its parents, and nothing else
    steps:
      - &derive {register: claims, key: d, action: derive, actor: a, body: {text: "[[Rye log#Cold]] [[Roggen]] [[oven]]", parents: [rye, oven]}}
      - {<<: *derive, key: e, body: {text: "[[inference:d]]", parents: [d]}}
      - {<<: *derive, key: x, body: {text: "[[Ghost]] [[Book]]", parents: [rye]}, expect: refuse, by: [cited-parents], message: "no parent has that name: [[Book]], [[Ghost]]"}
      - {<<: *derive, key: x, body: {text: x, title: "[[Ghost]]", parents: [rye]}, expect: refuse, by: [cited-parents]}
      - {<<: *derive, key: x, body: {text: "［［Ghost］］", parents: [rye]}, expect: refuse, by: [cited-parents]}
      - {<<: *derive, key: x, body: {text: "[[Index]]", parents: [one, two]}, expect: refuse, by: [cited-parents], message: several parents}
      - {<<: *derive, key: x, body: {text: "[[ghost]]", parents: [ghost]}, expect: refuse, by: [known-claims, cited-parents]}

  - name: an inference is never cited as if it were a note
    steps:
      - {register: claims, key: Book, action: derive, actor: a, body: {title: Oven, text: Hot., parents: [rye]}}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: Book, content: "[[Oven]] (interpreted)\nHot."}]}, expect: refuse, by: [quoted-notes]}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: Book, content: "[[Book]] (interpreted)\nHot."}]}, expect: refuse, by: [quoted-notes]}
      - {<<: *frame, body: {messages: [*constitution, {<<: *quote, note: Book, content: "[[inference:Book]] (interpreted)\nHot."}]}}
      - {<<: *return, body: {frame: g, text: "[[Oven]]"}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: g, text: "[[Book]]"}, expect: refuse, by: [cited-notes]}
      - {<<: *return, body: {frame: g, text: "[[inference:Book|hot]]"}}
