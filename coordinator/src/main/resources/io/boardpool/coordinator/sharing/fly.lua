#!lua flags=allow-oom
-- The owner of a flight says that its request is on the wire, or that it is over. Safe to repeat.
-- A: read, me, and one of
--    timeout (ms)
--    head, size and sent (ms) of an answer whose chunks are stored, and cache (ms that newcomers may use it)
--    alone (ms for which every caller is to make its own request)
--    nothing, if the owner gave up
-- Reply: noted
--#include sharing/sizes

local base = K.shared .. A.read
local mine = base .. ':' .. A.me
local owns = redis.call('HGET', base .. ':flight', 'owner') == A.me
if A.timeout then
  for _, key in ipairs({ mine, owns and base .. ':flight' or nil }) do
    store(key, { sent_ms = now })
    redis.call('PEXPIRE', key, A.timeout + 1000)
  end
  return reply('noted')
end

if owns then redis.call('DEL', base .. ':flight') end
if A.head then
  local life = (A.cache or 0) + 2000
  redis.call('HDEL', mine, 'sent_ms')
  store(mine, { head = A.head, size = A.size, landed_ms = now })
  redis.call('PEXPIRE', mine, life)
  count_size(A.me, A.size, life)
  if A.cache then
    store(base, { flight = A.me, sent_ms = A.sent })
    redis.call('PEXPIRE', base, A.cache)
  end
  return reply('noted')
end

redis.call('DEL', mine)
redis.call('HDEL', SIZES, A.me)
if A.alone then
  redis.call('DEL', base)
  store(base, { alone = 1 })
  redis.call('PEXPIRE', base, A.alone)
end
return reply('noted')
