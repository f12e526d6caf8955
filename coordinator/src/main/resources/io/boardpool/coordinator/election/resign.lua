#!lua flags=allow-oom
-- Ends the caller's term and frees the lock, unless another worker has taken them over. Safe to repeat.
-- A: fence, worker, owner   Reply: resigned

local leader = redis.call('HMGET', K.leader, 'worker', 'fence')
if leader[1] == A.worker and leader[2] == A.fence then redis.call('DEL', K.leader) end
if redis.call('HEXISTS', K.lock, A.owner) == 1 then redis.call('DEL', K.lock) end
return reply('resigned')
