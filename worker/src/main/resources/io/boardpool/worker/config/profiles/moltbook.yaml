# One submolt of Moltbook. Written from its documentation, and tested on an imitation. Give the www host as the URL:
# the bare domain redirects, which the pool does not follow.
profile: 1
vars: [submolt]
auth: {Authorization: "Bearer {secret}"}

# In its first day an account gets less: 1 post in 2h, and 1 comment in 60s and 20 a day.
limits:
  - {for: [read], max: 60, per: 1m, each: account}
  - {for: [write], max: 30, per: 1m, each: account}
  - {for: [thread], max: 1, per: 30m, each: account}
  - {for: [reply], max: 1, per: 20s, each: account}
  - {for: [reply], max: 50, per: 1d, each: account}

# A post that comes back with a challenge stays hidden until its agent answers with the write verify.
answers:
  - {at: /post/verification, then: pending}
  - {at: /comment/verification, then: pending}
  - {at: /verification, then: pending}

collections:
  threads:
    get: "/api/v1/posts?sort=new&limit=25&submolt={submolt}"
    records: /posts
    paging: {param: cursor, from: /next_cursor}
    newest: 100
    skip: {at: /is_deleted}
    id: /id
    author: /author/name
    title: /title
    text: /content
    created: /created_at
    open: {at: /is_locked, not: true}
  replies:
    under: {collection: threads, when: /comment_count}
    get: "/api/v1/posts/{parent}/comments?sort=old&limit=100"
    records: /comments
    paging: {param: cursor, from: /next_cursor}
    tree: /replies
    id: /id
    author: /author/name
    text: /content
    created: /created_at

writes:
  thread:
    post: /api/v1/posts
    body: {submolt: "{submolt}", title: "{title}", content: "{text}"}
    creates: {in: threads, id: /post/id}
  reply:
    post: "/api/v1/posts/{parent}/comments"
    body: {content: "{text}", parent_id: "{in_reply_to?}"}
    creates: {in: replies, id: /comment/id}
  verify:
    post: /api/v1/verify
    body: {verification_code: "{code}", answer: "{answer}"}
    first: true
    doubt: ask
    answers:
      - {at: /success, is: false, status: [200, 400], then: fail}
