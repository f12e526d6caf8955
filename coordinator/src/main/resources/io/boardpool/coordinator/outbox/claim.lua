#!lua flags=allow-oom
-- Claims the next post and grants its permit, with one deadline for both. Before that it puts posts whose deadline has
-- passed in doubt, and ends those whose ttl has. Safe to repeat: the same permit gets the same post.
-- A: worker, those of grant.lua, fleet (as in shares.lua), busy (the caller has no free sender, so nothing is claimed)
-- Reply: granted {the permit}, a row {the post, secret, has_caller} | denied {reason, wait} | idle | no_rules | stale_epoch
--   All but the last two also have the field `inbox` if entries wait there, and `unfinished` if any post is.
--#include membership/require_epoch
--#include outbox/finish
--#include outbox/lanes
--#include outbox/muted
--#include outbox/reserves
--#include redis/iso

local MOST_AGENTS_PER_CLAIM = 50

if A.fleet and redis.call('EXISTS', K.rules .. A.fleet) == 0 then return reply('no_rules') end

local function granted(id, permit)
  local post, handoff = load_post(id), hash(K.handoff .. id)
  post.secret, post.has_caller = handoff.secret or redis.call('HGET', K.secrets, post.account or post.agent), next(handoff) and '1'
  return reply('granted', permit, { post })
end

-- Returns a reply only if this permit has claimed a post already.
local function check_attempts_in_flight()
  local sending = redis.call('ZRANGE', K.sending, 0, 99, 'WITHSCORES')
  for i = 1, #sending, 2 do
    local id, deadline = sending[i], tonumber(sending[i + 1])
    local permit_id, check_after, claimed, agent, priority = unpack(redis.call('HMGET', K.post .. id, 'token', 'check_after_ms', 'claimed_ms', 'agent', 'priority'))
    if not permit_id then
      remove_deleted_post(K.sending, id)
    elseif permit_id == A.permit then
      local write, account = unpack(redis.call('HMGET', K.post .. id, 'write', 'account'))
      local permit = permit_fields('POST', write or '', account, claimed)
      permit.agent = A.fleet and agent
      return granted(id, permit)
    elseif deadline < now then
      put_in_doubt(id, tonumber(check_after), 'its worker did not report back')
      update_turn(agent)
    elseif agent then
      senders[priority_of(priority)][agent] = id
    end
  end
end

local function start_attempt(post, priority, account, shares)
  local permit, denial = grant('POST', 0, 0, { write = post.write or '', account = account })
  if denial then return denial end
  spend_shares(shares, permit)
  count_reply(post)
  if post.lane_opens_ms then redis.call('HDEL', K.post .. post.id, 'lane_opens_ms') end
  local deadline = now + 1 + A.timeout
  store(K.post .. post.id, {
    state = 'sending', worker = A.worker, token = A.permit, attempts = post.attempts + 1,
    claimed_ms = now, check_after_ms = deadline + LATE_ARRIVAL, account = account,
  })
  redis.call('ZADD', K.sending, deadline, post.id)
  redis.call('ZADD', K.unfinished, '+inf', post.id)
  redis.call('ZREM', TURNS[priority], post.agent)
  count_passes('write', priority, function(lower) return TURNS[lower] end)
  redis.call('SADD', K.agents, post.agent, account)
  return granted(post.id, permit)
end

-- A denial that binds every post, or nil.
local function denied_for_all()
  local reason, wait = obstacle_in('write', 0, 0)
  return denied_for_rules() or reason and denied(reason, wait)
end

-- For a post that was queued before its agent's posts needed review.
local function hold_for_review(post)
  begin_review(post)
  redis.call('LREM', K.queue .. post.agent, 1, post.id)
  update_turn(post.agent)
end

-- For a post that a share binds. `lane_opens_ms` is for must_leave_share, and is set once another scope has kept it back.
local function note_wait(post, scope, until_ms)
  local reason = ''
  if is_share(scope) then
    reason, post.lane_opens_ms = SHARE_USED .. iso(until_ms), post.lane_opens_ms and math.max(post.lane_opens_ms, until_ms)
  else
    post.lane_opens_ms = until_ms
  end
  store(K.post .. post.id, { reason = reason, lane_opens_ms = post.lane_opens_ms })
end

-- Puts the agent in the lane of the first scope that keeps this post back, or has another waiter to serve first. Returns
-- an outcome of try_post, or nil if the post may go.
local function wait_in_lanes(post, waiter, scopes)
  for _, scope in ipairs(scopes) do
    local wait = wait_in(scope)
    if wait then
      join_lane(scope, waiter, wait)
      if is_share(scopes[1]) then note_wait(post, scope, now + wait) end
      return (post.first or not string.match(scope, '^@?write:')) and 'skip' or 'stop'
    end
  end
  for _, scope in ipairs(scopes) do
    local other = first_in_lane(scope, waiter)
    if other then
      -- Of another priority, it is served first only if this agent steps aside.
      if leave_lane(scope, other) and other.priority == waiter.priority then return 'again' end
      join_lane(scope, waiter, 100)
      return 'stop'
    end
  end
