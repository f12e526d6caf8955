#!lua flags=allow-oom
-- Stores secrets. The board shows a secret once, so one that is held is replaced only as `rule` allows. Safe to repeat.
-- A: rule (ALWAYS, IF_ABSENT, OVER_MOUNTED, IF_OUTRANKS)   List: agent, secret, source, since_ms (0 for now), for each
-- Reply: stored, a row {agent} for each secret that was not taken because another is held

-- As Secret.outranks.
local RANK = { mounted = 0, imported = 1 }
local function outranks(source, since, held_source, held_since)
  local lead = (RANK[source] or 2) - (RANK[held_source] or 2)
  if lead ~= 0 then return lead > 0 end
  if source == 'imported' then return since < held_since end
  return since > held_since
end

local kept = {}
for i = REST, #ARGV, 4 do
  local agent, secret, source, since = ARGV[i], ARGV[i + 1], ARGV[i + 2], tonumber(ARGV[i + 3])
  local held = redis.call('HGET', K.secrets, agent)
  local held_since, held_source = string.match(redis.call('HGET', K.secret_origins, agent) or '', '^(%d+) (%S+)$')
  local replace = A.rule == 'ALWAYS'
    or (A.rule == 'OVER_MOUNTED' and held_source == 'mounted' and held ~= secret)
    or (A.rule == 'IF_OUTRANKS' and outranks(source, since, held_source or 'imported', tonumber(held_since) or 1))
  if not held or replace then
    redis.call('HSET', K.secrets, agent, secret)
    redis.call('HSET', K.secret_origins, agent, string.format('%d %s', since > 0 and since or now, source))
    redis.call('INCR', K.secrets_revision)
  elseif held ~= secret then
    kept[#kept + 1] = { agent = agent }
  end
end
return reply('stored', {}, kept)
