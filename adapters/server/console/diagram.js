// A register's states stand in a row, in the order that they can be reached. An arrow to the next one is
// straight, one that skips ahead bends above the row, and one that goes back bends below it.

const svg = (name, attributes, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', name), attributes, children);

// movesOf joins the actions between the same two states. Those that keep the state are apart.
function movesOf(register) {
  const moves = new Map();
  const live = register.states.filter((state) => !register.terminal.includes(state));
  for (const { action, from, to: target } of register.actions) {
    for (const source of (from ?? live).filter((state) => target && state !== target)) {
      const key = JSON.stringify([source, target]);
      moves.set(key, { source, target, actions: [...(moves.get(key)?.actions ?? []), action] });
    }
  }
  return [...moves.values()];
}

function statesInOrder(register, moves) {
  const reached = new Set(['new']);
  for (const state of reached) moves.filter((move) => move.source === state).forEach((move) => reached.add(move.target));
  const all = [...new Set([...reached, ...register.states])];
  return [false, true].flatMap((ends) => all.filter((state) => register.terminal.includes(state) === ends));
}

function diagram(register) {
  const moves = movesOf(register);
  const states = statesInOrder(register, moves);
  const [letter, half] = [6.6, 25];
  const places = new Map();
  let [right, top, bottom] = [4, -half - 4, half + 4];
  states.forEach((state, index) => {
    const width = index === 0 ? 14 : Math.max(80, Math.min(state.length, 25) * letter + 26);
    const arriving = moves.find((move) => move.source === states[index - 1] && move.target === state);
    const gap = index === 0 ? 0 : Math.max(56, clip(arriving?.actions.join(', ') ?? '', 22).length * letter + 24);
    places.set(state, { index, x: right + gap + width / 2, width });
    right += gap + width;
  });

  // A bent arrow takes the nearest lane on its side that is free over its whole length.
  const taken = [];
  const laneOf = (side, low, high) => {
    let lane = 1;
    while (taken.some((other) => other.side === side && other.lane === lane && other.low < high && low < other.high)) lane++;
    taken.push({ side, lane, low, high });
    return lane;
  };
  const spanOf = (move) => Math.abs(places.get(move.target).index - places.get(move.source).index);

  const arrow = ({ source, target, actions }) => {
    const [a, b] = [places.get(source), places.get(target)];
    const label = (x, y) => svg('text', { class: 'action', x, y }, svg('title', {}, actions.join(', ')), clip(actions.join(', '), 22));
    const drawn = (path, x, y, turn) => [svg('path', { class: 'edge', d: path }),
      svg('path', { class: 'tip', d: 'M0 0L-8 -4V4Z', transform: `translate(${x} ${y}) rotate(${turn})` })];
    if (b.index === a.index + 1) {
      const [from, end] = [a.x + a.width / 2, b.x - b.width / 2];
      return [drawn(`M${from} 0H${end - 4}`, end, 0, 0), label((from + end) / 2 - 2, -7)];
    }
    const side = b.index > a.index ? -1 : 1;
    const lane = laneOf(side, Math.min(a.index, b.index), Math.max(a.index, b.index));
    const [inset, level] = [-side * Math.max(4, 36 - 11 * lane), side * (half + 20 * lane + 4)];
    const [from, end, bend] = [a.x + (a.index ? inset : 0), b.x - inset, -side * 12];
    [top, bottom] = [Math.min(top, level - 12), Math.max(bottom, level + 12)];
    const path = `M${from} ${side * (a.index ? half : 7)}V${level + bend}Q${from} ${level} ${from + bend} ${level}`
      + `H${end - bend}Q${end} ${level} ${end} ${level + bend}V${side * (half + 4)}`;
    return [drawn(path, end, side * half, -side * 90), label((from + end) / 2, level + 4)];
  };

  const box = (state) => {
    const { index, x, width } = places.get(state);
    if (index === 0) return svg('circle', { cx: x, r: 7 });
    const [ends, records] = [register.terminal.includes(state), Object.hasOwn(register.counts, state) ? register.counts[state] : 0];
    const frame = (inset) => svg('rect', { x: x - width / 2 + inset, y: inset - half, width: width - 2 * inset, height: 2 * (half - inset), rx: 10 - inset });
    return svg('a', { href: to('register', { register: register.register, state }), class: ends && 'terminal', 'aria-label': `${state}: ${records} records` },
      frame(0), ends && frame(3), svg('text', { class: 'count', x, y: -1 }, count(records)), svg('text', { x, y: 15 }, clip(state, 24)));
  };

  const arrows = moves.toSorted((a, b) => spanOf(a) - spanOf(b)).map(arrow);
  const picture = svg('svg', { viewBox: `0 ${top} ${right + 4} ${bottom - top}`, role: 'group', 'aria-label': `The states of ${register.register}` }, arrows, states.map(box));
  picture.style.width = `clamp(${0.68 * right}px, 100%, ${1.1 * right}px)`;
  const keeping = register.actions.filter((action) => !action.to).map(({ action }) => action);
  return [states.length > 1 && h('div.diagram', picture), keeping.length > 0 && h('p.quiet', `Keeps the state: ${keeping.join(', ')}`)];
}
