#!lua flags=allow-oom
-- Lists the posts that are unfinished, failed, unknown or still in the inbox, oldest first. It writes only to rebuild an
-- index that is out of date. Safe to repeat.
-- A: count, those of lookup.lua; optionally agent (only its posts), after (an id), response_bytes (once the responses
--    add up to this, the rest are cut short)
-- Reply: posts {total, next (the `after` of the next call, unless this one reached the end)}, a row for each post
--#include outbox/lookup
--#include outbox/index_size

-- The inbox has no index: an entry's agent is known only once its body is parsed.
local MOST_ENTRIES_SEARCHED = 100

local admitted = redis.call('ZCARD', K.unfinished) + redis.call('ZCARD', K.attention)
if redis.call('ZCARD', K.open) ~= 2 * admitted or not index_has_seen_all_results() then
  redis.call('DEL', K.open)
  for _, set in ipairs({ K.unfinished, K.attention }) do
    for _, id in ipairs(redis.call('ZRANGE', set, 0, -1)) do
      local agent = redis.pcall('HGET', K.post .. id, 'agent')
      add_to_index(id, type(agent) == 'string' and agent or '')
    end
  end
  set_indexed_through(last_result_entry())
end

local scope, count = scope_of(A.agent), tonumber(A.count)
local low, high = '(' .. scope, '(' .. scope .. '~'
local total = count_in_index(scope)

local rows, rows_left, bytes_left, next_after = {}, count, tonumber(A.response_bytes) or math.huge, A.after
for _, member in ipairs(redis.call('ZRANGE', K.open, low .. sortable(A.after or ''), high, 'BYLEX', 'LIMIT', 0, count)) do
  next_after, rows_left = id_of(member), rows_left - 1
  local post = load_summary(next_after)
  if post and post.response then
    bytes_left = bytes_left - #post.response
    if bytes_left < 0 and #post.response > 200 then post.response = string.sub(post.response, 1, 200) .. '...' end
  end
  rows[#rows + 1] = post
end

-- For one agent the search goes on after the page is full, to count its entries for `total`.
local cursor, inbox_ended = A.after, false
for _ = 1, A.agent and MOST_ENTRIES_SEARCHED or rows_left do
  -- One at a time, because entries can be large.
  local entry = redis.call('XRANGE', K.inbox, cursor and '(' .. cursor or '-', '+', 'COUNT', 1)[1]
  inbox_ended = not entry
  if inbox_ended then break end
  local post = post_of_entry(entry)
  cursor = post.id
  if post.agent == A.agent then total = total + 1 end
  if rows_left > 0 then
    next_after = cursor
    if not A.agent or post.agent == A.agent then rows[#rows + 1], rows_left = post, rows_left - 1 end
  end
end

if not A.agent then total = total + redis.call('XLEN', K.inbox) end
return reply('posts', { total = total, next = (rows_left == 0 or not inbox_ended) and next_after }, rows)
