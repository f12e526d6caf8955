#!lua
-- Updates the leader's notes, if any are given, and returns them all. Safe to repeat.
-- A: the term   List: name, value, for each field to set
-- Reply: state {now, baseline}, one row with `poll` | deposed | stranger
--#include membership/identity
--#include election/term
--#include feed/poll_fields

if is_stranger() then return reply('stranger') end
if not leads() then return reply('deposed') end

for i = REST, #ARGV, 2 do set_poll_field(ARGV[i], ARGV[i + 1]) end
return reply('state', { now = now, baseline = redis.call('HGET', K.feed, 'seq') }, { hash(K.poll) })
