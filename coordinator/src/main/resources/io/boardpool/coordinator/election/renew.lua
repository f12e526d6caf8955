#!lua flags=allow-oom
-- Renews the lease of the lock's owner and shows it as the leader. Safe to repeat.
-- A: owner, fence, term_epoch, worker, lease (ms)   Reply: renewed | not_leader | stale_epoch
--#include membership/require_epoch
--#include redis/iso

if A.term_epoch ~= EPOCH or redis.call('HEXISTS', K.lock, A.owner) == 0 then return reply('not_leader') end

local stored_fence = tonumber(redis.call('HGET', K.leader, 'fence')) or 0
if stored_fence > tonumber(A.fence) then return reply('not_leader') end
if stored_fence < tonumber(A.fence) then store(K.leader, { worker = A.worker, fence = A.fence, since = iso(now) }) end
redis.call('PEXPIRE', K.lock, A.lease)
redis.call('PEXPIRE', K.leader, A.lease)
return reply('renewed')
