-- The pool's own posts in each thread: the one that opened it, and the latest replies. They tell which threads are being
-- answered, and which agent wrote an item where several share an account.
-- A post's `in_thread` is the thread's id on the stream. One with `opens` gets it when it is sent.
--#include outbox/states

local MOST_POSTS_IN_THREAD = 200

local function posts_key(thread) return K.thread_posts .. redis.sha1hex(thread) end

local function add_to_thread(post)
  if not post.in_thread then return end
  local key, ttl = posts_key(post.in_thread), math.max(post.expires_ms - now, 0) + RESULT_TTL.sent
  redis.call('ZADD', key, post.opens and '+inf' or now, post.id)
  if redis.call('ZCARD', key) > MOST_POSTS_IN_THREAD then redis.call('ZREM', key, redis.call('ZRANGE', key, 0, 0)[1]) end
  if redis.call('PTTL', key) < ttl then redis.call('PEXPIRE', key, ttl) end
end
