#!lua flags=allow-oom
-- Replaces the summary for people. It expires, so that a pool with no workers does not look healthy.
-- A: ttl (ms), get and post (the limits in force, in words)   List: name, value, for each line
-- Reply: shown {has_usage (if there is usage to show, or to take down)} | stale_epoch
--#include membership/require_epoch
--#any type usage
--#any type usage_counts

redis.call('DEL', K.status)
redis.call('HSET', K.status, unpack(ARGV, REST))
redis.call('PEXPIRE', K.status, A.ttl)
local shown = redis.call('HMGET', K.limits, 'get', 'post')
if (A.get and shown[1] ~= A.get) or (A.post and shown[2] ~= A.post) then store(K.limits, { get = A.get, post = A.post }) end
return reply('shown', { has_usage = redis.call('EXISTS', K.usage_counts, K.usage) > 0 and '1' })