end

-- Tries one of the `candidates` of an agent that has waited since that time. Returns a reply, or what to do instead: `skip` to
-- the agent's next kind of write, `stop` because its later posts must wait too, `soon` to skip and look again in a second, or
-- `again` because the turns have changed.
local function try_post(post, since, candidates)
  if post.broken then load_post(post.id) end
  local result = result_if_stopped(post)
  if result then
    finish_post(load_post(post.id), result)
    return 'again'
  end
  if rules_of(post.agent).review and post.review ~= 'approved' then
    hold_for_review(load_post(post.id))
    return 'again'
  end
  local denial = denied_for_all()
  if denial then return denial end

  local account = account_of(post, A.own_account)
  local scopes = scopes_of('POST', post.write, account)
  if #limits_of_scopes(scopes) == 0 then return 'skip' end
  -- The share comes first, so that an agent that has used it takes no place in a lane of others.
  local shares = shares_of('POST', post.write, post.agent)
  if must_leave_share(post, shares, candidates) then return 'soon' end
  local narrow = { unpack(shares) }
  for i = 2, #scopes do narrow[#narrow + 1] = scopes[i] end
  local waiter = { agent = post.agent, priority = post.priority, since = since }
  local outcome = wait_in_lanes(post, waiter, narrow)
  if outcome then return outcome end
  if must_leave_permits(post, scopes) then return denied('BUDGET', 100) end
  for _, scope in ipairs(narrow) do check_type(K.passed .. scope, 'hash') end
  local whole = load_post(post.id)
  local looping = too_many_replies(whole)
  if looping then
    finish_post(whole, rejected('loop', looping))
    return 'again'
  end
  local answer = start_attempt(whole, post.priority, account, shares)
  for _, scope in ipairs(narrow) do served_in_lane(scope, waiter) end
  return answer
end

-- Tries an agent's posts of one priority: its `first` posts, and then the others in their order. Returns a reply, or nil if
-- the next agent may try.
local function try_agent(agent, priority, turn, candidates)
  local posts, next_turn = with_priority(candidates or {}, priority), now + RECHECK_MS
  if not posts[1] then return update_turn(agent) end
  for _, first in ipairs({ true, false }) do
    if not first and has_head_start(turn) then
      next_turn = now
      break
    end
    for _, post in ipairs(posts) do
      if post.first == first then
        local outcome
        if post.not_before > now then
          outcome, next_turn = 'stop', math.min(next_turn, post.not_before)
        else
          outcome = try_post(post, first and post.place - HEAD_START or turn, candidates)
        end
        if outcome == 'soon' then outcome, next_turn = 'skip', math.min(next_turn, now + 1000) end
        if outcome == 'again' then return nil end
        if outcome == 'stop' then break end
        if outcome ~= 'skip' then return outcome end
      end
    end
  end
  redis.call('ZADD', TURNS[priority], next_turn, agent)
end

-- The arguments of try_agent for the agent whose turn it is, or nil. `in_flight` counts, for each priority, the agents at its
-- front that are sending a post of another.
local function next_due(in_flight)
  for _, priority in ipairs(priorities_in_order('write', K.turns)) do
    while true do
      local agent, turn = unpack(redis.call('ZRANGE', TURNS[priority], '-inf', now, 'BYSCORE', 'LIMIT', in_flight[priority], 1, 'WITHSCORES'))
      if not agent then break end
      local posts, blocked_by = next_posts(agent)
      if blocked_by ~= 'sending' then return agent, priority, tonumber(turn), posts end
      in_flight[priority], senders[priority][agent] = in_flight[priority] + 1, senders[priority][agent] or ''
    end
  end
end

local function claim_next()
  settle_timed_doubts()
  for _, id in ipairs(redis.call('ZRANGE', K.unfinished, '-inf', now, 'BYSCORE', 'LIMIT', 0, 50)) do
    local post = load_post(id)
    if post then finish_post(post, result_if_stopped(post)) else redis.call('ZREM', K.unfinished, id) end
  end
  reject_posts_of_muted()
  if A.busy then return reply('idle') end
  local lanes = due_lanes()
  local denial = #lanes > 0 and denied_for_all()
  if not denial then open_lanes(lanes) end
  local in_flight = { urgent = 0, normal = 0, bulk = 0 }
  for _ = 1, MOST_AGENTS_PER_CLAIM do
    local agent, priority, turn, posts = next_due(in_flight)
    if not agent then
      local wait = until_next_lane()
      return denial or wait and denied('BUDGET', wait) or reply('idle')
    end
    local answer = try_agent(agent, priority, turn, posts)
    if answer then return answer end
  end
  return denied('BUDGET', 1)
end

local answer = check_attempts_in_flight() or claim_next()
if redis.call('XLEN', K.inbox) > 0 then answer[2] = { 'inbox', '1', unpack(answer[2]) } end
if redis.call('EXISTS', K.unfinished) == 1 then answer[2] = { 'unfinished', '1', unpack(answer[2]) } end
return answer
