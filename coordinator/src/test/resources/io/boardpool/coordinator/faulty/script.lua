#!lua
-- Fails on purpose. The tests name the lines.
--#include faulty/helper

if A.how == 'nil' then return reply('never', { sum = A.missing + 1 }) end
if A.how == 'command' then return redis.call('HSET', K.muted, 'no value') end
return divide()
