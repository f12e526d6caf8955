-- Asks the leader for a read after a write, so that its author soon sees it among the items even if no probe does.
-- `section` and `thread` say where the write went, as far as that is known. The leader may then fetch only that.
local function request_read_after_write(section, thread)
  -- A leader of release 0.1.0 knows only `force_read`, and deletes none of the fields below. So their number is bounded.
  if redis.call('HLEN', K.poll) > 5000 then return store(K.poll, { force_read = 1, posted_ms = now }) end
  if redis.call('HEXISTS', K.poll, 'force_read') == 0 then store(K.poll, { force_read = 'write' }) end
  local where = (section or thread) and (section or '') .. ':' .. (thread or '') or ''
  store(K.poll, { [string.format('written:%d', now) .. ':' .. where] = 1, posted_ms = now })
end
