-- After Redis may have lost data, a post that looks unsent may have been sent.
-- A worker must be able to join and read the board whatever an agent has made of the inbox. The other scripts that
-- include this read the inbox before they write.
--#any type inbox
--#include outbox/doubt

local LOST_DATA = 'Redis may have lost data, so it may have been sent already'

-- Called once, as the new epoch begins.
local function suspect_all(check_after)
  redis.call('DEL', K.turns)
  for _, id in ipairs(redis.call('ZRANGE', K.unfinished, 0, -1)) do
    -- One post of the wrong type must not leave the rest unsuspected.
    local post = redis.pcall('HMGET', K.post .. id, 'state', 'check_after_ms')
    if post[1] then put_in_doubt(id, math.max(check_after, tonumber(post[2]) or 0), LOST_DATA) end
  end
  if redis.call('TYPE', K.inbox).ok == 'stream' then
    local last = redis.call('XREVRANGE', K.inbox, '+', '-', 'COUNT', 1)[1]
    if last then store(K.meta, { suspect_through = last[1] }) end
  end
end

-- For an entry that was in the inbox when the epoch began, the time after which a read can tell. Otherwise nil.
local function suspected_until(id)
  local meta = redis.call('HMGET', K.meta, 'suspect_through', 'quarantined_until_ms')
  local first = meta[1] and redis.call('XRANGE', K.inbox, id, meta[1], 'COUNT', 1)[1]
  return first and tonumber(meta[2]) or nil
end
