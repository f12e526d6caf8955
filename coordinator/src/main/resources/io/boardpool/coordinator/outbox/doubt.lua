-- A post in doubt keeps its place in its queue until a complete read, begun after `check_after`, has been searched for it.
-- One that has `on_doubt` needs no read, and keeps it only until that time.
--#include outbox/states

-- Keeps the secret that a caller sent with this post, for the attempts that the pool or an operator may yet make.
local function extend_handoff(id) redis.call('PEXPIRE', K.handoff .. id, 30 * DAY) end

local function put_in_doubt(id, check_after, reason)
  store(K.post .. id, { state = 'doubt', check_after_ms = check_after, reason = reason })
  redis.call('ZREM', K.sending, id)
  -- A waiting caller is told that the pool will deliver the post, so its time limit ends. This is a pcall because a
  -- new epoch puts every post in doubt, and one handoff of the wrong type must not stop that halfway.
  redis.pcall('HDEL', K.handoff .. id, 'send_by_ms')
  extend_handoff(id)
  redis.call('ZADD', K.doubts, check_after, id)
  if redis.call('HEXISTS', K.post .. id, 'on_doubt') == 1 then redis.call('ZADD', K.doubts_timed, check_after, id) end
  -- It may be on the board, so it must not expire before that is known.
  redis.call('ZADD', K.unfinished, '+inf', id)
end
