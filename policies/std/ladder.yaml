# The decree ladder. `decrees` are those that may concern the transition, and `findings` what the rules found.
# A rung's rank is its place in the ladder, so a lower number outranks a higher one.

let:
  rank: declared.ranks
  statuses: >-
    decrees.map(d, d.state != 'active' ? d.state : d.fields.?uses.orValue(1) == 0 ? 'spent' :
    has(d.fields.until) && timestamp(input.at) >= timestamp(d.fields.until) ? 'expired' :
    has(d.fields.held) && observed.revised > d.fields.held ? 'lapsed' :
    has(d.fields.from) && timestamp(input.at) < timestamp(d.fields.from) ? 'upcoming' : 'active')
  standing: decrees.transformList(i, d, statuses[i] == 'active', d)
  in_scope: >-
    standing.filter(d,
    (!has(d.fields.register) || d.fields.register == input.register) &&
    (!has(d.fields.action) || d.fields.action == input.action || d.fields.action in declared.was) &&
    (!has(d.fields.key) || nfc[d.fields.key] == nfc[input.key]) &&
    (!has(d.fields.actor) || nfc[d.fields.actor] + '/' == own_name ||
      d.fields.effect != 'pass' && own_name.startsWith(nfc[d.fields.actor] + '/')) &&
    (!has(d.fields.rule) || findings.exists(f, f.rule == d.fields.rule && (d.fields.effect != 'pass' || !f.failed))) &&
    (!has(d.fields.digest) || d.fields.digest == input.digest || d.fields.digest in observed.former_digests))
  obstacles: in_scope.filter(d, d.fields.effect != 'pass')
  # Nobody passes their own transition. Those without a limit come first, so that no use is wasted.
  waivers: >-
    in_scope.filter(d, d.fields.effect == 'pass' && d.fields.rung in rank &&
    cel.bind(name, nfc[d.fields.author] + '/', !own_name.startsWith(name) && !name.startsWith(own_name) && !(name.split('/')[0] in own_aliases)) &&
    cel.bind(author, facts.actors.records[d.fields.author], author.state == 'active' && d.fields.rung in author.fields.roles))
    .sortBy(d, (has(d.fields.uses) ? 'limited ' : 'endless ') + d.key)
  # What a waiver must name, and the rank that it needs, for each finding and then each obstacle.
  demands: >-
    findings.transformList(i, f, {'name': f.rule, 'place': i, 'rank': f.effect in ['warn', 'mark'] ? -1 :
    f.waivable != '' ? rank[?f.waivable].orValue(-1) : f.effect == 'hold' ? size(rank) : -1}) +
    obstacles.map(d, {'name': d.key, 'rank': rank[?d.fields.rung].orValue(0)})
  # An author lifts no rule on their record, and nobody a gate that excludes them. They may lift a decree, which their rung could as well repeal.
  # An answer lifts a finding only as its author was shown it. A message that tells a time or an age may differ in its numbers.
  lifted_by: >-
    demands.map(demand, waivers.filter(w, rank[w.fields.rung] <= demand.rank &&
    w.fields.lifts.exists(name, name in ['all', demand.name]) &&
    (!has(w.fields.held) || !has(demand.place) || cel.bind(now, findings[demand.place], observed.shown[?w.key].orValue([]).exists(f, f.rule == now.rule &&
    (f.message == now.message || now.tells_time &&
    [f.message, now.message].map(text, text.split('').filter(c, !'0123456789.'.contains(c)).join()).distinct().size() == 1)))) &&
    !(has(demand.place) && cel.bind(person, nfc[w.fields.author].split('/')[0],
    sets.intersects(interested[demand.place], [person] + facts.actors.index.alias[person].map(name, nfc[name].split('/')[0])))))[?0].key.orValue(''))

ladder:
  # The findings that decrees add.
  imposes: >-
    obstacles.map(d, {'decree': d.key, 'effect': d.fields.effect, 'waivable': d.fields.rung, 'message':
    (d.fields.effect == 'hold' ? 'held' : 'refused') + ' by the decree ' + d.key + ' of ' + d.fields.author +
    ' (' + d.fields.rung + '): ' + d.fields.reason})
  # For each finding and then each that was added, the decree that lifts it, or ''.
  lifts: lifted_by
  # The decrees that lose a use if the transition passes.
  spends: "waivers.filter(w, has(w.fields.uses) && w.key in lifted_by).map(w, {'decree': w.key, 'left': w.fields.uses - 1})"

# Where to look for `decrees`: how the index in decrees.yaml lists them.
reach:
  index: scope
  prefixes: {register: "register ", action: "action ", key: "key ", actor: "actor ", rule: "rule ", digest: "digest "}
  unscoped: any
  any_digest: digests
