#!lua flags=no-writes
-- Shows posts, without their bodies.
-- A: place (also count the posts that go first)   List: ids
-- Reply: posts, a row for each that exists {the post, ahead}
--#include outbox/entry
--#include outbox/shown

-- Agents take turns, so of each other agent at most as many go first as of the post's own.
local function ahead_of(post)
  local queue = K.queue .. post.agent
  local own = redis.call('LPOS', queue, post.id) or redis.call('LLEN', queue)
  local turn = tonumber(redis.call('ZSCORE', K.turns, post.agent)) or now
  local ahead = own
  for agent, queued in pairs(hash(K.queued)) do
    if agent ~= post.agent then
      local sooner = (tonumber(redis.call('ZSCORE', K.turns, agent)) or math.huge) <= turn
      ahead = ahead + math.min(tonumber(queued), own + (sooner and 1 or 0))
    end
  end
  return ahead
end

local rows = {}
for i = REST, #ARGV do
  local admitted = shown_post(ARGV[i])
  local post = admitted or post_in_inbox(ARGV[i])
  if post and post.state == 'waiting' and A.place then
    -- Whose the other entries of the inbox are is not known yet, so all may go first.
    post.ahead = ahead_of(post) + (admitted and 0 or redis.call('XLEN', K.inbox) - 1)
  end
  rows[#rows + 1] = post
end
return reply('posts', {}, rows)
