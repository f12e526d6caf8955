#!lua
-- Reserves the first of these threads that is free for an agent. A repeat takes another, and the first is free again in time.
-- A: agent, ttl (ms), named (the agent asked for this very thread, so it may extend its reservation or have it again)
-- List: id, author, the number of its replies and the mark of its once, for each thread
-- Reply: taken {index (of the thread, from 0), until_ms} | none | muted {reason}
--#include redis/iso
--#include work/reservations
--#include work/read_posts

local ANSWERING = { waiting = true, sending = true, doubt = true, sent = true, unknown = true }
local REFUSED = { failed = true, cancelled = true }

local muted = redis.call('HGET', K.muted, A.agent)
if muted then return reply('muted', { reason = muted }) end

local shared_account = string.lower(redis.call('HGET', K.limits, 'configured_account') or '')

-- A thread of the shared account has no one author. There only the pool's posts tell who asked, and which replies are the asker's.
local function posts_allow(thread)
  local posts, is_shared = posts_in(thread.id), shared_account ~= '' and string.lower(thread.author) == shared_account
  local asker, askers_replies = nil, 0
  for _, post in ipairs(posts) do
    if post.opens then asker = post.agent end
  end
  for _, post in ipairs(posts) do
    local is_askers = post.agent == asker or (not is_shared and post.account == thread.author)
    if ANSWERING[post.state] and not is_askers then return false end
    if ANSWERING[post.state] and not post.opens then askers_replies = askers_replies + 1 end
    if REFUSED[post.state] and post.agent == A.agent and not A.named then return false end
  end
  if A.agent == asker then return false end
  if is_shared then return thread.replies <= askers_replies end
  return A.agent ~= thread.author
end

local function is_free(thread, held)
  if held and not (A.named and held.agent == A.agent) then return false end
  local gave_back = (tonumber(redis.call('ZSCORE', K.taken_back, thread.mark .. ' ' .. A.agent)) or 0) > now
  return (A.named or not gave_back) and redis.call('EXISTS', K.mark .. thread.mark) == 0 and posts_allow(thread)
end

-- The inbox may hold the reply of an earlier holder, which was in time. An extension keeps the entry that it began with.
local function last_entry_before(held)
  if held then return held.after end
  local last = redis.call('XREVRANGE', K.inbox, '+', '-', 'COUNT', 1)[1]
  return last and last[1]
end

-- Returns when it ends.
local function reserve(thread, held)
  local ends, after = now + A.ttl, last_entry_before(held)
  redis.call('HSET', K.taken, thread.mark, string.format('{"thread":%s,"agent":%s,"until":"%s"%s}',
    cjson.encode(thread.id), cjson.encode(A.agent), iso(ends), after and ',"after":"' .. after .. '"' or ''))
  redis.call('ZADD', K.taken_until, ends, thread.mark)
  redis.call('PEXPIRE', K.taken, DAY)
  redis.call('PEXPIRE', K.taken_until, DAY)
  return ends
end

for _, mark in ipairs(redis.call('ZRANGE', K.taken_until, '-inf', now, 'BYSCORE', 'LIMIT', 0, 100)) do end_reservation(mark) end

for i = REST, #ARGV, 4 do
  local thread = { id = ARGV[i], author = ARGV[i + 1], replies = tonumber(ARGV[i + 2]), mark = ARGV[i + 3] }
  local held = reservation_of(thread.mark)
  if is_free(thread, held) then return reply('taken', { index = (i - REST) / 4, until_ms = reserve(thread, held) }) end
end
return reply('none')
