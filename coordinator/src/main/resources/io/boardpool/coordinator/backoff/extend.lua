-- Writes holds. A hold's end and its count of failures are only ever raised.
--#include backoff/keys
--#include redis/iso

local function extend_hold(scope, attempts, until_ms, reason)
  local key = hold_key(scope)
  local hold = hash(key)
  store(key, { attempts = math.max(attempts, tonumber(hold.attempts) or 0) })
  if until_ms > (tonumber(hold.until_ms) or 0) then
    store(key, { until_ms = until_ms, ['until'] = iso(until_ms), reason = reason })
    if not METHOD_OF_KIND[scope] then
      -- Its account may never send again, so the hash expires, though late enough for the failures to count in a row.
      redis.call('PEXPIRE', key, string.format('%d', until_ms - now + 3600000))
      redis.call('ZREMRANGEBYSCORE', K.holds, '-inf', now)
      redis.call('ZADD', K.holds, until_ms, scope)
    end
  end
end

-- The script's list has scope, attempts, until_ms and reason for each hold.
local function restore_holds()
  for i = REST, #ARGV, 4 do
    if tonumber(ARGV[i + 2]) > now then extend_hold(ARGV[i], tonumber(ARGV[i + 1]), tonumber(ARGV[i + 2]), ARGV[i + 3]) end
  end
end
