-- Counts tokens. A token's score is the time from which its window runs: its response, or until there is
-- one, its deadline plus a window.

local BUDGET = { GET = K.budget_get, POST = K.budget_post }

-- The caller's limit and, if the board publishes one, that too. Also how long spent tokens must be kept.
local function limits_in_force(method, count, window)
  local stored = redis.call('HMGET', K.limits, 'published_' .. string.lower(method), 'published_window_ms', 'longest_window_ms')
  local limits = { { count = count, window = window }, longest = window }
  if tonumber(stored[1]) and tonumber(stored[2]) then
    limits[2] = { count = tonumber(stored[1]), window = tonumber(stored[2]) }
    limits.longest = math.max(window, limits[2].window)
  end
  limits.keep = math.max(limits.longest, tonumber(stored[3]) or 0)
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
