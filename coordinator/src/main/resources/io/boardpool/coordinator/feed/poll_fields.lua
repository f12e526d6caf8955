-- Sets one field of `poll`. An empty value deletes it, and a time in NAME_ms also stands as ISO 8601 in NAME.
--#include redis/iso

local function set_poll_field(name, value)
  local twin = string.match(name, '^(.*)_ms$')
  if value == '' then
    redis.call('HDEL', K.poll, name, twin or name)
  elseif twin then
    redis.call('HSET', K.poll, name, value, twin, iso(tonumber(value)))
  else
    redis.call('HSET', K.poll, name, value)
  end
end
