#!lua flags=allow-oom
-- Stores the board's robots.txt. Safe to repeat.
-- A: the term, text   Reply: stored | deposed | stranger
--#include membership/identity
--#include election/term

if is_stranger() then return reply('stranger') end
if not leads() then return reply('deposed') end

redis.call('SET', K.robots, A.text)
return reply('stored')
