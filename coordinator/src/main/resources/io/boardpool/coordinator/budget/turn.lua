#!lua flags=allow-oom
-- Asks for a GET token on an agent's behalf. Callers take turns: a request joins the round after the one being
-- served, or after its caller's last. A ticket that is not asked for again soon is dropped. Safe to repeat.
-- A: caller, ticket, reserve (tokens to leave to the poller), those of grant.lua; or ticket, caller and leave, to give the place up
-- Reply: granted {granted, first, crowded} | denied {reason, wait} | left | stale_epoch
--#include membership/identity
--#include budget/grant

local ROUND = 10000
local member = A.caller .. ' ' .. A.ticket
local function drop(ticket)
  redis.call('ZREM', K.readers, ticket)
  redis.call('ZREM', K.readers_seen, ticket)
end

if A.leave then
  drop(member)
  return reply('left')
end
if has_stale_epoch() then return reply('stale_epoch') end

for _, ticket in ipairs(redis.call('ZRANGE', K.readers_seen, '-inf', now - 1500, 'BYSCORE')) do drop(ticket) end
if not redis.call('ZSCORE', K.readers, member) then
  local queue = redis.call('ZRANGE', K.readers, 0, -1, 'WITHSCORES')
  local latest = math.floor((queue[2] or 0) / ROUND)
  for i = 1, #queue, 2 do
    if string.sub(queue[i], 1, #A.caller + 1) == A.caller .. ' ' then latest = math.floor(queue[i + 1] / ROUND) end
  end
  local round = latest + 1
  local last = redis.call('ZRANGE', K.readers, (round + 1) * ROUND - 1, round * ROUND, 'BYSCORE', 'REV', 'LIMIT', 0, 1, 'WITHSCORES')[2]
  redis.call('ZADD', K.readers, last and last + 1 or round * ROUND, member)
end
redis.call('ZADD', K.readers_seen, now, member)
redis.call('PEXPIRE', K.readers, 10000)
redis.call('PEXPIRE', K.readers_seen, 10000)

if redis.call('HEXISTS', K.limits, 'checked_ms') == 0 then return denied('RULES', 200) end
local token, denial = grant('GET', redis.call('ZRANK', K.readers, member), tonumber(A.reserve))
if denial then return denial end
drop(member)
return reply('granted', token)
