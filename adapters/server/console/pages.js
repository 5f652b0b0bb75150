// Each page takes its parameters, and gives its content.

const recordsOf = (register) => `v1/registers/${encodeURIComponent(register)}/records`;
const sum = (counts) => Object.values(counts).reduce((all, n) => all + n, 0);
const recordCount = (r) => tag(sum(r.counts) === 1 ? '1 record' : `${count(sum(r.counts))} records`, '');

const entryTable = (entries) => table(['Entry', 'Verdict', 'Record', 'Action', 'Actor', 'Time (UTC)', 'Findings or body'], entries.map((e) =>
  [entryLink(e.seq, stop), tag(e.verdict), recordLink(e), e.action, e.actor, time(e.at), e.findings?.some((f) => f.effect !== 'mark') ? findingLines(e.findings) : brief(e.body)]));

async function registersPage() {
  const [{ registers }, latest] = await Promise.all([get('v1/registers'), get('v1/journal', { order: 'newest', limit: 6 })]);
  const summary = (r) => card(null,
    h('div.line', h('h2', h('a', { href: to('register', { register: r.register }), ...stop }, r.register)), h('span.end', recordCount(r))),
    r.description && h('p.quiet', r.description), diagram(r));
  return [heading('Registers'), h('div.grid', registers.filter((r) => !r.builtin).map(summary)),
    card('Latest entries', entryTable(latest.entries)), h('h2', 'Built in'), h('div.grid', registers.filter((r) => r.builtin).map(summary))];
}

async function registerPage({ register, state, after }) {
  const [{ registers }, page] = await Promise.all([get('v1/registers'), get(recordsOf(register), { state, after })]);
  const r = registers.find((one) => one.register === register);
  const rows = page.records.map((record) => [h('a', { href: to('record', { register, key: record.key }), ...stop }, record.key),
    tag(record.state, 'state'), count(record.count), record.purged ? 'purged' : brief(record.fields)]);
  return [heading(register, recordCount(r), h('a.end', { href: to('journal', { register }) }, 'Its entries')),
    card(null, r.description && h('p.quiet', r.description), diagram(r)),
    state && h('div.line', 'Only', tag(state, 'state'), h('a', { href: to('register', { register }) }, 'Show all')),
    card(null, rows.length ? table(['Key', 'State', 'Entries', 'Fields'], rows) : empty('No records.')),
    page.next && h('a', { href: to('register', { register, state, after: page.next }), ...stop }, 'Next page')];
}

async function recordPage({ register, key, before }) {
  const [record, page] = await Promise.all([get(`v1/registers/${encodeURIComponent(register)}/record`, { key }, 404),
    get('v1/journal', { register, key, before, order: 'newest' })]);
  return [heading([h('a', { href: to('register', { register }) }, register), ` / ${key}`], tag(record?.state ?? 'new', 'state')),
    h('div.grid', card('Timeline', page.next && h('a', { href: to('record', { register, key, before: page.next }), ...stop }, 'Earlier entries'),
      page.entries.length ? timeline(page.entries.reverse()) : empty('No entries.')),
    card('Fields', isEmpty(record?.fields) ? h('p.quiet', record?.purged ? 'They were purged.' : 'None.') : fields(record.fields)))];
}

function filterForm(given) {
  const field = (name, label) => h('label', label, h('input', { name, id: name, value: given[name], type: name === 'search' ? 'search' : 'text', autocapitalize: 'none' }));
  const submit = (event) => {
    event.preventDefault();
    location.hash = to('journal', Object.fromEntries(new FormData(event.currentTarget)));
  };
  return h('form.filters', { role: 'search', submit }, field('search', 'Search names, bodies and messages'),
    field('register', 'Register'), field('key', 'Key'), field('action', 'Action'), field('actor', 'Actor'), field('rule', 'Rule'),
    h('label', 'Verdict', h('select', { name: 'verdict', id: 'verdict' },
      ['', 'pass', 'hold', 'refuse'].map((value) => h('option', { value, selected: value === given.verdict }, value || 'any')))),
    h('button.primary', { id: 'filter' }, 'Filter'));
}

async function journalPage(given) {
  const page = await get('v1/journal', { ...given, order: 'newest', limit: 50 });
  return [heading('Journal'), filterForm(given),
    card(null, page.entries.length ? entryTable(page.entries) : empty(page.next ? 'None of these entries matches; older ones may.' : 'No entry matches.')),
    page.next && h('a', { href: to('journal', { ...given, before: page.next }), ...stop }, 'Older entries')];
}

const sourceLines = ({ first, line, lines }) => h('pre.source', lines.map((text, i) =>
  h('div', { class: first + i === line && 'here' }, h('span', first + i), text)));

const findingInFull = (f, source) => h('div.stack',
  h('div.line', tag(f.effect), h('strong', f.rule), f.code && tag(f.code, ''), f.ref && tag(f.ref, ''), h('code.end.quiet', f.policy)),
  h('p', f.message ?? '(purged)'), source && sourceLines(source),
  terms([['Rests on', f.cites?.map((seq) => [entryLink(seq), ' '])], ['May be lifted by', f.waivable],
    ['Added by', f.decree && recordLink({ register: 'decrees', key: f.decree })],
    ['Lifted by', f.lifted_by && recordLink({ register: 'decrees', key: f.lifted_by })]]));

