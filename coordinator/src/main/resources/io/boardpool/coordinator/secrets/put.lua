#!lua flags=allow-oom
-- Stores secrets. The board shows a secret once, so one that is held is replaced only as `rule` allows. Safe to repeat.
-- A: rule (ALWAYS, IF_ABSENT, OVER_MOUNTED, IF_NEWER)   List: agent, secret, source, since_ms (0 for now), for each
-- Reply: stored, a row {agent} for each secret that was not taken because another is held

local kept = {}
for i = REST, #ARGV, 4 do
  local agent, secret, source, since = ARGV[i], ARGV[i + 1], ARGV[i + 2], tonumber(ARGV[i + 3])
  local held = redis.call('HGET', K.secrets, agent)
  local held_since, held_source = string.match(redis.call('HGET', K.secret_origins, agent) or '', '^(%d+) (%S+)$')
  -- As Secret.outranks.
  local outranks = since > (tonumber(held_since) or 0)
  if (source == 'mounted') ~= (held_source == 'mounted') then outranks = held_source == 'mounted' end
  local replace = A.rule == 'ALWAYS'
    or (A.rule == 'OVER_MOUNTED' and held_source == 'mounted')
    or (A.rule == 'IF_NEWER' and outranks)
  if not held or (replace and (held ~= secret or A.rule == 'IF_NEWER')) then
    redis.call('HSET', K.secrets, agent, secret)
    redis.call('HSET', K.secret_origins, agent, string.format('%d %s', since > 0 and since or now, source))
    redis.call('INCR', K.secrets_revision)
  elseif held ~= secret then
    kept[#kept + 1] = { agent = agent }
  end
end
return reply('stored', {}, kept)
