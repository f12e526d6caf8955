-- Limits the pool's replies in one thread. A reply counts while it waits, and then for a window from when it was sent.
-- A reply is {id, replies_to (a digest of its thread), replies_window_ms}.
-- A, for a new reply on a board with that limit: replies_to, replies_window_ms, most_replies, replies_limit (for people)

-- Why a new reply must not go out, or nil.
local function too_many_replies()
  local counted = A.replies_to and redis.call('ZCOUNT', K.replies .. A.replies_to, now - A.replies_window_ms + 1, '+inf')
  if counted and counted >= tonumber(A.most_replies) then
    return "the pool's agents have reached max_replies_per_thread in this thread, " .. A.replies_limit
  end
end

local function count_reply(reply, from_ms)
  local key, ttl = K.replies .. reply.replies_to, math.max(from_ms - now, 0) + reply.replies_window_ms
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now - reply.replies_window_ms)
  redis.call('ZADD', key, from_ms, reply.id)
  if redis.call('PTTL', key) < ttl then redis.call('PEXPIRE', key, ttl) end
end

local function forget_reply(reply) redis.call('ZREM', K.replies .. reply.replies_to, reply.id) end
