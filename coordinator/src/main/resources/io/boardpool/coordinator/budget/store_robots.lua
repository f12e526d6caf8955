#!lua flags=allow-oom
-- Stores the board's robots.txt. Safe to repeat.
-- A: the term, text   Reply: stored | not_leader | stale_epoch
--#include membership/identity
--#include election/term

if has_stale_epoch() then return reply('stale_epoch') end
if not is_leader() then return reply('not_leader') end

redis.call('SET', K.robots, A.text)
return reply('stored')
