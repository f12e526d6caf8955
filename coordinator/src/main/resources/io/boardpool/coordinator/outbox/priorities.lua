-- Each priority has its own turns, and its own side of each lane. The highest that waits goes first, but one that has
-- been passed over often enough goes before it. The passes are counted for the board and for each lane.
--#include outbox/states

local PRIORITIES = { 'urgent', 'normal', 'bulk' }
local TURNS = { urgent = K.turns_urgent, normal = K.turns, bulk = K.turns_bulk }
local RANK = { urgent = 1, normal = 2, bulk = 3 }
local MOST_PASSES = { normal = 4, bulk = 9 }

-- For the field of a post's hash, which a normal post lacks.
local function priority_of(field) return RANK[field or ''] and field or 'normal' end

-- A `first` post is normal. Its turn is this long before its place, and so before any other post's.
local HEAD_START = 1e12

local function has_head_start(turn) return turn < now - HEAD_START / 2 end

-- The priorities in the order in which a scope serves them now. `normal_set` has those who wait there with a normal post.
local function priorities_in_order(scope, normal_set)
  local normal, bulk = unpack(redis.call('HMGET', K.passed .. scope, 'normal', 'bulk'))
  local first_turn = tonumber(redis.call('ZRANGE', normal_set, 0, 0, 'WITHSCORES')[2])
  if first_turn and has_head_start(first_turn) then return { 'normal', 'urgent', 'bulk' } end
  local owes_normal, owes_bulk = (tonumber(normal) or 0) >= MOST_PASSES.normal, (tonumber(bulk) or 0) >= MOST_PASSES.bulk
  if owes_bulk then return owes_normal and { 'bulk', 'normal', 'urgent' } or { 'bulk', 'urgent', 'normal' } end
  return owes_normal and { 'normal', 'urgent', 'bulk' } or PRIORITIES
end

-- Notes that a scope has served a priority. `set_of` gives the sorted set of those who wait there with another.
local function count_passes(scope, served, set_of)
  local key = K.passed .. scope
  redis.call('HDEL', key, served)
  for rank = RANK[served] + 1, #PRIORITIES do
    local lower = PRIORITIES[rank]
    if redis.call('ZRANGE', set_of(lower), '-inf', now, 'BYSCORE', 'LIMIT', 0, 1)[1] then
      redis.call('HSET', key, lower, (tonumber(redis.call('HGET', key, lower)) or 0) + 1)
      redis.call('PEXPIRE', key, 7 * DAY)
    end
  end
end
