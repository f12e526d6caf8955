#!lua flags=no-writes
-- Reads all that the status shows, at one moment.
-- Reply: empty | status {the fields at the end of this file}, with rows told apart by `row`: leader, poll and limits (those
--   hashes), fault {text}, worker {id, version, seen_ms}, budget {method, free, ...}, agent {id, waiting},
--   group {name, members, pending, behind}
--#include status/faults
--#include budget/usage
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

for _, method in ipairs({ 'GET', 'POST' }) do
  local count, window = tonumber(limits['configured_' .. string.lower(method)]), tonumber(limits.configured_window_ms)
  if count and window then
    local in_force = limits_in_force(method, count, window)
    local free, limit = usage(method, in_force, 1)
    local returns = {}
    for wanted = free + 1, math.min(limit.count, free + 40) do
      returns[#returns + 1] = string.format('%d', (select(3, usage(method, in_force, wanted))))
    end
    local budget = hash(BACKOFF[method])
    budget.method, budget.free, budget.returns = method, free, table.concat(returns, ' ')
    budget.limit, budget.window_ms, budget.source = limit.count, limit.window, limit.source
    add('budget', budget)
  end
end

for _, group in ipairs(consumer_groups(hash(K.feed))) do add('group', group) end

-- A post's id begins with the time of its submission.
local oldest
local function track_oldest(id) oldest = id and math.min(oldest or now, tonumber(string.match(id, '^%d+'))) or oldest end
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

local used_bytes, max_bytes = memory()
return reply('status', {
  now = now, board = meta.board, epoch = meta.epoch, full = used_bytes > max_bytes and '1',
  seq = redis.call('HGET', K.feed, 'seq'), items = redis.call('HLEN', K.items),
  unfinished = redis.call('ZCARD', K.unfinished), doubts = redis.call('ZCARD', K.doubts),
  attention = redis.call('ZCARD', K.attention), inbox = redis.call('XLEN', K.inbox),
  oldest_ms = oldest, readers = redis.call('ZCARD', K.readers),
  paused = reason(K.paused), paused_ms = redis.call('PTTL', K.paused),
  quarantine = reason(K.quarantine), quarantine_ms = redis.call('PTTL', K.quarantine),
}, rows)
