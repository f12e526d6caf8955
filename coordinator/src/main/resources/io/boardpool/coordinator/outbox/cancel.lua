#!lua flags=allow-oom
-- Cancels a post that waits, or dismisses one that is failed or unknown. Safe to repeat.
-- A: id, those of lookup.lua, and either reason (an operator's) or withdraw (the post's waiting caller gives up)
-- Reply: done | deferred (it may be on the board; if it is not, it will not be sent again) | unchanged | missing
--#include outbox/finish
--#include outbox/lookup
--#include outbox/suspect

check_type(K.inbox, 'stream')
local post = load_post(A.id) or post_in_inbox(A.id)
if not post then return reply('missing') end

if A.withdraw then
  if not caller_waits(A.id) then return reply('unchanged') end
  store(K.handoff .. A.id, { send_by_ms = now })
  if post.state ~= 'waiting' then return reply('deferred') end
elseif may_be_on_board(post) then
  store(K.post .. A.id, { cancelled = A.reason })
  return reply('deferred')
elseif RESULT_TTL[post.state] then
  return reply('unchanged')
end

local detail = post.state == 'waiting' and '' or '; it was ' .. post.state .. ': ' .. post.reason
if check_after_data_loss(A.id) then detail = '; ' .. LOST_DATA end
finish_post(post, { state = 'cancelled', reason = (A.reason or WITHDRAWN) .. detail })
redis.call('XDEL', K.inbox, A.id)
redis.call('DEL', K.inbox_named .. A.id)
return reply('done')
