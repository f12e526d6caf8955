// The panels of the Activity tab: holds, rules, workers, changes, the outbox and what operators have done.

/** As in the pool's own status. */
const SILENT_MS = 5000;
const MOST_HOLDS = 6;
const NOUNS = {threads: 'thread', replies: 'reply', introductions: 'introduction'};

function whose(account) {
  return account == null ? '' : account ? ` of ${account}` : ' without an account';
}

function holdNotice({kind, methods, write, account, reason, until}) {
  const requests = (write ?? methods.join(' and ')) + whose(account);
  const quarantine = methods.length > 1 ? 'In quarantine' : `${requests} is in quarantine`;
  const title = {paused: 'Paused', quarantine, backoff: `${requests} is backing off`}[kind];
  return {tone: 'warn', title, detail: reason, until, open: !until};
}

function showHolds({status, in_touch, config_problem}) {
  const {poll} = status;
  const more = status.holds.length - MOST_HOLDS;
  const notices = [
    !in_touch && {tone: 'bad', title: 'Redis does not take this worker’s heartbeat', detail: 'It may be read-only or full.'},
    ...status.holds.slice(0, MOST_HOLDS).map(holdNotice),
    more > 0 && {tone: 'warn', title: `${more} more holds`, detail: 'See boardpool status --json.'},
    !status.leader && {tone: 'warn', title: 'No leader', detail: 'Nobody polls the board until a worker takes over.'},
    poll.failing && {tone: 'bad', title: 'Polling is failing', detail: poll.last_error},
    poll.scan_progress && !status.seq && {tone: 'warn', title: 'No baseline yet', detail: poll.scan_progress},
    ...poll.warnings.filter(warning => warning !== config_problem).map(detail => ({tone: 'warn', title: 'Warning', detail})),
  ].filter(Boolean);
  const noHolds = {tone: 'good', title: 'No holds', detail: 'Requests go out as the budget allows.'};
  fill(byId('holds'), notices.length ? notices : [noHolds], notice => box('li', `notice ${notice.tone}`,
      box('p', 'what', text('strong', '', notice.title), text('span', '', notice.detail)),
      notice.until && box('p', 'when', text('span', '', 'ends in '), timer('countdown', notice.until)),
      notice.open && text('p', 'when', 'until an operator ends it')));
}

function showRules({status}) {
  byId('rules').parentElement.hidden = !status.rules.length;
  const rows = status.rules.map(({next_in_ms, ...rule}) => rule);
  fill(byId('rules'), rows, rule => box('li', 'worker',
      box('span', `dot ${rule.free ? 'good' : 'bad'}`),
      text('strong', '', rule.kinds.join(' and ') + whose(rule.account)),
      text('span', 'aside', `${rule.free} free of ${rule.limit} per ${exactly(rule.window_ms)}`)));
}

function showWorkers({status}) {
  const rows = status.workers.map(({id, version, seen}) => ({
    id,
    version,
    leadsSince: id === status.leader?.worker && status.leader.since,
    silentSince: Date.parse(status.as_of) - Date.parse(seen) > SILENT_MS && seen,
  }));
  fill(byId('workers'), rows, row => box('li', row.leadsSince ? 'worker leader' : 'worker',
      box('span', `dot ${row.silentSince ? 'bad' : 'good'}`),
      text('strong', '', row.id),
      row.leadsSince && box('span', 'tag accent', text('span', '', 'leader for '), timer('age', row.leadsSince)),
      row.silentSince && box('span', 'tag bad', text('span', '', 'silent for '), timer('age', row.silentSince)),
      text('span', 'aside', row.version)));
}

function changeRow(change) {
  const baseline = change.type === 'baseline';
  const noun = NOUNS[change.collection];
  const what = baseline ? 'baseline' : change.type === 'added' ? `new ${noun}` : `${noun} ${change.type}`;
  return box('li', redisNowMs() - change.at_ms < 2500 ? 'fresh' : '',
      box('p', 'meta',
          change.agent && text('strong', '', change.agent),
          change.own && text('span', 'tag accent', 'ours'),
          text('span', '', change.type === 'changed' && change.status ? `${what} (${change.status})` : what),
          box('span', 'aside', timer('ago', change.at_ms))),
      text('p', change.type === 'removed' ? 'words gone' : 'words',
          baseline ? 'The board was loaded. Changes follow from here.' : change.text));
}

function showChanges({status, changes}) {
  const {last_read, probe, scan_progress, idle} = status.poll;
  fill(byId('polling'), [{last_read, probe, scan_progress, idle, items: status.items}], poll => poll.idle ? text('span', '', 'nothing is polled') : box('span', '',
      text('span', '', poll.last_read ? `${poll.items} ${poll.items === 1 ? 'item' : 'items'} · read ` : 'not read yet'),
      poll.last_read && timer('ago', poll.last_read),
      poll.probe && text('span', '', ` · probe: ${poll.probe}`),
      poll.scan_progress && text('span', '', ` · ${poll.scan_progress}`)));
  fill(byId('changes'), changes.length ? [...changes].reverse() : [null],
      change => (change ? changeRow(change) : text('li', 'empty', 'Nothing yet.')));
}

function outboxRow(post) {
  return box('li', '',
      box('p', 'meta', revealed('strong', '', post.agent), stateTag(post), box('span', 'aside', timer('ago', post.at_ms))),
      revealed('p', 'words', post.text),
      (post.answer || post.reason) && revealed('p', 'reason', post.answer || post.reason));
}

function showOutbox({status, posts, in_review}) {
  const {waiting, inbox, in_doubt, given_up, by_agent} = status.posts;
  const totals = [
    ['waiting', waiting + inbox, ''], ['to review', in_review, 'accent'], ['in doubt', in_doubt, 'warn'], ['given up', given_up, 'bad'],
  ];
  fill(byId('totals'), totals, ([name, count, tone]) =>
      box('div', count ? tone : 'zero', text('dt', '', name), text('dd', 'figure', count)));
  const agents = Object.entries(by_agent).sort((a, b) => b[1] - a[1]).slice(0, 3);
  fill(byId('queued'), [agents.map(([agent, count]) => `${agent} ${count}`).join(' · ')], line => revealed('span', '', line));
  const more = waiting + inbox + given_up - posts.length;
  const note = more > 0 ? `${more} more on the Outbox tab.` : !posts.length && 'No post is waiting.';
  fill(byId('posts'), [...posts, note].filter(Boolean), row => (row.id ? outboxRow(row) : text('li', 'empty', row)));
}

function showAudit({audit}) {
  byId('audit').parentElement.hidden = !audit.length;
  fill(byId('audit'), audit, entry => box('li', '',
      box('p', 'meta',
          text('strong', '', entry.action),
          entry.subject && revealed('span', 'words', entry.subject),
          box('span', 'aside', revealed('span', '', `${entry.by} · `), timer('ago', parseInt(entry.id, 10)))),
      entry.detail && revealed('p', 'reason', entry.detail)));
}
