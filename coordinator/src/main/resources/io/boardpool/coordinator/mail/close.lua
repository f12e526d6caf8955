#!lua flags=allow-oom
-- Ends a caller's read of the board, and stores what it brought if there is room. Safe to repeat.
-- A: box, caller; body and stamp (as open.lua gave it) if the read worked, or refusal if another would fail alike
-- Reply: closed
--#include redis/memory

-- Each agent that has a secret gets an equal part of this.
local ALL_MAIL = math.min(64 * 1048576, MAX_BYTES / 8)

local key = K.mailbox .. A.box
if A.body and not IS_FULL and #A.body <= ALL_MAIL / redis.call('HLEN', K.secrets) then
  store(key, { body = A.body, stamp = A.stamp, read_ms = now })
  redis.call('PEXPIRE', key, 86400000)
end
if A.refusal then
  store(key, { refusal = A.refusal, refused_until_ms = now + 60000 })
  if redis.call('PTTL', key) < 60000 then redis.call('PEXPIRE', key, 60000) end
end
if redis.call('HGET', key, 'reader') == A.caller then redis.call('HDEL', key, 'reader', 'reader_until_ms') end
return reply('closed')
