// What waits: for whoever has signed in, and for anyone.

const waitingHead = (item, what, who, since) => h('div.line', h('h3', recordLink(item, stop)), what, who && h('span.quiet', `by ${who}`),
  since && h('span.end', relative(since)));

const heldCard = (held, ...more) => keyed(held.seq, h('article.card.hold',
  waitingHead(held, [tag(held.action, 'hold'), entryLink(held.seq)], held.actor, held.since), bodyOf(held), findingLines(held.findings), held.answers.map(answerLine), more));

const whoAnswers = ({ answerers }) => h('p.quiet', answerers.length ? `${answerers.join(', ')} may answer.` : 'Nobody who is enrolled may pass it.');

const taskCard = (task) => keyed(JSON.stringify([task.register, task.key, task.offer.action]), h('article.card.task',
  waitingHead(task, task.record && tag(task.record.state, 'state'), task.creator, task.record && task.since),
  fields(task.record?.fields), dueLine(task.record), task.gates.map(gateLine),
  h('div.line.buttons', actionButton(task, task.offer, 'primary'), pageLink('History and other actions', 'record', { register: task.register, key: task.key }))));

const answeredCard = (item) => keyed(item.seq, h('article.card.pass', waitingHead(item, [tag(item.action, 'state'), entryLink(item.seq)]),
  fields(item.body), answerLine(item.answer), canSign() && h('div.line.buttons', button('Send it again', () => sendAsItIs(item), 'primary'))));

const refusedCard = (item) => keyed(item.seq, h('article.card.refuse', waitingHead(item, [tag(item.action, 'state'), entryLink(item.seq)]),
  fields(item.body), answerLine(item.answer)));

const proposalCard = (item) => keyed(item.seq, h('article.card.task', waitingHead(item, [tag(item.action, 'state'), entryLink(item.seq)], item.by), fields(item.body),
  canSign() && h('div.line.buttons', item.register === 'canon' ? button('Read and approve', () => approveCanon(item), 'primary') : button('Approve', () => sendAsItIs(item), 'primary'))));

const stuckCard = (move) => keyed(JSON.stringify([move.register, move.key]), h('article.card.refuse',
  waitingHead(move, tag(`${move.action} is stuck`, 'refuse'), '', move.since), h('p.finding', move.error),
  h('p.quiet', 'This move fell due at ', time(move.since), ' and fails to run. The record takes no transition until a policy that lets it run is ratified.')));

const effectCard = (effect) => keyed(effect.seq, h('article.card.task',
  waitingHead(effect, [tag(effect.actuator, 'state'), effect.lapsed && tag('approval lapsed', 'hold')], effect.actor, effect.at), fields(effect.params),
  h('p.quiet', effect.approvers.length ? `${effect.approvers.join(', ')} may approve` : 'Nobody who is enrolled may approve it',
    effect.lapsed && [' again, with ', h('code', `writ provenance approve ${effect.key}`)], '.')));

const readOnlyNote = () => !canSign() && h('p.notice', 'A token only reads. To sign here, sign in with your provider or open the link that ', h('code', 'writ console'), ' prints.');

const lengthTag = (lists, kind) => tag(count(lists.reduce((n, { items }) => n + items.length, 0)) + (lists.some(({ more }) => more) ? '+' : ''), kind);

const listOf = (title, list, cardOf) => list.items.length > 0 && keyed(title, h('section.list',
  h('div.line', h('h2', title), lengthTag([list], '')), list.items.map((item) => cardOf(item)),
  list.more && h('p.quiet', `These are the first ${list.items.length}. The others move up as these are done.`)));

async function inboxPage() {
  const { holds, approvals, proposals, ready, answered, refused, own } = await get('v1/console/inbox');
  [holds.items, own.items] = await Promise.all([withAnswers(holds.items), withAnswers(own.items)]);
  const waiting = [holds, approvals, proposals, ready, answered];
  const isIdle = waiting.every(({ items }) => items.length === 0);
  return [heading('Waiting for you', !isIdle && lengthTag(waiting, 'hold')), readOnlyNote(),
    isIdle && (refused.items.length + own.items.length > 0 ? h('p.quiet', 'Nothing waits for you.')
      : card(null, empty('Nothing waits for you.'), h('p.centred', pageLink('Start something in a register', 'registers')))),
    listOf('Holds that you may answer', holds, (held) => heldCard(held, answerButtons(held))),
    listOf('Your approval is missing', approvals, taskCard), listOf('Changes of authority that need you', proposals, proposalCard),
    listOf('Ready for your next step', ready, taskCard),
    listOf('Answered, and yours to send again', answered, answeredCard), listOf('Yours, refused', refused, refusedCard),
    listOf('Yours, waiting for others', own, (held) => heldCard(held, whoAnswers(held)))];
}

async function queuePage({ after = 0 }) {
  const size = 50;
  const queue = await get(`v1/queue?limit=${size + 1}&after=${Number(after)}`);
  const { held = [], stuck = [], effects = [] } = Object.groupBy(queue, (item) => (item.actuator ? 'effects' : item.seq ? 'held' : 'stuck'));
  const items = await withAnswers([...stuck, ...held.slice(0, size)]);
  const howMany = held.length > size ? `more than ${size}` : count(held.length);
  return [heading('Queue', !after && tag(`${howMany} held`, held.length ? 'hold' : ''), stuck.length > 0 && tag(`${count(stuck.length)} stuck`, 'refuse')),
    queue.length === 0 && card(null, empty('Nothing is held.')),
    h('section.list', items.map((item) => (item.seq ? heldCard(item, whoAnswers(item), answerButtons(item, item.answerers.includes(visit?.me.name))) : stuckCard(item)))),
    listOf('Effects that wait for approval', { items: effects.slice(0, size), more: effects.length > size }, effectCard),
    held.length > size && pageLink('Next page', 'queue', { after: held[size - 1].first })];
}