const ruleTable = (rules) => (rules.length ? table(['Stage', 'Outcome', 'Rule', 'Policy', 'Facts that it read'], rules.map((run) =>
  [run.stage, tag(run.outcome), run.rule, h('code', run.policy), run.reads.slice(0, 20).map((read) =>
    h('p', h('code', read.path, read.absent ? ' is absent' : ` = ${clip(JSON.stringify(read.value), 140)}`)))])) : empty('No rule ran for it.'));

async function entryPage({ seq, rules }) {
  const path = `v1/journal/${encodeURIComponent(seq)}`;
  const [{ entry: e, cited, sources }, explained] = await Promise.all([get(path), rules && get(`${path}/rules`)]);
  return [heading([`Entry ${e.seq}: ${e.action} on `, recordLink(e)], tag(e.verdict)),
    h('div.grid', card('Why', e.findings?.map((f) => findingInFull(f, sources[f.policy]))
      ?? h('p.quiet', e.imported ? 'It was imported, not judged.' : 'No rule objected.')),
    card('Transition', terms([['Actor', [e.actor, ' ', e.signed && tag('signed')]], ['Via', e.via], ['Time (UTC)', time(e.at)], ['Id', e.id],
      ['Led to', e.state && tag(e.state, 'state')], ['Policy', e.policy && h('code', e.policy.slice(0, 12))]]),
    e.erased ? h('p.quiet', 'The body was purged.') : !isEmpty(e.body) && h('pre', clip(JSON.stringify(e.body, null, 2), 20000)))),
    cited.length > 0 && card('The entries that it cites', entryTable(cited)),
    explained ? card('Every rule that ran', ruleTable(explained.rules))
      : h('p', h('a', { href: to('entry', { seq, rules: 'all' }), ...stop }, 'Show every rule that ran'), h('span.quiet', ' · replays the journal up to here'))];
}

async function queuePage() {
  const queue = await get('v1/queue');
  return [heading('Queue', tag(`${count(queue.length)} held`, queue.length ? 'hold' : '')), queue.length === 0 && card(null, empty('Nothing is held.')),
    queue.map((w) => card(null,
      h('div.line', entryLink(w.seq, stop), h('h2', `${w.action} on `, recordLink(w)), `by ${w.actor}`, h('span.end.quiet', 'held since ', time(w.since))),
      findingLines(w.findings), !isEmpty(w.body) && fields(w.body),
      h('p.quiet', w.answerers.length ? `${w.answerers.join(', ')} may answer:` : 'Nobody who is enrolled may pass it.'),
      h('div.grid', command(`writ answer ${w.seq} pass`), command(`writ answer ${w.seq} refuse`))))];
}

async function fleetPage() {
  const board = await get('v1/fleet/board', {}, 404);
  if (!board) return [heading('Fleet'), card(null, empty('The policy in force does not use the fleet pack.'))];
  const taskCard = (task) => h('article.card', h('a', { href: to('record', { register: 'tasks', key: task.id }), ...stop }, h('strong', task.title || task.id)),
    h('div.line', h('code.quiet', task.id), task.priority !== undefined && tag(`priority ${task.priority}`, ''), task.claimant && tag(task.claimant, 'state'),
      task.spend !== undefined && tag(`spent ${task.spend}`, ''), task.reaped && tag('reaped', 'hold')),
    task.blockers && h('p.quiet', `Waits for ${task.blockers.map((blocker) => blocker.id).join(', ')}`));
  const column = (name) => h('section', h('div.line', h('h2', name), tag(count(board.counts[name]), '')),
    board.tasks.filter((task) => task.column === name).slice(0, 200).map(taskCard),
    board.counts[name] > 200 && h('p.quiet', `and ${count(board.counts[name] - 200)} more`));
  return [heading('Fleet'), h('div.board', ['ready', 'gated', 'claimed', 'blocked'].map(column)),
    board.loops && card('Loops', table(['Loop', 'Held', 'Waits'], board.loops.map((loop) => [loop.name, `${loop.held} of ${loop.cap}`, loop.waits?.join('; ')])))];
}

async function checkpointPage() {
  const tree = await get('v1/checkpoint');
  return [heading('Checkpoint'),
    card('The tree', terms([['Journal', h('code', tree.origin)], ['Entries', count(tree.size)], ['Root', h('code', tree.root)],
      ['Signed by', tree.actor], ['Verifier', tree.verifier && h('code', tree.verifier)]])),
    card('Keep it somewhere else', tree.checkpoint ? command(tree.checkpoint) : [h('p', 'This server has no key, so sign one yourself:'), command('writ checkpoint > kept')],
      h('p.quiet', 'Then any later change to these entries, and any roll-back, shows in:'), command('writ verify --checkpoint kept'))];
}

// An entry never changes, so its page is not read again as the journal grows.
const pages = new Map([
  ['registers', { read: registersPage }], ['register', { read: registerPage, section: 'registers' }], ['record', { read: recordPage, section: 'registers' }],
  ['journal', { read: journalPage }], ['entry', { read: entryPage, section: 'journal', settled: true }],
  ['queue', { read: queuePage }], ['fleet', { read: fleetPage }], ['checkpoint', { read: checkpointPage }],
]);
