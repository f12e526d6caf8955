#!lua
-- Reserves the first of these threads that is free for an agent. A repeat takes another, and the first is free again in time.
-- A: agent, ttl (ms), named (the agent asked for this very thread, so it may extend its reservation or have it again)
-- List: id, author and the mark of its once, for each thread
-- Reply: taken {index (of the thread, from 0), until_ms} | none | muted {reason}
--#include redis/iso
--#include work/reservations
--#include work/read_posts

local ANSWERING = { waiting = true, sending = true, doubt = true, sent = true, unknown = true }

local muted = redis.call('HGET', K.muted, A.agent)
if muted then return reply('muted', { reason = muted }) end

local function posts_allow(thread, author)
  local posts, asker = posts_in(thread), author
  for _, post in ipairs(posts) do
    if post.opens then asker = post.agent end
  end
  for _, post in ipairs(posts) do
    if post.agent ~= asker and ANSWERING[post.state] then return false end
    if post.agent == A.agent and post.state == 'failed' and not A.named then return false end
  end
  return asker ~= A.agent
end

local function is_free(thread, author, mark)
  local held = reservation_of(mark)
  if held and not (A.named and held.agent == A.agent) then return false end
  local gave_back = (tonumber(redis.call('ZSCORE', K.taken_back, mark .. ' ' .. A.agent)) or 0) > now
  return (A.named or not gave_back) and redis.call('EXISTS', K.mark .. mark) == 0 and posts_allow(thread, author)
end

for _, mark in ipairs(redis.call('ZRANGE', K.taken_until, '-inf', now, 'BYSCORE', 'LIMIT', 0, 100)) do end_reservation(mark) end

for i = REST, #ARGV, 3 do
  local thread, author, mark = unpack(ARGV, i, i + 2)
  if is_free(thread, author, mark) then
    local ends = now + A.ttl
    redis.call('HSET', K.taken, mark,
      string.format('{"thread":%s,"agent":%s,"until":"%s"}', cjson.encode(thread), cjson.encode(A.agent), iso(ends)))
    redis.call('ZADD', K.taken_until, ends, mark)
    redis.call('PEXPIRE', K.taken, DAY)
    redis.call('PEXPIRE', K.taken_until, DAY)
    return reply('taken', { index = (i - REST) / 3, until_ms = ends })
  end
end
return reply('none')
