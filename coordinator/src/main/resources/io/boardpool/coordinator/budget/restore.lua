#!lua flags=allow-oom
-- Adds permits that were kept on disk, unless Redis has them. Safe to repeat.
-- List: method, id, from_ms, for each permit   Reply: restored
--#include budget/keys

for i = REST, #ARGV, 3 do
  redis.call('ZADD', BUDGET[ARGV[i]], 'NX', ARGV[i + 2], ARGV[i + 1])
end
return reply('restored')
