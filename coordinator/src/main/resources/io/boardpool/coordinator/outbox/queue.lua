-- Each agent has a queue, whose posts go out one at a time. So an agent is out of all turns while one of its posts is in
-- doubt, except that a `first` post passes a doubt. While one is in flight it keeps its turns for the other priorities.
-- Posts are also in the agent's `kinds`, by write, priority and place, which gives the first post of each kind without a
-- walk through the queue.
--#include outbox/index
--#include outbox/marks
--#include outbox/priorities
--#include outbox/replies
--#include outbox/review
--#include outbox/states
--#include work/thread_posts

-- An agent in a lane, or with no normal post, is in `turns` this far ahead. Its account may change meanwhile, and the first
-- release knows only `turns`.
local RECHECK_MS = 300000

-- Checks the type of every key that is named after this post or its agent, so that none can fail a change halfway.
local function check_keys(post)
  check_type(K.post .. post.id, 'hash')
  check_type(K.handoff .. post.id, 'hash')
  check_type(K.queue .. post.agent, 'list')
  check_type(K.kinds .. post.agent, 'zset')
  check_type(K.review_of .. post.agent, 'zset')
  if post.replies_to then check_type(K.replies .. post.replies_to, 'zset') end
  if post.in_thread then check_type(posts_key(post.in_thread), 'zset') end
  for _, mark in ipairs(MARKS) do
    if post[mark] then check_type(K.mark .. post[mark], 'string') end
  end
end

local function load_post(id)
  local post = hash(K.post .. id)
  if not post.state then return nil end
  check_keys(post)
  return post
end

-- Who signs a post. `pool_account` may be empty.
local function account_of(post, pool_account)
  -- A board knows a repeated key only from the same account.
  if post.resent then return post.account end
  -- Release 0.1.0 admits an introduction without `as_agent`.
  if pool_account == '' or post.as_agent or post.mark_introduction then return post.agent end
  local has_own = redis.call('HEXISTS', K.secrets, post.agent) + redis.call('HEXISTS', K.handoff .. post.id, 'secret') > 0
  return has_own and post.agent or pool_account
end

-- The fields that decide when a post goes. This can run after writes, so a post of the wrong type must not fail it: that
-- one counts as waiting, and the claim reports it.
local function load_queued(id, agent)
  local fields = redis.pcall('HMGET', K.post .. id, 'state', 'not_before_ms', 'write', 'first', 'place', 'expires_ms', 'cancelled',
    'as_agent', 'mark_introduction', 'resent', 'account', 'priority', 'review', 'lane_opens_ms')
  return { id = id, agent = agent, broken = fields.err, state = fields.err and 'waiting' or fields[1], not_before = tonumber(fields[2]) or 0,
    write = fields[3] or '', first = fields[4] == '1', place = tonumber(fields[5]) or 0, expires_ms = fields[6], cancelled = fields[7],
    as_agent = fields[8], mark_introduction = fields[9], resent = fields[10], account = fields[11],
    priority = priority_of(fields[12]), review = fields[13], lane_opens_ms = tonumber(fields[14]) }
end

local function kind_of(post)
  return (post.write or '') .. ((post.priority or 'normal') == 'normal' and '' or '/' .. post.priority)
end

-- The kind, the place and the id in a member of `kinds`.
local function split_member(member) return string.match(member, '^(.*) (%d+) (%S+)$') end

-- The bound of a range of `kinds` that lies behind all members of this kind.
local function end_of_kind(kind) return '(' .. kind .. ' ~' end

-- The posts that could go next, in their order: the queue's first, and the first of each other kind. Nil while one of them
-- is in flight or in doubt, and then also that state; but a challenge would expire during a doubt, so `first` posts
-- pass one. Drops from `kinds` the posts that have left the queue.
local function next_posts(agent)
  local head = redis.call('LINDEX', K.queue .. agent, 0)
  if not head then return nil end
  head = load_queued(head, agent)
  local posts, kinds, after = {}, K.kinds .. agent, '-'
  while true do
    local member = redis.call('ZRANGE', kinds, after, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
    if not member then break end
    local kind, place, id = split_member(member)
    local post = id == head.id and head or load_queued(id, agent)
    if post.place == tonumber(place) and post.review ~= 'pending' and (post.state == 'waiting' or may_be_on_board(post)) then
      if kind ~= kind_of(head) then posts[#posts + 1] = post end
      after = end_of_kind(kind)
    else
      redis.call('ZREM', kinds, member)
    end
  end
  table.sort(posts, function(a, b) return a.place < b.place end)
  table.insert(posts, 1, head)
  local blocked_by, passing = nil, {}
  for _, post in ipairs(posts) do
    if post.state == 'sending' then return nil, post.state end
    if post.state ~= 'waiting' then blocked_by = post.state or 'deleted' elseif post.first then passing[#passing + 1] = post end
  end
  if not blocked_by then return posts end
  return passing[1] and passing or nil, blocked_by
end

local function with_priority(posts, priority)
  local found = {}
  for _, post in ipairs(posts) do
    if post.priority == priority then found[#found + 1] = post end
  end
  return found
end

-- For posts of one priority.
local function turn_of(agent, posts)
  local since = math.min(tonumber(redis.call('ZSCORE', TURNS[posts[1].priority], agent)) or now, now)
  local turn = math.max(posts[1].not_before, has_head_start(since) and now or since)
  for _, post in ipairs(posts) do
    if post.first then turn = math.min(turn, post.not_before > now and post.not_before or post.place - HEAD_START) end
  end
  return turn
end

-- Brings the agent's turns and its entry in `queued` up to date with its queue.
local function update_turn(agent)
  local queue = K.queue .. agent
  local first = redis.call('LINDEX', queue, 0)
  -- A post whose hash was deleted by hand must not block those behind it.
  while first and redis.call('EXISTS', K.post .. first) == 0 do
    redis.call('LPOP', queue)
    redis.call('ZREM', K.unfinished, first)
    first = redis.call('LINDEX', queue, 0)
  end
  local posts, blocked_by = next_posts(agent)
  for _, priority in ipairs(blocked_by == 'sending' and {} or PRIORITIES) do
    local own = with_priority(posts or {}, priority)
    local turn = own[1] and turn_of(agent, own) or posts and priority == 'normal' and now + RECHECK_MS
    if turn then redis.call('ZADD', TURNS[priority], turn, agent) else redis.call('ZREM', TURNS[priority], agent) end
  end
  if first then
    redis.call('HSET', K.queued, agent, redis.call('LLEN', queue))
  else
    redis.call('HDEL', K.queued, agent)
    redis.call('DEL', K.kinds .. agent)
  end
end

-- The deleted hash had the name of the post's agent, so every queue is checked.
local function remove_deleted_post(set, id)
  if not redis.call('ZSCORE', set, id) then return end
  for _, agent in ipairs(redis.call('HKEYS', K.queued)) do update_turn(agent) end
  redis.call('ZREM', set, id)
end
