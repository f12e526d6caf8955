-- A reservation keeps a thread's `once` for one agent, and is stored under the name of that once's mark. It ends at its
-- time, when it is given back, or when a post takes the mark. That of a muted agent does not count.

-- {thread, agent, until, after (the last entry that was in the inbox when it began, if any was)}, or nil.
local function reservation_of(mark)
  local ends = mark and tonumber(redis.call('ZSCORE', K.taken_until, mark))
  if not ends or ends <= now then return nil end
  local parsed, held = pcall(cjson.decode, redis.call('HGET', K.taken, mark) or '')
  local is_whole = parsed and type(held) == 'table' and type(held.agent) == 'string'
  return is_whole and redis.call('HEXISTS', K.muted, held.agent) == 0 and held or nil
end

local function end_reservation(mark)
  redis.call('HDEL', K.taken, mark)
  redis.call('ZREM', K.taken_until, mark)
end
