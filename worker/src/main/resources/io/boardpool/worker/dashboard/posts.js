// The lists of posts. A row keeps its place and its size until the person asks for another list: a refresh only adds
// rows at the end, and changes the tags of those that are there.

const MOST_ROWS = 200;
const POST_TONES = {review: 'accent', sending: 'good', sent: 'good', doubt: 'warn', failed: 'bad', unknown: 'bad'};
const STATE_WORDS = {review: 'to review', doubt: 'in doubt', gone: 'left the list'};
const LISTS = {
  review: {title: 'Waiting for review', order: 'the first to expire on top', empty: 'No post waits for review.'},
  failed: {title: 'Failed and unknown', order: 'oldest first', empty: 'No post has failed.'},
  outbox: {title: 'Waiting and failed posts', order: 'oldest first', empty: 'No post waits, and none has failed.'},
};

/** The list on show: {name, agent, cursors, next, rows}. `cursors` has the start of each page up to this one. */
let postList = null;

const stateOf = post => (post.state === 'waiting' && post.review === 'pending' ? 'review' : post.state);
const hasGivenUp = post => POST_TONES[post.state] === 'bad';
const agentLink = agent => link('who', `#${new URLSearchParams({agent})}`, revealed('span', '', agent));

function stateTag(post) {
  const state = stateOf(post);
  return text('span', `tag state ${POST_TONES[state] ?? ''}`, STATE_WORDS[state] ?? state);
}

/** Why a post stands where it does: the pool's reason, the board's own words, and what to do. */
function explanation(post) {
  const line = (label, className, words) => words && box('div', '', text('dt', '', label), revealed('dd', className, words));
  return (post.reason || post.advice) && box('dl', 'why',
      line('Why', '', post.reason), line('Board', 'answer', post.answer), line('Next', '', post.advice));
}

/** The buttons for a post as it was drawn. Only one that is shown whole can be approved. */
function postActions(post, isWhole, after) {
  const isOpen = hasGivenUp(post) || ['waiting', 'sending', 'doubt'].includes(post.state);
  return [
    isWhole && stateOf(post) === 'review' && button('act primary approve', 'Approve', acting(() => approve(post), after)),
    hasGivenUp(post) && button('act retry', 'Retry', acting(() => retry(post), after)),
    isOpen && button('act cancel', 'Cancel post', acting(() => cancel(post), after)),
  ].filter(Boolean);
}

function postRow(post) {
  const label = stateOf(post) === 'review' ? 'Review' : 'Read';
  const row = box('li', 'entry',
      box('p', 'line',
          stateTag(post),
          post.agent && agentLink(post.agent),
          post.priority !== 'normal' && text('span', `tag ${post.priority === 'urgent' ? 'warn' : ''}`, post.priority),
          box('span', 'aside', timer('ago', post.at_ms))),
      revealed('p', 'words', post.text),
      stateOf(post) !== 'review' && explanation(post),
      box('p', 'buttons', button('read', label, () => openReader(post.id)), ...postActions(post, false, noteAction)));
  row.dataset.id = post.id;
  row.dataset.drawn = row.dataset.state = stateOf(post);
  row.role = 'group';
  row.ariaLabel = `Post ${post.id}`;
  return row;
}

/** A row's buttons were chosen for the state that it was drawn in, and work only in that. */
function showState(row, post) {
  if (row.dataset.state === stateOf(post)) return;
  row.dataset.state = stateOf(post);
  const isAsDrawn = row.dataset.state === row.dataset.drawn && !row.dataset.acted;
  row.querySelector('.state').replaceWith(stateTag(post));
  row.classList.toggle('changed', !isAsDrawn);
  row.querySelectorAll('.act').forEach(node => setUsable(node, isAsDrawn));
}

/** Takes the worker's answer to an action on a post. */
function noteAction(post) {
  const row = postList?.rows.get(post.id);
  if (!row) return;
  row.dataset.acted = 'yes';
  showState(row, post);
}

function mergePosts(list, {posts, total, next}) {
  const present = new Map(posts.map(post => [post.id, post]));
  for (const [id, row] of list.rows) {
    // A full page may only have pushed the post onto the next one.
    const hasLeft = !present.has(id) && (!next || list.name !== 'review');
    if (present.has(id)) showState(row, present.get(id));
    else if (hasLeft && !row.dataset.acted) showState(row, {state: 'gone'});
  }
  const added = posts.filter(post => !list.rows.has(post.id));
  const fits = list.rows.size + added.length <= MOST_ROWS;
  if (fits) {
    added.forEach(post => list.rows.set(post.id, byId('entries').appendChild(postRow(post))));
    list.next = next;
  }
  const {order, empty} = LISTS[list.name];
  setText(byId('list-count'), fits ? `${counted(total, 'post')}, ${order}` : `${counted(total, 'post')}. Reload for more.`);
  setText(byId('list-note'), list.rows.size ? '' : list.cursors.length > 1 ? 'This page is empty now.' : empty);
  setUsable(byId('next'), Boolean(list.next));
  tick();
}

async function refreshPosts() {
  const list = postList;
  const {json, problem} = await read({part: list.name, agent: list.agent, after: list.cursors.at(-1)});
  if (list !== postList) return;
  if (json) mergePosts(list, json);
  else if (!list.rows.size) setText(byId('list-note'), problem);
}

/** Starts a list anew. Only a person's own click or key leads here. */
function openPosts(name, agent, cursors = ['']) {
  postList = {name, agent, cursors, next: '', rows: new Map()};
  setText(byId('list-title'), LISTS[name].title);
  setText(byId('list-count'), '');
  setText(byId('list-note'), 'Loading…');
  setText(byId('page-number'), `Page ${cursors.length}`);
  byId('entries').replaceChildren();
  setUsable(byId('previous'), cursors.length > 1);
  setUsable(byId('next'), false);
  return refreshPosts();
}

const turnPage = cursors => openPosts(postList.name, postList.agent, cursors);

onPress(byId('reload'), () => turnPage(postList.cursors));
onPress(byId('previous'), () => turnPage(postList.cursors.slice(0, -1)));
onPress(byId('next'), () => turnPage([...postList.cursors, postList.next]));
