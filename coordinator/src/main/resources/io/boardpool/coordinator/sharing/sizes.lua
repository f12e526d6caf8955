-- The bodies that are being shared, in one hash: flight -> "BYTES UNTIL_MS".

local SIZES = K.shared .. 'sizes'

-- The bytes of all other flights, and when the last of them expires.
local function other_sizes(flight)
  local total, latest = 0, now
  for other, entry in pairs(hash(SIZES)) do
    local bytes, until_ms = string.match(entry, '^(%d+) (%d+)$')
    if (tonumber(until_ms) or 0) <= now then
      redis.call('HDEL', SIZES, other)
    elseif other ~= flight then
      total, latest = total + bytes, math.max(latest, tonumber(until_ms))
    end
  end
  return total, latest
end

local function count_size(flight, bytes, life)
  local _, latest = other_sizes(flight)
  store(SIZES, { [flight] = string.format('%d %d', bytes, now + life) })
  redis.call('PEXPIRE', SIZES, math.max(latest - now, life))
end
