-- Counts permits. A permit's score is the time from which its window runs: its response, or until there is
-- one, its deadline plus a window. Every permit is in the log of each of its scopes, whatever the limits are, so an
-- edit of the limits loses no count.
--#include budget/keys

-- A worker's limits. `rules` is JSON, or absent: [{kinds, count, window (ms), each}].
local function config_of(get, post, window, rules)
  return { GET = tonumber(get), POST = tonumber(post), window = tonumber(window), rules = (rules or '') ~= '' and cjson.decode(rules) or {} }
end

-- The limits that the board has declared for a method. Also `keep`: the longest window for which any worker counts it.
local function declared_limits(method)
  local word = string.lower(method)
  local published, published_window, longest_window, longest_rule, get_policies, get_until, post_policies, post_until, post_answered =
    unpack(redis.call('HMGET', K.limits, 'published_' .. word, 'published_window_ms', 'longest_window_ms', 'keep_' .. word .. '_ms',
      'policy_get', 'policy_get_until_ms', 'policy_post', 'policy_post_until_ms', 'policy_post_names'))
  local limits = { keep = math.max(tonumber(longest_window) or 0, tonumber(longest_rule) or 0) }
  local function add(count, window, source, both_methods)
    if count and window then
      local logs = both_methods and { BUDGET.GET, BUDGET.POST } or { BUDGET[method] }
      limits[#limits + 1] = { count = count, window = window, source = source, logs = logs }
      limits.keep = math.max(limits.keep, window)
    end
  end
  add(tonumber(published), tonumber(published_window), 'published')
  if not get_policies and not post_policies then return limits end
  local gets = (tonumber(get_until) or 0) > now and get_policies or ''
  local posts = (tonumber(post_until) or 0) > now and post_policies or ''
  -- Until a post has been answered, any policy that a read met may count posts too.
  if not post_answered then posts = posts .. ' ' .. gets end
  local own, other = gets, posts
  if method == 'POST' then own, other = posts, gets end
  for policy, count, window in string.gmatch(own, '((%d+)/(%d+)%S*)') do
    add(tonumber(count), tonumber(window), 'header', string.find(' ' .. other .. ' ', ' ' .. policy .. ' ', 1, true) ~= nil)
  end
  return limits
end

local function longest_rule_window(config, method)
  local longest = 0
  for _, rule in ipairs(config.rules) do
    for _, kind in ipairs(rule.kinds) do
      if (kind == 'read') == (method == 'GET') then longest = math.max(longest, rule.window) end
    end
  end
  return longest
end

-- `account` is nil for a rule that all accounts share.
local function limit_of_rule(rule, account)
  local logs = {}
  for i, kind in ipairs(rule.kinds) do logs[i] = log_key(scope_name(kind, account)) end
  return { count = rule.count, window = rule.window, source = 'configured', logs = logs, account = account }
end

-- The limits that bind just this scope. Those of a whole method include the board's own, so that the board can tighten
-- the budget and never widen it, and have `keep`: how long the method's spent permits must be kept.
local function limits_of(scope, config)
  local method, limits = METHOD_OF_KIND[scope], {}
  if method then
    limits = declared_limits(method)
    limits.keep = math.max(limits.keep, config.window, longest_rule_window(config, method))
    if config[method] > 0 then
      table.insert(limits, 1, { count = config[method], window = config.window, source = 'configured', logs = { BUDGET[method] } })
    end
  end
  if not config.rules[1] then return limits end
  local kind, account = split_scope(scope)
  for _, rule in ipairs(config.rules) do
    for _, its_kind in ipairs(rule.kinds) do
      if its_kind == kind and rule.each == (account ~= nil) then limits[#limits + 1] = limit_of_rule(rule, account) end
    end
  end
  return limits
end

-- Counted once for each limit, so call it only before the script grants a permit.
local function used(limit)
  if not limit.used then
    limit.used, limit.used_in = 0, {}
    for i, log in ipairs(limit.logs) do
      limit.used_in[i] = redis.call('ZCOUNT', log, string.format('(%d', now - limit.window), '+inf')
      limit.used = limit.used + limit.used_in[i]
    end
  end
  return limit.used
end

-- The score of the nth oldest permit in a limit's window, or nil if there are fewer. It goes by rank, and each pass skips
-- a part of n in the log where that part ends soonest, so the cost grows only with the logarithm of n.
local function nth_oldest(limit, n)
  if n > used(limit) then return nil end
  local left, found = { unpack(limit.used_in) }, nil
  while n > 0 do
    local step, best, best_step = math.max(math.floor(n / #left), 1), nil, nil
    for i, log in ipairs(limit.logs) do
      if left[i] > 0 then
        local its_step = math.min(step, left[i])
        local rank = its_step - left[i] - 1
        local score = tonumber(redis.call('ZRANGE', log, rank, rank, 'WITHSCORES')[2])
        if not best or score < found then best, best_step, found = i, its_step, score end
      end
    end
    left[best], n = left[best] - best_step, n - best_step
  end
  return found
end

-- The least wait until so many permits of a limit are free; 0 if they are.
local function wait_for(limit, wanted)
  local missing = used(limit) + wanted - limit.count
  if missing <= 0 then return 0 end
  -- A request in flight may be answered at any moment, so its permit counts as if it were answered now.
  return math.max(math.min(nth_oldest(limit, missing) or now, now) + limit.window - now, 1)
end

local function free_permits(limit) return math.max(limit.count - used(limit), 0) end

-- The limit with the fewest free permits; of several that are used up, the one with the longest window.
local function tightest(limits)
  local found
  for _, limit in ipairs(limits) do
    local left = limit.count - used(limit)
    if not found or left < found.count - used(found) or (left <= 0 and limit.window > found.window) then found = limit end
  end
  return found
end
