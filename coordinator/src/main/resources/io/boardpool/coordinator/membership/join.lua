#!lua flags=allow-oom
-- Joins the pool, and starts a new epoch if Redis may have lost data. Safe to repeat.
-- A: board, guest (do not bind the pool to that board), remembered (the caller's last epoch, if any), wait (for a cold start), nonce, timeout and window (ms)
-- List: remembered holds, as method, attempts, until_ms, reason. They are restored only into another epoch.
-- Reply: joined {epoch, lost and quarantine (why a new epoch began in one, and its ms)}
--   | other_format {format} | other_board {board}
--#include membership/identity
--#include backoff/extend
--#include outbox/suspect

local meta, server = hash(K.meta), run_id()
if meta.format and meta.format ~= FORMAT then return reply('other_format', { format = meta.format }) end
if meta.board and meta.board ~= A.board then return reply('other_board', { board = meta.board }) end
local board = meta.board or (not A.guest and A.board)

local function began(epoch) return tonumber(string.match(epoch, '^%d+')) or 0 end

local lost, length
if not meta.epoch then
  lost = (A.remembered and 'Redis lost its data') or (A.wait and 'Redis is empty and --cold-start is wait')
elseif meta.run_id ~= server then
  lost = 'Redis restarted or failed over'
elseif A.remembered and A.remembered ~= meta.epoch then
  -- A later epoch that began in quarantine has waited for the caller's tokens too. Any other has not.
  local covered = meta.quarantined_until_ms and began(meta.epoch) >= began(A.remembered)
  lost = not covered and 'Redis holds other data than a worker remembers'
end

if lost or not meta.epoch then
  meta.epoch = string.format('%d-%s', now, A.nonce)
  redis.call('DEL', K.meta, K.lock, K.leader, K.feed, K.poll)
  store(K.meta, { format = FORMAT, epoch = meta.epoch, run_id = server, since = iso(now) })
  if lost then
    local known = redis.call('HMGET', K.limits, 'published_window_ms', 'longest_window_ms')
    local window = math.max(tonumber(A.window), tonumber(known[1]) or 0, tonumber(known[2]) or 0)
    length = math.max(A.timeout + 2 * window, redis.call('PTTL', K.quarantine))
    redis.call('SET', K.quarantine, lost, 'PX', length)
    store(K.meta, { quarantined_until_ms = now + length })
    suspect_all(now + length)
  end
end

if board then store(K.meta, { board = board }) end
if A.remembered ~= meta.epoch then extend_all(REST) end
return reply('joined', { epoch = meta.epoch, lost = lost, quarantine = length })
