#!lua flags=allow-oom
-- Shortens the gap before a read that has been asked for and has not begun, or that repeats one which met an old copy.
-- The waits between such repeats stand, and so does the backoff of a read that failed. Safe to repeat.
-- A: delay (ms that the gap may still last)
-- Reply: noted
--#include feed/poll_fields

local poll = redis.call('HMGET', K.poll, 'force_read', 'earliest_read_ms', 'reread_ms')
if (poll[1] or poll[3]) and (tonumber(poll[2]) or 0) > now + A.delay then
  set_poll_field('earliest_read_ms', string.format('%d', now + A.delay))
  set_poll_field('earliest_listen_ms', poll[2])
end
return reply('noted')
