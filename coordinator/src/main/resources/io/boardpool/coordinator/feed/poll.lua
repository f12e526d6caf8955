#!lua
-- Updates the leader's notes, if any are given, and returns them all. Safe to repeat.
-- A: the term   List: name, value, for each field to set
-- Reply: state {now, baseline, doubt_ms (when a post in doubt next needs a read), doubts_ready}, one row with `poll` | deposed | stranger
--#include membership/identity
--#include election/term
--#include feed/poll_fields

if is_stranger() then return reply('stranger') end
if not leads() then return reply('deposed') end

for i = REST, #ARGV, 2 do set_poll_field(ARGV[i], ARGV[i + 1]) end
local poll = hash(K.poll)
local read = tonumber(poll.complete_read_ms) or 0
return reply('state', {
  now = now,
  baseline = redis.call('HGET', K.feed, 'seq'),
  doubt_ms = redis.call('ZRANGE', K.doubts, read + 1, '+inf', 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES')[2],
  doubts_ready = redis.call('ZCOUNT', K.doubts, '-inf', read) > 0 and '1',
}, { poll })
