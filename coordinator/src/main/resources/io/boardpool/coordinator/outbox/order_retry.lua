#!lua flags=allow-oom
-- Carries out the inbox's first entry as an operator's order to retry a post. Safe to repeat, and to race.
-- A: id (the entry), post   Reply: obeyed | concluded (the order is rejected) | gone (the entry is not the first) | stale_epoch
--#include membership/identity
--#include outbox/requeue
--#include outbox/suspect

if has_stale_epoch() then return reply('stale_epoch') end
local first = redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 1)[1]
if not first or first[1] ~= A.id then return reply('gone') end

-- After data loss, an old order may have been carried out already, and its post sent.
local obeyed = not suspected_until(A.id) and requeue(A.post) == 'done'
if not obeyed then
  local why = suspected_until(A.id) and LOST_DATA or 'it is not a failed or unknown post'
  conclude({ id = A.id, agent = '', path = '', submitted_ms = now }, { state = 'rejected', reason = A.post .. ' was not retried: ' .. why })
end
redis.call('XDEL', K.inbox, A.id)
return reply(obeyed and 'obeyed' or 'concluded')
