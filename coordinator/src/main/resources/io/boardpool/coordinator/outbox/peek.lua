#!lua flags=no-writes
-- Shows the first entries of the inbox, up to about 1 MiB. Long values are cut, so that a huge entry cannot exhaust a worker.
-- A: largest_body (bytes; it holds for every value)
-- Reply: entries, a row for each {id, oversized (the name of a field that was cut), its fields as field:NAME,
--   sha1:body, sha1:args, and the fields of its named form as named:NAME}

local rows, bytes = {}, 0
for _, entry in ipairs(redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 32)) do
  local row, fields = { id = entry[1] }, entry[2]
  for i = 1, math.min(#fields, 32), 2 do
    local name, value = string.sub(fields[i], 1, 80), fields[i + 1]
    if #value > tonumber(A.largest_body) then row.oversized, value = name, string.sub(value, 1, 1024) end
    if name == 'body' or name == 'args' then row['sha1:' .. name] = redis.sha1hex(value) end
    row['field:' .. name] = value
    bytes = bytes + #value
  end
  for name, value in pairs(row.oversized and {} or hash(K.inbox_named .. row.id)) do
    row['named:' .. name], bytes = value, bytes + #value
  end
  rows[#rows + 1] = row
  if bytes > 1048576 then break end
end
return reply('entries', {}, rows)
