-- A post in doubt keeps its place in its queue until a complete read, begun after `check_after`, has been searched.

-- Keeps the secret that a caller sent with this post, for the attempts that the pool or an operator may yet make.
local function keep_handoff(id) redis.call('PEXPIRE', K.handoff .. id, 30 * 86400000) end

local function put_in_doubt(id, check_after, reason)
  store(K.post .. id, { state = 'doubt', check_after_ms = check_after, reason = reason })
  redis.call('ZREM', K.sending, id)
  -- A caller that waited is told that the pool takes it from here. A new epoch doubts every post, and a
  -- handoff of the wrong type must not stop that halfway.
  redis.pcall('HDEL', K.handoff .. id, 'send_by_ms')
  keep_handoff(id)
  redis.call('ZADD', K.doubts, check_after, id)
  -- It may be on the board, so it must not expire before that is known.
  redis.call('ZADD', K.unfinished, '+inf', id)
end
