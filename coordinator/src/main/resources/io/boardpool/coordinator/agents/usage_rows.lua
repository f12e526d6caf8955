-- `usage:counts` has a row for each agent, and `usage:seen` the time at which each row last got a bucket. That time is negative
-- for an agent that the configuration names, so that one range counts the others, and one range finds all that are too old.
-- Usage must never stop a post, so nothing here can fail; the status reports a key of the wrong type.
--#any type usage_counts
--#any type usage_seen

local USAGE_DAY = 86400000

local function drop_old_usage(most)
  local over = now - USAGE_DAY
  for _, agent in ipairs(redis.pcall('ZRANGE', K.usage_seen, -over, over, 'BYSCORE', 'LIMIT', 0, most)) do
    redis.pcall('HDEL', K.usage_counts, agent)
    redis.pcall('ZREM', K.usage_seen, agent)
  end
end
