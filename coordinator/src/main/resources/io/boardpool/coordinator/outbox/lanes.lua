-- An agent whose post a narrow limit, a hold or its own share keeps back waits in that scope's lane, by the time since when it
-- waits, and out of the way of the others' turns. `lanes` has the time at which each lane is looked at again. So a blocked claim
-- costs the same however many wait. An entry may be out of date: the claim decides anew about each agent that leaves a lane.
--#include outbox/queue
--#include budget/grant
--#include budget/shares

local MOST_LANES_PER_CLAIM = 20

local function lane_key(scope, priority) return K.lane .. (priority == 'normal' and '' or priority .. '/') .. scope end

-- The least wait until a narrow scope or a share has a permit; nil if it has one.
local function wait_in(scope)
  if is_share(scope) then return wait_for_shares({ scope }) end
  return (select(2, obstacle_in(scope, 0, 0)))
end

-- A hold can be deleted and a limit edited, so a lane is looked at each second, or 50 a second if there are more.
local function look_again(scope, wait)
  local latest = math.ceil((now + 20 * redis.call('ZCARD', K.lanes) + 1) / 1000) * 1000
  redis.call('ZADD', K.lanes, math.min(now + wait, latest), scope)
end

-- A waiter is {agent, priority, since}.
local function join_lane(scope, waiter, wait)
  redis.call('ZADD', lane_key(scope, waiter.priority), 'LT', waiter.since, waiter.agent)
  redis.call('PEXPIRE', lane_key(scope, waiter.priority), DAY)
  look_again(scope, wait)
end

-- The lane's first waiter, or nil. Given a `newcomer`, only one that goes before it.
local function first_in_lane(scope, newcomer)
  if redis.call('EXISTS', lane_key(scope, 'urgent'), lane_key(scope, 'normal'), lane_key(scope, 'bulk')) == 0 then return nil end
  local order = priorities_in_order(scope, lane_key(scope, 'normal'))
  for _, priority in ipairs(newcomer and has_head_start(newcomer.since) and { 'normal' } or order) do
    local agent, since = unpack(redis.call('ZRANGE', lane_key(scope, priority), 0, 0, 'WITHSCORES'))
    local first = agent and { agent = agent, priority = priority, since = tonumber(since) }
    if newcomer and newcomer.priority == priority then
      return first and agent ~= newcomer.agent and first.since < newcomer.since and first or nil
    end
    if first then return first end
  end
end

-- Gives an agent its turn back, and returns true. One with a post in flight stays, and the lane waits for it: an agent that
-- is always sending other kinds of write would otherwise miss every turn.
local function leave_lane(scope, waiter)
  if select(2, next_posts(waiter.agent)) == 'sending' then return false end
  redis.call('ZREM', lane_key(scope, waiter.priority), waiter.agent)
  redis.call('ZADD', TURNS[waiter.priority], 'LT', waiter.since, waiter.agent)
  return true
end

local function served_in_lane(scope, waiter)
  redis.call('ZREM', lane_key(scope, waiter.priority), waiter.agent)
  count_passes(scope, waiter.priority, function(priority) return lane_key(scope, priority) end)
end

-- Lets the first agent out of each of these lanes that has a permit.
local function open_lanes(scopes)
  for _, scope in ipairs(scopes) do
    local first = first_in_lane(scope)
    if not first then
      redis.call('ZREM', K.lanes, scope)
    else
      local _, account = split_scope(scope)
      local wait = wait_in(scope) or account and not is_share(scope) and wait_in(scope_name('write', account))
      look_again(scope, wait or leave_lane(scope, first) and 0 or 100)
    end
  end
end

local function due_lanes() return redis.call('ZRANGE', K.lanes, '-inf', now, 'BYSCORE', 'LIMIT', 0, MOST_LANES_PER_CLAIM) end

-- The time until a lane is looked at, or nil if there is none.
local function until_next_lane()
  local due = tonumber(redis.call('ZRANGE', K.lanes, 0, 0, 'WITHSCORES')[2])
  return due and math.max(due - now, 1)
end
