# The rules that a register's declarations stand for. `gate` is the declaration, with what was observed for it.

let:
  # Names are compared in one spelling, and with a / at the end, so that `ann/bot/` starts with `ann/` and `anna/` does not.
  nfc: observed.nfc
  own_name: nfc[input.actor] + '/'
  own_person: nfc[input.actor].split('/')[0]
  # Two names that one account has had are one person.
  own_aliases: facts.actors.index.alias[own_person].map(name, nfc[name].split('/')[0])

  # The rules at stake, and who has written their record: for a gate, for an answer, or for the ladder.
  at_stake: "gate != null ? [gate] : input.register == 'decrees' ? observed.answered.findings : findings"
  writers: "input.register == 'decrees' ? observed.answered.writers : observed.writers"
  # For each of those rules, the authors whom it does not admit. `ann/bot` makes `ann` an author, and `ann/aide` acts for her,
  # so only the first part of a name matters. To set a field that only the gate's evidence sets is to give evidence.
  editors: at_stake.map(rule, writers.filter(w, w.created || !(w.action in rule.actions) || w.fields.exists(field, !(field in rule.own_fields))))
  # Evidence may lie on an `other` record, whose authors count as well. To create that by giving the evidence is not to write it.
  other_authors: >-
    at_stake.map(rule, rule.other == null || 'authors' in rule.admit ? [] :
    ((rule.other.created_by in rule.actions ? [] : [rule.other.creator]) +
    rule.other.edits.filter(w, !(w.action in rule.actions) || w.fields.exists(field, !(field in rule.other.own_fields))).map(w, w.actor))
    .map(name, nfc[name].split('/')[0]))
  authors: "at_stake.transformList(i, rule, 'authors' in rule.admit ? [] : editors[i].map(w, nfc[w.actor].split('/')[0]) + other_authors[i])"
  # Owners act only by their keys, and a link that was made in error must not leave their quorum short for good.
  by_keys: gate.role == 'owner' && 'namesakes' in gate.admit

  # Those who may not lift each rule: its authors, and whoever a gate excludes.
  interested: "at_stake.transformList(i, rule, authors[i] + rule.exclude.map(name, nfc[name].split('/')[0]))"
  excluded: gate.exclude.map(name, nfc[name] + '/')
  # Evidence that edits the record resets what came before it.
  edits: >-
    observed.changes.filter(c, gate.reset_by == null && c.action in gate.actions).map(c, editors[0].filter(w, !w.created && w.action == c.action)
    .map(w, w.fields.filter(field, !(field in gate.own_fields)).map(field, observed.set_by[?field].orValue(c.seq)))).flatten(2)
  resets: >-
    gate.reset_by != null ? gate.reset_by.filter(a, a in record.last).map(a, record.last[a].seq) :
    observed.changes.filter(c, !(c.action in gate.actions)).map(c, c.seq) + edits.map(seq, seq - 1) +
    (input.action in record.last ? [record.last[input.action].seq] : [])
  # The fields that this very transition would change, though the evidence was given for them as they are. One that creates
  # the record changes nothing that anyone has seen.
  rewritten: "gate.reset_by != null || size(record.last) == 0 ? [] : observed.rewrites.filter(field, field in gate.approved_fields)"
  reset: math.greatest([0] + resets)
  # Evidence on another record is for that record as it stood. Further evidence may move it on, and set the evidence's own fields.
  other_edited: >-
    gate.other == null || 'later_edits' in gate.admit ? 0 : math.greatest([0] + gate.other.changes.map(c, !(c.action in gate.actions) ? [c.seq] :
    gate.other.edits.filter(w, w.action == c.action).map(w, w.fields.filter(field, !(field in gate.other.own_fields))
    .map(field, gate.other.set_by[?field].orValue(c.seq))).flatten()).flatten())
  other_moved: >-
    gate.other == null || 'later_states' in gate.admit ? 0 : math.greatest([0] + gate.other.moves.filter(m, !(m.action in gate.actions)).map(m, m.seq))
  withdrawals: gate.withdrawals[reset]
  # Each candidate, with the first reason for which it does not count, or ''. A `flaw` is a reason that lies in who gave it.
  weighed: >-
    gate.candidates[reset].map(c, cel.bind(name, nfc[c.actor] + '/', cel.bind(person, name.split('/')[0],
    cel.bind(aliases, by_keys ? [] : facts.actors.index.alias[person].map(other, nfc[other].split('/')[0]), cel.bind(flaw,
    gate.signed && !c.signed ? 'is unsigned' :
    !('sender' in gate.admit) && (name.startsWith(own_name) || own_name.startsWith(name) ||
      person == own_person && !('namesakes' in gate.admit)) ? "is the sender's own" :
    person in other_authors[0] ? 'is from an author of ' + gate.other.name :
    person in authors[0] ? (c.actor == observed.creator ? "is the record's creator's own" : "is an author's own") :
    excluded.exists(other, name.startsWith(other) || other.startsWith(name) && !('namesakes' in gate.admit))
      ? (name == own_name ? "is the sender's own" : 'is from an excluded actor') :
    aliases.exists(other, other in authors[0] || other == own_person && !('sender' in gate.admit) || other + '/' in excluded)
      ? 'is from an account that has also been ' + aliases.join(', ') :
    gate.signed && (c.by.state == 'revoked' || c.signer != '' && !(c.signer in c.by.fields.?keys.orValue([])) &&
      !facts.logins.index.key[c.signer].exists(id, facts.logins.records[id].fields.proof in c.by.fields.keys + c.by.fields.?subjects.orValue([])))
      ? 'was signed with a key that is revoked' :
    gate.signed && c.seq < c.by.last.?revoke.seq.orValue(0) ? 'was given before its actor was revoked' :
    gate.role == 'owner' && facts.logins.index.key[c.signer].exists(id, has(facts.logins.records[id].fields.issuer))
      ? "was signed by an issuer's login, which never acts as owner" :
    gate.role == null ? '' :
    !(c.by.state == 'active' && gate.role in c.by.fields.roles) ? 'is from an actor without the role ' + gate.role :
    ['enrol', 'update'].exists(change, c.seq < c.by.last[?change].seq.orValue(0)) &&
      cel.bind(held, facts.actors.history[c.actor].filter(e, e.seq < c.seq && has(e.body.roles)),
      size(held) == 0 || !(gate.role in held[size(held) - 1].body.roles)) ? 'was given before its actor had the role ' + gate.role :
    gate.role in c.by.fields.?lent.roles.orValue([]) &&
      facts.logins.index.key[c.signer].exists(id, !(gate.role in facts.logins.records[id].fields.?claimed.roles.orValue([gate.role])))
      ? 'was signed by a login that did not bring the role ' + gate.role : '', {
    'seq': c.seq, 'actor': nfc[c.actor], 'person': person, 'aliases': aliases, 'voice': 'namesakes' in gate.admit ? nfc[c.actor] : person,
    'intrudes': gate.reset_by == null && gate.own_fields.exists(field, flaw != '' &&
      (observed.set_by[?field].orValue(0) == c.seq || field in c.body && c.body[field] == null)) ||
      gate.other != null && !('later_edits' in gate.admit) && gate.other.own_fields.exists(field,
      (gate.other.set_by[?field].orValue(0) == c.seq || field in c.body && c.body[field] == null) && (flaw != '' || !c.matches)), 'why':
    c.seq <= reset ? 'was given before the edit or use in entry ' + string(math.greatest([reset] + edits)) :
    c.seq < other_edited ? 'was given before the edit in entry ' + string(other_edited) :
    c.seq < other_moved ? 'was given before ' + gate.other.name + ' became ' + gate.other.state :
    gate.reset_by == null && c.returned > 0 ? 'was given before the record started over in entry ' + string(c.returned) :
    size(rewritten) > 0 ? 'does not cover the field ' + rewritten[0] + ', which this transition changes' :
    gate.within != null && timestamp(input.at) - timestamp(c.at) >= gate.within ? 'is too old' :
    flaw != '' ? flaw :
    withdrawals.exists(w, w.seq > c.seq && ('namesakes' in gate.admit ? nfc[w.actor] == nfc[c.actor] : nfc[w.actor].split('/')[0] == person)) ? 'was withdrawn' :
    c.matches ? '' : c.failure != '' ? 'does not count, since `match` failed to run on it: ' + c.failure :
    'is about something else: it does not match'})))))
  # Only someone whose evidence counts may set its fields without resetting what came before.
  intrusion: math.greatest([0] + weighed.filter(c, c.intrudes).map(c, c.seq))
  fit: weighed.filter(c, c.why == '' && c.seq > intrusion)
  counting: fit.filter(c, size(c.aliases) == 0 || !fit.exists(other, other.seq < c.seq && other.person in c.aliases))
  counted: counting.map(c, c.voice).distinct()
  near_misses: weighed.filter(c, !(c.voice in counted))

  crossings: gate.moves.filter(m, m.amount > 0 && m.over > 0 || m.amount < 0 && m.under > 0)

