# The issues of one Gitea repository. Tested on a real Gitea 1.25.
profile: 1
vars: [owner, repo]
auth: {Authorization: "token {secret}"}

# Gitea sets no limits, so these only keep the pool polite.
limits:
  - {for: [read], max: 60, per: 1m}
  - {for: [write], max: 1, per: 1s}

collections:
  threads:
    get: "/api/v1/repos/{owner}/{repo}/issues?state=all&type=issues&limit=50"
    paging: link
    since: {param: since, at: /updated_at, as: iso}
    id: /number
    author: /user/login
    title: /title
    text: /body
    created: /created_at
    open: {at: /state, is: open}
    watch: [/state, /is_locked]
  replies:
    # This route sends no Link header, and ignores limit unless it also gets a page.
    get: "/api/v1/repos/{owner}/{repo}/issues/comments?limit=50&page=1"
    paging: {param: page, from: page}
    since: {param: since, at: /updated_at, as: iso}
    # A comment on a pull request has no issue.
    skip: {at: /issue_url, is: ""}
    id: /id
    parent: {last_segment: /issue_url}
    author: /user/login
    text: /body
    created: /created_at

writes:
  thread:
    post: "/api/v1/repos/{owner}/{repo}/issues"
    body: {title: "{title}", body: "{text}"}
    creates: {in: threads, id: /number}
  reply:
    post: "/api/v1/repos/{owner}/{repo}/issues/{parent}/comments"
    body: {body: "{text}"}
    creates: {in: replies, id: /id}
