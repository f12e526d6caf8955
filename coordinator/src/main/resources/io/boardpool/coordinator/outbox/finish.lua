-- Gives a post its result, or lets it wait for another attempt.
-- A result is {state, status, response, reason, duplicate_of, cause, item}, of which only the state is required.
--#include agents/usage
--#include outbox/queue
--#include outbox/doubt
--#include outbox/retention

local WITHDRAWN = 'withdrawn, because its caller no longer waits'

local FIELDS_KEPT_IF_REFUSED = {
  'id', 'agent', 'path', 'key', 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause', 'attempts', 'submitted', 'submitted_ms', 'item', 'mark_key',
}

-- `token` is the id of the permit of the post's latest attempt.
local function was_attempted(post) return post.token ~= nil end

local function caller_waits(id) return redis.call('HEXISTS', K.handoff .. id, 'send_by_ms') == 1 end

-- Returns the fields that it stored.
local function store_result(post)
  local key, stored = K.post .. post.id, post
  if is_refused(post) and not was_attempted(post) then
    stored = {}
    for _, field in ipairs(FIELDS_KEPT_IF_REFUSED) do stored[field] = post[field] end
    redis.call('DEL', key)
  end
  store(key, stored)
  if is_refused(post) then redis.call('HDEL', key, 'body', 'excerpt') end
  if RESULT_TTL[post.state] then
    -- Only another attempt needs the arguments.
    redis.call('HDEL', key, 'args')
    stored.args = nil
    redis.call('PEXPIRE', key, RESULT_TTL[post.state])
  end
  return stored
end

-- Returns the id of the stream entry.
local function append_result(post)
  local indexed = index_has_seen_all_results()
  local entry = redis.call('XADD', K.results, 'MAXLEN', 100000 + count_unattempted_results(), '*', 'id', post.id,
    'agent', post.agent, 'path', post.path, 'key', post.key or '', 'state', post.state, 'status', post.status,
    'response', post.response, 'reason', post.reason, 'duplicate_of', post.duplicate_of, 'item', post.item)
  redis.call('XTRIM', K.results, 'MINID', now - 7 * DAY)
  if indexed then set_indexed_through(entry) end
  return entry
end

local function end_handoff(post)
  -- The caller of a post that was in doubt was told not to send it again, so an operator's retry needs its secret.
  if needs_attention(post) and not caller_waits(post.id) then return extend_handoff(post.id) end
  redis.call('HDEL', K.handoff .. post.id, 'secret', 'send_by_ms')
  redis.call('PEXPIRE', K.handoff .. post.id, 30000)
end

-- So that reading back does not take this post's item for that of an equal post.
local function remember_content(post)
  local key = K.posted .. post.content
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now - RESULT_TTL.sent)
  redis.call('ZADD', key, now, post.id)
  redis.call('PEXPIRE', key, RESULT_TTL.sent)
end

-- How long a post has waited: since its submission or an operator's retry, until its last attempt or until now.
local function time_waited(post)
  local since = post.expires_ms and post.ttl_ms and post.expires_ms - post.ttl_ms or now
  return (may_be_on_board(post) and post.claimed_ms or now) - since
end

