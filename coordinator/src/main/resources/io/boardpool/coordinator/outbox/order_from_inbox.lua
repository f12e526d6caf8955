#!lua flags=allow-oom
-- Carries out the inbox's first entry as an operator's order. An order that cannot be carried out gets the result
-- `rejected` itself. Safe to repeat, and to race.
-- A: id (the entry), order (retry, approve or cancel), post (its id, or empty if it is none), given (for people)
-- Reply: taken | not_first (another worker has taken the entry) | stale_epoch
--#include membership/require_epoch
--#include outbox/orders
--#include status/audit

local first = redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 1)[1]
if not first or first[1] ~= A.id then return reply('not_first') end

-- Returns why the order was not carried out, or nil.
local function carry_out()
  if A.order == 'approve' then
    return (A.post == '' or approve(A.post) ~= 'done') and 'approved: it does not wait for review' or nil
  elseif A.order == 'cancel' then
    local post = load_post(A.post)
    return (not post or cancel(post, 'an operator cancelled it') == 'unchanged') and 'cancelled: it is finished, or no post' or nil
  end
  -- An order from before a data loss may have been carried out already, and its post sent.
  if check_after_data_loss(A.id) then return 'retried: ' .. LOST_DATA end
  return retry(A.post) ~= 'done' and 'retried: it is not a failed or unknown post' or nil
end

local why_not = carry_out()
if why_not then
  finish_post({ id = A.id, agent = '', path = '', submitted_ms = now }, rejected(nil, A.given .. ' was not ' .. why_not))
else
  audit('inbox', A.order, A.post)
end
redis.call('XDEL', K.inbox, A.id)
return reply('taken')
