-- Callers of JSON-RPC share the POST tokens with the outbox. Each waits as one more agent does: whoever has waited
-- longest goes first. A caller that stops asking loses its place within a second.

local function forget_silent_callers()
  for _, caller in ipairs(redis.call('ZRANGE', K.calls_seen, '-inf', now - 1000, 'BYSCORE')) do
    redis.call('ZREM', K.calls, caller)
    redis.call('ZREM', K.calls_seen, caller)
  end
end
