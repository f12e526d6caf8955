#!lua flags=no-writes
-- Reads one agent's row of `usage:counts`, or about two hundred rows. The caller adds up their buckets.
-- A: agent, or cursor   Reply: rows {now, cursor (0 at the end)}, a row {agent, buckets} for each

local step = A.agent and { '0', { A.agent, redis.call('HGET', K.usage_counts, A.agent) or '' } }
  or redis.call('HSCAN', K.usage_counts, A.cursor, 'COUNT', 200)
local rows = {}
for i = 1, #step[2], 2 do rows[#rows + 1] = { agent = step[2][i], buckets = step[2][i + 1] } end
return reply('rows', { now = now, cursor = step[1] }, rows)
