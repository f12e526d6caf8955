#!lua flags=allow-oom
-- Mutes or unmutes an agent, and records that. Safe to repeat.
-- A: by, agent, reason (without it, the agent is unmuted)   Reply: done | unchanged
--#include status/audit

if (redis.call('HGET', K.muted, A.agent) or nil) == A.reason then return reply('unchanged') end
if A.reason then redis.call('HSET', K.muted, A.agent, A.reason) else redis.call('HDEL', K.muted, A.agent) end
audit(A.by, A.reason and 'mute' or 'unmute', A.agent, A.reason)
return reply('done')
