#!lua flags=no-writes
-- Shows where a post stands on the board. For a duplicate that is where the post that it repeats stands.
-- A: id   Reply: found {now, asker (the agent of that id), shared_account, and the post},
--   a row for each of the pool's posts in its thread | missing
--#include work/read_posts

local post = post_in_thread(A.id)
if not post then
  return redis.call('XRANGE', K.inbox, A.id, A.id)[1] and reply('found', { now = now, state = 'waiting' }) or reply('missing')
end
local asker = post.agent
post = post.state == 'duplicate' and post.duplicate_of and post_in_thread(post.duplicate_of) or post
post.now, post.asker, post.shared_account = now, asker, redis.call('HGET', K.limits, 'configured_account')
return reply('found', post, post.in_thread and posts_in(post.in_thread) or {})
