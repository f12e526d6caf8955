#!lua flags=no-writes
-- The events that follow a position. One with seq 0 stands before the present epoch's baseline.
-- A: from_epoch, seq, id, count   Reply: events, a row for each {entry, and its fields} | gap

local feed, seq = hash(K.feed), tonumber(A.seq)
local last = tonumber(feed.seq) or 0
if seq > 0 and (feed.epoch ~= A.from_epoch or seq > last) then return reply('gap') end
if seq == last then return reply('events') end

local rows = {}
for i, entry in ipairs(redis.call('XRANGE', K.changes, seq == 0 and feed.baseline_id or '(' .. A.id, '+', 'COUNT', A.count)) do
  local event = unflatten(entry[2])
  if event.epoch ~= feed.epoch or tonumber(event.seq) ~= seq + i then break end
  event.entry = entry[1]
  rows[i] = event
end
return reply(#rows > 0 and 'events' or 'gap', {}, rows)
