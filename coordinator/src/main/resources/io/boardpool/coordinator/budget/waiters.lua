-- A queue of callers that wait for a permit is two sorted sets: `queue` has their order, and `seen` when each last
-- asked. A caller that died cannot leave, so one that stops asking loses its place, and an unused queue expires.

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
