-- The part of a worker's checkpoint that is not a hold: an operator's pause and mutes, and the limits that the board declared.
-- As fields of a reply and as arguments: paused, paused_until (ms), muted:AGENT, limit:FIELD
-- Heartbeats must go on even if `muted` has the wrong type. The scripts that obey it report that.
--#any type muted

local DECLARED_LIMITS = { 'published_get', 'published_post', 'published_window_ms', 'policy_get', 'policy_get_names',
  'policy_get_until_ms', 'policy_post', 'policy_post_names', 'policy_post_until_ms' }

local function add_checkpoint_fields(fields, limits)
  for _, field in ipairs(DECLARED_LIMITS) do fields['limit:' .. field] = limits[field] end
  local left = redis.call('PTTL', K.paused)
  if left ~= -2 then
    local reason = redis.pcall('GET', K.paused)
    fields.paused = type(reason) == 'string' and reason or ''
    -- Rounded up, because Redis's clock moves between two commands and each new value is written to disk.
    fields.paused_until = left >= 0 and math.ceil((now + left) / 1000) * 1000
  end
  for agent, reason in pairs(unflatten(redis.pcall('HGETALL', K.muted))) do fields['muted:' .. agent] = reason end
  return fields
end

-- The limits in Redis are as of `meta.limits_ms`. An older checkpoint only adds those that are missing.
local function restore_checkpoint(meta)
  local newer = tonumber(A.known_written) >= (tonumber(meta.limits_ms) or 0)
  for _, field in ipairs(DECLARED_LIMITS) do
    local value = A['limit:' .. field]
    if value and (newer or redis.call('HEXISTS', K.limits, field) == 0) then store(K.limits, { [field] = value }) end
  end
  if newer then store(K.meta, { limits_ms = A.known_written }) end
  if A.paused and not A.paused_until then
    redis.call('SET', K.paused, A.paused, 'NX')
  elseif A.paused and tonumber(A.paused_until) > now then
    redis.call('SET', K.paused, A.paused, 'NX', 'PX', A.paused_until - now)
  end
  for name, reason in pairs(A) do
    local agent = string.match(name, '^muted:(.*)')
    if agent then redis.pcall('HSET', K.muted, agent, reason) end
  end
end
