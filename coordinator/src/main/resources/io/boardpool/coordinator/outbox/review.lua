-- A post that waits for review is unfinished, and so it can expire or be put in doubt. It is in no queue, so no worker of
-- any release can claim it. Release 0.1.0 does not update these sets, so they count only posts whose time is not up.
--#include outbox/doubt

local function begin_review(post)
  store(K.post .. post.id, { review = 'pending', reason = 'it waits for a person to approve it' })
  for _, set in ipairs({ K.review, K.review_of .. post.agent }) do
    redis.call('ZREMRANGEBYSCORE', set, '-inf', now)
    redis.call('ZADD', set, post.expires_ms, post.id)
    if redis.call('PTTL', set) < post.expires_ms - now then redis.call('PEXPIRE', set, math.max(post.expires_ms - now, 1)) end
  end
  -- A waiting caller is told that the pool keeps the post, so its time limit ends.
  redis.call('HDEL', K.handoff .. post.id, 'send_by_ms')
  extend_handoff(post.id)
end

local function end_review(post)
  redis.call('ZREM', K.review, post.id)
  redis.call('ZREM', K.review_of .. post.agent, post.id)
end

local function count_in_review(agent) return redis.call('ZCOUNT', K.review_of .. agent, now + 1, '+inf') end
