// A board's tabs. The address names the one on show: #review, #failed, #outbox, #agents, #agent=NAME, or none for Activity.

const POSTS_REFRESH_MS = 2000;
const AGENTS_REFRESH_MS = 5000;

/** The tab on show: {name, everyMs, refresh, dueAt}. Null until a board has been read. */
let tab = null;

function showActivity(view) {
  [showHolds, showRules, showWorkers, showChanges, showOutbox, showAudit, showPlots].forEach(panel => panel(view));
}

function openTab() {
  const place = new URLSearchParams(location.hash.slice(1));
  const agent = place.get('agent') ?? '';
  const name = agent ? 'agents' : [...Object.keys(LISTS), 'agents'].find(each => place.has(each)) ?? 'activity';
  const list = agent ? 'outbox' : LISTS[name] && name;
  document.querySelectorAll('dialog').forEach(dialog => dialog.close());
  clearOutcome();
  postList = agentTable = null;
  byId('activity').hidden = name !== 'activity';
  byId('agents').hidden = name !== 'agents' || Boolean(agent);
  byId('usage').hidden = !agent;
  byId('list').hidden = !list;
  for (const each of byId('tabs').children) each.ariaCurrent = each.hash === `#${name}` ? 'page' : null;

  const follow = (everyMs, refresh) => (tab = {name, everyMs, refresh, dueAt: performance.now() + everyMs});
  if (agent) {
    openPosts(list, agent);
    openUsage(agent);
    follow(POSTS_REFRESH_MS, () => Promise.all([refreshPosts(), refreshUsage()]));
    byId('usage-name').focus();
  } else if (list) {
    openPosts(list, '');
    follow(POSTS_REFRESH_MS, refreshPosts);
  } else if (name === 'agents') {
    openAgents();
    follow(AGENTS_REFRESH_MS, refreshAgents);
  } else {
    showActivity(shown);
    follow(Infinity, () => {});
  }
  tick();
}

/** The next refresh falls due only once this one has ended. */
async function refreshTab() {
  const refreshed = tab;
  refreshed.dueAt = Infinity;
  await refreshed.refresh();
  refreshed.dueAt = performance.now() + refreshed.everyMs;
}

function showTabs(view) {
  const {waiting, inbox, given_up} = view.status.posts;
  const counts = [['review', view.in_review, 'accent'], ['failed', given_up, 'bad'], ['outbox', waiting + inbox + given_up, '']];
  for (const [name, count, tone] of counts) showFigure(byId(`${name}-count`), count, tone);
  if (!tab) openTab();
  else if (tab.name === 'activity') showActivity(view);
  else if (performance.now() >= tab.dueAt) refreshTab();
}

addEventListener('hashchange', () => shown?.status && openTab());
addEventListener('resize', () => shown?.status && tab?.name === 'activity' && showPlots(shown));
