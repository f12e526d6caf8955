--#include budget/scopes
local BACKOFF = { GET = K.backoff_get, POST = K.backoff_post }

local function hold_key(scope) return BACKOFF[METHOD_OF_KIND[scope]] or K.hold .. scope end

-- The hashes of the narrow holds in force that end last, each with its `method` and its scope as `binds`.
local function narrow_holds(most)
  local holds = {}
  for _, scope in ipairs(redis.call('ZRANGE', K.holds, '+inf', now + 1, 'BYSCORE', 'REV', 'LIMIT', 0, most)) do
    -- A hold of the wrong type is reported by the worker that meets it.
    local hold = unflatten(redis.pcall('HGETALL', hold_key(scope)))
    if hold.until_ms then
      hold.method, hold.binds = method_of_scope(scope), scope
      holds[#holds + 1] = hold
    end
  end
  return holds
end
