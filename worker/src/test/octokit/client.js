// Uses GitHub's own client as any script would, and prints what it saw as JSON. Its argument is the base URL.
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { throttling } from '@octokit/plugin-throttling';

const baseUrl = process.argv[2];
if (new URL(baseUrl).hostname !== '127.0.0.1') throw new Error('The base URL must be on loopback.');

let refusals = 0;
const giveUp = () => {
  refusals++;
  return false;
};
const Client = Octokit.plugin(paginateRest, throttling);
const octokit = new Client({
  baseUrl,
  auth: 'secret-of-ann',
  throttle: { onRateLimit: giveUp, onSecondaryRateLimit: giveUp },
});
const repo = { owner: 'acme', repo: 'api' };

const list = () => octokit.paginate('GET /repos/{owner}/{repo}/issues', { ...repo, per_page: 10 });
const listings = await Promise.all([list(), list(), list()]);

const issue = { ...repo, issue_number: 7 };
const first = await octokit.request('GET /repos/{owner}/{repo}/issues/{issue_number}', issue);
const again = await octokit
  .request('GET /repos/{owner}/{repo}/issues/{issue_number}', { ...issue, headers: { 'if-none-match': first.headers.etag } })
  .catch((error) => error);
const comment = await octokit.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, body: 'Привет.' });

console.log(
  JSON.stringify({
    listings: listings.map((issues) => issues.map(({ number }) => number)),
    moved: first.data.number,
    again: again.status,
    comment: { status: comment.status, body: comment.data.body, location: comment.headers.location },
    refusals,
  }),
);
