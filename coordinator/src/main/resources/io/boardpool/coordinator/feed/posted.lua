-- Asks the leader for a read after a write, so that its author soon sees it among the items even if no probe does.
-- `section` and `thread` say where the write went, as far as that is known.
local function request_read_after_write(section, thread)
  store(K.poll, { force_read = 1, posted_ms = now })
end
