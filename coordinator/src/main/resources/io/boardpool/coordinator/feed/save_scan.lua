#!lua flags=allow-oom
-- Stores one more step of an unfinished scan, with the `poll` fields that count it. Step 0 drops those of an earlier scan.
-- Safe to repeat.
-- A: the term, section, step, note (without one, nothing but the fields is stored)
-- List: name, value, for each `poll` field   Reply: saved | not_leader | stale_epoch
--#include election/require_term
--#include feed/poll_fields

local key = K.scan .. A.section
check_type(key, 'hash')
if A.step == '0' then redis.call('DEL', key) end
if A.note then
  redis.call('HSET', key, A.step, A.note)
  redis.call('PEXPIRE', key, 7 * 86400000)
end
for i = REST, #ARGV, 2 do set_poll_field(ARGV[i], ARGV[i + 1]) end
return reply('saved')
