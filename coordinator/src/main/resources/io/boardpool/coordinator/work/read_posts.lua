-- Reads what thread_posts.lua keeps.
--#include work/thread_posts

-- Nil if the post has aged out.
local function post_in_thread(id)
  local values = redis.call('HMGET', K.post .. id, 'state', 'agent', 'account', 'item', 'excerpt', 'opens', 'in_thread',
    'claimed_ms', 'duplicate_of')
  return values[1] and { state = values[1], agent = values[2], account = values[3], item = values[4], excerpt = values[5],
    opens = values[6], in_thread = values[7], claimed_ms = values[8], duplicate_of = values[9] } or nil
end

local function posts_in(thread)
  local posts = {}
  for _, id in ipairs(redis.call('ZRANGE', posts_key(thread), 0, -1)) do posts[#posts + 1] = post_in_thread(id) end
  return posts
end
