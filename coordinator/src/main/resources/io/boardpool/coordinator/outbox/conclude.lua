-- Gives a post its result, or sends it back to wait.
--#include outbox/queue
--#include outbox/marks
--#include outbox/doubt
--#include outbox/index
--#include outbox/retention

local RESULT_LIFE = { sent = 7 * DAY, expired = 7 * DAY, cancelled = 7 * DAY, duplicate = DAY, rejected = DAY }

local KEPT_OF_A_REFUSAL = {
  'id', 'agent', 'path', 'key', 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause', 'attempts', 'submitted', 'submitted_ms',
}

local function is_refusal(post) return post.state == 'duplicate' or post.state == 'rejected' end

-- Returns what it stored.
local function store_result(post)
  local key, kept = K.post .. post.id, post
  if is_refusal(post) and not post.token then
    kept = {}
    for _, field in ipairs(KEPT_OF_A_REFUSAL) do kept[field] = post[field] end
    redis.call('DEL', key)
  end
  store(key, kept)
  if is_refusal(post) then redis.call('HDEL', key, 'body', 'excerpt') end
  if RESULT_LIFE[post.state] then redis.call('PEXPIRE', key, RESULT_LIFE[post.state]) end
  return kept
end

-- The caller of a post that fell into doubt was told not to send it again, so an operator's retry needs its secret.
local function end_handoff(post)
  local key = K.handoff .. post.id
  if not RESULT_LIFE[post.state] and redis.call('HEXISTS', key, 'send_by_ms') == 0 then return keep_handoff(post.id) end
  redis.call('HDEL', key, 'secret', 'send_by_ms')
  redis.call('PEXPIRE', key, 30000)
end

local function announce_result(post)
  local indexed = index_has_seen_all_results()
  local entry = redis.call('XADD', K.results, 'MAXLEN', 100000 + bounded_results(), '*', 'id', post.id, 'agent', post.agent,
    'path', post.path, 'key', post.key or '', 'state', post.state, 'status', post.status, 'response', post.response,
    'reason', post.reason, 'duplicate_of', post.duplicate_of)
  redis.call('XTRIM', K.results, 'MINID', now - 7 * DAY)
  if indexed then note_indexed(entry) end
  return entry
end

local function conclude(post, result)
  check_keys(post)
  settle_marks(post, result.state)
  for _, field in ipairs({ 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause' }) do post[field] = result[field] or '' end
  local kept = store_result(post)
  local entry = announce_result(post)
  end_handoff(post)
  for _, set in ipairs({ K.unfinished, K.sending, K.doubts, K.attention }) do redis.call('ZREM', set, post.id) end
  if RESULT_LIFE[post.state] then remove_from_index(post.id, post.agent) else redis.call('ZADD', K.attention, now, post.id) end
  if redis.call('LREM', K.queue .. post.agent, 1, post.id) > 0 then update_turn(post.agent) end
  if post.state == 'sent' and post.path == '/introduce' then redis.call('SADD', K.introduced, post.agent) end

  -- Only a post that was claimed has a token.
  if post.token then return end
  if is_refusal(post) then keep_refused(kept, entry) end
  if post.state == 'expired' or post.state == 'cancelled' then keep_unsent(kept, entry) end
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
