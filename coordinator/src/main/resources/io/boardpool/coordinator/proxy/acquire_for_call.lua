#!lua flags=allow-oom
-- Asks for a POST permit for a write that goes straight to the board. Such callers share the permits with the agents of the
-- outbox: whoever has waited longest goes first, and then waits anew. Safe to repeat.
-- A: priority, those of call_tickets.lua and grant.lua; if the agent is known, agent, agent_rules and may_write; for a
--    reply, those of replies.lua
-- Reply: granted | denied (both as in grant.lua) | refused {reason} | stale_epoch
--#include membership/require_epoch
--#include budget/shares
--#include outbox/priorities
--#include outbox/replies
--#include proxy/call_tickets

local SILENCE_MS = 1000

-- A ticket asks again after this long for each that is ahead of it.
local TICKET_MS = 20

-- A caller waits only for seconds, so its priority moves its place by this much.
local shift = ({ urgent = -5000, normal = 0, bulk = 5000 })[A.priority]

local call = with_reply_fields({ id = A.permit })
local muted = A.may_write and redis.call('HGET', K.muted, A.agent)
local refusal = muted and 'this agent is muted: ' .. muted or too_many_replies(call)
if refusal then return reply('refused', { reason = refusal }) end
local too_early = denied_for_rules()
if too_early then return too_early end

remove_silent_waiters(TICKETS, TICKETS_SEEN, SILENCE_MS)
local last = redis.call('ZRANGE', TICKETS, -1, -1, 'WITHSCORES')[2]
redis.call('ZADD', TICKETS, 'NX', (last or 0) + 1, A.ticket)
renew_waiter(TICKETS, TICKETS_SEEN, A.ticket)
local tickets_ahead = redis.call('ZRANK', TICKETS, A.ticket)
if tickets_ahead > 0 then return denied('BUDGET', TICKET_MS * tickets_ahead) end

local shares = A.agent and shares_of('POST', A.write, A.agent) or {}
local share_wait = wait_for_shares(shares)
if share_wait then
  remove_waiter(K.calls, K.calls_seen, A.caller)
  return denied('SHARE', share_wait)
end

remove_silent_waiters(K.calls, K.calls_seen, SILENCE_MS)
redis.call('ZADD', K.calls, 'NX', now + shift, A.caller)
renew_waiter(K.calls, K.calls_seen, A.caller)

local agents_ahead, since = 0, redis.call('ZSCORE', K.calls, A.caller) - shift
for rank = 1, RANK[A.priority] do agents_ahead = agents_ahead + redis.call('ZCOUNT', TURNS[PRIORITIES[rank]], '-inf', since) end
local permit, denial = grant_in_turn('POST', K.calls, A.caller, agents_ahead, 0)
if denial then return denial end
if remove_ticket() then redis.call('ZADD', K.calls, now + 1 + shift, A.caller) end
spend_shares(shares, permit)
count_reply(call)
if A.may_write then redis.call('SADD', K.agents, A.agent) end
return reply('granted', permit)
