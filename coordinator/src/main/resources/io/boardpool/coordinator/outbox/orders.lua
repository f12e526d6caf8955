-- What an operator can do to a post. Each takes its id and returns done, unchanged (the post is in a state that the order
-- does not apply to) or missing.
--#include outbox/enqueue
--#include outbox/finish
--#include outbox/suspect

local FIELDS_OF_EARLIER_ATTEMPTS = { 'status', 'response', 'reason', 'cancelled', 'not_before_ms', 'resent' }

-- Queues a failed or unknown post again, unless another post has taken one of its marks.
local function retry(id)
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

-- A post that Redis may have lost track of stays in doubt, since it may have been approved and sent before.
local function approve(id)
  local post = load_post(id)
  if not post then return redis.call('XRANGE', K.inbox, id, id)[1] and 'unchanged' or 'missing' end
  if post.review ~= 'pending' or (post.state ~= 'waiting' and post.state ~= 'doubt') then return 'unchanged' end
  local repeated = result_if_repeated(post)
  if repeated then
    if post.state == 'doubt' then store(K.post .. id, { cancelled = repeated.reason }) else finish_post(post, repeated) end
    return 'done'
  end
  end_review(post)
  post.review, post.reason = 'approved', post.state == 'doubt' and post.reason or ''
  enqueue(post)
  return 'done'
end

-- Takes the post itself. Can also return deferred: it may be on the board; if it is not, it will not be sent again.
local function cancel(post, reason)
  if may_be_on_board(post) then
    store(K.post .. post.id, { cancelled = reason })
    return 'deferred'
  end
  if RESULT_TTL[post.state] then return 'unchanged' end
  local detail = post.state == 'waiting' and '' or '; it was ' .. post.state .. ': ' .. post.reason
  if check_after_data_loss(post.id) then detail = '; ' .. LOST_DATA end
  finish_post(post, { state = 'cancelled', reason = reason .. detail })
  -- A reply that waited for review has left its agent's reservation standing.
  if (reservation_of(post.mark_once) or {}).agent == post.agent then end_reservation(post.mark_once) end
  redis.call('XDEL', K.inbox, post.id)
  redis.call('DEL', K.inbox_named .. post.id)
  return 'done'
end
