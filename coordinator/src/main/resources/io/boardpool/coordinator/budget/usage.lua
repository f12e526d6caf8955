-- Counts tokens. A token's score is the time from which its window runs: its response, or until there is
-- one, its deadline plus a window.
local BUDGET = { GET = K.budget_get, POST = K.budget_post }

-- The caller's limit and all that the board has declared, so that the board can tighten the budget and never
-- widen it. A limit that is `shared` counts both methods. Also `keep`: how long spent tokens must be kept.
local function limits_in_force(method, count, window)
  local stored = redis.call('HMGET', K.limits, 'published_' .. string.lower(method), 'published_window_ms', 'longest_window_ms',
    'policy_get', 'policy_get_until_ms', 'policy_post', 'policy_post_until_ms', 'policy_post_names')
  local limits = { { count = count, window = window, source = 'configured' }, keep = math.max(window, tonumber(stored[3]) or 0) }
  local function add(its_count, its_window, source, shared)
    if its_count and its_window then
      limits[#limits + 1] = { count = its_count, window = its_window, source = source, shared = shared }
      limits.keep = math.max(limits.keep, its_window)
    end
  end
  add(tonumber(stored[1]), tonumber(stored[2]), 'published')
  local gets = (tonumber(stored[5]) or 0) > now and stored[4] or ''
  local posts = (tonumber(stored[7]) or 0) > now and stored[6] or ''
  -- Until a post has been answered, any policy that a read met may count posts too.
  if not stored[8] then posts = posts .. ' ' .. gets end
  local own, other = gets, posts
  if method == 'POST' then own, other = posts, gets end
  for policy, its_count, its_window in string.gmatch(own, '((%d+)/(%d+)%S*)') do
    add(tonumber(its_count), tonumber(its_window), 'header', string.find(' ' .. other .. ' ', ' ' .. policy .. ' ', 1, true) ~= nil)
  end
  return limits
end

-- The score of the nth oldest token in a window, or nil if there are fewer.
local function nth_oldest(method, limit, in_window, n)
  if not limit.shared then
    return tonumber(redis.call('ZRANGE', BUDGET[method], in_window, '+inf', 'BYSCORE', 'LIMIT', n - 1, 1, 'WITHSCORES')[2])
  end
  local scores = {}
  for _, key in pairs(BUDGET) do
    local tokens = redis.call('ZRANGE', key, in_window, '+inf', 'BYSCORE', 'LIMIT', 0, n, 'WITHSCORES')
    for i = 2, #tokens, 2 do scores[#scores + 1] = tonumber(tokens[i]) end
  end
  table.sort(scores)
  return scores[n]
end

-- The free tokens under the tightest limit, that limit, and the least wait until `wanted` are free (0 if they are).
local function usage(method, limits, wanted)
  local free, tightest, wait = math.huge, nil, 0
  for _, limit in ipairs(limits) do
    local in_window = string.format('(%d', now - limit.window)
    local used = redis.call('ZCOUNT', BUDGET[method], in_window, '+inf')
    if limit.shared then used = used + redis.call('ZCOUNT', BUDGET[method == 'GET' and 'POST' or 'GET'], in_window, '+inf') end
    if limit.count - used < free then free, tightest = limit.count - used, limit end
    local short = used + wanted - limit.count
    if short > 0 then
      -- A request in flight may be answered at any moment.
      wait = math.max(wait, math.min(nth_oldest(method, limit, in_window, short) or now, now) + limit.window - now, 1)
    end
  end
  return math.max(free, 0), tightest, wait
end
