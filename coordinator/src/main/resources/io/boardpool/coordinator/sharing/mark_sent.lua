#!lua flags=allow-oom
-- Records that the caller's request is sent, and keeps its role until the request's deadline. Safe to repeat.
-- A: timeout (ms), those of keys.lua   Reply: marked
--#include redis/check_once_a_second
--#include sharing/keys

if is_owner() then store_for(OWNER, A.timeout + 1000, { sent_ms = now }) end
store_for(REQUEST, A.timeout + 1000, { sent_ms = now })
return reply('marked')
