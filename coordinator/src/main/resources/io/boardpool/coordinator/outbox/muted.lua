-- A muted agent's posts are rejected when their turn comes. One that waits for a share, a limit or review gets no turn, and
-- would go out once the agent is unmuted, so each claim also looks at the muted agents.
--#include outbox/finish

local MOST_MUTED_POSTS_PER_CLAIM = 50

-- Returns the number of posts that it looked at.
local function reject_posts_of(agent, most)
  local in_review = redis.call('ZRANGE', K.review_of .. agent, 0, most - 1)
  for _, id in ipairs(in_review) do
    local post = load_post(id)
    if post and post.state == 'waiting' then finish_post(post, result_if_stopped(post)) end
  end
  for count = #in_review, most - 1 do
    local posts = next_posts(agent)
    if not posts then return count end
    local post = load_post(posts[1].id)
    finish_post(post, result_if_stopped(post))
  end
  return most
end

local function reject_posts_of_muted()
  local left = MOST_MUTED_POSTS_PER_CLAIM
  for _, agent in ipairs(redis.call('HKEYS', K.muted)) do
    if left > 0 and redis.call('EXISTS', K.queue .. agent, K.review_of .. agent) > 0 then left = left - reject_posts_of(agent, left) end
  end
end
