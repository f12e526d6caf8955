#!lua flags=no-writes
-- One step through the reservations. A reservation may come twice.
-- A: cursor   Reply: taken {cursor, which is 0 at the end}, a row for each {thread, agent, until_ms}
--#include work/reservations

local step, rows = redis.call('HSCAN', K.taken, A.cursor, 'COUNT', 200), {}
for mark in pairs(unflatten(step[2])) do
  local held = reservation_of(mark)
  rows[#rows + 1] = held and { thread = held.thread, agent = held.agent, until_ms = redis.call('ZSCORE', K.taken_until, mark) }
end
return reply('taken', { cursor = step[1] }, rows)
