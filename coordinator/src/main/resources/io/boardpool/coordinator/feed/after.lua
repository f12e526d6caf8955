#!lua flags=no-writes
-- The events that follow a position. A position with seq 0 is before the present epoch's baseline.
-- A: from_epoch, seq, id, count, bytes (the event that reaches this size is the last)
-- Reply: events, a row for each {entry, and its fields} | gap

-- An entry's size is known only once it is read, so few are read at a time.
local READ_AHEAD = 4

local feed, seq = hash(K.feed), tonumber(A.seq)
local last = tonumber(feed.seq) or 0
if seq > 0 and (feed.epoch ~= A.from_epoch or seq > last) then return reply('gap') end
if seq == last then return reply('events') end

local rows, bytes_left = {}, tonumber(A.bytes)
local function answer() return reply(#rows > 0 and 'events' or 'gap', {}, rows) end

local from = seq == 0 and feed.baseline_id or '(' .. A.id
repeat
  local entries = redis.call('XRANGE', K.changes, from, '+', 'COUNT', READ_AHEAD)
  for _, entry in ipairs(entries) do
    local event = unflatten(entry[2])
    if event.epoch ~= feed.epoch or tonumber(event.seq) ~= seq + #rows + 1 then return answer() end
    for _, value in pairs(event) do bytes_left = bytes_left - #value end
    event.entry, from = entry[1], '(' .. entry[1]
    rows[#rows + 1] = event
    if bytes_left <= 0 or #rows == tonumber(A.count) then return answer() end
  end
until #entries < READ_AHEAD
return answer()
