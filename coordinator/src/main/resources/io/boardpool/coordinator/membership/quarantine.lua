-- How long nothing is sent after data loss. It follows the windows in force, which become known as workers return.
-- Fields of `meta`: lost (why), lost_ms, lost_timeout_ms, counted (a worker has restored the permits of the long
-- windows), quarantine_ends ("GET_MS POST_MS", as last applied), uncounted_until_ms
-- A: waited_out (ms; the permits of a longer window are kept on disk)
--#include backoff/extend
--#include budget/usage

-- `configured` are the windows of the workers' flags.
local function windows_in_force(method, configured)
  local windows = { unpack(configured) }
  for _, limit in ipairs(limits_in_force(method, 1, configured[1])) do windows[#windows + 1] = limit.window end
  return windows
end

-- When each method may be sent again, and until when a long window is waited out because no worker has its permits.
local function quarantine_ends(meta, configured)
  local timeout, ends, uncounted = tonumber(meta.lost_timeout_ms), {}, 0
  for method in pairs(BUDGET) do
    ends[method] = 0
    for _, window in ipairs(windows_in_force(method, configured)) do
      local long = window > tonumber(A.waited_out)
      -- Once a long window's permits are restored, wait only until the other workers have restored theirs.
      local own = meta.lost_ms + timeout + ((long and meta.counted) and math.max(2 * timeout, 5000) or 2 * window)
      ends[method] = math.max(ends[method], own)
      if long and not meta.counted then uncounted = math.max(uncounted, own) end
    end
  end
  return ends, uncounted
end

-- Writes only when the ends have moved, so that the key stays deleted if an operator deletes it. Returns the ms that it set.
local function update_quarantine(meta, configured)
  local get_ends, post_ends = string.match(meta.quarantine_ends or '', '(%d+) (%d+)')
  if not meta.lost_ms or (get_ends and math.max(get_ends, post_ends) <= now) then return end
  local ends, uncounted = quarantine_ends(meta, configured)
  local applied = string.format('%d %d', ends.GET, ends.POST)
  if applied == meta.quarantine_ends then return end
  meta.quarantine_ends, meta.uncounted_until_ms = applied, uncounted
  store(K.meta, { quarantine_ends = applied, uncounted_until_ms = uncounted })
  -- `quarantine` takes the wait for unknown permits, since it can be shortened when a worker restores them. A hold only grows.
  local both = math.max(math.min(ends.GET, ends.POST), uncounted)
  if both > now then redis.call('SET', K.quarantine, meta.lost, 'PX', both - now) else redis.call('DEL', K.quarantine) end
  for method, until_ms in pairs(ends) do
    if until_ms > math.max(both, now) then extend_hold(method, 0, until_ms, meta.lost .. ', and this method has a longer window') end
  end
  return both - now
end
