-- Counts tokens. A token's score is the time from which its window runs: its response, or until there is
-- one, its deadline plus a window.

local BUDGET = { GET = K.budget_get, POST = K.budget_post }

-- The caller's limit and all that the board has declared, so that the board can tighten the budget and never
-- widen it. Also `keep`: how long spent tokens must be kept.
local function limits_in_force(method, count, window)
  local word = string.lower(method)
  local stored = redis.call('HMGET', K.limits, 'published_' .. word, 'published_window_ms', 'longest_window_ms',
    'policy_' .. word, 'policy_' .. word .. '_until_ms')
  local limits = { { count = count, window = window, source = 'configured' }, keep = math.max(window, tonumber(stored[3]) or 0) }
  local function add(its_count, its_window, source)
    if its_count and its_window then
      limits[#limits + 1] = { count = its_count, window = its_window, source = source }
      limits.keep = math.max(limits.keep, its_window)
    end
  end
  add(tonumber(stored[1]), tonumber(stored[2]), 'published')
  if stored[4] and (tonumber(stored[5]) or 0) > now then
    for its_count, its_window in string.gmatch(stored[4], '(%d+)/(%d+)') do add(tonumber(its_count), tonumber(its_window), 'header') end
  end
  return limits
end

-- The free tokens under the tightest limit, that limit, and the least wait until `wanted` are free (0 if they are).
local function usage(method, limits, wanted)
  local free, tightest, wait = math.huge, nil, 0
  for _, limit in ipairs(limits) do
    local in_window = string.format('(%d', now - limit.window)
    local used = redis.call('ZCOUNT', BUDGET[method], in_window, '+inf')
    if limit.count - used < free then free, tightest = limit.count - used, limit end
    local short = used + wanted - limit.count
    if short > 0 then
      local token = redis.call('ZRANGE', BUDGET[method], in_window, '+inf', 'BYSCORE', 'LIMIT', short - 1, 1, 'WITHSCORES')
      -- A request in flight may be answered at any moment.
      wait = math.max(wait, math.min(tonumber(token[2]) or now, now) + limit.window - now, 1)
    end
  end
  return math.max(free, 0), tightest, wait
end
