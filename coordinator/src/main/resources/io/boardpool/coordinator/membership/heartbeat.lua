#!lua flags=allow-oom
-- A worker's heartbeat. Declares its limits, drops silent workers, and returns its next checkpoint.
-- A: worker, version, silence (ms after which a worker is dropped), get, post, window (ms), rules, own_account,
--    warning (for the status, taken from the leader), and that of membership/quarantine
-- Reply: alive {run_id, updated_at, secrets, window (the longest in force), written, activity, answered, same_board_as,
--   counted, those of membership/checkpoint}, with rows: hold {method, binds (a narrow scope), attempts, until_ms, reason},
--   worker {id, limits} | stale_epoch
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

for _, worker in ipairs(redis.call('HKEYS', K.workers_movable)) do
  if not redis.call('ZSCORE', K.workers, worker) then redis.call('HDEL', K.workers_movable, worker) end
end
if redis.call('HEXISTS', K.workers_movable, A.worker) == 0 then redis.call('HSET', K.workers_movable, A.worker, 1) end

-- Each worker obeys its own flags; the leader's are the ones shown.
local limits, leader = hash(K.limits), redis.call('HGET', K.leader, 'worker')
local configured = { configured_get = A.get, configured_post = A.post, configured_window_ms = A.window,
  configured_rules = A.rules or '', configured_account = A.own_account }
for field, value in pairs(configured) do
  if limits[field] ~= value and (not leader or leader == A.worker or not limits[field]) then store(K.limits, { [field] = value }) end
end
if leader == A.worker and limits.warning ~= A.warning then
  if A.warning then store(K.limits, { warning = A.warning }) else redis.call('HDEL', K.limits, 'warning') end
end

local declared, own = hash(K.worker_limits), A.get .. ' ' .. A.post .. ' ' .. A.window .. (A.rules and ' ' .. A.rules or '')
if declared[A.worker] ~= own then redis.call('HSET', K.worker_limits, A.worker, own) end
declared[A.worker] = own
local rows, configs = {}, {}
for _, worker in ipairs(redis.call('ZRANGE', K.workers, 0, -1)) do
  -- A worker of release 0.1.0 declares nothing. Its limits are in `limits` while it leads, and it raises longest_window_ms.
  local its_limits = declared[worker]
    or (worker == leader and limits.configured_get and table.concat({ limits.configured_get, limits.configured_post, limits.configured_window_ms }, ' '))
  if declared[worker] then
    configs[#configs + 1] = config_of(string.match(its_limits, '^(%d+) (%d+) (%d+) ?(.*)$'))
  elseif tonumber(limits.longest_window_ms) then
    configs[#configs + 1] = config_of(1, 1, limits.longest_window_ms)
  end
  rows[#rows + 1] = its_limits and { row = 'worker', id = worker, limits = its_limits } or nil
  declared[worker] = nil
end
for gone in pairs(declared) do redis.call('HDEL', K.worker_limits, gone) end

-- Spent permits are kept for the longest window of any live worker, or a worker with a shorter window would
-- delete permits that the others must still count.
local longest = 0
for _, config in ipairs(configs) do longest = math.max(longest, config.window) end
for method in pairs(BUDGET) do
  local field, keep = 'keep_' .. string.lower(method), 0
  for _, config in ipairs(configs) do keep = math.max(keep, longest_rule_window(config, method)) end
  -- A rule's permits outlast its worker by a window, so that they still count after that worker's restart.
  local kept = (tonumber(limits[field .. '_until_ms']) or 0) > now and tonumber(limits[field .. '_ms']) or 0
  if keep >= kept and (keep > 0 or limits[field .. '_ms']) then
    store(K.limits, { [field .. '_ms'] = keep, [field .. '_until_ms'] = now + keep })
  end
  -- A worker of release 0.1.0 knows only longest_window_ms, and can only share a board that has both flags.
  if A.get ~= '0' and A.post ~= '0' then longest = math.max(longest, keep, kept) end
end
if longest ~= tonumber(limits.longest_window_ms) then store(K.limits, { longest_window_ms = longest }) end

local meta = hash(K.meta)
update_quarantine(meta, configs)
local feed = redis.pcall('HMGET', K.feed, 'seq', 'revision')
meta.answered = meta.answered or (feed[1] and '1')
store(K.meta, { written_ms = now, answered = meta.answered })

for method, key in pairs(BACKOFF) do
  longest = math.max(longest, declared_limits(method).keep)
  local hold = hash(key)
  if hold.until_ms then
    hold.row, hold.method = 'hold', method
    rows[#rows + 1] = hold
  end
end
for _, hold in ipairs(narrow_holds(5000)) do
  hold.row = 'hold'
  rows[#rows + 1] = hold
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
