// Asks the worker once a second, and says so when it cannot.

const EVERY_MS = 1000;
const PATIENCE_MS = 6000;
// Not relative to the document: fetch refuses an address that holds a password.
const DATA = new URL('dashboard.json', location.origin + location.pathname);

let shown = null;

/** Returns {view} or {trouble}. */
async function ask() {
  try {
    const response = await fetch(DATA, {signal: AbortSignal.timeout(PATIENCE_MS)});
    if (response.ok) return {view: await response.json()};
    if (response.status === 401) return {trouble: 'The worker wants its token. Reload the page to enter it.'};
    const problem = await response.json().catch(() => ({}));
    return {trouble: problem.detail ?? `The worker cannot be reached (status ${response.status}).`};
  } catch {
    return {trouble: 'The worker cannot be reached.'};
  }
}

function show(view) {
  shown = view;
  setClock(Date.parse(view.status.as_of));
  document.title = `boardpool ${view.status.name}`;
  document.querySelector('main').hidden = false;
  setText(byId('name'), view.status.name);
  setText(byId('board'), view.status.board);
  [showHolds, showWorkers, showChanges, showOutbox, showPlots].forEach(panel => panel(view));
  tick();
}

function showLink(trouble) {
  const since = shown ? ` Below is how things stood at ${shown.status.as_of.slice(11, 19)} UTC.` : '';
  setText(byId('outage'), trouble ? `${trouble} This page keeps trying.${since}` : '');
  byId('outage').hidden = !trouble;
  setText(byId('link'), trouble ? 'Not live' : 'Live');
  byId('link').className = trouble ? 'bad' : 'good';
  document.body.classList.toggle('stale', Boolean(trouble));
}

async function refresh() {
  try {
    if (document.hidden && shown) return;
    const {view, trouble} = await ask();
    if (view) show(view);
    showLink(trouble);
  } catch (bug) {
    showLink('The worker’s answer makes no sense to this page. Reload it.');
    throw bug;
  } finally {
    setTimeout(refresh, EVERY_MS);
  }
}

// The timers stop during an outage: a hold that seems to run out may have been extended.
setInterval(() => document.body.classList.contains('stale') || tick(), 250);
addEventListener('resize', () => shown && showPlots(shown));
refresh();
