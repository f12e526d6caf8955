#!lua flags=allow-oom
-- Asks for a POST permit for a JSON-RPC call. Such callers share the permits with the agents of the outbox: whoever has
-- waited longest goes first. Safe to repeat.
-- A: caller, agent (the author, if the call may write), those of grant.lua
-- Reply: granted | denied (both as in grant.lua) | muted {reason} | stale_epoch
--#include membership/require_epoch
--#include budget/grant
--#include budget/waiters

local muted = A.agent and redis.call('HGET', K.muted, A.agent)
if muted then return reply('muted', { reason = muted }) end
local too_early = denied_for_rules()
if too_early then return too_early end

remove_silent_waiters(K.calls, K.calls_seen, 1000)
redis.call('ZADD', K.calls, 'NX', now, A.caller)
renew_waiter(K.calls, K.calls_seen, A.caller)

local agents_ahead = redis.call('ZCOUNT', K.turns, '-inf', redis.call('ZSCORE', K.calls, A.caller))
local permit, denial = grant_in_turn('POST', K.calls, A.caller, agents_ahead, 0)
if denial then return denial end
remove_waiter(K.calls, K.calls_seen, A.caller)
if A.agent then redis.call('SADD', K.agents, A.agent) end
return reply('granted', permit)
