#!lua
-- The owner of a flight says that its request is on the wire, or that it is over. Safe to repeat.
-- A: read, me, and either timeout (ms), or sent (ms), answer (none if it gave up) and cache (ms that newcomers may use it)
-- Reply: noted

local base = K.shared .. A.read
local owns = redis.call('HGET', base .. ':flight', 'owner') == A.me
if A.timeout then
  for _, key in ipairs({ base .. ':' .. A.me, owns and base .. ':flight' or nil }) do
    store(key, { sent_ms = now })
    redis.call('PEXPIRE', key, A.timeout + 1000)
  end
  return reply('noted')
end

if owns then redis.call('DEL', base .. ':flight') end
redis.call('HDEL', base .. ':' .. A.me, 'sent_ms')
if A.answer then
  store(base .. ':' .. A.me, { answer = A.answer, landed_ms = now })
  redis.call('PEXPIRE', base .. ':' .. A.me, (A.cache or 0) + 2000)
  if A.cache then
    store(base, { flight = A.me, sent_ms = A.sent })
    redis.call('PEXPIRE', base, A.cache)
  end
end
return reply('noted')
