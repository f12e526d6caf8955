#!lua
-- Appends a post to the inbox. Safe to repeat: for ten seconds the same nonce gets the same id.
-- A: nonce; for a waiting caller, within (ms) and secret   List: name, value, for each field   Reply: submitted {id}
--#include outbox/states

local id = redis.call('GET', K.mark .. A.nonce)
if not id then
  id = redis.call('XADD', K.inbox, '*', unpack(ARGV, REST))
  redis.call('SET', K.mark .. A.nonce, id, 'PX', 10000)
  if A.within then
    store(K.handoff .. id, { send_by_ms = now + A.within, secret = A.secret })
    redis.call('PEXPIRE', K.handoff .. id, 2 * DAY)
  end
end
return reply('submitted', { id = id })
