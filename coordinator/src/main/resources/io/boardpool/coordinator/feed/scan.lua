#!lua flags=no-writes
-- One step of a scan of `items`. HSCAN counts entries and not bytes, so it is asked for a few at a time.
-- A: cursor, count (about how many items to look at), bytes (the step ends once it has this size)
-- Reply: items {cursor, which is 0 at the end}, with one row that maps each field to its stored JSON

local AT_A_TIME = 10

local cursor, bytes_left, items = A.cursor, tonumber(A.bytes), {}
for _ = 1, A.count / AT_A_TIME do
  local step = redis.call('HSCAN', K.items, cursor, 'COUNT', AT_A_TIME)
  cursor = step[1]
  for i = 1, #step[2], 2 do
    items[step[2][i]] = step[2][i + 1]
    bytes_left = bytes_left - #step[2][i + 1]
  end
  if cursor == '0' or bytes_left <= 0 then break end
end
return reply('items', { cursor = cursor }, { items })
