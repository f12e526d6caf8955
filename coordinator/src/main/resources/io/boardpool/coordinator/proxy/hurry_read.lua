#!lua flags=allow-oom
-- Shortens the gap before a scan or a read of the news that was requested and has not begun, or that repeats a scan which got
-- a stale copy. It changes neither the waits between such repeats nor the backoff of a read that failed. Safe to repeat.
-- A: delay (ms that the gap may still last)   Reply: done
--#include feed/poll_fields

local forced, earliest, reread = unpack(redis.call('HMGET', K.poll, 'force_read', 'earliest_read_ms', 'reread_ms'))
if (forced or reread) and (tonumber(earliest) or 0) > now + A.delay then
  set_poll_field('earliest_read_ms', string.format('%d', now + A.delay))
  set_poll_field('earliest_listen_ms', earliest)
end
local wanted, earliest_news, failures = unpack(redis.call('HMGET', K.poll, 'news_wanted', 'earliest_news_ms', 'news_failures'))
if wanted and (tonumber(failures) or 0) == 0 and (tonumber(earliest_news) or 0) > now + A.delay then
  set_poll_field('earliest_news_ms', string.format('%d', now + A.delay))
end
return reply('done')
