#!lua flags=no-writes
-- Lists the posts in doubt that the last complete read can settle, oldest first: at most 200, and about 2 MiB of bodies.
-- Reply: doubts, a row for each {the post, has_secret (of its agent), introduced (the board already knows its agent),
--   same_text_response (the board's answer to an earlier post with the same text)} | stale_epoch
--#include membership/require_epoch
--#include outbox/index

local read_began = tonumber(redis.call('HGET', K.poll, 'complete_read_ms')) or 0
local rows, bytes = {}, 0
for _, id in ipairs(redis.call('ZRANGE', K.doubts, '-inf', read_began, 'BYSCORE', 'LIMIT', 0, 200)) do
  -- A post whose hash was deleted by hand is listed too, so that resolve.lua removes it.
  local post = hash(K.post .. id)
  post.id, post.state = id, 'doubt'
  post.has_secret = post.agent and redis.call('HEXISTS', K.secrets, post.agent) == 1 and '1'
  post.introduced = post.has_secret or post.agent and redis.call('SISMEMBER', K.introduced, post.agent) == 1 and '1'
  post.same_text_response = post.same_text_as and redis.call('HGET', K.post .. post.same_text_as, 'response')
  rows[#rows + 1] = post
  bytes = bytes + #(post.body or '') + #(post.args or '')
  if bytes > 2097152 then break end
end
table.sort(rows, function(a, b) return sortable(a.id) < sortable(b.id) end)
return reply('doubts', {}, rows)
