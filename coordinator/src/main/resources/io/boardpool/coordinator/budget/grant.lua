-- The one place where a token is granted.
-- A: token (a new id), limit, window (ms), timeout (ms until the deadline), patience (ms that others wait for a first request)
--#include budget/usage

local HOLD = { GET = K.backoff_get, POST = K.backoff_post }

local function denied(reason, wait) return reply('denied', { reason = reason, wait = wait }) end

-- A denial for as long as the board's own limits have not been read, and otherwise nil. Only the poller may send until then.
local function denied_for_rules()
  if redis.call('HEXISTS', K.limits, 'checked_ms') == 0 then return denied('RULES', 200) end
end

-- Returns the fields of a token, or nil and a denial. It leaves a token for each of the `ahead` callers whose
-- turn comes first, and `reserve` more, though never all that a limit has.
local function grant(method, ahead, reserve)
  if redis.call('EXISTS', K.paused, K.quarantine) > 0 then
    if redis.call('EXISTS', K.paused) > 0 then return nil, denied('PAUSED', 1000) end
    return nil, denied('QUARANTINE', math.max(redis.call('PTTL', K.quarantine), 100))
  end

  local hold = redis.call('HMGET', HOLD[method], 'until_ms', 'attempts', 'first', 'first_until_ms')
  if (tonumber(hold[1]) or 0) > now then return nil, denied('BACKOFF', hold[1] - now) end
  local first = (tonumber(hold[2]) or 0) > 0
  if first and hold[3] ~= A.permit and (tonumber(hold[4]) or 0) > now then return nil, denied('BACKOFF', 100) end

  local limits = limits_in_force(method, tonumber(A.limit), tonumber(A.window))
  for _, limit in ipairs(limits) do reserve = math.min(reserve, limit.count - 1) end
  local free, limit, wait = usage(method, limits, ahead + reserve + 1)
  if wait > 0 then return nil, denied('BUDGET', wait) end

  redis.call('ZREMRANGEBYSCORE', BUDGET[method], '-inf', now - limits.keep)
  redis.call('ZADD', BUDGET[method], now + 1 + A.timeout + A.window, A.permit)
  redis.call('HSET', K.meta, 'written_ms', now)
  if first then store(HOLD[method], { first = A.permit, first_until_ms = now + A.patience }) end
  return { granted = now, window = tonumber(A.window), first = first and '1', crowded = free * 2 <= limit.count and '1' }
end
