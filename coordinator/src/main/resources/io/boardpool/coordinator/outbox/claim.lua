#!lua flags=allow-oom
-- Claims the next post and grants its token, with one deadline for both. On the way it ends posts whose time is
-- up, and doubts those whose sender went silent. Safe to repeat: the same token gets the same post.
-- A: worker, those of grant.lua, full (the caller can send no more just now)
-- Reply: granted {granted, first}, a row with the post, its `secret` and `handed_off` | denied {reason, wait} | idle | stale_epoch
--   All but the last also have `inbox` if entries wait there.
--#include membership/identity
--#include outbox/conclude
--#include outbox/doubt
--#include budget/grant

if has_stale_epoch() then return reply('stale_epoch') end

local function granted(post, token)
  local handoff = hash(K.handoff .. post.id)
  post.secret, post.handed_off = handoff.secret or redis.call('HGET', K.secrets, post.agent), next(handoff) and '1'
  return reply('granted', token, { post })
end

local function claim()
  local sending = redis.call('ZRANGE', K.sending, 0, 99, 'WITHSCORES')
  for i = 1, #sending, 2 do
    local id = sending[i]
    local post = redis.call('HMGET', K.post .. id, 'token', 'check_after_ms', 'claimed_ms')
    if not post[1] then
      forget(K.sending, id)
    elseif post[1] == A.permit then
      return granted(load_post(id), { granted = post[3] })
    elseif tonumber(sending[i + 1]) < now then
      put_in_doubt(id, tonumber(post[2]), 'its worker did not report back')
    end
  end

  for _, id in ipairs(redis.call('ZRANGE', K.unfinished, '-inf', now, 'BYSCORE', 'LIMIT', 0, 50)) do
    local post = load_post(id)
    if post then conclude(post, obstacle(post)) else redis.call('ZREM', K.unfinished, id) end
  end

  for _ = 1, 50 do
    local agent = redis.call('ZRANGE', K.turns, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1)[1]
    if not agent or A.full then break end
    local post = load_post(redis.call('LINDEX', K.queue .. agent, 0) or '')
    if not post or post.state ~= 'waiting' then
      update_turn(agent)
    elseif obstacle(post) then
      conclude(post, obstacle(post))
    else
      if redis.call('HEXISTS', K.limits, 'checked_ms') == 0 then return denied('RULES', 200) end
      local token, denial = grant('POST', 0, 0)
      if denial then return denial end
      local deadline = now + 1 + A.timeout
      store(K.post .. post.id, {
        state = 'sending', worker = A.worker, token = A.permit, attempts = post.attempts + 1,
        claimed_ms = now, check_after_ms = deadline + token.window,
      })
      redis.call('ZADD', K.sending, deadline, post.id)
      redis.call('ZADD', K.unfinished, '+inf', post.id)
      redis.call('ZREM', K.turns, agent)
      redis.call('SADD', K.agents, agent)
      return granted(load_post(post.id), token)
    end
  end
  return reply('idle')
end

local answer = claim()
if redis.call('XLEN', K.inbox) > 0 then
  table.insert(answer[2], 'inbox')
  table.insert(answer[2], '1')
end
return answer
