-- The one place where a permit is granted. It is taken from every limit that binds the request, or from none.
-- A: permit (a new id), write (its name, or empty), account, own_account (the pool's), get, post, window (ms), rules (as in
--    usage.lua), timeout (ms until the deadline), trial_timeout (ms that others wait for a trial)
-- Reply: granted {granted (ms), write, account, entry, keep (ms), spacing (ms), trial, from_ms, agent (if its share
--   counts it)} | denied {reason, wait (ms)}
--#include budget/usage
--#include backoff/keys

local function denied(reason, wait) return reply('denied', { reason = reason, wait = wait }) end

-- A denial until the board's own limits have been read, and nil after that. Until then only the poller may send.
local function denied_for_rules()
  if redis.call('HEXISTS', K.limits, 'checked_ms') == 0 then return denied('RULES', 200) end
end

local own_config, scope_states = config_of(A.get, A.post, A.window, A.rules), {}

-- How long after its deadline an unanswered request may still arrive. Its permit is in use until then under every limit, so
-- beside rules, a long --window must not stop a short one for hours.
local LATE_ARRIVAL = A.rules and math.min(own_config.window, 60000) or own_config.window

-- Adds `trial` to a scope's state, and if a pause, a quarantine or a backoff binds it, `stop` (the reason) and `stop_wait`.
local function read_holds(scope, state)
  if METHOD_OF_KIND[scope] and redis.call('EXISTS', K.paused) > 0 then
    state.stop, state.stop_wait = 'PAUSED', 1000
  elseif METHOD_OF_KIND[scope] and redis.call('EXISTS', K.quarantine) > 0 then
    state.stop, state.stop_wait = 'QUARANTINE', math.max(redis.call('PTTL', K.quarantine), 100)
  end
  local held_until, failures, trial_permit, trial_until = unpack(redis.call('HMGET', hold_key(scope), 'until_ms', 'attempts', 'first', 'first_until_ms'))
  -- After a hold that followed a failure, one trial request goes alone. The hash has its permit as `first`.
  state.trial = (tonumber(failures) or 0) > 0
  local held_for = (tonumber(held_until) or 0) - now
  if held_for <= 0 and state.trial and trial_permit ~= A.permit and (tonumber(trial_until) or 0) > now then held_for = 100 end
  local quarantined_for = (not select(2, split_scope(scope)) and tonumber(redis.call('HGET', K.quarantine_kinds, scope)) or 0) - now
  if state.stop then return end
  if quarantined_for > 0 then
    state.stop, state.stop_wait = 'QUARANTINE', quarantined_for
  elseif held_for > 0 then
    state.stop, state.stop_wait = 'BACKOFF', held_for
  end
end

-- A scope's limits and holds, read once in a script.
local function state_of(scope)
  local state = scope_states[scope]
  if not state then
    state = { limits = limits_of(scope, own_config) }
    if redis.call('EXISTS', hold_key(scope), K.paused, K.quarantine, K.quarantine_kinds) > 0 then read_holds(scope, state) end
    scope_states[scope] = state
  end
  return state
end

-- Why a scope has no permit now, and the least wait; nil if it has one. It leaves a permit for each of the `ahead` callers
-- that come before this one. The pool's own work also keeps `reserve`, and A.reserve_part of each limit or else A.news_part of
-- each long one, though never all.
local function obstacle_in(scope, ahead, reserve)
  local state, wait = state_of(scope), 0
  if state.stop then return state.stop, state.stop_wait end
  for _, limit in ipairs(state.limits) do
    -- Two permits carry the news through a minute, but not through the rest of an hour that a burst has used up.
    local is_long = A.news_part and A.rules and limit.window > 60000 and redis.call('HEXISTS', K.poll, 'idle') == 0
    local kept = reserve + math.floor(limit.count * (tonumber(A.reserve_part or (is_long and A.news_part)) or 0))
    if limit.account and limit.account ~= A.own_account then kept = 0 end
    wait = math.max(wait, wait_for(limit, ahead + math.min(kept, limit.count - 1) + 1))
  end
  if wait > 0 then return 'BUDGET', wait end
end

local function limits_of_scopes(scopes)
  local limits = {}
  for _, scope in ipairs(scopes) do
    for _, limit in ipairs(state_of(scope).limits) do limits[#limits + 1] = limit end
  end
  return limits
end

local function permit_fields(method, write, account, granted_ms)
  local keep = state_of(KIND_OF_METHOD[method]).limits.keep
  return { granted = granted_ms, write = write, account = account, entry = entry_of(A.permit, write, account), keep = keep }
end

local function spend(method, write, account, scopes, limits)
  local permit, from_ms = permit_fields(method, write, account, now), now + 1 + A.timeout + LATE_ARRIVAL
  permit.spacing, permit.from_ms = 0, from_ms
  for _, each in ipairs(limits) do permit.spacing = math.max(permit.spacing, math.ceil(each.window / each.count)) end
  -- All are trimmed first, so that a log of the wrong type stops the script before any has the permit.
  for _, scope in ipairs(scopes) do redis.call('ZREMRANGEBYSCORE', log_key(scope), '-inf', digits(now - permit.keep)) end
  for _, scope in ipairs(scopes) do
    redis.call('ZADD', log_key(scope), digits(from_ms), permit.entry)
    retain_log(scope, from_ms + permit.keep)
    if state_of(scope).trial then
      permit.trial = '1'
      store(hold_key(scope), { first = A.permit, first_until_ms = now + A.trial_timeout })
    end
  end
  redis.call('HSET', K.meta, 'written_ms', digits(now))
  return permit
end

-- Returns the fields of a permit, or nil and a denial. `request` may have write and account in place of A's, and
-- narrow_ahead: the callers ahead of this one in its narrow scopes, as `ahead` are those in the whole method.
local function grant(method, ahead, reserve, request)
  request = request or {}
  local write, account = request.write or A.write, request.account or A.account
  local scopes, reason, wait = scopes_of(method, write, account), nil, 0
  for i, scope in ipairs(scopes) do
    local its_reason, its_wait = obstacle_in(scope, i == 1 and ahead or request.narrow_ahead or 0, reserve)
    if its_reason == 'PAUSED' then return nil, denied(its_reason, its_wait) end
    if its_reason and its_wait > wait then reason, wait = its_reason, its_wait end
  end
  if reason then return nil, denied(reason, wait) end
  local limits = limits_of_scopes(scopes)
  if #limits == 0 then return nil, denied('NO_LIMIT', 60000) end
  return spend(method, write, account, scopes, limits)
end
