# The desk, with replies that are fetched for each thread.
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
    under: {collection: threads, when: /comments}
    get: "/desk/tickets/{parent}/comments"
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
