#!lua flags=allow-oom
-- Sets the operator's pause. A full Redis refuses the plain command, while the pool goes on sending. Safe to repeat.
-- A: reason, length (ms; without it, until the key is deleted)   Reply: paused

redis.call('SET', K.paused, A.reason, unpack(A.length and { 'PX', A.length } or {}))
return reply('paused')
