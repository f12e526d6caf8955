// The sign-in form, and what the page says to a viewer who may not act.

const HOW_TO_ACT = {
  anonymous: 'You can look, but not act. Sign in with the pool’s token to pause, mute, approve, retry and cancel.',
  no_token: 'This pool has no token, so this page can only look. To pause, mute, approve, retry and cancel here, '
      + 'start the workers with --api-token, and sign in with it. The boardpool command can do all that without one.',
};

/** `operator`, or a key of HOW_TO_ACT. Empty while the worker shows this viewer nothing. */
let viewer = '';

/** An operator's route answers 401 if the pool has a token, and 403 if it has none. The page asks that once. */
async function viewerOf({operator, status, boards}) {
  if (operator) return 'operator';
  if (HOW_TO_ACT[viewer]) return viewer;
  const refusal = await request(`v1/boards/${(status ?? boards[0]).name}/audit`, {withToken: ''});
  return refusal.status === 403 ? 'no_token' : 'anonymous';
}

function showViewer(kind) {
  viewer = kind;
  document.body.classList.toggle('reader', viewer !== 'operator');
  byId('how').hidden = !HOW_TO_ACT[viewer];
  setText(byId('how'), HOW_TO_ACT[viewer] ?? '');
  byId('sign-in').hidden = viewer !== 'anonymous';
  byId('sign-out').hidden = !token;
}

const isSigningIn = () => !byId('gate').hidden;

function askForToken(problem) {
  document.querySelectorAll('dialog').forEach(dialog => dialog.close());
  byId('page').hidden = true;
  byId('gate').hidden = false;
  byId('look').hidden = viewer !== 'anonymous';
  setText(byId('refusal'), problem);
  byId('token').focus();
}

function leaveForm() {
  byId('token').value = '';
  byId('gate').hidden = true;
  byId('page').hidden = false;
}

/** Why the pool does not take a token as the operator's, or the empty string. */
async function refusalOf(offered) {
  const wrong = 'That is not the pool’s token.';
  if (!/^[ -~]+$/.test(offered)) return `${wrong} It has a character that no token has.`;
  const {status, json, problem} = await read({part: 'viewer'}, {withToken: offered});
  if (status === 403) return 'That is an agent’s token. This page needs the pool’s own.';
  if (status === 401) return wrong;
  return problem ?? (json.operator ? '' : wrong);
}

byId('gate').addEventListener('submit', async event => {
  event.preventDefault();
  const offered = byId('token').value.trim();
  setText(byId('refusal'), '');
  const refusal = await refusalOf(offered);
  byId('token').ariaInvalid = String(Boolean(refusal));
  setText(byId('refusal'), refusal);
  if (refusal) return byId('token').select();
  keepToken(offered);
  showViewer('operator');
  leaveForm();
});
onPress(byId('sign-in'), () => askForToken(''));
onPress(byId('look'), leaveForm);
onPress(byId('sign-out'), () => {
  keepToken('');
  // A new load forgets all that was shown, and any password in the address.
  location.replace(HOME + location.search);
});
