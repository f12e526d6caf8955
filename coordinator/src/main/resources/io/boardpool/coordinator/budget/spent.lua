#!lua flags=no-writes
-- Lists the permits whose window runs from the given time or later, of each method that has a long window.
-- A: from (ms), waited_out (ms; a longer window is long)   Reply: spent, a row for each {method, id, from_ms}
--#include budget/usage

local rows = {}
for method, key in pairs(BUDGET) do
  local is_long = declared_limits(method).keep > tonumber(A.waited_out)
  local permits = is_long and redis.call('ZRANGE', key, A.from, '+inf', 'BYSCORE', 'WITHSCORES') or {}
  for i = 1, #permits, 2 do rows[#rows + 1] = { method = method, id = permits[i], from_ms = tonumber(permits[i + 1]) } end
end
return reply('spent', {}, rows)
