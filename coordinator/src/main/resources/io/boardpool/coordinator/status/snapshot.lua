#!lua flags=no-writes
-- Reads all that the status shows, at one moment.
-- A: account (optional: one whose counts must be among those listed)
-- Reply: empty | status {the fields at the end of this file}, with rows told apart by `row`: leader, poll and limits (those
--   hashes), fault {text}, worker {id, version, seen_ms}, budget {method, free, ...}, rule {kinds, account, free, ...},
--   hold and quarantine {method, binds, until_ms, reason}, agent {id, waiting}, group {name, members, pending, behind}
--#include status/faults
--#include status/budget
--#include backoff/keys
--#include redis/memory
--#include status/consumers

local meta, limits = hash(K.meta), hash(K.limits)
if not meta.epoch then return reply('empty') end

local rows = {}
local function add(row, fields)
  fields.row = row
  rows[#rows + 1] = fields
end

add('leader', hash(K.leader))
add('poll', hash(K.poll))
add('limits', limits)
for _, fault in ipairs(faults) do add('fault', { text = fault }) end

local workers = redis.call('ZRANGE', K.workers, 0, -1, 'WITHSCORES')
for i = 1, #workers, 2 do
  add('worker', { id = workers[i], seen_ms = workers[i + 1], version = redis.call('HGET', K.versions, workers[i]) })
end

if tonumber(limits.configured_get) and tonumber(limits.configured_post) and tonumber(limits.configured_window_ms) then
  local config = config_of(limits.configured_get, limits.configured_post, limits.configured_window_ms, limits.configured_rules)
  for _, bucket in ipairs(buckets(config, limits.configured_account or '')) do add('budget', bucket) end
  for _, usage in ipairs(rule_usage(config, limits.configured_account or '', A.account)) do add('rule', usage) end
end

for _, method in ipairs({ 'GET', 'POST' }) do
  local hold = hash(BACKOFF[method])
  hold.method = method
  add('hold', hold)
end
for _, hold in ipairs(narrow_holds(100)) do add('hold', hold) end
for kind, until_ms in pairs(hash(K.quarantine_kinds)) do
  add('quarantine', { method = method_of_scope(kind), binds = kind, until_ms = until_ms, reason = meta.lost })
end

for _, group in ipairs(consumer_groups(hash(K.feed))) do add('group', group) end

-- A post's id begins with the time of its submission. One that a person has approved counts from when it was queued.
local oldest
local function track_oldest(id)
  local since = id and tonumber(string.match(id, '^%d+'))
  if not since or (oldest and since >= oldest) then return end
  local post = redis.pcall('HMGET', K.post .. id, 'review', 'place')
  oldest = math.min(oldest or now, post[1] == 'approved' and tonumber(post[2]) or since)
end
track_oldest((redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 1)[1] or {})[1])

local agents = {}
for agent, waiting in pairs(hash(K.queued)) do
  agents[#agents + 1] = { id = agent, waiting = tonumber(waiting) }
  -- A queue of the wrong type is reported by the worker that meets it.
  local first = redis.pcall('LINDEX', K.queue .. agent, 0)
  track_oldest(type(first) == 'string' and first)
end
table.sort(agents, function(a, b) return a.waiting > b.waiting or (a.waiting == b.waiting and a.id < b.id) end)
for i = 1, math.min(#agents, 8) do add('agent', agents[i]) end

local function reason(key)
  local kind = redis.call('TYPE', key).ok
  return kind ~= 'none' and (kind == 'string' and redis.call('GET', key) or '')
end

-- An agent's Redis user may not read `review`.
return reply('status', {
  review = may_run('ZCARD', K.review) and redis.call('ZCARD', K.review),
  now = now, account = limits.configured_account, board = meta.board, epoch = meta.epoch, full = IS_FULL and '1',
  seq = redis.call('HGET', K.feed, 'seq'), items = redis.call('HLEN', K.items),
  unfinished = redis.call('ZCARD', K.unfinished), doubts = redis.call('ZCARD', K.doubts),
  attention = redis.call('ZCARD', K.attention), inbox = redis.call('XLEN', K.inbox),
  oldest_ms = oldest, readers = redis.call('ZCARD', K.readers),
  paused = reason(K.paused), paused_ms = redis.call('PTTL', K.paused),
  quarantine = reason(K.quarantine), quarantine_ms = redis.call('PTTL', K.quarantine),
}, rows)
