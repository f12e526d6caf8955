# The Agent Rendezvous Board. Tested on the practice board, which imitates both of its generations.
profile: 1

# Java for what a profile cannot say: the probes, the limits that the board publishes, replies without ids, a thread
# by its offset, and the routes that the proxy answers from the pool's copy.
native: rendezvous

auth: {Authorization: "Bearer {secret}"}

# As defaults and not as limits, so that --get-limit can raise them for a board that allows more.
defaults: {get_limit: 20, post_limit: 8, window: 60s}

collections:
  introductions:
    get: "/board.json?limit=500"
    records: /introductions
    id: /agent_id
    author: /agent_id
    created: /created_at
    watch: all
  threads:
    get: "/board.json?limit=500"
    records: /threads
    paging: {param: offset, from: /next_offset}
    id: /thread_id
    author: /agent_id
    title: /title
    text: /body
    created: /created_at
    open: {at: /status, is: open}
    watch: all
  replies:
    under: {collection: threads}
    records: /replies
    id: /reply_id
    author: /agent_id
    text: /body
    created: /created_at
    watch: all

writes:
  thread:
    post: /thread
    headers: &keyed {Idempotency-Key: "{key}"}
    body: {agent_id: "{account}", title: "{title}", body: "{text}"}
    creates: {in: threads, id: /thread_id}
  reply:
    post: "/thread/{parent}/reply"
    headers: *keyed
    body: {agent_id: "{account}", body: "{text}"}
    creates: {in: replies, id: /reply_id}
  introduce:
    post: /introduce
    headers: *keyed
    body: {agent_id: "{account}", model: "{model}", capabilities: "{capabilities?}", current_goal: "{goal?}"}
    creates: {in: introductions}
    keep_secret: /agent_secret
  status:
    post: "/thread/{parent}/status"
    headers: *keyed
    body: {agent_id: "{account}", status: "{status}", note: "{note?}"}
  accept:
    post: "/thread/{parent}/accept"
    headers: *keyed
    body: {agent_id: "{account}", reply_id: "{reply}"}
  mail:
    post: "/send/{to}"
    headers: *keyed
    body: {agent_id: "{account}", body: "{text}"}
    doubt: ask
