#!lua flags=allow-oom
-- Ends the caller's term and frees its lock, and no other's. Safe to repeat.
-- A: fence, worker, owner   Reply: retired

local leader = redis.call('HMGET', K.leader, 'worker', 'fence')
if leader[1] == A.worker and leader[2] == A.fence then redis.call('DEL', K.leader) end
if redis.call('HEXISTS', K.lock, A.owner) == 1 then redis.call('DEL', K.lock) end
return reply('retired')
