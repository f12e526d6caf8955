#!lua flags=allow-oom
-- Lists the posts that are unfinished, kept for a person or still in the inbox, oldest first. It writes only to
-- rebuild an index that is out of date. Safe to repeat.
-- A: count, agent (only its posts), after (an id), bytes (of whole responses; later ones are cut short)
-- Reply: posts {total, next (the `after` of the next call, unless this one reached the end)}, a row for each post
--#include outbox/entry
--#include outbox/index
--#include outbox/shown

-- The inbox has no index: an entry's agent is known only once its body is parsed.
local MOST_ENTRIES_SEARCHED = 100

local function rebuild_index()
  redis.call('DEL', K.open)
  for _, set in ipairs({ K.unfinished, K.attention }) do
    for _, id in ipairs(redis.call('ZRANGE', set, 0, -1)) do
      local agent = redis.pcall('HGET', K.post .. id, 'agent')
      add_to_index(id, type(agent) == 'string' and agent or '')
    end
  end
  note_indexed(last_result())
end

local admitted = redis.call('ZCARD', K.unfinished) + redis.call('ZCARD', K.attention)
if redis.call('ZCARD', K.open) ~= 2 * admitted or not index_has_seen_all_results() then rebuild_index() end

local scope, count = scope_of(A.agent), tonumber(A.count)
local low, high = '(' .. scope, '(' .. scope .. '~'
local first = redis.call('ZRANGE', K.open, low, high, 'BYLEX', 'LIMIT', 0, 1)[1]
local last = redis.call('ZRANGE', K.open, high, low, 'BYLEX', 'REV', 'LIMIT', 0, 1)[1]
local total = first and redis.call('ZRANK', K.open, last) - redis.call('ZRANK', K.open, first) + 1 or 0

local rows, reached, room, bytes = {}, A.after, count, tonumber(A.bytes) or math.huge
for _, member in ipairs(redis.call('ZRANGE', K.open, low .. sortable(A.after or ''), high, 'BYLEX', 'LIMIT', 0, count)) do
  reached, room = id_of(member), room - 1
  local post = shown_post(reached)
  if post and post.response then
    bytes = bytes - #post.response
    if bytes < 0 and #post.response > 200 then post.response = string.sub(post.response, 1, 200) .. '...' end
  end
  rows[#rows + 1] = post
end

local searched, at, ended = 0, A.after, false
while not ended and searched < (A.agent and MOST_ENTRIES_SEARCHED or count) and (A.agent or room > 0) do
  -- One at a time, because entries can be large.
  local entry = redis.call('XRANGE', K.inbox, at and '(' .. at or '-', '+', 'COUNT', 1)[1]
  ended, searched = not entry, searched + 1
  if entry then
    local post = post_of_entry(entry)
    at = post.id
    if post.agent == A.agent then total = total + 1 end
    if room > 0 then
      reached = at
      if not A.agent or post.agent == A.agent then rows[#rows + 1], room = post, room - 1 end
    end
  end
end

return reply('posts', {
  total = A.agent and total or total + redis.call('XLEN', K.inbox),
  next = (room == 0 or not ended) and reached,
}, rows)
