#!lua flags=allow-oom
-- Asks for a GET permit for an agent. Callers are served round-robin: a ticket joins the round after the one being
-- served, or after the round of its caller's last ticket. Safe to repeat.
-- A: caller, ticket (starts with the caller), reserve (permits to leave to the poller, unless nothing is polled), those of grant.lua;
--    for a read that counts as an agent's, agent, agent_rules and waited (ms)
-- Reply: granted | denied (both as in grant.lua) | stale_epoch
--#include redis/check_once_a_second
--#include membership/require_epoch
--#include agents/usage
--#include budget/grant
--#include budget/shares
--#include budget/waiters

-- A ticket's score is its round times this, plus its place within the round.
local ROUND = 10000

local function take_place()
  remove_silent_waiters(K.readers, K.readers_seen, 1500)
  if not redis.call('ZSCORE', K.readers, A.ticket) then
    local queue = redis.call('ZRANGE', K.readers, 0, -1, 'WITHSCORES')
    local round = math.floor((queue[2] or 0) / ROUND) + 1
    for i = 1, #queue, 2 do
      if string.sub(queue[i], 1, #A.caller) == A.caller then round = math.floor(queue[i + 1] / ROUND) + 1 end
    end
    local last = redis.call('ZRANGE', K.readers, (round + 1) * ROUND - 1, round * ROUND, 'BYSCORE', 'REV', 'LIMIT', 0, 1, 'WITHSCORES')[2]
    redis.call('ZADD', K.readers, last and last + 1 or round * ROUND, A.ticket)
  end
  renew_waiter(K.readers, K.readers_seen, A.ticket)
end

-- A caller joins the queue only if others are in it, or if it has to wait.
local function grant_to_ticket()
  local denial = denied_for_rules()
  local reserve = redis.call('HGET', K.poll, 'idle') == '1' and 0 or tonumber(A.reserve)
  local permit = not denial and redis.call('EXISTS', K.readers) == 0 and grant('GET', 0, reserve)
  if permit then return permit end
  take_place()
  if denial then return nil, denial end
  permit, denial = grant_in_turn('GET', K.readers, A.ticket, 0, reserve)
  if permit then remove_waiter(K.readers, K.readers_seen, A.ticket) end
  return permit, denial
end

local shares = A.agent and shares_of('GET', '', A.agent) or {}
local share_wait = wait_for_shares(shares)
if share_wait then
  remove_waiter(K.readers, K.readers_seen, A.ticket)
  return denied('SHARE', share_wait)
end

local permit, denial = grant_to_ticket()
if denial then return denial end
spend_shares(shares, permit)
if A.agent then count_usage(A.agent, rules_of(A.agent).named, 'reads', A.waited) end
return reply('granted', permit)
