#!lua
-- Replaces the summary for people. It expires, so that a pool with no workers does not look healthy.
-- A: ttl (ms)   List: name, value, for each line   Reply: shown | stranger
--#include membership/identity

if is_stranger() then return reply('stranger') end

redis.call('DEL', K.status)
redis.call('HSET', K.status, unpack(ARGV, REST))
redis.call('PEXPIRE', K.status, A.ttl)
return reply('shown')