local function finish_post(post, result)
  if post.opens and result.state == 'sent' and (result.item or '') ~= '' then post.in_thread = result.item end
  check_keys(post)
  if post.content then check_type(K.posted .. post.content, 'zset') end
  -- Every other result says that the post is not on the board.
  if post.resent and result.state ~= 'sent' and not needs_attention(post) then
    result.state, result.cause, result.reason = 'unknown', nil, result.reason .. ', and an earlier attempt may have arrived'
  end
  local waited, dismissed = time_waited(post), needs_attention(post) and result.state ~= 'sent'
  renew_or_free_marks(post, result.state)
  -- A post that does not hold its key can still be found by it.
  if post.mark_key and not holder_of(post.mark_key) then
    redis.call('SET', K.mark_ended .. post.mark_key, post.id, 'PX', RESULT_TTL[result.state] or RESULT_TTL.sent)
  end
  if result.state == 'sent' or result.state == 'unknown' then count_reply(post) elseif post.state ~= 'unknown' then forget_reply(post) end
  if post.review == 'pending' then
    end_review(post)
    -- An operator's retry of an unknown post is no approval.
    if result.state ~= 'unknown' then
      post.review = nil
      redis.call('HDEL', K.post .. post.id, 'review')
    end
  end
  for _, field in ipairs({ 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause', 'item' }) do post[field] = result[field] or '' end
  local stored, entry = store_result(post), append_result(post)
  end_handoff(post)
  for _, set in ipairs({ K.unfinished, K.sending, K.doubts, K.doubts_timed, K.attention }) do redis.call('ZREM', set, post.id) end
  if needs_attention(post) then redis.call('ZADD', K.attention, now, post.id) else remove_from_index(post.id, post.agent) end
  if redis.call('LREM', K.queue .. post.agent, 1, post.id) > 0 then update_turn(post.agent) end
  if post.state == 'sent' and post.mark_introduction then redis.call('SADD', K.introduced, post.agent) end
  if post.state == 'sent' then add_to_thread(post) end
  if post.content and (post.state == 'sent' or post.state == 'unknown') then remember_content(post) end
  if not was_attempted(post) then retain_unattempted(stored, entry) end
  if post.agent ~= '' and not dismissed then count_usage(post.agent, post.named, post.state, waited) end
end

-- For a post that is known not to be on the board: its result if it must no longer be sent, otherwise nil.
local function result_if_stopped(post)
  if post.cancelled then return { state = 'cancelled', reason = post.cancelled } end
  local send_by = tonumber(redis.call('HGET', K.handoff .. post.id, 'send_by_ms'))
  if send_by and send_by <= now then return { state = 'cancelled', reason = WITHDRAWN } end
  local muted = redis.call('HGET', K.muted, post.agent)
  if muted then return rejected('muted', 'this agent is muted: ' .. muted) end
  if tonumber(post.expires_ms) <= now then return { state = 'expired', reason = 'it was not sent within its ttl' } end
end

-- For a post that is known not to be on the board, or is `resent`. `last` is {status, response, reason} of its last attempt.
local function retry_or_finish(post, max_attempts, delay, last)
  local result = result_if_stopped(post)
  if not result and (tonumber(post.attempts) or 0) >= max_attempts then
    local reason = 'gave up after ' .. post.attempts .. ' attempts; the last: ' .. last.reason
    result = { state = 'failed', status = last.status, response = last.response, reason = reason }
  end
  if result then return finish_post(post, result) end
  store(K.post .. post.id, { state = 'waiting', not_before_ms = now + delay, reason = last.reason })
  redis.call('ZREM', K.sending, post.id)
  redis.call('ZREM', K.doubts, post.id)
  redis.call('ZREM', K.doubts_timed, post.id)
  redis.call('ZADD', K.unfinished, post.expires_ms, post.id)
  update_turn(post.agent)
end

-- For a post that may be on the board, and whose `on_doubt` says not to look for it there.
local function settle_without_read(post, max_attempts, delay, last)
  if post.on_doubt ~= 'RESEND' then
    return finish_post(post, { state = 'unknown', reason = last.reason .. ', and this write is not read back' })
  end
  post.resent = '1'
  store(K.post .. post.id, { resent = post.resent })
  retry_or_finish(post, max_attempts, delay, last)
end

-- Settles those whose worker died, or that Redis may have lost track of. Only their ttl bounds their attempts here.
local function settle_timed_doubts()
  for _, id in ipairs(redis.call('ZRANGE', K.doubts_timed, '-inf', now, 'BYSCORE', 'LIMIT', 0, 50)) do
    local post = load_post(id)
    if not post then remove_deleted_post(K.doubts, id) end
    if post and post.state == 'doubt' then settle_without_read(post, math.huge, 0, post) end
    redis.call('ZREM', K.doubts_timed, id)
  end
end
