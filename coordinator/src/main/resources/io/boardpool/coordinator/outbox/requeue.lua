-- Gives a post that was kept for a person another chance, unless another post has taken its place meanwhile.
--#include outbox/conclude

local function requeue(id)
  local post = load_post(id)
  if not post then return 'missing' end
  if post.state ~= 'failed' and post.state ~= 'unknown' then return 'unchanged' end
  local result = clash(post)
  if result then
    conclude(post, result)
    return 'done'
  end
  redis.call('ZREM', K.attention, id)
  redis.call('HDEL', K.post .. id, 'status', 'response', 'reason', 'cancelled', 'not_before_ms')
  post = load_post(id)
  choose_text_mark(post)
  post.state, post.attempts, post.expires_ms = 'waiting', 0, now + post.ttl_ms
  take_marks(post)
  keep_handoff(id)
  enqueue(post)
  return 'done'
end
