#!lua flags=allow-oom
-- Finds the stored mail of one secret, or lets one caller read it from the board. Safe to repeat.
-- The leader keeps two fields of `poll`: mail_stamp changes whenever mail may have come, and mail_watched_ms is when it
-- last knew that the stamp was up to date.
-- A: box, caller   Reply: stored {body} | refused {why} | read {stamp} | wait (another caller reads it)

-- A long poll ends after 25 s, and the next may wait for a permit.
local WATCHED_WITHIN, UNWATCHED_FOR, READER_MS = 60000, 3000, 10000

local key = K.mailbox .. A.box
local stamp, watched = unpack(redis.call('HMGET', K.poll, 'mail_stamp', 'mail_watched_ms'))
local read_stamp, read_ms, why, refused_until, reader, reader_until =
  unpack(redis.call('HMGET', key, 'stamp', 'read_ms', 'refusal', 'refused_until_ms', 'reader', 'reader_until_ms'))
local is_watched = (tonumber(watched) or 0) > now - WATCHED_WITHIN
if read_ms and read_stamp == (stamp or '') and (is_watched or tonumber(read_ms) > now - UNWATCHED_FOR) then
  return reply('stored', { body = redis.call('HGET', key, 'body') })
end
if why and tonumber(refused_until) > now then return reply('refused', { why = why }) end
if reader and reader ~= A.caller and tonumber(reader_until) > now then return reply('wait') end
store(key, { reader = A.caller, reader_until_ms = now + READER_MS })
redis.call('PEXPIRE', key, READER_MS, 'NX')
return reply('read', { stamp = stamp or '' })
