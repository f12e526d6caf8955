-- Limits the pool's replies in one thread. A reply counts from its permit, and then for a window from when it was sent. So one
-- that waits, for its agent's share or for review, keeps no other out.
-- A reply on a board with that limit has an id and these fields, of which replies_to is a digest of its thread, and replies_limit is for people.
local REPLY_FIELDS = { 'replies_to', 'replies_window_ms', 'most_replies', 'replies_limit' }

-- Adds those fields to a new reply from the arguments of the same names, and returns it.
local function with_reply_fields(reply)
  for _, field in ipairs(REPLY_FIELDS) do reply[field] = A[field] end
  return reply
end

-- Why it must not go out, or nil. One that is tried again has its place already.
local function too_many_replies(reply)
  if not reply.replies_to then return nil end
  local key, since = K.replies .. reply.replies_to, now - reply.replies_window_ms + 1
  local has_place = (tonumber(redis.call('ZSCORE', key, reply.id)) or 0) >= since
  if not has_place and redis.call('ZCOUNT', key, since, '+inf') >= tonumber(reply.most_replies) then
    return "the pool's agents have reached max_replies_per_thread in this thread, " .. reply.replies_limit
  end
end

local function count_reply(reply)
  if not reply.replies_to then return end
  local key, window = K.replies .. reply.replies_to, tonumber(reply.replies_window_ms)
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now - window)
  redis.call('ZADD', key, now, reply.id)
  if redis.call('PTTL', key) < window then redis.call('PEXPIRE', key, window) end
end

local function forget_reply(reply)
  if reply.replies_to then redis.call('ZREM', K.replies .. reply.replies_to, reply.id) end
end
