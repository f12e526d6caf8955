#!lua flags=allow-oom
-- Cancels a post that waits, or dismisses one that is failed or unknown. Safe to repeat.
-- A: id, those of lookup.lua, and either reason (an operator's) or withdraw (the post's waiting caller gives up)
-- Reply: done | deferred (it may be on the board; if it is not, it will not be sent again) | unchanged | missing
--#include outbox/lookup
--#include outbox/orders

check_type(K.inbox, 'stream')
local post = load_post(A.id) or post_in_inbox(A.id)
if not post then return reply('missing') end

if A.withdraw then
  if not caller_waits(A.id) then return reply('unchanged') end
  store(K.handoff .. A.id, { send_by_ms = now })
  if post.state ~= 'waiting' then return reply('deferred') end
end
return reply(cancel(post, A.reason or WITHDRAWN))
