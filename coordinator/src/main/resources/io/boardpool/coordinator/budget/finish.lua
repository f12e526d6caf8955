#!lua flags=allow-oom
-- Records how a request ended: starts its token's way back, lets a success end the backoff, notes that
-- the board has answered a post, and logs it.
-- Safe to repeat; a repeat logs the request twice.
-- A: token, method, granted (ms), ended (it can no longer be on its way), succeeded,
--    and for the log: worker, caller, path, status, bytes, error
-- Reply: finished
--#include redis/iso

local budget = A.method == 'GET' and K.budget_get or K.budget_post
if A.ended then redis.call('ZADD', budget, 'XX', now + 1, A.permit) end

for method, key in pairs({ GET = K.backoff_get, POST = K.backoff_post }) do
  local hold = hash(key)
  if hold.first == A.permit then redis.call('HDEL', key, 'first', 'first_until_ms') end
  -- Any success shows that the board is up again, but says nothing of the other method's 429.
  local speaks_for = method == A.method or hold.scope == 'board'
  if A.succeeded and hold.attempts and speaks_for and tonumber(A.granted) > (tonumber(hold.counted_ms) or 0) then
    if (tonumber(hold.until_ms) or 0) > now then store(key, { attempts = 0 }) else redis.call('DEL', key) end
  end
end

if A.method == 'POST' and A.succeeded and redis.call('HEXISTS', K.limits, 'policy_post_names') == 0 then
  store(K.limits, { policy_post_names = '' })
end

redis.call('XADD', K.requests, 'MAXLEN', '~', 10000, '*',
  'time', iso(tonumber(A.granted)), 'worker', A.worker, 'caller', A.caller, 'method', A.method, 'path', A.path,
  'status', A.status, 'bytes', A.bytes, 'granted_ms', A.granted, 'took_ms', now - A.granted, 'error', A.error)
return reply('finished')
