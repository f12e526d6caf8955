#!lua flags=no-writes
-- Lists the tokens whose window runs from a time or a later one.
-- A: from (ms)   Reply: spent, a row for each {method, id, from_ms}

local rows = {}
for method, key in pairs({ GET = K.budget_get, POST = K.budget_post }) do
  local tokens = redis.call('ZRANGE', key, A.from, '+inf', 'BYSCORE', 'WITHSCORES')
  for i = 1, #tokens, 2 do rows[#rows + 1] = { method = method, id = tokens[i], from_ms = tonumber(tokens[i + 1]) } end
end
return reply('spent', {}, rows)
