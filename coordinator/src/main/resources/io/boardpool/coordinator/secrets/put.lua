#!lua flags=allow-oom
-- Stores each secret whose agent has none, or still has the version that the caller decided to replace. Safe to repeat.
-- List: agent, secret, source, since_ms (0 for now), the version to replace (or empty), for each
-- Reply: done, a row {index (in the list, from 0), secret, origin, version} with what is held instead of each other one

local conflicts = {}
for i = REST, #ARGV, 5 do
  local agent, secret, source, since, replaces = unpack(ARGV, i, i + 4)
  local held, origin = redis.call('HGET', K.secrets, agent), redis.call('HGET', K.secret_origins, agent) or ''
  local version = held and redis.sha1hex(origin .. ' ' .. held)
  if held and version ~= replaces then
    conflicts[#conflicts + 1] = { index = (i - REST) / 5, secret = held, origin = origin, version = version }
  else
    redis.call('HSET', K.secrets, agent, secret)
    redis.call('HSET', K.secret_origins, agent, string.format('%d %s', tonumber(since) > 0 and since or now, source))
    redis.call('INCR', K.secrets_revision)
  end
end
return reply('done', {}, conflicts)
