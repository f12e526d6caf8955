-- Lists a board's items together with the feed's position.
-- Keys: feed, items   Reply: epoch, seq, and each item | nothing, before the baseline
local reply = redis.call('HMGET', KEYS[1], 'epoch', 'seq')
if not reply[2] then return {} end
for _, item in ipairs(redis.call('HVALS', KEYS[2])) do reply[#reply + 1] = item end
return reply
