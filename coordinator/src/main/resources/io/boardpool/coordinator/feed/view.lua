#!lua flags=no-writes
-- The `poll` hash, for any worker that uses the pool's copy of the board.
-- Reply: view {now, held (no read can start just now), and the fields of `poll` but its validators}
--#include backoff/keys

local poll = hash(K.poll)
poll.validators, poll.now = nil, now
local backoff = tonumber(redis.call('HGET', K.quarantine_kinds, 'read')) or 0
for _, scope in ipairs(scopes_of('GET', '', redis.call('HGET', K.limits, 'configured_account') or '')) do
  backoff = math.max(backoff, tonumber(redis.call('HGET', hold_key(scope), 'until_ms')) or 0)
end
poll.held = (redis.call('EXISTS', K.paused, K.quarantine) > 0 or backoff > now) and '1'
return reply('view', poll)
