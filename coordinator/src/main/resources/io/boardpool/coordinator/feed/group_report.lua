#!lua flags=allow-oom
-- Records a member's report. Safe to repeat, and harmless once its work was taken over or the group is gone.
-- A: those of feed/group, and report: alive | done (with entry) | failed (with entry, attempt, reason) | gap_done | leaving
-- Reply: recorded
--#include feed/group

if A.report == 'alive' then
  renew_lease()
elseif A.report == 'done' then
  redis.call('XACK', K.changes, A.group, A.entry)
elseif A.report == 'failed' then
  local id, attempt = held_by(A.member)
  local event = id == A.entry and attempt == tonumber(A.attempt) and event_at(id)
  if event then count_failure(id, event, attempt, A.reason) end
elseif A.report == 'gap_done' then
  if redis.call('HGET', GROUP, 'gap_holder') == A.member then redis.call('HDEL', GROUP, 'gap', 'gap_holder') end
elseif A.report ~= 'leaving' then
  error('unknown report')
elseif held_by(A.member) then
  -- Deleting the consumer would discard its entry. Ending its lease lets another member take the entry at once.
  redis.call('ZADD', MEMBERS, 0, A.member)
else
  redis.pcall('XGROUP', 'DELCONSUMER', K.changes, A.group, A.member)
  redis.call('ZREM', MEMBERS, A.member)
end
return reply('recorded')
