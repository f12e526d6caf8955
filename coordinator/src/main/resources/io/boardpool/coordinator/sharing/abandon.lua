#!lua flags=allow-oom
-- Ends the caller's part without an answer to share. Safe to repeat.
-- A: alone (ms for which every caller is to make its own request), those of keys.lua   Reply: abandoned
--#include sharing/sizes

if is_owner() then redis.call('DEL', OWNER) end
uncount_size()
redis.call('DEL', REQUEST)
if A.alone then
  redis.call('DEL', CACHE)
  store_for(CACHE, A.alone, { alone = 1 })
end
return reply('abandoned')
