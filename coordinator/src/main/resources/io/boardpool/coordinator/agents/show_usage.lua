#!lua flags=allow-oom
-- Brings the hash for people up to date, and drops rows whose day is over. It writes only what has changed. Safe to repeat.
-- List: agent, line, for each agent   Reply: shown | stale_epoch
--#include membership/require_epoch
--#include agents/usage_rows

local shown, has_changed = hash(K.usage), false
for i = REST, #ARGV, 2 do
  local agent, line = ARGV[i], ARGV[i + 1]
  if shown[agent] ~= line then
    redis.call('HSET', K.usage, agent, line)
    has_changed = true
  end
  shown[agent] = nil
end
for agent in pairs(shown) do redis.call('HDEL', K.usage, agent) end
if has_changed then redis.call('PEXPIRE', K.usage, USAGE_DAY) end
drop_old_usage(200)
return reply('shown')
