#!lua flags=allow-oom
-- Tells the status why Redis has refused a call. Safe to repeat.
-- A: fault, ttl (ms)   Reply: recorded

redis.call('ZREMRANGEBYSCORE', K.faults, '-inf', now)
redis.call('ZADD', K.faults, now + A.ttl, A.fault)
redis.call('PEXPIRE', K.faults, A.ttl)

-- Also written to `status` here, because the fault may keep the leader from writing that hash, or anyone from leading.
if not string.find(redis.call('HGET', K.status, 'warning') or '', A.fault, 1, true) then
  store(K.status, { warning = A.fault })
  if redis.call('PTTL', K.status) < 0 then redis.call('PEXPIRE', K.status, A.ttl) end
end
return reply('recorded')
