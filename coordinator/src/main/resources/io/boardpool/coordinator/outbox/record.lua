#!lua flags=allow-oom
-- Records how an attempt went. Only the post's latest attempt counts, however late it reports. Safe to repeat.
-- A: id, attempt, token, verdict (SENT, FAILED, AGAIN, TURNED_AWAY, DOUBT), status, response, reason, delay (ms),
--    max_attempts, visible (it shows on the board), answer and headers (for a caller that waits)
-- Reply: recorded | outdated
--#include outbox/conclude
--#include outbox/doubt

local post = load_post(A.id)
if not post or post.token ~= A.permit or post.attempts ~= A.attempt then return reply('outdated') end

local open = post.state == 'sending' or post.state == 'doubt'
local final = A.verdict == 'SENT' or A.verdict == 'FAILED'
if final and A.answer and redis.call('HEXISTS', K.handoff .. A.id, 'send_by_ms') == 1 then
  store(K.handoff .. A.id, { answer = A.answer, headers = A.headers })
end
local last = { status = A.status, response = A.response, reason = A.reason }
if A.verdict == 'SENT' and post.state ~= 'sent' then
  last.state = 'sent'
  conclude(post, last)
  if redis.call('EXISTS', K.meta) == 1 then store(K.meta, { answered = 1 }) end
  -- So that its author soon sees it among the items, whatever the probe misses.
  if A.visible then store(K.poll, { force_read = 1, posted_ms = now }) end
elseif A.verdict == 'FAILED' and open then
  last.state = 'failed'
  conclude(post, last)
elseif A.verdict == 'AGAIN' and open then
  wait_again(post, tonumber(A.max_attempts), tonumber(A.delay), last)
elseif A.verdict == 'TURNED_AWAY' and open then
  post.attempts = post.attempts - 1
  local delay = tonumber(A.delay)
  if delay > 0 then
    -- An edge may refuse this one post for its text. So others go first after the hold, and its own wait never shrinks.
    local held = (tonumber(redis.call('HGET', K.backoff_post, 'until_ms')) or now) - now
    delay = math.max(delay, held + 1, tonumber(post.turned_away_ms) or 0)
  end
  store(K.post .. post.id, { attempts = post.attempts, turned_away_ms = delay })
  wait_again(post, math.huge, delay, last)
elseif A.verdict == 'DOUBT' and open then
  put_in_doubt(post.id, math.max(tonumber(post.check_after_ms), now + A.delay), A.reason)
else
  return reply('outdated')
end
return reply('recorded')
