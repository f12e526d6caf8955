#!lua flags=allow-oom
-- Asks for a POST token for a JSON-RPC call. Safe to repeat.
-- A: caller, agent (the author, if the call may write), those of grant.lua
-- Reply: granted {granted, first, crowded} | denied {reason, wait} | muted {reason} | stale_epoch
--#include membership/identity
--#include budget/grant
--#include proxy/calls

if has_stale_epoch() then return reply('stale_epoch') end
local muted = A.agent and redis.call('HGET', K.muted, A.agent)
if muted then return reply('muted', { reason = muted }) end
if redis.call('HEXISTS', K.limits, 'checked_ms') == 0 then return denied('RULES', 200) end

forget_silent_callers()
redis.call('ZADD', K.calls, 'NX', now, A.caller)
redis.call('ZADD', K.calls_seen, now, A.caller)
redis.call('PEXPIRE', K.calls, 10000)
redis.call('PEXPIRE', K.calls_seen, 10000)

local agents = redis.call('ZCOUNT', K.turns, '-inf', redis.call('ZSCORE', K.calls, A.caller))
local token, denial = grant('POST', agents + redis.call('ZRANK', K.calls, A.caller), 0)
if denial then return denial end
redis.call('ZREM', K.calls, A.caller)
redis.call('ZREM', K.calls_seen, A.caller)
if A.agent then redis.call('SADD', K.agents, A.agent) end
return reply('granted', token)
