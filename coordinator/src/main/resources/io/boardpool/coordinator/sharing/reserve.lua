#!lua
-- Reserves room for an answer's body, if anybody can use it and all shared bodies stay within their bound. Safe to repeat.
-- A: size and max_total (bytes), cache (new callers may use the answer), those of keys.lua   Reply: reserved | refused
--#include sharing/sizes

local STORING_MS = 5000
if not A.cache and redis.call('HEXISTS', REQUEST, 'followed') == 0 then return reply('refused') end
if other_sizes() + A.size > tonumber(A.max_total) then return reply('refused') end

record_size(STORING_MS)
store_for(REQUEST, STORING_MS, { size = A.size })
if is_owner() then redis.call('PEXPIRE', OWNER, STORING_MS) end
return reply('reserved')
