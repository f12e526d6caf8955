-- An agent whose post a narrow limit or hold keeps back waits in that scope's lane, by the time since when it waits, and out
-- of the way of the others in `turns`. `lanes` has the time at which each lane is looked at again. So a blocked claim costs
-- the same however many wait. An entry may be out of date: the claim decides anew about each agent that leaves a lane.
--#include outbox/queue
--#include budget/grant

local MOST_LANES_PER_CLAIM = 20

-- A hold can be deleted and a limit edited, so a lane is looked at each second, or 50 a second if there are more.
local function look_again(scope, wait)
  local latest = math.ceil((now + 20 * redis.call('ZCARD', K.lanes) + 1) / 1000) * 1000
  redis.call('ZADD', K.lanes, math.min(now + wait, latest), scope)
end

local function join_lane(scope, agent, since, wait)
  redis.call('ZADD', K.lane .. scope, 'LT', since, agent)
  redis.call('PEXPIRE', K.lane .. scope, DAY)
  look_again(scope, wait)
end

local function first_in_lane(scope)
  local first = redis.call('ZRANGE', K.lane .. scope, 0, 0, 'WITHSCORES')
  return first[1], tonumber(first[2])
end

-- Gives an agent its turn back, and returns true. One with a post in flight stays, and the lane waits for it: an agent that
-- is always sending other kinds of write would otherwise miss every turn.
local function leave_lane(scope, agent, since)
  if select(2, next_posts(agent)) == 'sending' then return false end
  redis.call('ZREM', K.lane .. scope, agent)
  redis.call('ZADD', K.turns, 'LT', since, agent)
  return true
end

-- Lets the first agent out of each of these lanes that has a permit.
local function open_lanes(scopes)
  for _, scope in ipairs(scopes) do
    local agent, since = first_in_lane(scope)
    if not agent then
      redis.call('ZREM', K.lanes, scope)
    else
      local _, account = split_scope(scope)
      local wait = select(2, obstacle_in(scope, 0, 0)) or account and select(2, obstacle_in(scope_name('write', account), 0, 0))
      look_again(scope, wait or leave_lane(scope, agent, since) and 0 or 100)
    end
  end
end

local function due_lanes() return redis.call('ZRANGE', K.lanes, '-inf', now, 'BYSCORE', 'LIMIT', 0, MOST_LANES_PER_CLAIM) end

-- The time until a lane is looked at, or nil if there is none.
local function until_next_lane()
  local due = tonumber(redis.call('ZRANGE', K.lanes, 0, 0, 'WITHSCORES')[2])
  return due and math.max(due - now, 1)
end
