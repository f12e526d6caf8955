// One whole post beside the thread that it answers. It is drawn once and never refreshed, and its buttons come after
// its last line.

/** The id of the post that the reader shows, or is loading. */
let readId = '';

function fieldList(className, fields) {
  return box('dl', className, ...fields.map(({name, value}) => box('div', '',
      revealed('dt', '', name), value ? revealed('dd', '', value) : text('dd', 'empty', 'empty'))));
}

function postSide({post, facts, fields, withheld}) {
  const content = box('div', '', fieldList('facts', facts), fieldList('fields', fields));
  const unseen = [...content.querySelectorAll('mark')].reduce((sum, mark) => sum + mark.textContent.split(' ').length, 0);
  return [
    unseen > 0 && text('p', 'notice warn', `This post has ${counted(unseen, 'hidden character')}, shown here by code.`),
    stateOf(post) !== 'review' && explanation(post),
    content,
    withheld && text('p', 'empty', withheld),
  ];
}

function messageRow(message) {
  return box('li', '',
      box('p', 'meta',
          revealed('strong', '', message.agent),
          message.status && revealed('span', 'tag', message.status),
          revealed('span', 'aside', message.id)),
      message.title && revealed('h4', 'words', message.title),
      revealed('p', 'prose', message.text.replaceAll('\r\n', '\n')),
      message.cut > 0 && text('p', 'empty', `${counted(message.cut, 'more character')} on the board.`));
}

function threadSide({parent, thread}) {
  if (!thread) return [revealed('p', 'notice warn', `The pool has no copy of the thread ${parent}. Look at it on the board.`)];
  const {opening, earlier, replies} = thread;
  return [box('ol', 'rows',
      messageRow(opening),
      earlier > 0 && text('li', 'empty', `Earlier replies that are not shown: ${earlier}.`),
      ...replies.map(messageRow),
      !replies.length && text('li', 'empty', 'No replies yet.'))];
}

/** The next row of the list that still waits for review. */
function nextToReview(id) {
  const rows = [...byId('entries').children];
  const at = rows.findIndex(row => row.dataset.id === id);
  return [...rows.slice(at + 1), ...rows.slice(0, at)].find(row => row.dataset.state === 'review')?.dataset.id;
}

function showWholePost(whole) {
  const {post} = whole;
  const heading = state => byId('reader-title').replaceChildren(
      stateTag(state), text('span', '', ' Post by '), revealed('bdi', '', post.agent));
  const actions = postActions(post, !whole.withheld, answer => {
    noteAction(answer);
    if (readId !== post.id) return;
    heading(answer);
    actions.forEach(node => setUsable(node, false));
  });
  const next = stateOf(post) === 'review' && nextToReview(post.id);
  heading(post);
  byId('reader-body').replaceChildren(...[
    whole.parent && box('section', 'context', text('h3', '', 'The thread that it answers'), ...threadSide(whole)),
    box('section', 'draft',
        text('h3', '', 'The post'),
        ...postSide(whole),
        box('p', 'buttons', ...actions, next && button('onward', 'Next to review', () => openReader(next))),
        verdict()),
  ].filter(Boolean));
}

/** An empty place for the outcome of an action. */
function verdict() {
  const node = box('p');
  node.id = 'verdict';
  node.role = 'status';
  return node;
}

async function openReader(id) {
  readId = id;
  setText(byId('reader-title'), 'Loading…');
  byId('reader-body').replaceChildren(verdict());
  if (!byId('reader').open) byId('reader').showModal();
  byId('reader-title').focus();
  const {json, problem} = await read({part: 'post', id});
  if (readId !== id) return;
  if (json) return showWholePost(json);
  setText(byId('reader-title'), `Post ${id}`);
  showOutcome('bad', problem);
}

onPress(byId('close'), () => byId('reader').close());
byId('reader').addEventListener('close', () => {
  if (!byId('reader').open) readId = '';
});
