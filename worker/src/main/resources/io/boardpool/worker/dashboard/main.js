// Asks the worker once a second, and says so when it cannot.

const REFRESH_MS = 1000;

let shown = null;
let shownAt = '';

/** A view is one board's, or the list of all. */
function show(view) {
  const {boards, status, config_problem} = view;
  shown = view;
  // A board's summary may be seconds old, so the list never sets the clock back.
  const times = (boards ?? [status]).map(board => Date.parse(board.as_of)).filter(Boolean);
  if (times.length) setClock(Math.max(...times, boards && shownAt ? redisNowMs() : 0));
  if (times.length) shownAt = new Date(Math.max(...times)).toISOString();
  document.title = `${view.in_review ? `(${view.in_review}) ` : ''}boardpool ${status?.name ?? ''}`;
  byId('overview').hidden = !boards;
  byId('detail').hidden = byId('switches').hidden = !status;
  byId('all').hidden = !view.one_of_several;
  setText(byId('name'), status?.name ?? '');
  setText(byId('board'), status?.board ?? '');
  if (boards) showBoards(boards);
  else [showPauseButtons, showTabs].forEach(panel => panel(view));
  // Not above a list, which it would push down.
  byId('config').hidden = !config_problem || Boolean(status && tab.name !== 'activity');
  setText(byId('config'), config_problem ?? '');
  tick();
}

function showConnection(problem) {
  const since = shownAt ? ` The page shows how things stood at ${shownAt.slice(11, 19)} UTC.` : '';
  const paused = shown?.status?.holds.some(hold => hold.kind === 'paused');
  setText(byId('outage'), problem ? `${problem} This page keeps trying.${since}` : '');
  byId('outage').hidden = !problem;
  if (problem && location.search) byId('all').hidden = false;
  setText(byId('link'), problem ? 'Not live' : 'Live');
  byId('link').className = problem ? 'bad' : 'good';
  byId('paused').classList.toggle('unseen', !paused);
  document.body.classList.toggle('stale', Boolean(problem));
}

async function refresh() {
  try {
    if (isSigningIn() || (document.hidden && shown)) return;
    const sent = token;
    const {status, json: view, problem} = await read();
    const kind = view ? await viewerOf(view) : '';
    if (sent !== token) return;
    const isRefused = status === 401 || (sent && (status === 403 || kind === 'anonymous'));
    if (isRefused || kind === 'no_token') keepToken('');
    if (isRefused || view) showViewer(kind);
    if (isRefused) {
      return askForToken(sent ? 'The pool does not take the token that this tab had. Sign in again.' : '');
    }
    const first = !shown;
    if (view) show(view);
    if (first && view?.boards) byId('filter').focus();
    showConnection(problem);
  } catch (bug) {
    showConnection('The worker’s answer makes no sense to this page. Reload it.');
    throw bug;
  } finally {
    setTimeout(refresh, isSigningIn() ? REFRESH_MS / 10 : REFRESH_MS);
  }
}

// The timers stop during an outage: a hold that seems to run out may have been extended.
setInterval(() => document.body.classList.contains('stale') || tick(), 250);
recallToken();
refresh();
