-- The bytes of all bodies that are being shared, in one hash: a second -> the bytes that have expired by then. A request has its
-- own second as `counted_until`.
--#include sharing/keys

-- Deletes the seconds that have passed.
local function total_size()
  local total = 0
  for second, bytes in pairs(hash(SIZES)) do
    if second * 1000 <= now then redis.call('HDEL', SIZES, second) else total = total + bytes end
  end
  return total
end

local function uncount_size()
  local size, second = unpack(redis.call('HMGET', REQUEST, 'size', 'counted_until'))
  if second and redis.call('HEXISTS', SIZES, second) == 1 then redis.call('HINCRBY', SIZES, second, digits(0 - size)) end
  if second then redis.call('HDEL', REQUEST, 'counted_until') end
end

-- Keeps the request for that long, with these fields too, and counts its body meanwhile.
local function keep_counted(ttl, fields)
  fields.size, fields.counted_until = A.size, digits(math.ceil((now + ttl) / 1000))
  store_for(REQUEST, ttl, fields)
  redis.call('HINCRBY', SIZES, fields.counted_until, A.size)
  if redis.call('PTTL', SIZES) < ttl then redis.call('PEXPIRE', SIZES, ttl) end
end
