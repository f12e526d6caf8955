#!lua flags=no-writes
-- Lists a page of the posts that wait for review, or of those that are failed or unknown, in the order of their set.
-- A: set (review or attention), count; optionally after_score and after_id (the last post of the page before)
-- Reply: posts {total, next_score and next_id (unless this is the last page)}, a row for each post
--#include outbox/lookup

local set, count = A.set == 'review' and K.review or K.attention, tonumber(A.count)

local start = 0
if A.after_score then
  -- That post may have left the set, so its rank is found by bisecting the posts that have its score.
  start = redis.call('ZCOUNT', set, '-inf', '(' .. A.after_score)
  local stop = redis.call('ZCOUNT', set, '-inf', A.after_score)
  -- Redis orders equal scores by their members' bytes, and Lua's < follows the server's locale.
  local function is_later(id)
    for i = 1, #id do
      local own, other = string.byte(id, i), string.byte(A.after_id, i) or -1
      if own ~= other then return own > other end
    end
    return false
  end
  while start < stop do
    local middle = math.floor((start + stop) / 2)
    if is_later(redis.call('ZRANGE', set, middle, middle)[1]) then stop = middle else start = middle + 1 end
  end
end

local rows, fields = {}, { total = redis.call('ZCARD', set) }
local members = redis.call('ZRANGE', set, start, start + count - 1, 'WITHSCORES')
for i = 1, #members, 2 do rows[#rows + 1] = load_summary(members[i]) end
if start + count < fields.total then fields.next_id, fields.next_score = members[#members - 1], members[#members] end
return reply('posts', fields, rows)
