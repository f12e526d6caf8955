-- A queue of callers that wait for a permit is two sorted sets: `queue` has their order, and `seen` when each last
-- asked. A caller that died cannot leave, so one that stops asking loses its place, and an unused queue expires.
--#include budget/grant

local function remove_waiter(queue, seen, waiter)
  redis.call('ZREM', queue, waiter)
  redis.call('ZREM', seen, waiter)
end

local function remove_silent_waiters(queue, seen, silence_ms)
  for _, waiter in ipairs(redis.call('ZRANGE', seen, '-inf', now - silence_ms, 'BYSCORE')) do remove_waiter(queue, seen, waiter) end
end

local function renew_waiter(queue, seen, waiter)
  redis.call('ZADD', seen, now, waiter)
  redis.call('PEXPIRE', queue, 10000)
  redis.call('PEXPIRE', seen, 10000)
end

-- How many of the queue's waiters have the same write and account as this one, and come before it.
local function place_in_scope(scope, queue, waiter)
  local own = K.waiters .. 'in:' .. scope
  redis.call('ZADD', own, redis.call('ZSCORE', queue, waiter), waiter)
  redis.call('PEXPIRE', own, 10000)
  while true do
    local first = redis.call('ZRANGE', own, 0, 0)[1]
    if redis.call('ZSCORE', queue, first) then return redis.call('ZRANK', own, waiter) end
    redis.call('ZREM', own, first)
  end
end

-- As grant, for a waiter of the queue, with `others_ahead` from elsewhere. A waiter that a narrow limit or hold keeps back
-- is noted as blocked: it keeps its place, and no permit is left for it.
local function grant_in_turn(method, queue, waiter, others_ahead, reserve)
  local scopes, narrow_ahead = scopes_of(method, A.write, A.account), 0
  local narrow = { unpack(scopes, 2) }
  local has_narrow_limits = #limits_of_scopes(narrow) > 0
  if has_narrow_limits then narrow_ahead = place_in_scope(scopes[#scopes], queue, waiter) end
  local is_blocked = false
  for _, scope in ipairs(narrow) do is_blocked = is_blocked or obstacle_in(scope, narrow_ahead, reserve) ~= nil end

  local ahead = redis.call('ZRANK', queue, waiter)
  local blocked, blocked_seen = K.waiters .. 'blocked:' .. method, K.waiters .. 'seen:' .. method
  if is_blocked or redis.call('EXISTS', blocked) == 1 then
    remove_silent_waiters(blocked, blocked_seen, 1500)
    redis.call('ZADD', blocked, redis.call('ZSCORE', queue, waiter), waiter)
    ahead = math.max(ahead - redis.call('ZRANK', blocked, waiter), 0)
    if is_blocked then renew_waiter(blocked, blocked_seen, waiter) else remove_waiter(blocked, blocked_seen, waiter) end
  end
  local permit, denial = grant(method, others_ahead + ahead, reserve, { narrow_ahead = narrow_ahead })
  if permit and has_narrow_limits then redis.call('ZREM', K.waiters .. 'in:' .. scopes[#scopes], waiter) end
  return permit, denial
end
