#!lua flags=allow-oom
-- A worker's heartbeat. Declares its limits, drops silent workers, and returns its next checkpoint.
-- A: worker, version, silence (ms after which a worker is dropped), get, post, window (ms), warning (for the status,
--    taken from the leader), and that of membership/quarantine
-- Reply: alive {run_id, updated_at, secrets, window (the longest in force), written, activity, answered, same_board_as,
--   counted, those of membership/checkpoint}, with rows: hold {method, attempts, until_ms, reason}, worker {id, limits} | stale_epoch
--#any type feed
--#any type results
--#any type inbox
--#include membership/require_epoch
--#include membership/quarantine
--#include membership/checkpoint

for _, worker in ipairs(redis.call('ZRANGE', K.workers, '-inf', now - A.silence, 'BYSCORE')) do
  redis.call('ZREM', K.workers, worker)
  redis.call('HDEL', K.versions, worker)
end
redis.call('ZADD', K.workers, now, A.worker)
if redis.call('HGET', K.versions, A.worker) ~= A.version then redis.call('HSET', K.versions, A.worker, A.version) end

-- Each worker obeys its own flags; the leader's are the ones shown.
local limits, leader = hash(K.limits), redis.call('HGET', K.leader, 'worker')
local same = limits.configured_get == A.get and limits.configured_post == A.post and limits.configured_window_ms == A.window
if not same and (not leader or leader == A.worker or not limits.configured_get) then
  store(K.limits, { configured_get = A.get, configured_post = A.post, configured_window_ms = A.window })
end
if leader == A.worker and limits.warning ~= A.warning then
  if A.warning then store(K.limits, { warning = A.warning }) else redis.call('HDEL', K.limits, 'warning') end
end

local declared, own = hash(K.worker_limits), A.get .. ' ' .. A.post .. ' ' .. A.window
if declared[A.worker] ~= own then redis.call('HSET', K.worker_limits, A.worker, own) end
declared[A.worker] = own
local rows, windows = {}, {}
for _, worker in ipairs(redis.call('ZRANGE', K.workers, 0, -1)) do
  -- A worker of the first release declares nothing. Its limits are in `limits` while it leads, and it raises longest_window_ms.
  local its_limits = declared[worker]
    or (worker == leader and limits.configured_get and table.concat({ limits.configured_get, limits.configured_post, limits.configured_window_ms }, ' '))
  windows[#windows + 1] = tonumber(declared[worker] and string.match(its_limits, '%d+$') or limits.longest_window_ms)
  rows[#rows + 1] = its_limits and { row = 'worker', id = worker, limits = its_limits } or nil
  declared[worker] = nil
end
for gone in pairs(declared) do redis.call('HDEL', K.worker_limits, gone) end

-- Spent permits are kept for the longest window of any live worker, or a worker with a shorter window would
-- delete permits that the others must still count.
local longest = math.max(unpack(windows))
if longest ~= tonumber(limits.longest_window_ms) then store(K.limits, { longest_window_ms = longest }) end

local meta = hash(K.meta)
update_quarantine(meta, windows)
local feed = redis.pcall('HMGET', K.feed, 'seq', 'revision')
meta.answered = meta.answered or (feed[1] and '1')
store(K.meta, { written_ms = now, answered = meta.answered })

for method, key in pairs(BACKOFF) do
  longest = math.max(longest, unpack(windows_in_force(method, windows)))
  local hold = hash(key)
  if hold.until_ms then
    hold.row, hold.method = 'hold', method
    rows[#rows + 1] = hold
  end
end

-- This value changes after a change is published, and after a post is submitted, taken in or finished.
local activity = { feed[2] or '' }
for _, length in ipairs({ redis.pcall('XLEN', K.inbox), redis.pcall('XLEN', K.results), redis.call('ZCARD', K.unfinished) }) do
  activity[#activity + 1] = tonumber(length)
end

return reply('alive', add_checkpoint_fields({
  run_id = meta.run_id,
  updated_at = redis.call('HGET', K.poll, 'updated_at'),
  secrets = redis.call('GET', K.secrets_revision),
  window = longest,
  written = now,
  activity = table.concat(activity, ' '),
  answered = meta.answered,
  same_board_as = meta.twin,
  counted = (tonumber(meta.uncounted_until_ms) or 0) <= now and '1',
}, limits), rows)
