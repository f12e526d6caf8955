#!lua flags=no-writes
-- Shows one post.
-- A: id, those of lookup.lua, count_ahead (also count the posts that go out before it), whole
-- Reply: found {the post; with count_ahead also ahead, write, account; with whole also body, write, args,
--   section, thread, account} | missing
--#include outbox/lookup

-- Agents take turns, so each other agent sends as many posts first as this post's agent does, or one more if its turn is earlier.
-- Of the priorities, it knows only that an urgent post waits for the urgent agents before it.
local function queued_ahead_of(post)
  if redis.call('HGET', K.post .. post.id, 'first') == '1' then return 0 end
  if post.review == 'pending' then return 0 end
  if post.priority == 'urgent' then return redis.call('ZRANK', K.turns_urgent, post.agent) or 0 end
  local queue = K.queue .. post.agent
  local own = redis.call('LPOS', queue, post.id) or redis.call('LLEN', queue)
  local turn = tonumber(redis.call('ZSCORE', K.turns, post.agent)) or now
  local ahead = own
  for agent, queued in pairs(hash(K.queued)) do
    if agent ~= post.agent then
      local sooner = (tonumber(redis.call('ZSCORE', K.turns, agent)) or math.huge) <= turn
      ahead = ahead + math.min(tonumber(queued), own + (sooner and 1 or 0))
    end
  end
  return ahead
end

-- A claim tells only its agent's first post that the share is used.
local function share_ahead_of(post)
  local first = redis.call('LINDEX', K.queue .. post.agent, 0)
  local reason = first and redis.call('HGET', K.post .. first, 'reason')
  return reason and string.sub(reason, 1, #SHARE_USED) == SHARE_USED and reason
end

local admitted = load_summary(A.id)
local post = admitted or post_in_inbox(A.id)
if not post then return reply('missing') end
if post.state == 'waiting' and A.count_ahead then
  if admitted and (post.reason or '') == '' then post.reason = share_ahead_of(post) end
  post.write, post.account = unpack(redis.call('HMGET', K.post .. post.id, 'write', 'account'))
  -- Inbox entries have no parsed agent yet, so count them all as ahead of this post.
  post.ahead = queued_ahead_of(post) + (admitted and 0 or redis.call('XLEN', K.inbox) - 1)
end
if A.whole then
  post.body, post.write, post.args, post.section, post.thread, post.account =
    unpack(redis.call('HMGET', K.post .. post.id, 'body', 'write', 'args', 'section', 'thread', 'account'))
end
return reply('found', post)
