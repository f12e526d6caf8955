-- Each agent has a queue, whose posts go out one at a time. So an agent is in `turns` only while its first post is waiting.
--#include outbox/index
--#include outbox/marks

-- Checks the type of every key that is named after this post or its agent, so that none can fail a change halfway.
local function check_keys(post)
  check_type(K.post .. post.id, 'hash')
  check_type(K.handoff .. post.id, 'hash')
  check_type(K.queue .. post.agent, 'list')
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

-- Brings the agent's entries in `turns` and `queued` up to date with its queue.
local function update_turn(agent)
  local queue = K.queue .. agent
  local first = redis.call('LINDEX', queue, 0)
  -- A post whose hash was deleted by hand must not block those behind it.
  while first and redis.call('EXISTS', K.post .. first) == 0 do
    redis.call('LPOP', queue)
    redis.call('ZREM', K.unfinished, first)
    first = redis.call('LINDEX', queue, 0)
  end
  -- This runs after writes, so a post of the wrong type must not fail it. It gets the turn, and the claim reports it.
  local post = first and redis.pcall('HMGET', K.post .. first, 'state', 'not_before_ms')
  if post and (post.err or post[1] == 'waiting') then
    local waits_since = math.min(tonumber(redis.call('ZSCORE', K.turns, agent)) or now, now)
    redis.call('ZADD', K.turns, math.max(tonumber(post[2]) or 0, waits_since), agent)
  else
    redis.call('ZREM', K.turns, agent)
  end
  if first then redis.call('HSET', K.queued, agent, redis.call('LLEN', queue)) else redis.call('HDEL', K.queued, agent) end
end

-- The deleted hash had the name of the post's agent, so every queue is checked.
local function remove_deleted_post(set, id)
  if not redis.call('ZSCORE', set, id) then return end
  for _, agent in ipairs(redis.call('HKEYS', K.queued)) do update_turn(agent) end
  redis.call('ZREM', set, id)
end

local function enqueue(post)
  take_marks(post)
  store(K.post .. post.id, post)
  redis.call('PERSIST', K.post .. post.id)
  redis.call('RPUSH', K.queue .. post.agent, post.id)
  redis.call('ZADD', K.unfinished, post.expires_ms, post.id)
  add_to_index(post.id, post.agent)
  update_turn(post.agent)
end
