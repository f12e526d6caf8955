// The table of agents, and the usage of one. As in a list of posts, a refresh changes figures and moves no row.

const AGENTS_PER_PAGE = 50;
const RESULTS = ['sent', 'failed', 'unknown', 'rejected', 'duplicate', 'expired', 'cancelled'];

const usageOf = (agent, period = byId('period').value) => agent[period] ?? {};
const notSent = usage => RESULTS.slice(1).reduce((sum, result) => sum + (usage[result] ?? 0), 0);

/** Each is the heading, the figure of an agent, the tone of a figure that is not zero, and any format. */
const COLUMNS = [
  ['Taken', agent => agent.taken.length, ''],
  ['To review', agent => agent.in_review, 'accent'],
  ['Queued', agent => agent.queued, ''],
  ['Failed', agent => agent.given_up, 'bad'],
  ['Reads', agent => usageOf(agent).reads, ''],
  ['Sent', agent => usageOf(agent).sent, ''],
  ['Not sent', agent => notSent(usageOf(agent)), ''],
  ['Waited', agent => usageOf(agent).waited_ms, '', duration],
];

/** What each order ranks by, the most first. Ties go by name. */
const ORDERS = {
  attention: agent => [agent.in_review + agent.given_up, agent.queued],
  posts: agent => [(usageOf(agent).sent ?? 0) + notSent(usageOf(agent)), 0],
  reads: agent => [usageOf(agent).reads ?? 0, 0],
  name: () => [0, 0],
};

/** The table on show: {latest, names, page}. `latest` has each agent by name, and `names` the order of the rows. */
let agentTable = null;

const idleAgent = name => ({agent: name, in_review: 0, queued: 0, given_up: 0, taken: []});

/** On a phone, each cell shows its own heading. */
function figureCell(heading) {
  const cell = text('td', 'zero', '–');
  cell.dataset.label = heading;
  return cell;
}

function showFigure(cell, value = 0, tone = '', format = count => count.toLocaleString('en')) {
  setText(cell, format(value));
  cell.className = value ? tone : 'zero';
}

function showTags(node, {muted, review}) {
  const tags = [muted != null && ['bad', 'muted'], review && ['accent', 'reviewed']].filter(Boolean);
  fill(node, tags, ([tone, word]) => text('span', `tag ${tone}`, word));
}

/** It turns into its opposite by its own press only, and never by a refresh. */
function muteButton({agent, muted}) {
  let isMuted = muted != null;
  const label = () => (isMuted ? 'Unmute' : 'Mute');
  const node = button('act mute', label(), acting(() => (isMuted ? unmute(agent) : mute(agent)), () => {
    isMuted = !isMuted;
    setText(node, label());
    refreshTab();
  }));
  return node;
}

function agentRow(agent) {
  const who = agent.agent ? agentLink(agent.agent) : text('span', 'empty', 'All other names');
  const name = box('th', '', box('div', 'line', who, box('span', 'tags')));
  name.scope = 'row';
  return box('tr', '', name, ...COLUMNS.map(([heading]) => figureCell(heading)), box('td', '', agent.agent && muteButton(agent)));
}

function matchesFilter(name) {
  return name.toLowerCase().includes(byId('agent-filter').value.trim().toLowerCase());
}

function showAgents() {
  const {latest, names, page} = agentTable;
  const rows = byId('agent-rows');
  names.slice(page * AGENTS_PER_PAGE, (page + 1) * AGENTS_PER_PAGE).forEach((name, i) => {
    const agent = latest.get(name) ?? idleAgent(name);
    const row = rows.children[i] ?? rows.appendChild(agentRow(agent));
    showTags(row.querySelector('.tags'), agent);
    COLUMNS.forEach(([, figure, tone, format], n) => showFigure(row.children[n + 1], figure(agent), tone, format));
  });
  const pages = Math.max(1, Math.ceil(names.length / AGENTS_PER_PAGE));
  setText(byId('agent-count'), (names.length < latest.size ? `${names.length} of ` : '') + counted(latest.size, 'agent'));
  setText(byId('agent-page'), `Page ${page + 1} of ${pages}`);
  setText(byId('agent-note'), names.length ? '' : latest.size ? 'No agent matches.' : 'No agent has used this board yet.');
  setUsable(byId('agent-previous'), page > 0);
  setUsable(byId('agent-next'), page + 1 < pages);
}

/** Gives each agent that has no row yet its place, after those that have one. */
function placeNewAgents() {
  const rank = ORDERS[byId('order').value];
  const placed = new Set(agentTable.names);
  const added = [...agentTable.latest.values()].filter(({agent}) => !placed.has(agent) && matchesFilter(agent));
  added.sort((a, b) => rank(b)[0] - rank(a)[0] || rank(b)[1] - rank(a)[1] || a.agent.localeCompare(b.agent, 'en', {numeric: true}));
  agentTable.names.push(...added.map(({agent}) => agent));
}

async function refreshAgents() {
  const table = agentTable;
  const {json, problem} = await read({part: 'agents'});
  if (table !== agentTable) return;
  if (!json) return setText(byId('agent-note'), table.names.length ? '' : problem);
  table.latest = new Map(json.agents.map(agent => [agent.agent, agent]));
  placeNewAgents();
  showAgents();
}

function openAgents() {
  agentTable = {latest: new Map(), names: [], page: 0};
  byId('agent-rows').replaceChildren();
  setText(byId('agent-note'), 'Loading…');
  return refreshAgents();
}

function turnAgentPage(page) {
  agentTable.page = page;
  byId('agent-rows').replaceChildren();
  showAgents();
}

function sortAgents() {
  agentTable.names = [];
  placeNewAgents();
  turnAgentPage(0);
}

function showUsage(agent) {
  showTags(byId('usage-tags'), agent);
  fill(byId('usage-muted'), agent.muted ? [agent.muted] : [], reason => revealed('span', '', `Muted: ${reason}`));
  fill(byId('usage-taken'), agent.taken.length ? [agent.taken.join(', ')] : [], ids => revealed('span', '', `Has taken: ${ids}`));
  if (!byId('usage-mute').firstChild) byId('usage-mute').append(muteButton(agent));
  ['hour', 'day'].forEach((period, i) => {
    const usage = usageOf(agent, period);
    const cells = byId('usage-rows').children[i].querySelectorAll('td');
    ['reads', ...RESULTS].forEach((what, n) => showFigure(cells[n], usage[what]));
    showFigure(cells[cells.length - 1], usage.waited_ms, '', duration);
  });
}

async function refreshUsage() {
  const name = postList.agent;
  const {json} = await read({part: 'agents', agent: name});
  if (json && postList?.agent === name) showUsage(json.agents[0] ?? idleAgent(name));
}

/** The figures come later, into cells that are there from the start. */
function openUsage(name) {
  const headings = [...byId('usage').querySelectorAll('thead th')].slice(1).map(cell => cell.textContent);
  byId('usage-name').replaceChildren(revealed('bdi', '', name));
  ['usage-tags', 'usage-muted', 'usage-taken', 'usage-mute'].forEach(id => byId(id).replaceChildren());
  byId('usage-rows').replaceChildren(...['Last hour', 'Last day'].map(period =>
      box('tr', '', text('th', '', period), ...headings.map(figureCell))));
  return refreshUsage();
}

['agent-filter', 'order', 'period'].forEach(id => byId(id).addEventListener('input', sortAgents));
onPress(byId('agent-previous'), () => turnAgentPage(agentTable.page - 1));
onPress(byId('agent-next'), () => turnAgentPage(agentTable.page + 1));
