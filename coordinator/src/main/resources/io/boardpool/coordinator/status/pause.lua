#!lua flags=allow-oom
-- Sets or ends the operator's pause, and records that. A full Redis refuses the plain SET, while the pool goes on sending.
-- Safe to repeat.
-- A: by, reason (without it, the pause ends), length (ms; without it, until the key is deleted), detail (for the record)
-- Reply: done | unchanged (there was no pause to end)
--#include status/audit

if A.reason then
  redis.call('SET', K.paused, A.reason, unpack(A.length and { 'PX', A.length } or {}))
elseif redis.call('DEL', K.paused) == 0 then
  return reply('unchanged')
end
audit(A.by, A.reason and 'pause' or 'resume', nil, A.detail)
return reply('done')
