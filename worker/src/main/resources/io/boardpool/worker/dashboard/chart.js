// One method's requests in the sliding window, against its limit.

const HEIGHT = 150;
const MARGIN = {top: 12, right: 6, bottom: 22};

function shape(tag, attributes, content = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = content;
  return node;
}

/** Drawn in pixels, so that labels keep their size on a phone. */
function chart(plot, bucket, nowMs, width) {
  const peak = Math.max(...plot.steps.map(step => step.count));
  const most = Math.max(bucket.limit, peak, 1);
  const left = 10 + 7 * String(most).length;
  const right = width - MARGIN.right;
  const x = ms => right - (nowMs - ms) / plot.span_ms * (right - left);
  const y = count => MARGIN.top + (1 - count / most) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const svg = shape('svg', {
    viewBox: `0 0 ${width} ${HEIGHT}`,
    role: 'img',
    'aria-label': `${plot.method} requests over the last ${exactly(plot.span_ms)}: `
        + `at most ${peak} in a window, with a limit of ${bucket.limit}`,
  });
  const add = (...description) => svg.appendChild(shape(...description));

  for (const count of new Set([0, Math.floor(bucket.limit / 2), bucket.limit])) {
    add('path', {class: count === bucket.limit ? 'limit' : 'grid', d: `M${left} ${y(count)}H${right}`});
    add('text', {x: left - 8, y: y(count) + 4, 'text-anchor': 'end'}, count);
  }
  const everyMs = [30, 60, 120, 180].map(s => s * 1000).find(ms => plot.span_ms / ms <= 5);
  for (let backMs = 0; backMs <= plot.span_ms; backMs += everyMs) {
    const anchor = backMs === 0 ? 'end' : x(nowMs - backMs) < left + 12 ? 'start' : 'middle';
    const label = backMs === 0 ? 'now' : `−${backMs % 60000 ? exactly(backMs) : `${backMs / 60000}m`}`;
    add('text', {x: x(nowMs - backMs), y: HEIGHT - 4, 'text-anchor': anchor}, label);
  }

  const [first, ...rest] = plot.steps;
  const line = `M${x(first.at_ms)} ${y(first.count)}`
      + rest.map(step => `H${x(step.at_ms)}V${y(step.count)}`).join('') + `H${right}`;
  add('path', {class: 'area', d: `${line}V${y(0)}H${x(first.at_ms)}Z`});
  add('path', {class: 'line', d: line});
  for (const ms of plot.refused_ms) {
    add('path', {class: 'refused', d: `M${x(ms)} ${y(0)}V8l-4 -7h8l-4 7`});
  }
  return svg;
}

function plotHeading({method, count, refused, limit, window_ms, source, free, account}) {
  return box('div', '',
      box('div', 'heading',
          text('h2', '', `${method} requests${whose(account)}`),
          box('p', '', text('strong', 'figure', count), text('span', '', ` of ${limit} in the last ${exactly(window_ms)}`))),
      box('p', 'legend',
          text('span', 'key-limit', source === 'configured' ? 'limit' : 'board’s limit'),
          refused > 0 && text('span', 'key-refused', `${refused} refused (429)`),
          text('span', 'free', `${free} ${free === 1 ? 'token' : 'tokens'} free`)));
}

function showPlots({status, plots}) {
  const parent = byId('plots');
  fill(parent, plots.map(plot => plot.method),
      method => box('section', `card plot ${method.toLowerCase()}`, box('div'), box('div', 'chart')));
  plots.forEach((plot, i) => {
    const [heading, frame] = parent.children[i].children;
    const {returns_in_ms, ...bucket} = status.budget.find(each => each.method === plot.method);
    fill(heading, [{...bucket, count: plot.steps.at(-1).count, refused: plot.refused_ms.length}], plotHeading);
    frame.replaceChildren(chart(plot, bucket, Date.parse(status.as_of), frame.clientWidth));
  });
}
