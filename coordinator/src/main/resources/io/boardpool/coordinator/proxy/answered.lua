#!lua flags=allow-oom
-- Records that a proxy is about to answer a post, so that no proxy serves a copy of the board from before it.
-- Safe to repeat.
-- A: direct (the post did not pass through the outbox, which would have recorded it and asked for a read)
-- Reply: recorded

--#include feed/posted

if A.direct then request_read_after_write() end
-- Not `now`: the read that follows the post may have begun already, and a later time would make proxies wait for another.
local posted = redis.call('HGET', K.poll, 'posted_ms')
if posted then store(K.poll, { proxy_posted_ms = posted }) end
return reply('recorded')
