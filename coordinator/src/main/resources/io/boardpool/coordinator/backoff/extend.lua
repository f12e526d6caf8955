-- A hold is only ever extended.
--#include redis/iso

local BACKOFF = { GET = K.backoff_get, POST = K.backoff_post }

local function extend(method, attempts, until_ms, reason)
  local key = BACKOFF[method]
  local hold = hash(key)
  store(key, { attempts = math.max(attempts, tonumber(hold.attempts) or 0) })
  if until_ms > (tonumber(hold.until_ms) or 0) then
    store(key, { until_ms = until_ms, ['until'] = iso(until_ms), reason = reason })
  end
end

local function extend_all(first)
  for i = first, #ARGV, 4 do
    if tonumber(ARGV[i + 2]) > now then extend(ARGV[i], tonumber(ARGV[i + 1]), tonumber(ARGV[i + 2]), ARGV[i + 3]) end
  end
end
