#!lua flags=no-writes
-- The `poll` hash, for any worker that uses the pool's copy of the board.
-- Reply: view {now, held (no read can start just now), and the fields of `poll` but its validators}

local poll = hash(K.poll)
poll.validators, poll.now = nil, now
local backoff = tonumber(redis.call('HGET', K.backoff_get, 'until_ms')) or 0
poll.held = (redis.call('EXISTS', K.paused, K.quarantine) > 0 or backoff > now) and '1'
return reply('view', poll)
