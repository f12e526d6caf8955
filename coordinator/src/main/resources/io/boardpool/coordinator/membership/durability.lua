-- Checks the operator's claim that Redis loses no write. `meta.written_ms` is the time of the last heartbeat or permit,
-- which workers keep in their checkpoints. `meta.restarts` lists "LAST_WRITE_MS-RESUMED_MS" for the last few restarts that
-- were trusted, so that a worker which returns after the others can still show that writes are missing.
local RESTARTS_KEPT = 8

local function is_behind(meta, checkpoint_ms)
  for last_write, resumed in string.gmatch(meta.restarts or '', '(%d+)-(%d+)') do
    if tonumber(last_write) < checkpoint_ms and checkpoint_ms < tonumber(resumed) then return true end
  end
  return (tonumber(meta.written_ms) or 0) < checkpoint_ms
end

local function record_restart(meta)
  local restarts = { string.format('%d-%d', tonumber(meta.written_ms) or 0, now) }
  for restart in string.gmatch(meta.restarts or '', '%S+') do
    if #restarts < RESTARTS_KEPT then restarts[#restarts + 1] = restart end
  end
  meta.restarts = table.concat(restarts, ' ')
end
