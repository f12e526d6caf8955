#!lua flags=allow-oom
-- Joins the pool, and starts a new epoch if Redis may have lost data. Safe to repeat.
-- A: board (its URL), bind (make that URL the name's own), rejoining (this process has joined before), silence (ms after
--    which a worker counts as gone), wait (for a cold start), renamed (the URL was served under another name), durable, timeout (ms), get, post, window (ms), rules, those of the includes;
--    and from the caller's checkpoint: known_epoch, known_written (ms), answered, counted;
--    on a cluster: judged (the server of which the caller knows whether the slot has moved there), replication_id (as in SlotMoves.java)
-- List: the checkpoint's holds, as scope, attempts, until_ms, reason. They are restored only into another epoch.
-- Reply: joined {epoch, resumed (after a restart that is trusted), lost and quarantine (why a new epoch began in one,
--   and its ms)} | other_format {format} | other_board {board, moved (from the caller's URL)} | stale_epoch
--#include membership/identity
--#include membership/durability
--#include membership/epoch
--#include membership/quarantine
--#include membership/checkpoint
--#include outbox/suspect

if A.judged and A.judged ~= SERVER then return reply('stale_epoch') end
local meta = hash(K.meta)
if meta.format and meta.format ~= FORMAT then return reply('other_format', { format = meta.format }) end

local other_board = meta.board and meta.board ~= A.board
if other_board then
  -- Of two URLs that never answered, that of the newer process wins. Otherwise the two would keep replacing each other.
  local displaced = A.rejoining and not A.answered and (tonumber(meta.written_ms) or 0) > now - A.silence
  if displaced or has_answered(meta) then
    return reply('other_board', { board = meta.board, moved = meta.moved_from == A.board and '1' })
  end
end

local function start_ms(epoch) return tonumber(string.match(epoch, '^%d+')) or 0 end

local function why_lost()
  if A.renamed then
    return 'The board was served under another name'
  elseif not meta.epoch then
    return (A.known_epoch and 'Redis lost its data') or (A.wait and 'Redis is empty and --cold-start is wait')
  elseif not meta.run_id then
    -- An operator deletes the field after a restore, which no worker may be able to notice.
    return 'Redis was restored from a backup'
  elseif meta.run_id ~= SERVER and not A.durable then
    return 'Redis restarted or failed over'
  elseif A.known_epoch == meta.epoch then
    return A.durable and is_behind(meta, tonumber(A.known_written)) and 'Redis is behind what a worker remembers'
  end
  -- If a later epoch began with a quarantine, the caller's old permits have expired during it. Otherwise they may not have.
  local covered = not A.known_epoch or (meta.quarantined_until_ms and start_ms(meta.epoch) >= start_ms(A.known_epoch))
  return not covered and 'Redis holds other data than a worker remembers'
end

local lost = why_lost()
local resumed = not lost and meta.epoch and meta.run_id ~= SERVER
if lost or not meta.epoch then
  local old = meta
  meta = { format = FORMAT, epoch = new_epoch_id(), since = iso(now), board = old.board, answered = old.answered,
    moved_from = old.moved_from }
  if lost then
    meta.lost, meta.lost_ms, meta.lost_timeout_ms = lost, now, A.timeout
    meta.last_epoch, meta.last_written_ms, meta.limits_ms = old.epoch, old.written_ms, old.written_ms
    -- By then a request that Redis has forgotten is on the board, and a read can tell.
    meta.quarantined_until_ms = now + A.timeout + 2 * math.min(tonumber(A.window), 60000)
  end
  redis.call('DEL', K.meta)
  restart_feed(meta.epoch, old.epoch)
elseif resumed then
  record_restart(meta)
  store(K.poll, { force_read = 1 })
end

if other_board and A.bind then
  -- The new epoch stops the workers that have the old URL. The permits stay, and so do the holds unless the server is another.
  local function origin(url) return string.match(url, '^%a+://[^/]*') end
  if origin(meta.board) ~= origin(A.board) then
    for _, hold in ipairs(narrow_holds(-1)) do redis.call('DEL', hold_key(hold.binds)) end
    redis.call('DEL', K.backoff_get, K.backoff_post, K.holds)
  end
  redis.call('DEL', K.limits, K.robots)
  meta.epoch = new_epoch_id()
  restart_feed(meta.epoch, false)
end

local from_another_epoch = A.known_epoch ~= meta.epoch
local in_quarantine = lost or is_in_quarantine()
if A.bind then meta.board, meta.answered = A.board, meta.answered or A.answered end
if from_another_epoch and in_quarantine then meta.counted = meta.counted or A.counted end
meta.run_id, meta.replication_id, meta.written_ms = SERVER, A.replication_id, now
store(K.meta, meta)

if from_another_epoch then
  restore_holds()
  -- If Redis kept all that the caller saw, then it also knows whether a pause or a mute was lifted since.
  local outdated = A.known_epoch == meta.last_epoch and (tonumber(meta.last_written_ms) or 0) >= tonumber(A.known_written)
  if in_quarantine and not outdated then restore_checkpoint(meta) end
end
local quarantine = lost and update_quarantine(meta, { config_of(A.get, A.post, A.window, A.rules) })
if lost then suspect_all(meta.quarantined_until_ms) end
return reply('joined', { epoch = meta.epoch, resumed = resumed and '1', lost = lost, quarantine = quarantine })
