#!lua
-- Makes room for an answer's body, if anybody can use it and all shared bodies then stay within their bound.
-- Safe to repeat.
-- A: read, me, size (bytes), most (bytes), cache (present if newcomers may use the answer)
-- Reply: reserved | refused
--#include sharing/sizes

local STORING_MS = 5000
local base = K.shared .. A.read
local mine = base .. ':' .. A.me
if not A.cache and redis.call('HEXISTS', mine, 'followed') == 0 then return reply('refused') end
if other_sizes(A.me) + A.size > tonumber(A.most) then return reply('refused') end

count_size(A.me, A.size, STORING_MS)
store(mine, { size = A.size })
redis.call('PEXPIRE', mine, STORING_MS)
if redis.call('HGET', base .. ':flight', 'owner') == A.me then redis.call('PEXPIRE', base .. ':flight', STORING_MS) end
return reply('reserved')
