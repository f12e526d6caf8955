// Time on Redis's clock: the last answer's time, plus what a monotonic timer has counted since.

let redisAheadMs = 0;

function setClock(redisMs) {
  redisAheadMs = redisMs - performance.now();
}

const redisNowMs = () => performance.now() + redisAheadMs;

/** The two largest units, as in "1m 05s". */
function duration(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = n => String(Math.floor(n)).padStart(2, '0');
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${two(seconds % 60)}s`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)}h ${two(seconds / 60 % 60)}m`;
  return `${Math.floor(seconds / 86400)}d ${Math.floor(seconds / 3600 % 24)}h`;
}

/** A length that was configured, and so is shown without rounding. */
const exactly = ms => (ms % 3600000 === 0 ? `${ms / 3600000}h` : ms > 60000 && ms % 60000 === 0 ? `${ms / 60000}m` : `${ms / 1000}s`);

const TIMERS = {
  age: aheadMs => duration(-aheadMs).split(' ')[0],
  ago: aheadMs => `${TIMERS.age(aheadMs)} ago`,
  countdown: aheadMs => duration(aheadMs + 999),
};

/** An element that tick() keeps current. `when` is ISO 8601 or epoch milliseconds. */
function timer(kind, when) {
  const node = box('time', kind);
  node.dateTime = node.title = new Date(when).toISOString();
  return node;
}

function tick() {
  for (const node of document.querySelectorAll('time')) {
    setText(node, TIMERS[node.className](Date.parse(node.dateTime) - redisNowMs()));
  }
}
