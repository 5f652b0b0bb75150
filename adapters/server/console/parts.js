// The parts that pages are made of. Users' text enters a page only through `fill`, as text nodes.

// visible spells out the characters that would hide or reorder text.
const visible = (text) => String(text).replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
  (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : visible(child))));
  return element;
}

// h makes an element from 'tag.class.class', its attributes if there are any, and its children.
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return fill(document.createElement(tag), { class: classes.join(' ') || undefined, ...attributes }, rest);
}

// parse keeps the digits of integers that a double cannot hold.
const parse = (text) => JSON.parse(text, (_, value, context) =>
  (Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value));

function queryOf(parameters) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return query && `?${query}`;
}

const to = (page, parameters = {}) => `#/${page}${queryOf(parameters)}`;
const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
const count = (n) => n.toLocaleString('en');
const tag = (text, kind = text) => h('span', { class: `tag ${kind}` }, text);
const time = (at) => h('time', { datetime: at, title: at }, at.slice(0, 19).replace('T', ' '));
const card = (title, ...children) => h('section.card', title && h('h2', title), children);
const empty = (text) => h('p.empty', text);
const isEmpty = (object) => Object.keys(object ?? {}).length === 0;
const brief = (object) => !isEmpty(object) && h('code.quiet', clip(JSON.stringify(object), 140));
const entryLink = (seq, attributes = {}) => h('a', { href: to('entry', { seq }), ...attributes }, `#${seq}`);
const recordLink = ({ register, key }) => h('a', { href: to('record', { register, key }) }, clip(`${register}/${key}`, 120));
const heading = (title, ...more) => h('div.line', h('h1', title), more);
const terms = (pairs) => h('dl', pairs.filter(([, value]) => value).map(([term, value]) => [h('dt', term), h('dd', value)]));
const fields = (object) => terms(Object.entries(object).map(([name, value]) =>
  [name, typeof value === 'string' && value ? clip(value, 4000) : h('code', clip(JSON.stringify(value), 4000))]));

// A link with these attributes is a stop for the keys j and k.
const stop = { 'data-stop': '' };

const table = (titles, rows) => h('table', h('thead', h('tr', titles.map((title) => h('th', { scope: 'col' }, title)))),
  h('tbody', rows.map((cells) => h('tr', cells.map((cell) => h('td', cell))))));

const findingLines = (findings = []) => findings.filter((f) => f.effect !== 'mark').map((f) =>
  h('p', h('strong', f.decree ?? f.rule), f.lifted_by ? ` was lifted by ${f.lifted_by}` : `: ${clip(f.message ?? '(purged)', 300)}`));

const timeline = (entries) => h('ol.timeline', entries.map((e) => h('li', { class: e.verdict },
  h('div.line', entryLink(e.seq, stop), h('strong', e.action), `by ${e.actor}`, e.signed && tag('signed'),
    e.verdict === 'pass' ? tag(e.state, 'state') : tag(e.verdict), h('span.end', time(e.at))),
  e.erased ? h('p.quiet', 'The body was purged.') : brief(e.body), findingLines(e.findings))));

function command(text) {
  const copy = (event) => navigator.clipboard.writeText(text).then(() => { event.target.textContent = 'Copied'; });
  return h('div.command', h('pre', text), h('button', { click: copy, 'data-stop': '', id: `copy ${text}`, 'aria-label': `Copy ${text}` }, 'Copy'));
}
