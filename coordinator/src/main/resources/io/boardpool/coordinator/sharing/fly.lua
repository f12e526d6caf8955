#!lua
-- The owner of a flight says that its request is on the wire, or that it is over. Safe to repeat.
-- A: read, me, and either timeout (ms), or sent (ms), answer (none if it gave up) and cache (ms that newcomers may use it)
-- Reply: noted

local base = K.shared .. A.read
local owns = redis.call('HGET', base .. ':flight', 'owner') == A.me
if A.timeout then
  if owns then
    store(base .. ':flight', { sent_ms = now })
    redis.call('PEXPIRE', base .. ':flight', A.timeout + 1000)
  end
  return reply('noted')
end

if owns then redis.call('DEL', base .. ':flight') end
if A.answer then
  store(base .. ':' .. A.me, { answer = A.answer, landed_ms = now })
  redis.call('PEXPIRE', base .. ':' .. A.me, (A.cache or 0) + 2000)
  if A.cache then
    store(base, { flight = A.me, sent_ms = A.sent })
    redis.call('PEXPIRE', base, A.cache)
  end
end
return reply('noted')
