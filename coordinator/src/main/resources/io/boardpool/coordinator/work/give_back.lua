#!lua flags=allow-oom
-- Ends an agent's reservation. For a day the agent is not offered that thread again. Safe to repeat.
-- A: agent, mark   Reply: done | unchanged (the agent does not hold it)
--#include outbox/states
--#include work/reservations

local held = reservation_of(A.mark)
if not held or held.agent ~= A.agent then return reply('unchanged') end
end_reservation(A.mark)
redis.call('ZREMRANGEBYSCORE', K.taken_back, '-inf', now)
redis.call('ZADD', K.taken_back, now + DAY, A.mark .. ' ' .. A.agent)
redis.call('PEXPIRE', K.taken_back, DAY)
return reply('done')
