-- The permits that a post which could go leaves to others, which cannot go yet.
--#include outbox/lanes

local MOST_COUNTED_OF_A_KIND = 100

-- For each priority, the agents that cannot be served with it only because they are sending: agent -> that post's id.
local senders = { urgent = {}, normal = {}, bulk = {} }

-- Adds an agent's queued posts of one priority to `counts`, under `write` and under the name of each write.
local function count_queued(counts, agent, priority, id_in_flight)
  local after = '-'
  while true do
    local member = redis.call('ZRANGE', K.kinds .. agent, after, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
    if not member then return end
    local kind = split_member(member)
    local write, its_priority = string.match(kind, '^(.*)/(%a+)$')
    after = end_of_kind(kind)
    if priority_of(its_priority) == priority then
      for _, queued in ipairs(redis.call('ZRANGE', K.kinds .. agent, '[' .. member, after, 'BYLEX', 'LIMIT', 0, MOST_COUNTED_OF_A_KIND)) do
        if select(3, split_member(queued)) ~= id_in_flight then
          counts.write, counts[write or kind] = (counts.write or 0) + 1, (counts[write or kind] or 0) + 1
        end
      end
    end
  end
end

-- An agent sends one post at a time, so lower priorities would take all free permits while its first is in flight.
local function must_leave_permits(post, scopes)
  if next(senders.urgent) == nil and (post.priority == 'normal' or next(senders.normal) == nil) then return false end
  local counts = {}
  for _, priority in ipairs(priorities_in_order('write', K.turns)) do
    if priority == post.priority then break end
    for agent, id in pairs(RANK[priority] < RANK[post.priority] and senders[priority] or {}) do count_queued(counts, agent, priority, id) end
  end
  for _, scope in ipairs(scopes) do
    local ahead = counts[(split_scope(scope))]
    if ahead and obstacle_in(scope, ahead, 0) then return true end
  end
end

-- Whether `post` would take a permit of these shares that `other`, which waits in a lane, will need before it is back. A post
-- of a higher priority gives way only once the other has waited a window.
local function needs_last_permit(other, post, shares)
  for _, scope in ipairs(shares) do
    for _, limit in ipairs(limits_of_share(scope)) do
      local is_owed = RANK[other.priority] <= RANK[post.priority] or other.place + limit.window < now
      if is_owed and binds_write(limit, other) and other.lane_opens_ms < now + limit.window and free_permits(limit) == 1 then return true end
    end
  end
end

-- A post that waits in a lane would never go if its agent's other posts used the share each time before the lane opened.
local function must_leave_share(post, shares, candidates)
  if post.lane_opens_ms then return false end
  for _, other in ipairs(candidates) do
    if other.lane_opens_ms and other.write ~= post.write and needs_last_permit(other, post, shares) then return true end
  end
end
