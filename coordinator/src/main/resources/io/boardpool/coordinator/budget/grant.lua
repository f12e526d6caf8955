-- The one place where a permit is granted.
-- A: permit (a new id), limit, window (ms), timeout (ms until the deadline), trial_timeout (ms that others wait for a trial)
-- Reply: granted {granted (ms), window, spacing (ms), trial, half_used} | denied {reason, wait (ms)}
--#include budget/usage
--#include backoff/keys

local function denied(reason, wait) return reply('denied', { reason = reason, wait = wait }) end

-- A denial until the board's own limits have been read, and nil after that. Until then only the poller may send.
local function denied_for_rules()
  if redis.call('HEXISTS', K.limits, 'checked_ms') == 0 then return denied('RULES', 200) end
end

-- Returns the fields of a permit, or nil and a denial. It leaves a permit for each of the `ahead` callers that come
-- before this one, and `reserve` more, though never all that a limit has.
local function grant(method, ahead, reserve)
  if redis.call('EXISTS', K.paused, K.quarantine) > 0 then
    if redis.call('EXISTS', K.paused) > 0 then return nil, denied('PAUSED', 1000) end
    return nil, denied('QUARANTINE', math.max(redis.call('PTTL', K.quarantine), 100))
  end

  -- After a hold that followed a failure, one trial request goes alone. The hash has its permit as `first`.
  local held_until, failures, trial_permit, trial_until = unpack(redis.call('HMGET', BACKOFF[method], 'until_ms', 'attempts', 'first', 'first_until_ms'))
  if (tonumber(held_until) or 0) > now then return nil, denied('BACKOFF', held_until - now) end
  local trial = (tonumber(failures) or 0) > 0
  if trial and trial_permit ~= A.permit and (tonumber(trial_until) or 0) > now then return nil, denied('BACKOFF', 100) end

  local limits = limits_in_force(method, tonumber(A.limit), tonumber(A.window))
  local least_count, spacing = math.huge, 0
  for _, limit in ipairs(limits) do
    least_count, spacing = math.min(least_count, limit.count), math.max(spacing, limit.window / limit.count)
  end
  reserve = math.min(reserve + math.floor(least_count * (tonumber(A.reserve_part) or 0)), least_count - 1)
  local free, limit, wait = usage(method, limits, ahead + reserve + 1)
  if wait > 0 then return nil, denied('BUDGET', wait) end

  redis.call('ZREMRANGEBYSCORE', BUDGET[method], '-inf', now - limits.keep)
  redis.call('ZADD', BUDGET[method], now + 1 + A.timeout + A.window, A.permit)
  redis.call('HSET', K.meta, 'written_ms', now)
  if trial then store(BACKOFF[method], { first = A.permit, first_until_ms = now + A.trial_timeout }) end
  return { granted = now, window = tonumber(A.window), spacing = math.ceil(spacing), trial = trial and '1', half_used = free * 2 <= limit.count and '1' }
end
