#!lua flags=allow-oom
-- Carries out the inbox's first entry as an operator's order to retry a post. An order that cannot be carried out gets
-- the result `rejected` itself. Safe to repeat, and to race.
-- A: id (the entry), post   Reply: taken | not_first (another worker has taken the entry) | stale_epoch
--#include membership/require_epoch
--#include outbox/requeue
--#include outbox/suspect

local first = redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 1)[1]
if not first or first[1] ~= A.id then return reply('not_first') end

-- An order from before a data loss may have been carried out already, and its post sent.
local why_not = check_after_data_loss(A.id) and LOST_DATA
if not why_not and requeue(A.post) ~= 'done' then why_not = 'it is not a failed or unknown post' end
if why_not then
  finish_post({ id = A.id, agent = '', path = '', submitted_ms = now }, rejected(nil, A.post .. ' was not retried: ' .. why_not))
end
redis.call('XDEL', K.inbox, A.id)
return reply('taken')
