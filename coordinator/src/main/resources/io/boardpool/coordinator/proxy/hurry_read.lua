#!lua flags=allow-oom
-- Shortens the gap before a read that has been asked for and has not begun. A read that fails is not asked for again,
-- so its backoff stands. Safe to repeat.
-- A: delay (ms that the gap may still last)
-- Reply: noted
--#include feed/poll_fields

local poll = redis.call('HMGET', K.poll, 'force_read', 'earliest_read_ms')
if poll[1] and (tonumber(poll[2]) or 0) > now + A.delay then
  set_poll_field('earliest_read_ms', string.format('%d', now + A.delay))
end
return reply('noted')
