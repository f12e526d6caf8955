#!lua flags=allow-oom
-- Adds permits that were kept on disk, unless Redis has them. Safe to repeat.
-- A: keep (ms; the longest window in force)   List: method, entry, from_ms, for each permit   Reply: restored
--#include budget/keys

for i = REST, #ARGV, 3 do
  for _, scope in ipairs(scopes_of_entry(ARGV[i], ARGV[i + 1])) do
    redis.call('ZADD', log_key(scope), 'NX', ARGV[i + 2], ARGV[i + 1])
    retain_log(scope, ARGV[i + 2] + A.keep)
  end
end
return reply('restored')
