-- Counts permits. A permit's score is the time from which its window runs: its response, or until there is
-- one, its deadline plus a window.
--#include budget/keys

-- The caller's limit and all that the board has declared, so that the board can tighten the budget and never
-- widen it. A limit that is `shared` counts both methods. Also `keep`: how long spent permits must be kept.
local function limits_in_force(method, count, window)
  local published, published_window, longest_window, get_policies, get_until, post_policies, post_until, post_answered =
    unpack(redis.call('HMGET', K.limits, 'published_' .. string.lower(method), 'published_window_ms', 'longest_window_ms',
      'policy_get', 'policy_get_until_ms', 'policy_post', 'policy_post_until_ms', 'policy_post_names'))
  local limits = { { count = count, window = window, source = 'configured' }, keep = math.max(window, tonumber(longest_window) or 0) }
  local function add(its_count, its_window, source, shared)
    if its_count and its_window then
      limits[#limits + 1] = { count = its_count, window = its_window, source = source, shared = shared }
      limits.keep = math.max(limits.keep, its_window)
    end
  end
  add(tonumber(published), tonumber(published_window), 'published')
  local gets = (tonumber(get_until) or 0) > now and get_policies or ''
  local posts = (tonumber(post_until) or 0) > now and post_policies or ''
  -- Until a post has been answered, any policy that a read met may count posts too.
  if not post_answered then posts = posts .. ' ' .. gets end
  local own, other = gets, posts
  if method == 'POST' then own, other = posts, gets end
  for policy, its_count, its_window in string.gmatch(own, '((%d+)/(%d+)%S*)') do
    add(tonumber(its_count), tonumber(its_window), 'header', string.find(' ' .. other .. ' ', ' ' .. policy .. ' ', 1, true) ~= nil)
  end
  return limits
end

-- The score of the nth oldest permit in a window, or nil if there are fewer.
local function nth_oldest(method, limit, window_start, n)
  if not limit.shared then
    return tonumber(redis.call('ZRANGE', BUDGET[method], window_start, '+inf', 'BYSCORE', 'LIMIT', n - 1, 1, 'WITHSCORES')[2])
  end
  local scores = {}
  for _, key in pairs(BUDGET) do
    local permits = redis.call('ZRANGE', key, window_start, '+inf', 'BYSCORE', 'LIMIT', 0, n, 'WITHSCORES')
    for i = 2, #permits, 2 do scores[#scores + 1] = tonumber(permits[i]) end
  end
  table.sort(scores)
  return scores[n]
end

-- The free permits under the tightest limit, that limit, and the least wait until `wanted` are free (0 if they are).
local function usage(method, limits, wanted)
  local free, tightest, wait = math.huge, nil, 0
  for _, limit in ipairs(limits) do
    local window_start = string.format('(%d', now - limit.window)
    local used = redis.call('ZCOUNT', BUDGET[method], window_start, '+inf')
    if limit.shared then used = used + redis.call('ZCOUNT', BUDGET[method == 'GET' and 'POST' or 'GET'], window_start, '+inf') end
    if limit.count - used < free then free, tightest = limit.count - used, limit end
    local missing = used + wanted - limit.count
    if missing > 0 then
      -- A request in flight may be answered at any moment, so its permit counts as if it were answered now.
      wait = math.max(wait, math.min(nth_oldest(method, limit, window_start, missing) or now, now) + limit.window - now, 1)
    end
  end
  return math.max(free, 0), tightest, wait
end
