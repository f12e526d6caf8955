#!lua flags=allow-oom
-- Sets the given fields of `poll`, keeps `read_back_ms` up to date, and returns the hash. Safe to repeat.
-- A: the term   List: name, value, for each field to set
-- Reply: state {now, baseline, no_limits (the published limits are not stored), doubt_ms (from when a read can settle another
--   post in doubt), doubts_ready}, one row with `poll`, and one {section, thread, claimed_ms} for each post in doubt
--   that a read could now settle | not_leader | stale_epoch
--#include election/require_term
--#include feed/poll_fields

for i = REST, #ARGV, 2 do set_poll_field(ARGV[i], ARGV[i + 1]) end
-- The `written:` fields say the same in more detail.
if redis.call('HGET', K.poll, 'force_read') == 'write' then redis.call('HDEL', K.poll, 'force_read') end

local read = tonumber(redis.call('HGET', K.poll, 'complete_read_ms')) or 0
local first = redis.call('ZRANGE', K.doubts, read + 1, '+inf', 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES')

-- Posts in doubt share one read: it is put off by up to the first post's own wait, so that it settles later posts too.
local LONGEST_EXTRA_WAIT = 300000
local read_back = ''
if first[1] then
  local due = tonumber(first[2])
  local claimed = tonumber(redis.call('HGET', K.post .. first[1], 'claimed_ms')) or due
  local through = due + math.max(0, math.min(due - claimed, LONGEST_EXTRA_WAIT))
  read_back = redis.call('ZRANGE', K.doubts, through, due, 'BYSCORE', 'REV', 'LIMIT', 0, 1, 'WITHSCORES')[2]
end
if read_back ~= (redis.call('HGET', K.poll, 'read_back_ms') or '') then set_poll_field('read_back_ms', read_back) end

local rows = { hash(K.poll) }
for _, id in ipairs(first[1] and redis.call('ZRANGE', K.doubts, read + 1, now, 'BYSCORE', 'LIMIT', 0, 200) or {}) do
  local where = redis.pcall('HMGET', K.post .. id, 'section', 'thread', 'claimed_ms')
  rows[#rows + 1] = { section = where[1], thread = where[2], claimed_ms = where[3] }
end

return reply('state', {
  now = now,
  baseline = redis.call('HGET', K.feed, 'seq'),
  no_limits = redis.call('HEXISTS', K.limits, 'checked_ms') == 0 and '1',
  doubt_ms = first[2],
  doubts_ready = redis.call('ZCOUNT', K.doubts, '-inf', read) > 0 and '1',
}, rows)
