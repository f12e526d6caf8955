#!lua
-- Stores one piece of a body in the room that was reserved for it. Safe to repeat.
-- A: read, me, offset, data
-- Reply: stored | expired

local mine = K.shared .. A.read .. ':' .. A.me
if redis.call('HEXISTS', mine, 'size') == 0 then return reply('expired') end
redis.call('HSET', mine, A.offset, A.data)
return reply('stored')
