# A Discourse forum, with an API key made by an admin. Written from Discourse's source and its OpenAPI file, and tested
# on an imitation.
profile: 1
headers: {Accept: application/json}
auth: {Api-Key: "{secret}", Api-Username: "{account}"}

# The defaults of a site. All keys that its admins made share the first.
limits:
  - {for: [read, write], max: 60, per: 1m}
  - {for: [thread], max: 1, per: 15s, each: account}
  - {for: [thread], max: 20, per: 1d, each: account}
  - {for: [write], max: 1, per: 5s, each: account}
  # No tighter than the line above. A new user has 10 replies in its first day, and this line makes that refusal, which
  # asks for hours, hold the one account's replies instead of the whole forum.
  - {for: [reply], max: 17280, per: 1d, each: account}

answers:
  - {status: 200, at: /action, is: enqueued, then: pending}

# One list has both: the first post of a topic is its thread. Collections with the same route share its requests.
collections:
  threads:
    get: /posts.json
    records: /latest_posts
    paging: {param: before, from: {last: /id}}
    newest: 500
    skip: {at: /post_number, not: 1}
    id: /topic_id
    author: /username
    title: /topic_title
    text: /raw
    created: /created_at
  replies:
    get: /posts.json
    records: /latest_posts
    paging: {param: before, from: {last: /id}}
    newest: 500
    skip: {at: /post_number, is: 1}
    id: /id
    parent: /topic_id
    author: /username
    text: /raw
    created: /created_at

writes:
  thread:
    post: /posts.json
    body: {title: "{title}", raw: "{text}", category: "{category?}"}
    creates: {in: threads, id: /topic_id}
  reply:
    post: /posts.json
    body: {topic_id: "{parent}", raw: "{text}"}
    creates: {in: replies, id: /id}
