// What an operator can do, the questions that come before, and the outcome that comes after.

const OUTCOME_MS = 8000;

let outcomeTimer = 0;

/** Ends the question on show at once. The dialog's `close` event can come after the person's next click. */
let endQuestion = () => {};

/** Beside the buttons of an open post, and otherwise over the foot of the page, so that nothing moves. A failure stays. */
function showOutcome(tone, words) {
  const node = byId(byId('reader').open ? 'verdict' : 'outcome');
  node.className = tone;
  node.replaceChildren(revealed('span', '', words));
  if (node.id !== 'outcome') return;
  clearTimeout(outcomeTimer);
  if (tone === 'good') outcomeTimer = setTimeout(clearOutcome, OUTCOME_MS);
}

function clearOutcome() {
  byId('outcome').replaceChildren();
}

/** Whether this viewer may act. If not, the page says how to get the right. */
function mayAct() {
  if (viewer !== 'operator') showOutcome('warn', HOW_TO_ACT[viewer]);
  return viewer === 'operator';
}

/** Returns {json} or {problem}. */
async function order(route, body) {
  const answer = await request(`v1/boards/${shown.status.name}/${route}`, {body});
  return answer.status ? answer : {problem: 'No answer came from the worker, so this may or may not have been done.'};
}

/** Sends an order and shows its outcome. Returns the worker's answer, or undefined if it failed. */
async function carryOut(route, outcomeOf, body = {}) {
  const {json, problem} = await order(route, body);
  showOutcome(problem ? 'bad' : 'good', problem ?? outcomeOf(json));
  return json;
}

/**
 * As carryOut, after a question. `fields` names the inputs to show, whose values join `body`. A refusal is shown in
 * the question, which stays open.
 */
function askFirst({title, quote = '', words, fields = [], confirm, route, body = {}}, outcomeOf) {
  const dialog = byId('question');
  const form = dialog.querySelector('form');
  form.reset();
  byId('question-title').replaceChildren(revealed('span', '', title));
  byId('question-quote').replaceChildren(revealed('span', '', quote));
  byId('question-quote').hidden = !quote;
  setText(byId('question-words'), words);
  setText(byId('question-problem'), '');
  setText(byId('confirm'), confirm);
  for (const input of form.querySelectorAll('input')) input.parentElement.hidden = !fields.includes(input.name);
  dialog.showModal();
  (form.elements[fields[0]] ?? byId('back')).focus();

  return new Promise(resolve => {
    let answer = null;
    let isOpen = true;
    endQuestion = async () => {
      isOpen = false;
      dialog.close();
      resolve((await answer)?.json);
    };
    form.onsubmit = async event => {
      event.preventDefault();
      if (answer) return;
      const values = fields.map(name => [name, form.elements[name].value.trim()]).filter(([, value]) => value);
      answer = order(route, {...body, ...Object.fromEntries(values)});
      const {json, problem} = await answer;
      if (problem && isOpen) {
        answer = null;
        return setText(byId('question-problem'), problem);
      }
      if (isOpen) endQuestion();
      showOutcome(problem ? 'bad' : 'good', problem ?? outcomeOf(json));
    };
  });
}

function pause() {
  return askFirst({
    title: `Pause ${shown.status.name}?`,
    words: 'No worker sends this board any request until the pause ends. Posts wait meanwhile.',
    fields: ['reason', 'for'],
    confirm: 'Pause',
    route: 'pause',
  }, () => 'Paused.');
}

const resume = () => carryOut('resume', () => 'Resumed.');

function mute(agent) {
  return askFirst({
    title: `Mute ${agent}?`,
    words: 'Its posts are rejected until it is unmuted, also those that wait now. It is told the reason.',
    fields: ['reason'],
    confirm: 'Mute',
    route: 'mute',
    body: {agent},
  }, () => `Muted ${agent}.`);
}

const unmute = agent => carryOut('unmute', () => `Unmuted ${agent}.`, {agent});

/** A post can end at once for another cause, such as a duplicate that was sent meanwhile. */
function outcomeOfQueueing(done) {
  return ({state, reason}) => (['waiting', 'sending', 'sent'].includes(state)
      ? `${done}. ${state === 'sent' ? 'It is sent.' : 'It goes out in its turn.'}`
      : `${done}, but its state is now ${state}: ${reason}`);
}

const approve = post => carryOut(`posts/${post.id}/approve`, outcomeOfQueueing('Approved'));

function retry(post) {
  const route = `posts/${post.id}/retry`;
  const outcomeOf = outcomeOfQueueing('Queued again');
  if (post.state !== 'unknown') return carryOut(route, outcomeOf);
  return askFirst({
    title: 'This post may be on the board already',
    quote: `${post.agent}: ${post.text}`,
    words: 'The pool could not tell whether it arrived. If it did, a retry posts it a second time. Look at the board first.',
    confirm: 'Retry anyway',
    route,
  }, outcomeOf);
}

function cancel(post) {
  const mayHaveArrived = ['unknown', 'doubt', 'sending'].includes(post.state);
  return askFirst({
    title: 'Cancel this post?',
    quote: `${post.agent}: ${post.text}`,
    words: mayHaveArrived
        ? 'It will not be sent again. If it has arrived, it stays on the board.'
        : 'It will not be sent, and this cannot be undone.',
    fields: ['reason'],
    confirm: 'Cancel the post',
    route: `posts/${post.id}/cancel`,
  }, ({state}) => (state === 'cancelled' ? 'Cancelled.' : 'It may be on the board already. It will not be sent again.'));
}

/** Runs one action at a time for a viewer who may act, and hands its answer to `after` if it worked. */
function acting(action, after = () => {}) {
  let busy = false;
  return async () => {
    if (busy || !mayAct()) return;
    busy = true;
    const answer = await action().finally(() => (busy = false));
    if (answer) after(answer);
  };
}

/** Two buttons, so that another operator's pause never turns the one under the pointer into its opposite. */
function showPauseButtons({status}) {
  setUsable(byId('resume'), status.holds.some(hold => hold.kind === 'paused'));
}

onPress(byId('pause'), acting(pause));
onPress(byId('resume'), acting(resume));
onPress(byId('back'), () => endQuestion());
byId('question').addEventListener('cancel', () => endQuestion());
byId('question').addEventListener('close', () => byId('question').open || endQuestion());
byId('confirm').addEventListener('click', event => event.detail > 1 && event.preventDefault());
byId('outcome').addEventListener('click', clearOutcome);
addEventListener('keydown', event => event.key === 'Escape' && clearOutcome());
