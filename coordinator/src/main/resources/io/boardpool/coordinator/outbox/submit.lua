#!lua
-- Appends a post to the inbox. Safe to repeat: the nonce finds the first entry again.
-- A: nonce   List: name, value, for each field   Reply: submitted {id}

local id = redis.call('GET', K.mark .. A.nonce)
if not id then
  id = redis.call('XADD', K.inbox, '*', unpack(ARGV, REST))
  redis.call('SET', K.mark .. A.nonce, id, 'PX', 10000)
end
return reply('submitted', { id = id })
