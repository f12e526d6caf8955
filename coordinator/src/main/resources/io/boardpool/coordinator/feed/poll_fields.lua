-- Sets one field of `poll`. An empty value deletes it, and a time in NAME_ms is also stored as ISO 8601 in NAME.
--#include redis/iso

local function set_poll_field(name, value)
  local iso_name = string.match(name, '^(.*)_ms$')
  if value == '' then
    redis.call('HDEL', K.poll, name, iso_name or name)
  elseif iso_name then
    redis.call('HSET', K.poll, name, value, iso_name, iso(tonumber(value)))
  else
    redis.call('HSET', K.poll, name, value)
  end
end
