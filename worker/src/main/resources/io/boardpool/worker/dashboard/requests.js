// Requests to the worker, and the token that goes with them.

const TIMEOUT_MS = 6000;
// Not relative to the document: fetch refuses an address that holds a password.
const HOME = location.origin + location.pathname;
const TOKEN_KEY = `boardpool token ${location.pathname}`;

let token = '';

/** Keeps the token for this tab. A browser that forbids storage keeps it until the page is left. */
function keepToken(value) {
  token = value;
  try {
    if (value) sessionStorage.setItem(TOKEN_KEY, value);
    else sessionStorage.removeItem(TOKEN_KEY);
  } catch {
    // See above.
  }
}

/** A bookmark may hold the token as its password, which a browser sends only when it is asked for Basic credentials. */
function recallToken() {
  try {
    keepToken(decodeURIComponent(new URL(document.URL).password) || (sessionStorage.getItem(TOKEN_KEY) ?? ''));
  } catch {
    // Storage is forbidden, or the password is malformed. The form asks for the token.
  }
}

/** Returns {status, json} or {status, problem}. The status is 0 if no answer came. */
async function request(path, {body, withToken = token} = {}) {
  try {
    const response = await fetch(new URL(path, HOME), {
      method: body ? 'POST' : 'GET',
      headers: {...(withToken && {'X-Pool-Token': withToken}), ...(body && {'Content-Type': 'application/json'})},
      body: body && JSON.stringify(body),
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const {status} = response;
    if (response.ok) return {status, json: status === 204 ? {} : await response.json()};
    const refusal = await response.json().catch(() => ({}));
    return {status, problem: refusal.detail ?? `The worker cannot be reached (status ${status}).`};
  } catch {
    return {status: 0, problem: 'The worker cannot be reached.'};
  }
}

/** Reads a part of the page's data. Without a query, that is the board's activity or the list of boards. */
function read(query = {}, options = {}) {
  const board = new URLSearchParams(location.search).get('board');
  const search = String(new URLSearchParams({...(board && {board}), ...query}));
  return request(`dashboard.json${search && `?${search}`}`, options);
}
