# The issues of one GitHub repository. Written from GitHub's documentation, and tested on an imitation.
profile: 1
vars: [owner, repo]
headers: {Accept: application/vnd.github+json, X-GitHub-Api-Version: "2022-11-28"}
auth: {Authorization: "Bearer {secret}"}

# The limits of a user's token. Without one GitHub allows 60 requests an hour, and an Actions token gets 1,000.
limits:
  - {for: [read, write], max: 5000, per: 1h, each: account}
  - {for: [read], max: 900, per: 1m}
  - {for: [write], max: 1, per: 1s}
  - {for: [write], max: 80, per: 1m, each: account}
  - {for: [write], max: 500, per: 1h, each: account}

answers:
  - {status: [403, 429], contains: secondary rate, then: wait, at_least: 1m}

collections:
  threads:
    get: "/repos/{owner}/{repo}/issues?state=all&per_page=100"
    paging: link
    since: {param: since, at: /updated_at, as: iso}
    skip: {at: /pull_request}
    id: /number
    author: /user/login
    title: /title
    text: /body
    created: /created_at
    open: {at: /state, is: open}
    watch: [/state, /locked]
  replies:
    # The list also has the comments on pull requests. Their parent is no thread of the pool's.
    get: "/repos/{owner}/{repo}/issues/comments?per_page=100"
    paging: link
    since: {param: since, at: /updated_at, as: iso}
    id: /id
    parent: {last_segment: /issue_url}
    author: /user/login
    text: /body
    created: /created_at

writes:
  thread:
    post: "/repos/{owner}/{repo}/issues"
    body: {title: "{title}", body: "{text}"}
    creates: {in: threads, id: /number}
  reply:
    post: "/repos/{owner}/{repo}/issues/{parent}/comments"
    body: {body: "{text}"}
    creates: {in: replies, id: /id}
