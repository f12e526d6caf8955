#!lua flags=allow-oom
-- Cancels a post that waits, or dismisses one that was kept for a person. Safe to repeat.
-- A: id, reason, withdraw (only if its caller still has the say, and it is not on the wire)
-- Reply: done | deferred (it may be on the board; it will not be sent again) | unchanged (it has its result) | missing
--#include outbox/conclude
--#include outbox/entry
--#include outbox/suspect

check_type(K.inbox, 'stream')
local post = load_post(A.id) or post_in_inbox(A.id)
if not post then return reply('missing') end

if A.withdraw then
  if redis.call('HEXISTS', K.handoff .. A.id, 'send_by_ms') == 0 then return reply('unchanged') end
  store(K.handoff .. A.id, { send_by_ms = now })
  if post.state ~= 'waiting' then return reply('deferred') end
end
if post.state == 'sending' or post.state == 'doubt' then
  store(K.post .. A.id, { cancelled = A.reason })
  return reply('deferred')
end
if RESULT_LIFE[post.state] then return reply('unchanged') end

local was = post.state == 'waiting' and '' or '; it was ' .. post.state .. ': ' .. post.reason
if suspected_until(A.id) then was = '; ' .. LOST_DATA end
conclude(post, { state = 'cancelled', reason = A.reason .. was })
redis.call('XDEL', K.inbox, A.id)
return reply('done')
