#!lua flags=allow-oom
-- Stores the board's robots.txt. Safe to repeat.
-- A: the term, text   Reply: stored | not_leader | stale_epoch
--#include election/require_term

redis.call('SET', K.robots, A.text)
return reply('stored')
