-- How long nothing is sent after data loss. It follows the windows in force, which become known as workers return.
-- Fields of `meta`: lost (why), lost_ms, lost_timeout_ms, counted (a worker has restored the permits of the long
-- windows), quarantine_ends (as last applied: the latest end, then all ends), uncounted_until_ms
-- A: waited_out (ms; the permits of a longer window are kept on disk)
--#include backoff/extend
--#include budget/usage

-- When a limit may be used again, and whether that is because no worker has the permits of its long window. A forgotten
-- request may arrive `late` after its deadline.
local function end_of_window(meta, window, late)
  local timeout, long = tonumber(meta.lost_timeout_ms), window > tonumber(A.waited_out)
  -- Once a long window's permits are restored, wait only until the other workers have restored theirs.
  local wait = (long and meta.counted) and math.max(2 * timeout, 5000) or late + window
  return meta.lost_ms + timeout + wait, long and not meta.counted
end

-- By method, for the workers' flags and the board's own limits. Also until when a window is waited out for want of its permits.
local function method_ends(meta, configs)
  local ends, uncounted = { GET = 0, POST = 0 }, 0
  for method in pairs(BUDGET) do
    local limits = declared_limits(method)
    for _, config in ipairs(configs) do
      if config[method] > 0 then limits[#limits + 1] = config end
    end
    for _, limit in ipairs(limits) do
      local own, is_uncounted = end_of_window(meta, limit.window, limit.window)
      ends[method] = math.max(ends[method], own)
      if is_uncounted then uncounted = math.max(uncounted, own) end
    end
  end
  return ends, uncounted
end

-- The same by kind, for the workers' rules.
local function kind_ends(meta, configs)
  local ends, uncounted = {}, 0
  for _, config in ipairs(configs) do
    for _, rule in ipairs(config.rules) do
      local own, is_uncounted = end_of_window(meta, rule.window, math.min(rule.window, 60000))
      for _, kind in ipairs(rule.kinds) do ends[kind] = math.max(ends[kind] or 0, own) end
      if is_uncounted then uncounted = math.max(uncounted, own) end
    end
  end
  return ends, uncounted
end

local function is_in_quarantine() return redis.call('EXISTS', K.quarantine, K.quarantine_kinds) > 0 end

-- Writes only when the ends have moved, so that a key stays deleted if an operator deletes it. Returns the ms for which it
-- stopped all requests.
local function update_quarantine(meta, configs)
  local last_end = tonumber(string.match(meta.quarantine_ends or '', '^%d+'))
  if not meta.lost_ms or (last_end and last_end <= now) then return end
  local ends, uncounted = method_ends(meta, configs)
  local kinds, kinds_uncounted = kind_ends(meta, configs)
  local last, words = math.max(ends.GET, ends.POST), {}
  for kind, until_ms in pairs(kinds) do last, words[#words + 1] = math.max(last, until_ms), string.format('%s=%d', kind, until_ms) end
  table.sort(words)
  local applied = string.format('%d %d %d %s', last, ends.GET, ends.POST, table.concat(words, ' '))
  if applied == meta.quarantine_ends then return end
  meta.quarantine_ends, meta.uncounted_until_ms = applied, math.max(uncounted, kinds_uncounted)
  store(K.meta, { quarantine_ends = applied, uncounted_until_ms = meta.uncounted_until_ms })

  local soonest = last
  for method, kind in pairs(KIND_OF_METHOD) do
    local own = math.max(ends[method], kinds[kind] or 0)
    if own > 0 then soonest = math.min(soonest, own) end
  end
  for _, until_ms in pairs(kinds) do
    if ends.POST == 0 and not kinds.write then soonest = math.min(soonest, until_ms) end
  end
  -- The two quarantine keys take the wait for unknown permits, since they can be shortened when a worker restores them.
  -- A hold only grows.
  local all = math.max(soonest, uncounted, now)
  if all > now then redis.call('SET', K.quarantine, meta.lost, 'PX', all - now) else redis.call('DEL', K.quarantine) end
  for method, until_ms in pairs(ends) do
    if until_ms > all then extend_hold(KIND_OF_METHOD[method], 0, until_ms, meta.lost .. ', and this method has a longer window') end
  end
  redis.call('DEL', K.quarantine_kinds)
  for kind, until_ms in pairs(kinds) do
    if until_ms > all then store(K.quarantine_kinds, { [kind] = until_ms }) end
  end
  if last > now then redis.call('PEXPIRE', K.quarantine_kinds, last - now) end
  return all - now
end
