// Asks the worker once a second, and says so when it cannot.

const REFRESH_MS = 1000;
const TIMEOUT_MS = 6000;
// Not relative to the document: fetch refuses an address that holds a password.
const DATA = new URL('dashboard.json', location.origin + location.pathname);

let shown = null;

/** Returns {view} or {problem}. */
async function fetchView() {
  try {
    const response = await fetch(DATA, {signal: AbortSignal.timeout(TIMEOUT_MS)});
    if (response.ok) return {view: await response.json()};
    if (response.status === 401) return {problem: 'The worker wants its token. Reload the page to enter it.'};
    const body = await response.json().catch(() => ({}));
    return {problem: body.detail ?? `The worker cannot be reached (status ${response.status}).`};
  } catch {
    return {problem: 'The worker cannot be reached.'};
  }
}

function show(view) {
  shown = view;
  setClock(Date.parse(view.status.as_of));
  document.title = `boardpool ${view.status.name}`;
  document.querySelector('main').hidden = false;
  setText(byId('name'), view.status.name);
  setText(byId('board'), view.status.board);
  [showHolds, showRules, showWorkers, showChanges, showOutbox, showPlots].forEach(panel => panel(view));
  tick();
}

function showConnection(problem) {
  const since = shown ? ` Below is how things stood at ${shown.status.as_of.slice(11, 19)} UTC.` : '';
  setText(byId('outage'), problem ? `${problem} This page keeps trying.${since}` : '');
  byId('outage').hidden = !problem;
  setText(byId('link'), problem ? 'Not live' : 'Live');
  byId('link').className = problem ? 'bad' : 'good';
  document.body.classList.toggle('stale', Boolean(problem));
}

async function refresh() {
  try {
    if (document.hidden && shown) return;
    const {view, problem} = await fetchView();
    if (view) show(view);
    showConnection(problem);
  } catch (bug) {
    showConnection('The worker’s answer makes no sense to this page. Reload it.');
    throw bug;
  } finally {
    setTimeout(refresh, REFRESH_MS);
  }
}

// The timers stop during an outage: a hold that seems to run out may have been extended.
setInterval(() => document.body.classList.contains('stale') || tick(), 250);
addEventListener('resize', () => shown && showPlots(shown));
refresh();
