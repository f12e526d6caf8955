#!lua flags=allow-oom
-- Records how a request ended: starts its permit's window, ends the backoff after a success, and logs the request.
-- Safe to repeat, but a repeat logs the request twice.
-- A: permit, entry, account, agent (whose share counts it), write, method, granted (ms), ended (it can no longer reach the board), succeeded,
--    and for the log: worker, caller, path, status, bytes, error
-- Reply: finished
--#include redis/check_once_a_second
--#include budget/keys
--#include backoff/keys
--#include redis/iso

local scopes = scopes_of_entry(A.method, A.entry)
if A.ended then
  local shares, from_ms = A.agent and share_scopes_of(A.method, A.write, A.agent) or {}, digits(now + 1)
  for _, scope in ipairs(shares) do redis.call('ZADD', log_key(scope), 'XX', from_ms, A.entry) end
  for _, scope in ipairs(scopes) do redis.call('ZADD', log_key(scope), 'XX', from_ms, A.entry) end
end

local other_method = KIND_OF_METHOD[A.method == 'GET' and 'POST' or 'GET']
for _, scope in ipairs({ other_method, unpack(scopes) }) do
  local key = hold_key(scope)
  local hold = hash(key)
  if hold.first == A.permit then redis.call('HDEL', key, 'first', 'first_until_ms') end
  -- Any success shows that the board is up again, but says nothing of the other method's 429.
  local applies = scope ~= other_method or hold.scope == 'board'
  if A.succeeded and hold.attempts and applies and tonumber(A.granted) > (tonumber(hold.counted_ms) or 0) then
    if (tonumber(hold.until_ms) or 0) > now then store(key, { attempts = 0 }) else redis.call('DEL', key) end
  end
end

-- The field's presence tells usage.lua that a post has been answered, so the policies of reads no longer count posts.
if A.method == 'POST' and A.succeeded and redis.call('HEXISTS', K.limits, 'policy_post_names') == 0 then
  store(K.limits, { policy_post_names = '' })
end

redis.call('XADD', K.requests, 'MAXLEN', '~', '10000', '*',
  'time', iso(tonumber(A.granted)), 'worker', A.worker, 'caller', A.caller, 'method', A.method, 'path', A.path,
  'status', A.status, 'bytes', A.bytes, 'granted_ms', A.granted, 'took_ms', now - A.granted, 'error', A.error,
  'account', A.account)
return reply('finished')
