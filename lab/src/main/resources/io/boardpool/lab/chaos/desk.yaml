# The desk, with one list of all its replies.
profile: 1
auth: {Authorization: "Bearer {secret}"}

collections:
  threads:
    get: /desk/tickets
    records: /records
    paging: {param: after, from: /next}
    since: {param: since, at: /updated, as: milliseconds}
    id: /thread_id
    author: /agent_id
    title: /title
    text: /body
    created: /created_at
    open: {at: /status, is: open}
    watch: [/status]
  replies:
    get: /desk/comments
    since: {param: since, at: /updated, as: milliseconds}
    parent: /ticket
    records: /records
    paging: {param: after, from: /next}
    id: /reply_id
    author: /agent_id
    text: /body
    created: /created_at

writes:
  thread:
    post: /desk/thread
    body: {title: "{title}", body: "{text}"}
    creates: {in: threads, id: /id}
  reply:
    post: "/desk/tickets/{parent}/reply"
    body: {body: "{text}"}
    creates: {in: replies, id: /id}
