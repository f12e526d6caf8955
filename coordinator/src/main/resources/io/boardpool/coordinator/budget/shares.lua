-- An agent's share: its own limits, which are counted as the board's are. Ask before `grant`, and spend after it.
-- A: agent_rules (JSON, if the caller knows the agent), or fleet (the digest of all agents' stored rules), or neither
--#include budget/usage

local rules_by_agent, limits_by_share = {}, {}

-- {review, named, limits: [{kinds, count, window (ms)}]}
local function rules_of(agent)
  if not rules_by_agent[agent] then
    local json = A.agent_rules
    if A.fleet then
      local own, others = unpack(redis.call('HMGET', K.rules .. A.fleet, agent, '*'))
      json = own or others
    end
    rules_by_agent[agent] = json and cjson.decode(json) or { limits = {} }
  end
  return rules_by_agent[agent]
end

local function is_share(scope) return string.sub(scope, 1, 1) == '@' end

local function limits_of_share(scope)
  if not limits_by_share[scope] then
    local _, agent = split_scope(scope)
    local limits = {}
    for _, rule in ipairs(rules_of(agent).limits) do
      local limit, binds = { count = rule.count, window = rule.window, logs = {} }, false
      for i, kind in ipairs(rule.kinds) do
        limit.logs[i], binds = log_key(share_scope(kind, agent)), binds or share_scope(kind, agent) == scope
      end
      if binds then limits[#limits + 1] = limit end
    end
    limits_by_share[scope] = limits
  end
  return limits_by_share[scope]
end

-- The scopes of a request that its agent has a limit for.
local function shares_of(method, write, agent)
  local scopes = {}
  for _, scope in ipairs(rules_of(agent).limits[1] and share_scopes_of(method, write, agent) or {}) do
    if limits_of_share(scope)[1] then scopes[#scopes + 1] = scope end
  end
  return scopes
end

local function binds_write(limit, post)
  for _, log in ipairs(limit.logs) do
    if log == log_key(share_scope('write', post.agent)) or log == log_key(share_scope(post.write, post.agent)) then return true end
  end
end

-- The least wait until each of these scopes has a permit; nil if they have.
local function wait_for_shares(scopes)
  local wait = 0
  for _, scope in ipairs(scopes) do
    for _, limit in ipairs(limits_of_share(scope)) do wait = math.max(wait, wait_for(limit, 1)) end
  end
  return wait > 0 and wait or nil
end

local function spend_shares(scopes, permit)
  for _, scope in ipairs(scopes) do
    local keep = 0
    for _, limit in ipairs(limits_of_share(scope)) do keep = math.max(keep, limit.window) end
    redis.call('ZREMRANGEBYSCORE', log_key(scope), '-inf', now - keep)
    redis.call('ZADD', log_key(scope), permit.from_ms, permit.entry)
    retain_log(scope, permit.from_ms + keep)
    permit.agent = select(2, split_scope(scope))
  end
end
