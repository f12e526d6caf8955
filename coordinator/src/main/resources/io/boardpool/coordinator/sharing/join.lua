#!lua flags=allow-oom
-- Finds the answer to a read, or the caller whose request will bring it, or makes this caller the owner of the request.
-- An owner that has not sent yet keeps its role only by calling again. Safe to repeat.
-- A: following (the owner that this caller has been waiting for), those of keys.lua
-- Reply: answered {owner, head, size, age} | following {owner, sent} | owner | alone
--#include redis/check_once_a_second
--#include sharing/keys

local ROLE_MS = 2500
local cached = hash(CACHE)
-- An agent expects a read to show its own post, so a request from before the latest post is not offered to new callers.
local posted = tonumber(redis.call('HGET', K.poll, 'posted_ms')) or 0
local fresh = cached.flight and tonumber(cached.sent_ms) > posted and cached.flight
for _, owner in ipairs({ A.following or '', fresh or '' }) do
  local answer = owner ~= '' and redis.call('HMGET', request_of(owner), 'head', 'size', 'landed_ms') or {}
  if answer[1] then return reply('answered', { owner = owner, head = answer[1], size = answer[2], age = now - answer[3] }) end
end
if cached.alone then return reply('alone') end

local function follow(owner, sent)
  store(request_of(owner), { followed = 1 })
  redis.call('PEXPIRE', request_of(owner), ROLE_MS, 'NX')
  return reply('following', { owner = owner, sent = sent })
end

-- A caller that was already waiting cannot have posted since, so it stays with its request.
local sent = A.following and redis.call('HGET', request_of(A.following), 'sent_ms')
if sent then return follow(A.following, sent) end

local current = hash(OWNER)
if current.owner and current.owner ~= A.caller and (tonumber(current.sent_ms) or now) >= posted then
  return follow(current.owner, current.sent_ms)
end
redis.call('DEL', OWNER)
store_for(OWNER, ROLE_MS, { owner = A.caller })
return reply('owner')
