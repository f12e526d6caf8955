#!lua flags=allow-oom
-- A worker's heartbeat. Declares its limits, drops silent workers, and returns what it mirrors to disk.
-- A: worker, version, silence (ms after which a worker is dropped), get, post, window (ms)
-- Reply: alive {run_id, updated_at, secrets, window}, a row for each hold {method, attempts, until_ms, reason} | stranger
--#include membership/identity

if is_stranger() then return reply('stranger') end

for _, worker in ipairs(redis.call('ZRANGE', K.workers, '-inf', now - A.silence, 'BYSCORE')) do
  redis.call('ZREM', K.workers, worker)
  redis.call('HDEL', K.versions, worker)
end
redis.call('ZADD', K.workers, now, A.worker)
if redis.call('HGET', K.versions, A.worker) ~= A.version then redis.call('HSET', K.versions, A.worker, A.version) end

-- Each worker obeys its own flags; the leader's are the ones shown. Spent tokens are kept for the longest
-- window of any worker, or one with a shorter window would hand the others their tokens back early.
local limits, leader = hash(K.limits), redis.call('HGET', K.leader, 'worker')
local same = limits.configured_get == A.get and limits.configured_post == A.post and limits.configured_window_ms == A.window
if not same and (not leader or leader == A.worker or not limits.configured_get) then
  store(K.limits, { configured_get = A.get, configured_post = A.post, configured_window_ms = A.window })
end
if tonumber(A.window) > (tonumber(limits.longest_window_ms) or 0) then store(K.limits, { longest_window_ms = A.window }) end

local holds = {}
for method, key in pairs({ GET = K.backoff_get, POST = K.backoff_post }) do
  local hold = hash(key)
  if hold.until_ms then
    hold.method = method
    holds[#holds + 1] = hold
  end
end
return reply('alive', {
  run_id = redis.call('HGET', K.meta, 'run_id'),
  updated_at = redis.call('HGET', K.poll, 'updated_at'),
  secrets = redis.call('GET', K.secrets_revision),
  window = math.max(tonumber(A.window), tonumber(limits.longest_window_ms) or 0, tonumber(limits.published_window_ms) or 0),
}, holds)
