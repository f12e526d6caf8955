-- The size of each body that is being shared, in one hash: caller -> "BYTES UNTIL_MS".
--#include sharing/keys

-- The bytes of all other callers' bodies, and when the last of them expires. Deletes the entries that have expired.
local function other_sizes()
  local total, latest = 0, now
  for caller, entry in pairs(hash(SIZES)) do
    local bytes, until_ms = string.match(entry, '^(%d+) (%d+)$')
    if (tonumber(until_ms) or 0) <= now then
      redis.call('HDEL', SIZES, caller)
    elseif caller ~= A.caller then
      total, latest = total + bytes, math.max(latest, tonumber(until_ms))
    end
  end
  return total, latest
end

local function record_size(ttl)
  local _, latest = other_sizes()
  store(SIZES, { [A.caller] = string.format('%d %d', A.size, now + ttl) })
  redis.call('PEXPIRE', SIZES, math.max(latest - now, ttl))
end
