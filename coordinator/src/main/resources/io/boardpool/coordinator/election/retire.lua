#!lua flags=allow-oom
-- Ends the caller's term, and no other. Safe to repeat.
-- A: fence, worker   Reply: retired

local leader = redis.call('HMGET', K.leader, 'worker', 'fence')
if leader[1] == A.worker and leader[2] == A.fence then redis.call('DEL', K.leader) end
return reply('retired')
