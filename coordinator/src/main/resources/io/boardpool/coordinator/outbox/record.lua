#!lua flags=allow-oom
-- Records how an attempt went. Only the post's latest attempt counts, however late it reports. Safe to repeat.
-- A: id, attempt, permit, kind (of AttemptResult), status, response, reason, item, delay (ms), max_attempts,
--    visible (the board shows such a post); for a waiting caller, answer and headers
-- Reply: recorded | outdated
--#include outbox/finish
--#include feed/posted

local post = load_post(A.id)
if not post or post.token ~= A.permit or post.attempts ~= A.attempt then return reply('outdated') end

if (A.kind == 'SENT' or A.kind == 'FAILED') and A.answer and caller_waits(A.id) then
  store(K.handoff .. A.id, { answer = A.answer, headers = A.headers })
end
-- SENT is accepted in any state but sent. Any other report is accepted only in sending or doubt.
if post.state == 'sent' or (A.kind ~= 'SENT' and not may_be_on_board(post)) then return reply('outdated') end

local result, delay = { status = A.status, response = A.response, reason = A.reason }, tonumber(A.delay)
if A.kind == 'SENT' then
  result.state, result.item, result.cause = 'sent', A.item, A.reason ~= '' and 'pending'
  finish_post(post, result)
  if redis.call('EXISTS', K.meta) == 1 then store(K.meta, { answered = 1 }) end
  if A.visible then request_read_after_write(post.section or (post.write and ''), post.thread) end
elseif A.kind == 'FAILED' then
  result.state = 'failed'
  finish_post(post, result)
elseif A.kind == 'RETRY' then
  retry_or_finish(post, tonumber(A.max_attempts), delay, result)
elseif A.kind == 'TURNED_AWAY' then
  if delay > 0 then
    -- An edge may refuse this one post for its text. So others go first after the hold, and its own wait never shrinks.
    local hold = (tonumber(redis.call('HGET', K.backoff_post, 'until_ms')) or now) - now
    delay = math.max(delay, hold + 1, tonumber(post.turned_away_ms) or 0)
  end
  post.attempts = post.attempts - 1
  store(K.post .. post.id, { attempts = post.attempts, turned_away_ms = delay })
  retry_or_finish(post, math.huge, delay, result)
elseif A.kind == 'DOUBT' and post.on_doubt then
  settle_without_read(post, tonumber(A.max_attempts), delay, result)
elseif A.kind == 'DOUBT' then
  put_in_doubt(post.id, math.max(tonumber(post.check_after_ms), now + delay), A.reason)
  update_turn(post.agent)
else
  error('unknown kind')
end
return reply('recorded')
