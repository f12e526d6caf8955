#!lua flags=no-writes
-- Shows posts in doubt that the last complete read can settle, oldest first.
-- Reply: doubts, a row for each {the post, introduced (the board has met its agent),
--   twin_response (the board's answer to an earlier post with the same text)} | stale_epoch
--#include membership/identity

if has_stale_epoch() then return reply('stale_epoch') end

local read = tonumber(redis.call('HGET', K.poll, 'complete_read_ms')) or 0
local rows, bytes = {}, 0
for _, id in ipairs(redis.call('ZRANGE', K.doubts, '-inf', read, 'BYSCORE', 'LIMIT', 0, 200)) do
  local post = hash(K.post .. id)
  post.id = id
  local met = post.agent and redis.call('HEXISTS', K.secrets, post.agent) + redis.call('SISMEMBER', K.introduced, post.agent)
  post.introduced = met and met > 0 and '1'
  post.twin_response = post.same_text_as and redis.call('HGET', K.post .. post.same_text_as, 'response')
  rows[#rows + 1] = post
  bytes = bytes + #(post.body or '')
  if bytes > 2097152 then break end
end
return reply('doubts', {}, rows)
