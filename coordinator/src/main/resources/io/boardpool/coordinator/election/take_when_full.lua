#!lua flags=allow-oom
-- Takes the lock as Redisson does, on a Redis that is too full for Redisson's own script. A repeat raises the fence.
-- A: owner, lease (ms)   Reply: taken {fence} | held

if redis.call('EXISTS', K.lock) == 1 and redis.call('HEXISTS', K.lock, A.owner) == 0 then return reply('held') end
local fence = redis.call('INCR', $FENCE_PREFIX .. K.lock)
redis.call('HSET', K.lock, A.owner, 1)
redis.call('PEXPIRE', K.lock, A.lease)
return reply('taken', { fence = fence })
