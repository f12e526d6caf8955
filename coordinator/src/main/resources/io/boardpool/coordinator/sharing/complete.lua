#!lua flags=allow-oom
-- Publishes an answer whose chunks are stored. Safe to repeat.
-- A: head, size, sent (ms), cache (ms for which new callers may use it), those of keys.lua   Reply: completed
--#include sharing/sizes

if is_owner() then redis.call('DEL', OWNER) end
local ttl = (A.cache or 0) + 2000
redis.call('HDEL', REQUEST, 'sent_ms')
store_for(REQUEST, ttl, { head = A.head, size = A.size, landed_ms = now })
record_size(ttl)
if A.cache then store_for(CACHE, A.cache, { flight = A.caller, sent_ms = A.sent }) end
return reply('completed')
