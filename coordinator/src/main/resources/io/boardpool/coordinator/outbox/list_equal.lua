#!lua flags=no-writes
-- Lists the posts with one content that are or may be on the board: the last 200 that ended, and those being sent.
-- A: content
-- Reply: posts, a row for each {account, item, sent, found (by reading back), claimed_ms, ended_ms}

local rows = {}

local function add(id, ended)
  local content, state, account, agent, item, claimed, status =
    unpack(redis.call('HMGET', K.post .. id, 'content', 'state', 'account', 'agent', 'item', 'claimed_ms', 'status'))
  -- An operator's retry may have put an unknown post in doubt again, and it must not count against itself.
  if content == A.content and state ~= 'doubt' then
    rows[#rows + 1] = {
      account = account or agent, item = item, claimed_ms = claimed, ended_ms = ended,
      sent = state == 'sent' and '1', found = state == 'sent' and status == '' and '1',
    }
  end
end

local ended = redis.call('ZRANGE', K.posted .. A.content, -200, -1, 'WITHSCORES')
for i = 1, #ended, 2 do add(ended[i], tonumber(ended[i + 1])) end
for _, id in ipairs(redis.call('ZRANGE', K.sending, 0, 199)) do add(id, now) end
return reply('posts', {}, rows)
