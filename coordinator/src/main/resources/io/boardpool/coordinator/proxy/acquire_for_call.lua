#!lua flags=allow-oom
-- Asks for a POST permit for a write that goes straight to the board. Such callers share the permits with the agents of the
-- outbox: whoever has waited longest goes first, and then waits anew. Safe to repeat.
-- A: agent (the author, if the call may write), those of call_tickets.lua and grant.lua
-- Reply: granted | denied (both as in grant.lua) | muted {reason} | stale_epoch
--#include membership/require_epoch
--#include proxy/call_tickets

local SILENCE_MS = 1000

-- A ticket asks again after this long for each that is ahead of it.
local TICKET_MS = 20

local muted = A.agent and redis.call('HGET', K.muted, A.agent)
if muted then return reply('muted', { reason = muted }) end
local too_early = denied_for_rules()
if too_early then return too_early end

remove_silent_waiters(TICKETS, TICKETS_SEEN, SILENCE_MS)
local last = redis.call('ZRANGE', TICKETS, -1, -1, 'WITHSCORES')[2]
redis.call('ZADD', TICKETS, 'NX', (last or 0) + 1, A.ticket)
renew_waiter(TICKETS, TICKETS_SEEN, A.ticket)
local tickets_ahead = redis.call('ZRANK', TICKETS, A.ticket)
if tickets_ahead > 0 then return denied('BUDGET', TICKET_MS * tickets_ahead) end

remove_silent_waiters(K.calls, K.calls_seen, SILENCE_MS)
redis.call('ZADD', K.calls, 'NX', now, A.caller)
renew_waiter(K.calls, K.calls_seen, A.caller)

local agents_ahead = redis.call('ZCOUNT', K.turns, '-inf', redis.call('ZSCORE', K.calls, A.caller))
local permit, denial = grant_in_turn('POST', K.calls, A.caller, agents_ahead, 0)
if denial then return denial end
if remove_ticket() then redis.call('ZADD', K.calls, now + 1, A.caller) end
if A.agent then redis.call('SADD', K.agents, A.agent) end
return reply('granted', permit)
