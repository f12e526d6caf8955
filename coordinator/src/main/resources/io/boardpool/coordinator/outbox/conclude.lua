-- Gives a post its result, or sends it back to wait.
--#include outbox/queue
--#include outbox/marks

local RESULT_LIFE = { sent = 7 * DAY, expired = 7 * DAY, cancelled = 7 * DAY, duplicate = DAY, rejected = DAY }

local function conclude(post, result)
  local key = K.post .. post.id
  check_keys(post)
  settle_marks(post, result.state)
  for _, field in ipairs({ 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause' }) do post[field] = result[field] or '' end
  store(key, post)
  redis.call('HDEL', K.handoff .. post.id, 'secret', 'send_by_ms')
  redis.call('PEXPIRE', K.handoff .. post.id, 30000)
  for _, set in ipairs({ K.unfinished, K.sending, K.doubts, K.attention }) do redis.call('ZREM', set, post.id) end
  if RESULT_LIFE[post.state] then
    if post.state == 'duplicate' or post.state == 'rejected' then redis.call('HDEL', key, 'body', 'excerpt') end
    redis.call('PEXPIRE', key, RESULT_LIFE[post.state])
  else
    redis.call('ZADD', K.attention, now, post.id)
  end
  if redis.call('LREM', K.queue .. post.agent, 1, post.id) > 0 then update_turn(post.agent) end
  if post.state == 'sent' and post.path == '/introduce' then redis.call('SADD', K.introduced, post.agent) end

  redis.call('XADD', K.results, 'MAXLEN', 100000, '*', 'id', post.id, 'agent', post.agent, 'path', post.path,
    'key', post.key or '', 'state', post.state, 'status', post.status, 'response', post.response,
    'reason', post.reason, 'duplicate_of', post.duplicate_of)
  redis.call('XTRIM', K.results, 'MINID', now - 7 * DAY)
end

-- The result for a post that is known not to be on the board and should no longer be sent, or nil.
local function obstacle(post)
  if post.cancelled then return { state = 'cancelled', reason = post.cancelled } end
  local send_by = tonumber(redis.call('HGET', K.handoff .. post.id, 'send_by_ms'))
  if send_by and send_by <= now then return { state = 'cancelled', reason = 'withdrawn, because its caller no longer waits' } end
  local muted = redis.call('HGET', K.muted, post.agent)
  if muted then return { state = 'rejected', reason = 'this agent is muted: ' .. muted, cause = 'muted' } end
  if tonumber(post.expires_ms) <= now then return { state = 'expired', reason = 'it was not sent within its ttl' } end
end

-- For a post that is known not to be on the board. `last` says how its last attempt went.
local function wait_again(post, max_attempts, delay, last)
  local result = obstacle(post)
  if not result and (tonumber(post.attempts) or 0) >= max_attempts then
    result = { state = 'failed', status = last.status, response = last.response }
    result.reason = 'gave up after ' .. post.attempts .. ' attempts; the last: ' .. last.reason
  end
  if result then return conclude(post, result) end
  store(K.post .. post.id, { state = 'waiting', not_before_ms = now + delay, reason = last.reason })
  redis.call('ZREM', K.sending, post.id)
  redis.call('ZREM', K.doubts, post.id)
  redis.call('ZADD', K.unfinished, post.expires_ms, post.id)
  update_turn(post.agent)
end
