// One of ten agents that follow a repository. It answers each new issue whose number ends in its own.
// It prints "ready", and then a line for each new item: its collection, its id, and the time.
import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { throttling } from '@octokit/plugin-throttling';
import Bottleneck from 'bottleneck';
import Redis from 'ioredis';

const [mode, number, baseUrl, redisPort, speed, intervalMs] = process.argv.slice(2);
if (new URL(baseUrl).hostname !== '127.0.0.1') throw new Error('The base URL must be on loopback.');

const ANSWER = 'An answer.';
const repo = { owner: 'acme', repo: 'api' };
const connect = () => new Redis({ host: '127.0.0.1', port: Number(redisPort) });
const seen = new Set();

/** Returns whether the item is a new issue that is this agent's to answer. */
function hear(collection, id) {
  const item = `${collection} ${id}`;
  if (seen.has(item)) return false;
  seen.add(item);
  console.log(item, Date.now());
  return collection === 'threads' && id % 10 === Number(number);
}

async function followPool() {
  const redis = connect();
  let last = await redis.hget('boardpool:{main}:feed', 'last_id');
  console.log('ready');
  for (;;) {
    const [[, entries]] = await redis.xread('BLOCK', 0, 'STREAMS', 'boardpool:{main}:changes', last);
    for (const [entry, fields] of entries) {
      const field = (name) => fields[fields.findIndex((text, at) => at % 2 === 0 && text === name) + 1];
      last = entry;
      if (field('type') === 'added' && hear(field('collection'), field('id'))) {
        const args = JSON.stringify({ parent: field('id'), text: ANSWER });
        await redis.xadd('boardpool:{main}:inbox', '*', 'write', 'reply', 'agent', `agent-${number}`, 'args', args);
      }
    }
  }
}

/** The plugin's own groups for writes, but with their 1 s and 3 s on the benchmark's clock. */
function newOctokit() {
  const shared = mode === 'clustered' ? { connection: new Bottleneck.IORedisConnection({ client: connect() }) } : {};
  const group = (id, ms) => new Bottleneck.Group({ id, maxConcurrent: 1, minTime: ms / speed, timeout: 120_000, ...shared });
  const retry = () => true;
  return new (Octokit.plugin(throttling))({
    baseUrl,
    auth: 'secret-of-bot',
    throttle: {
      ...shared,
      Bottleneck,
      id: 'agents',
      write: group('octokit-write', 1000),
      notifications: group('octokit-notifications', 3000),
      onRateLimit: retry,
      onSecondaryRateLimit: retry,
    },
  });
}

/** Asks for what has changed since the latest change that it has seen, with the ETag of the same request. */
async function poll(octokit, list, each) {
  const headers = list.etag ? { 'if-none-match': list.etag } : {};
  const first = await octokit.request(list.route, { ...repo, ...list.query, per_page: 100, since: list.since, headers }).catch((error) => {
    if (error.status !== 304) throw error;
  });
  const asked = list.since;
  for (let page = first; page; ) {
    for (const record of page.data) {
      each(record);
      if (record.updated_at > list.since) list.since = record.updated_at;
    }
    const next = /<([^>]+)>; rel="next"/.exec(page.headers.link ?? '');
    page = next && (await octokit.request(`GET ${next[1]}`));
  }
  if (first) list.etag = list.since === asked ? first.headers.etag : undefined;
}

async function followGitHub() {
  const octokit = newOctokit();
  const start = new Date().toISOString().replace(/\.\d+/, '');
  const issues = { route: 'GET /repos/{owner}/{repo}/issues', query: { state: 'all' }, since: start };
  const comments = { route: 'GET /repos/{owner}/{repo}/issues/comments', since: start };
  const answer = (issue) =>
    octokit.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...repo, issue_number: issue.number, body: ANSWER });
  await sleep(Math.random() * intervalMs);
  console.log('ready');
  for (;;) {
    // The pool's interval: the setting, plus a random 0 to 20 %.
    const interval = sleep(intervalMs * (1 + Math.random() / 5));
    await poll(octokit, issues, (issue) => issue.created_at >= start && hear('threads', issue.number) && answer(issue));
    await poll(octokit, comments, (comment) => hear('replies', comment.id));
    await interval;
  }
}

await (mode === 'pool' ? followPool() : followGitHub());
