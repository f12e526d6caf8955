#!lua flags=allow-oom
-- Claims the next post and grants its permit, with one deadline for both. Before that it puts posts whose deadline has
-- passed in doubt, and ends those whose ttl has. Safe to repeat: the same permit gets the same post.
-- A: worker, those of grant.lua, busy (the caller has no free sender, so nothing is claimed)
-- Reply: granted {the permit}, a row {the post, secret, has_caller} | denied {reason, wait} | idle | stale_epoch
--   All but the last also have the field `inbox` if entries wait there.
--#include membership/require_epoch
--#include outbox/finish
--#include budget/grant

local function granted(id, permit)
  local post, handoff = load_post(id), hash(K.handoff .. id)
  post.secret, post.has_caller = handoff.secret or redis.call('HGET', K.secrets, post.account), next(handoff) and '1'
  return reply('granted', permit, { post })
end

-- Returns a reply only if this permit has claimed a post already.
local function check_attempts_in_flight()
  local sending = redis.call('ZRANGE', K.sending, 0, 99, 'WITHSCORES')
  for i = 1, #sending, 2 do
    local id, deadline = sending[i], tonumber(sending[i + 1])
    local permit_id, check_after, claimed = unpack(redis.call('HMGET', K.post .. id, 'token', 'check_after_ms', 'claimed_ms'))
    if not permit_id then
      remove_deleted_post(K.sending, id)
    elseif permit_id == A.permit then
      return granted(id, { granted = claimed })
    elseif deadline < now then
      put_in_doubt(id, tonumber(check_after), 'its worker did not report back')
    end
  end
end

local function account_of(post)
  local has_own = redis.call('HEXISTS', K.secrets, post.agent) + redis.call('HEXISTS', K.handoff .. post.id, 'secret') > 0
  return (has_own or A.account == '') and post.agent or A.account
end

local function start_attempt(post)
  local no_rules = denied_for_rules()
  if no_rules then return no_rules end
  local permit, denial = grant('POST', 0, 0)
  if denial then return denial end
  local deadline = now + 1 + A.timeout
  store(K.post .. post.id, {
    state = 'sending', worker = A.worker, token = A.permit, attempts = post.attempts + 1,
    claimed_ms = now, check_after_ms = deadline + permit.window, account = account_of(post),
  })
  redis.call('ZADD', K.sending, deadline, post.id)
  redis.call('ZADD', K.unfinished, '+inf', post.id)
  redis.call('ZREM', K.turns, post.agent)
  redis.call('SADD', K.agents, post.agent, account_of(post))
  return granted(post.id, permit)
end

local function claim_next()
  for _, id in ipairs(redis.call('ZRANGE', K.unfinished, '-inf', now, 'BYSCORE', 'LIMIT', 0, 50)) do
    local post = load_post(id)
    if post then finish_post(post, result_if_stopped(post)) else redis.call('ZREM', K.unfinished, id) end
  end
  for _ = 1, 50 do
    local agent = redis.call('ZRANGE', K.turns, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1)[1]
    if not agent or A.busy then break end
    local post = load_post(redis.call('LINDEX', K.queue .. agent, 0) or '')
    if not post or post.state ~= 'waiting' then
      update_turn(agent)
    else
      local result = result_if_stopped(post)
      if not result then return start_attempt(post) end
      finish_post(post, result)
    end
  end
  return reply('idle')
end

local answer = check_attempts_in_flight() or claim_next()
if redis.call('XLEN', K.inbox) > 0 then answer[2] = { 'inbox', '1', unpack(answer[2]) } end
return answer
