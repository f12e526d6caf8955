-- After Redis may have lost data, a post that looks unsent may have been sent, and so must be read back first.
-- The inbox's type is not checked, because a worker must be able to join whatever an agent has made of that key. The
-- other scripts that include this read the inbox before they write.
--#any type inbox
--#include outbox/doubt

local LOST_DATA = 'Redis may have lost data, so it may have been sent already'

-- Puts every unfinished post in doubt, and stores where the inbox ends. Called once, as the new epoch begins.
local function suspect_all(check_after)
  redis.call('DEL', K.turns, K.turns_urgent, K.turns_bulk)
  for _, id in ipairs(redis.call('ZRANGE', K.unfinished, 0, -1)) do
    -- A pcall, so that one post of the wrong type does not keep the rest from being put in doubt.
    local post = redis.pcall('HMGET', K.post .. id, 'state', 'check_after_ms')
    if post[1] then put_in_doubt(id, math.max(check_after, tonumber(post[2]) or 0), LOST_DATA) end
  end
  if redis.call('TYPE', K.inbox).ok == 'stream' then
    local last = redis.call('XREVRANGE', K.inbox, '+', '-', 'COUNT', 1)[1]
    if last then store(K.meta, { suspect_through = last[1] }) end
  end
end

-- For an entry that was in the inbox when the epoch began, the time after which a read can settle it. Otherwise nil.
local function check_after_data_loss(id)
  local through, quarantine_ends = unpack(redis.call('HMGET', K.meta, 'suspect_through', 'quarantined_until_ms'))
  return through and redis.call('XRANGE', K.inbox, id, through, 'COUNT', 1)[1] and tonumber(quarantine_ends) or nil
end
