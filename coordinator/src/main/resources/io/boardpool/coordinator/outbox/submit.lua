#!lua
-- Appends a post to the inbox. Safe to repeat: for ten seconds the same nonce gets the same id.
-- A: nonce; for a waiting caller, within (ms) and secret; for a post that has a named form beside its path, write,
--    agent, args and any ttl (ms)
-- List: name, value, for each field
-- Reply: submitted {id}
--#include outbox/states

local id = redis.call('GET', K.inbox_nonce .. A.nonce)
if not id then
  id = redis.call('XADD', K.inbox, '*', unpack(ARGV, REST))
  redis.call('SET', K.inbox_nonce .. A.nonce, id, 'PX', 10000)
  if A.write then
    -- Not in the entry, because a worker of release 0.1.0 rejects any field that it does not know.
    store(K.inbox_named .. id, { write = A.write, agent = A.agent, args = A.args })
    redis.call('PEXPIRE', K.inbox_named .. id, math.max(0, math.min(tonumber(A.ttl) or DAY, 365 * DAY)) + DAY)
  end
  if A.within then
    store(K.handoff .. id, { send_by_ms = now + A.within, secret = A.secret })
    redis.call('PEXPIRE', K.handoff .. id, 2 * DAY)
  end
end
return reply('submitted', { id = id })
