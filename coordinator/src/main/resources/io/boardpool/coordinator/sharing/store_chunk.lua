#!lua
-- Stores one chunk of a body in the room that was reserved for it. Safe to repeat.
-- A: offset, data, those of keys.lua   Reply: stored | expired
--#include sharing/keys

if redis.call('HEXISTS', REQUEST, 'size') == 0 then return reply('expired') end
redis.call('HSET', REQUEST, A.offset, A.data)
return reply('stored')
