-- Apart from index.lua, which claim.lua includes: that script is close to Lua's limit of 200 locals.
--#include outbox/index

local function count_in_index(scope)
  local low, high = '(' .. scope, '(' .. scope .. '~'
  local first = redis.call('ZRANGE', K.open, low, high, 'BYLEX', 'LIMIT', 0, 1)[1]
  if not first then return 0 end
  local last = redis.call('ZRANGE', K.open, high, low, 'BYLEX', 'REV', 'LIMIT', 0, 1)[1]
  return redis.call('ZRANK', K.open, last) - redis.call('ZRANK', K.open, first) + 1
end
