#!lua flags=no-writes
-- Lists the permits whose window runs from the given time or later.
-- A: from (ms)   Reply: spent, a row for each {method, id, from_ms}
--#include budget/keys

local rows = {}
for method, key in pairs(BUDGET) do
  local permits = redis.call('ZRANGE', key, A.from, '+inf', 'BYSCORE', 'WITHSCORES')
  for i = 1, #permits, 2 do rows[#rows + 1] = { method = method, id = permits[i], from_ms = tonumber(permits[i + 1]) } end
end
return reply('spent', {}, rows)
