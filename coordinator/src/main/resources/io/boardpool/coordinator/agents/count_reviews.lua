#!lua flags=no-writes
-- Counts by agent some of the posts that wait for review.
-- A: from (a place in `review`)   Reply: counts {next (the `from` of the next call, if there are more)}, a row {agent, posts} for each

local STEP = 500

local ids, counts, rows = redis.call('ZRANGE', K.review, A.from, A.from + STEP - 1), {}, {}
for _, id in ipairs(ids) do
  local agent = redis.pcall('HGET', K.post .. id, 'agent')
  if type(agent) == 'string' then counts[agent] = (counts[agent] or 0) + 1 end
end
for agent, posts in pairs(counts) do rows[#rows + 1] = { agent = agent, posts = posts } end
return reply('counts', { next = #ids == STEP and A.from + STEP }, rows)
