#!lua flags=no-writes
-- Finds the first event of the present epoch that the stream still has, after a position or since a time.
-- A: from_epoch and id (a position of another epoch is before the baseline), or ago (ms)
-- Reply: event {entry, epoch, seq} | none {the fields of `feed`}

local feed = hash(K.feed)
if not feed.seq then return reply('none', feed) end

local from = feed.baseline_id
if A.ago then
  local since = now - A.ago
  if since > tonumber(string.match(from, '^%d+')) then from = string.format('%d', since) end
elseif A.from_epoch == feed.epoch then
  from = '(' .. A.id
end

local entry = redis.call('XRANGE', K.changes, from, '+', 'COUNT', 1)[1]
local event = unflatten(entry and entry[2] or {})
if event.epoch ~= feed.epoch then return reply('none', feed) end
return reply('event', { entry = entry[1], epoch = event.epoch, seq = event.seq })