evidence:
  require: size(counted) >= gate.count && gate.count >= 0
  met_by: counting
  message: >-
    {{ input.action }} needs {{ gate.actions.join(' or ') }} from {{ gate.count }} {{ gate.role != null ? gate.role : 'actor' }}{{
    gate.count == 1 ? '' : 's' }} and has {{ size(counted) }} of {{ gate.count }}{{ gate.other == null ? '' : ' on ' + gate.other.name }}{{
    other_edited + other_moved > 0 ? ' as of entry ' + string(math.greatest(other_edited, other_moved)) : '' }}{{
    near_misses.slice(math.greatest(0, size(near_misses) - 10), size(near_misses))
    .map(c, '; entry ' + string(c.seq) + ' by ' + c.actor + ' ' + (c.why != '' ? c.why :
    c.seq < intrusion ? 'was given before the edit in entry ' + string(intrusion) : 'is from an account that has counted under another name')).join() }}

canon:
  require: facts.canon.records[?gate.name].fields.sha256.optMap(ratified, ratified == gate.digest).orValue(false)
  message: >-
    {{ gate.digest }} is not the ratified {{ gate.name }}, {{
    facts.canon.records[?gate.name].fields.sha256.optMap(ratified, 'which is ' + ratified).orValue('for none is ratified yet') }}

bound:
  require: size(crossings) == 0
  message: >-
    {{ crossings.map(m, gate.name + (m.by == '' ? '' : ' of ' + m.by) + ' would go from ' + m.from + ' to ' + m.to +
    (m.amount > 0 ? ', over its maximum of ' + m.max : ', under its minimum of ' + m.min)).join('; ') }}
