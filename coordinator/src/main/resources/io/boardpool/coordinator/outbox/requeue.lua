-- Queues a failed or unknown post again, unless another post has taken one of its marks. Returns a verdict of retry.lua.
--#include outbox/finish

local FIELDS_OF_EARLIER_ATTEMPTS = { 'status', 'response', 'reason', 'cancelled', 'not_before_ms', 'resent' }

local function requeue(id)
  local post = load_post(id)
  if not post then return 'missing' end
  if not needs_attention(post) then return 'unchanged' end
  choose_text_mark(post)
  local result = result_if_repeated(post)
  if result then
    finish_post(post, result)
    return 'done'
  end
  redis.call('ZREM', K.attention, id)
  redis.call('HDEL', K.post .. id, unpack(FIELDS_OF_EARLIER_ATTEMPTS))
  for _, field in ipairs(FIELDS_OF_EARLIER_ATTEMPTS) do post[field] = nil end
  post.state, post.attempts, post.expires_ms = 'waiting', 0, now + post.ttl_ms
  extend_handoff(id)
  enqueue(post)
  return 'done'
end
