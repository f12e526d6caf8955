#!lua
-- Stores one chunk of an answer's body. The first is refused unless somebody can use the answer and all shared bodies stay within their
-- bound. The last publishes the answer. Safe to repeat.
-- A: offset, data, size and max_total (bytes), cache (ms for which new callers may use it), those of keys.lua; with the last
--    chunk, head and sent (ms)
-- Reply: stored | refused
--#include redis/check_once_a_second
--#include sharing/sizes

local STORING_MS = 5000

uncount_size()
if A.offset == '0' then
  if not A.cache and redis.call('HEXISTS', REQUEST, 'followed') == 0 then return reply('refused') end
  if total_size() + A.size > tonumber(A.max_total) then return reply('refused') end
elseif redis.call('HEXISTS', REQUEST, 'size') == 0 then
  return reply('refused')
end

if A.head then
  if is_owner() then redis.call('DEL', OWNER) end
  redis.call('HDEL', REQUEST, 'sent_ms')
  keep_counted((A.cache or 0) + 2000, { [A.offset] = A.data, head = A.head, landed_ms = now })
  if A.cache then store_for(CACHE, A.cache, { flight = A.caller, sent_ms = A.sent }) end
else
  keep_counted(STORING_MS, { [A.offset] = A.data })
  if is_owner() then redis.call('PEXPIRE', OWNER, STORING_MS) end
end
return reply('stored')
