#!lua flags=allow-oom
-- Settles a post in doubt by what a read showed. Safe to repeat.
-- A: id, check_after (tells this doubt from a later one of the same post), finding, detail and item (of Evidence), max_attempts
-- Reply: resolved | outdated | stale_epoch
--#include membership/require_epoch
--#include outbox/finish

local post = load_post(A.id)
if not post then remove_deleted_post(K.doubts, A.id) end
if not post or post.state ~= 'doubt' or post.check_after_ms ~= A.check_after then return reply('outdated') end

-- An earlier post that is still to be sent could undo what is in effect now.
local first = redis.call('LINDEX', K.queue .. post.agent, 0) == post.id
if post.on_doubt then
  settle_without_read(post, tonumber(A.max_attempts), 0, post)
elseif A.finding == 'FOUND' or (A.finding == 'IN_EFFECT' and first) then
  finish_post(post, { state = 'sent', response = A.detail, reason = 'found on the board', item = A.item })
elseif A.finding == 'INCONCLUSIVE' then
  finish_post(post, { state = 'unknown', reason = post.reason .. ', and ' .. A.detail })
elseif A.finding == 'ABSENT' or A.finding == 'IN_EFFECT' then
  retry_or_finish(post, tonumber(A.max_attempts), 0, { reason = post.reason .. ', and it is not on the board' })
else
  error('unknown finding')
end
return reply('resolved')
