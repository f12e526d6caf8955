-- Whether the caller's term still runs. The fence starts again at 1 after data loss, so it proves nothing
-- without the lock's owner and the epoch.
-- A: owner, fence, term_epoch

local function is_leader()
  return A.term_epoch == EPOCH
    and redis.call('HEXISTS', K.lock, A.owner) == 1
    and redis.call('HGET', K.leader, 'fence') == A.fence
end
