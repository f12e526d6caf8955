#!lua flags=no-writes
-- Counts each agent's open posts from the index, at a cost in proportion to the agents and not to their posts.
-- A: either agent, or count (of agents) and optionally after (the `next` of the call before)
-- Reply: counts {next (unless this call reached the end)}, rows {agent, queued, in_review, given_up}
--#include outbox/index_size

local function counts_of(agent, scope)
  local open = count_in_index(scope)
  if open == 0 then return nil end
  local queued, in_review = redis.call('LLEN', K.queue .. agent), redis.call('ZCARD', K.review_of .. agent)
  return { agent = agent, queued = queued, in_review = in_review, given_up = math.max(open - queued - in_review, 0) }
end

if A.agent then return reply('counts', {}, { counts_of(A.agent, scope_of(A.agent)) }) end

-- The scope of the whole board sorts before those of the agents.
local rows, after = {}, A.after or scope_of() .. '~'
for _ = 1, tonumber(A.count) do
  local member = redis.call('ZRANGE', K.open, '(' .. after, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
  if not member then return reply('counts', {}, rows) end
  -- A scope is a digest, so the name comes from a post. One that was deleted by hand has none.
  local agent = redis.call('HGET', K.post .. id_of(member), 'agent')
  local scope = string.match(member, '^%S+ ')
  after = agent and scope .. '~' or member
  if agent then rows[#rows + 1] = counts_of(agent, scope) end
end
return reply('counts', { next = after }, rows)
